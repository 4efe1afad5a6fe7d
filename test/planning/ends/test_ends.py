"""Starts and goals as people really give them."""

import math

import numpy as np
import pytest
from grids import along, clearances, random_cell, room, touches

from astar_planner import (
    Costmap,
    GoalOccupied,
    GoalOutsideMap,
    InvalidRequest,
    NoValidPath,
    OptionError,
    Planner,
    StartOccupied,
    StartOutsideMap,
)

WALL = np.s_[:, 60]  # At x from 3.0 to 3.05, edge to edge.


def test_a_start_beside_a_wall_leaves_the_band_without_losing_clearance():
    costmap = room(walls=[WALL])
    planner = Planner(costmap)
    plan = planner.plan((2.9, 1.01), (2.0, 3.5))
    blocked = costmap.costs[tuple(plan.cells.T)] >= 253
    assert plan.escaped
    assert tuple(plan.poses[0, :2]) == (2.9, 1.01)
    assert 0 < blocked.sum() == blocked.argmin() <= 4
    assert not planner.plan((2.0, 1.0), (2.0, 3.5)).escaped


def test_escapes_from_anywhere_in_the_band_are_safe_and_valid():
    random, escaped = np.random.default_rng(2), 0
    for _ in range(12):
        costmap = room(walls=[tuple(random.integers(0, (80, 120), (25, 2)).T), np.s_[40, 20:70]])
        planner, clearance = Planner(costmap), clearances(costmap.costs)
        for _ in range(12):
            start = random_cell(random, costmap.costs == 253) + random.uniform(-0.49, 0.49, 2)
            goal = random_cell(random, costmap.costs < 253)
            try:
                plan = planner.plan(costmap.centre(*start), costmap.centre(*goal))
            except (StartOccupied, NoValidPath):
                continue
            escaped += 1
            out = int((costmap.costs[tuple(plan.cells.T)] < 253).argmax())
            assert (np.diff(clearance[tuple(plan.cells[: out + 1].T)]) >= -1e-6).all()
            assert (costmap.costs[tuple(plan.cells[out:].T)] < 253).all()
            assert not touches(costmap.costs == 254, costmap, plan.poses)
            steps = np.hypot(*np.diff(plan.poses[:, :2], axis=0).T)
            assert 0 < steps.min() <= steps.max() <= 1.5 * 0.05
            assert plan.length == pytest.approx(steps.sum())
            assert planner.blocked_poses(plan.poses[:, :2]) == []
    assert escaped > 120


def test_a_start_with_no_safe_way_out_is_an_error():
    with pytest.raises(StartOccupied, match="inside an obstacle"):
        Planner(room(walls=[WALL])).plan((3.02, 1.0), (1.0, 1.0))
    narrow_corridor = room(walls=[np.s_[37, :100], np.s_[43, :100]])
    with pytest.raises(StartOccupied, match="max_escape"):
        Planner(narrow_corridor).plan((1.0, 2.02), (5.5, 3.5))


def test_an_escape_may_end_on_the_goal():
    planner = Planner(room(walls=[WALL]))
    plan = planner.plan((2.92, 1.025), (2.92, 1.025, 1.0))
    assert plan.escaped
    np.testing.assert_allclose(plan.poses[[0, -1]], [(2.92, 1.025, np.pi), (2.775, 1.025, 1.0)])


def test_a_blocked_goal_moves_to_the_nearest_reachable_cell():
    random = np.random.default_rng(3)
    costmap = room(walls=[np.s_[35:41, 55:63]])
    free = np.column_stack(costmap.centre(*np.nonzero(costmap.costs < 253)))
    for _ in range(30):
        goal = costmap.centre(*(random_cell(random, costmap.costs >= 253) + random.random(2) - 0.5))
        plan = Planner(costmap).plan((0.5, 0.5), (*goal, 1.0))
        assert -1e-9 < plan.goal_offset - np.hypot(*(free - goal).T).min() < 0.1
        assert plan.goal_offset == pytest.approx(math.dist(plan.poses[-1, :2], goal))
        assert plan.poses[-1, 2] == 1.0


def test_the_tolerance_is_used_as_given():
    planner = Planner(room(walls=[WALL]))
    assert planner.plan((1, 1), (3.02, 1.025)).goal_offset == pytest.approx(0.245)
    for tolerance in (0, 0.24):
        with pytest.raises(GoalOccupied, match="tolerance"):
            planner.plan((1, 1), (3.02, 1.025), tolerance=tolerance)


@pytest.mark.parametrize(
    ("walls", "goal"), [([WALL], (3.1, 1.0)), ([WALL, np.s_[18:22, 63:66]], (3.2, 1.0))]
)
def test_a_blocked_goal_never_moves_through_a_separate_wall(walls, goal):
    with pytest.raises(GoalOccupied):
        Planner(room(walls=walls), tolerance=100).plan((1, 1), goal)


def test_a_free_goal_that_is_walled_off_fails_without_a_search():
    planner = Planner(room(walls=[WALL], inflate=False), tolerance=5)
    with pytest.raises(NoValidPath):
        planner.plan((1, 1), (3.07, 1.0), cancel=lambda: pytest.fail("searched"))


def test_obstacles_that_touch_at_a_corner_leave_no_way_through():
    planner = Planner(room(walls=[np.s_[:40, 60], np.s_[40:, 61]], inflate=False))
    with pytest.raises(NoValidPath):
        planner.plan((1, 1), (5, 1))


@pytest.mark.parametrize("goal", [(1.01, 1.01, 2.0), (1.04, 1.03, 2.0)])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_goal_in_the_starts_cell_gives_a_path_with_its_yaw(goal, smooth):
    plan = Planner(room(), smooth=smooth).plan((1.01, 1.01), goal)
    assert tuple(plan.poses[-1]) == goal
    assert (len(plan.cells), plan.cost) == (1, 0)


def test_the_edges_of_the_map():
    planner = Planner(room())
    with pytest.raises(StartOutsideMap, match="x from 0 to 6"):
        planner.plan((-0.015, 1), (1, 1))
    with pytest.raises(GoalOutsideMap):
        planner.plan((1, 1), (1, 4.0))
    corner = (math.nextafter(6, 0) - 1e-15, math.nextafter(4, 0))
    assert tuple(planner.plan((0, 0), corner).cells[-1]) == (79, 119)


def unknown_room(box, walls=()):
    costs = room(walls=walls).costs.copy()
    costs[box] = 255
    return Costmap(costs)


def test_a_known_detour_beats_an_unknown_shortcut():
    costmap, ends = unknown_room(np.s_[:75, 60]), ((1, 0.5), (5, 0.5))
    detour = Planner(costmap).plan(*ends)
    shortcut = Planner(costmap, unknown="cross").plan(*ends)
    assert not detour.crosses_unknown
    assert not touches(costmap.costs == 255, costmap, detour.poses)
    assert shortcut.crosses_unknown
    assert shortcut.length == pytest.approx(4)


@pytest.mark.parametrize("ends", [((0.5, 0.5), (5.0, 2.8)), ((5.0, 2.8), (0.5, 0.5))])
def test_an_end_in_unknown_space_crosses_little_of_it(ends):
    costmap = unknown_room(np.s_[:60, 30:])
    plan = Planner(costmap).plan(*ends)
    places, lengths = along(costmap, plan.poses)
    assert plan.crosses_unknown
    assert lengths[costmap.costs[tuple(places.astype(int).T)] == 255].sum() < 8


def test_forbidden_unknown_space_blocks():
    planner = Planner(unknown_room(np.s_[:, 50:70]), unknown="forbid")
    with pytest.raises(NoValidPath, match="known space"):
        planner.plan((1, 1), (5, 1))
    with pytest.raises(StartOccupied, match="unknown"):
        planner.plan((3, 1), (1, 1))
    assert planner.plan((1, 1), (2.7, 1.025)).goal_offset == pytest.approx(0.225)


def keepout_room(walls=()):
    """A zone over x from 2 to 4 and y from 0 to 3."""
    zone = Costmap(np.full((6, 4), 254, np.uint8), resolution=0.5, origin=(2, 0, 0))
    return room(100, 120, walls).with_keepout(zone)


def test_a_keepout_zone_is_never_entered():
    plan = Planner(keepout_room()).plan((1, 1), (5, 1))
    assert not plan.escaped
    assert plan.poses[:, 1].max() > 3.2


def test_a_robot_inside_a_keepout_zone_leaves_by_the_shortest_way():
    costmap = keepout_room()
    planner = Planner(costmap)
    plan = planner.plan((2.6, 1.01), (5, 1))
    inside = costmap.costs[tuple(plan.cells.T)] >= 253
    assert plan.escaped
    assert inside.sum() == inside.argmin() <= 17
    assert planner.blocked_poses(plan.poses[:, :2]) == []
    across = np.column_stack([np.arange(2.6, 5, 0.05), np.ones(48)])
    assert planner.blocked_poses(across)


def test_an_escape_from_a_keepout_zone_respects_real_walls():
    costmap = keepout_room([np.s_[:40, 48]])
    plan = Planner(costmap).plan((2.55, 1.01), (1, 1))
    assert plan.escaped
    assert not touches(costmap.without_keepout.costs == 254, costmap, plan.poses)
    with pytest.raises(StartOccupied):
        Planner(costmap).plan((2.42, 1.01), (1, 1))


def test_blocked_poses_are_listed():
    planner = Planner(unknown_room(np.s_[:5, :5], [WALL]))
    points = [(1, 1), (3.02, 1), (2.9, 1), (2.6, 1), (0.1, 0.1), (-1, 1), (math.nan, 1)]
    assert planner.blocked_poses(points) == [1, 2, 5, 6]
    assert planner.blocked_poses(points, max_cost=50, unknown_blocks=True) == [1, 2, 3, 4, 5, 6]
    along_the_wall = [(2.9, y) for y in np.arange(1, 2, 0.05)] + [(2.7, 2)]
    assert planner.blocked_poses(along_the_wall) == list(range(20))


@pytest.mark.parametrize("pose", [(math.nan, 1), (1, 1, math.inf), (1,), "12", None, (1, None)])
def test_a_malformed_pose_is_refused_with_the_valid_range(pose):
    with pytest.raises(InvalidRequest, match=r"finite.*y from 0 to 4"):
        Planner(room()).plan((1, 1), pose)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost_weight": math.nan}, "from 0 to 100"),
        ({"heuristic_weight": 0.5}, "from 1 to inf"),
        ({"connectivity": 6}, "one of 4, 8"),
        ({"smooth": "no"}, "true or false"),
        ({"tolerence": 1}, "tolerance"),
    ],
)
def test_a_bad_option_is_refused_with_what_would_do(options, message):
    with pytest.raises(OptionError, match=message):
        Planner(room(), **options)


def test_an_escape_does_not_slip_through_a_door_narrower_than_the_robot():
    planner = Planner(room(walls=[np.s_[:36, 60], np.s_[43:, 60]]))
    with pytest.raises(NoValidPath):
        planner.plan((2.92, 1.3), (5, 2))


@pytest.mark.parametrize("start", [(2.05, 2.0), (0.62, 2.0)], ids=["in the zone", "by a wall"])
def test_an_escape_does_not_cross_a_zone_that_bars_the_way(start):
    zone = Costmap(np.full((8, 4), 254, np.uint8), resolution=0.5, origin=(2, 0, 0))
    planner = Planner(room(walls=[np.s_[:, 10]]).with_keepout(zone))
    assert planner.plan(start, (1.3, 1)).escaped
    with pytest.raises(NoValidPath):
        planner.plan(start, (5, 2))


def test_unknown_space_does_not_join_two_walls_into_one():
    costs = np.zeros((40, 40), np.uint8)
    costs[:, 20:24] = 254, 255, 255, 254
    with pytest.raises(GoalOccupied):
        Planner(Costmap(costs)).plan((0.2, 1), (1.17, 1))


def test_points_to_check_may_come_from_a_generator_and_malformed_ones_are_named():
    planner = Planner(room())
    assert planner.blocked_poses(point for point in [(1, 1), (-1, 1)]) == [1]
    for points in [(1, 1), (1, 1, 0)], [("a", "b")], [{}]:
        with pytest.raises(InvalidRequest, match="rows of numbers"):
            planner.blocked_poses(points)
