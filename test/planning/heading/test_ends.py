import math

import numpy as np
import pytest
from outlines import BOX, CAR, Walls, driven, floor, inflated, planner_on

from astar_planner import (
    Costmap,
    GoalOccupied,
    NoValidPath,
    Planner,
    PlannerCancelled,
    PlannerTimedOut,
    SearchGaveUp,
    StartOccupied,
)
from astar_planner.maps import LETHAL, UNKNOWN
from astar_planner.planning.legs.heading import finder

PI = math.pi
WALL = floor(10, 6, (0, 0, 10, 1))


def two_halls(size, *more):
    """Two halls, joined by a corridor 0.7 m wide with two right-angle bends."""
    walls = (4, 0, 8, 3), (4, 3.7, 5.5, size), (6.2, 3, 8, 6), (5.5, 6.7, 8, size)
    return floor(size, size, *walls, *more)


@pytest.mark.parametrize(
    ("start", "options"),
    [
        ((5, 1.5, PI / 2), {}),
        ((5, 1.5, -PI / 2), CAR),
        ((5, 1.4, 0.4), {"minimum_turning_radius": 0.5}),
        ((5, 1.23, 0), {}),
        ((5, 1.23, 0), CAR),
    ],
)
def test_a_body_that_overlaps_a_wall_leaves_without_deepening_the_overlap(start, options):
    planner = planner_on(WALL, **options)
    plan = driven(planner, start, (5, 4, 0))
    assert plan.escaped
    assert planner.blocked_poses(plan.poses) == []
    assert planner.blocked_poses(plan.poses[::-1])


def test_a_robot_that_could_only_go_deeper_is_stuck():
    with pytest.raises(StartOccupied):
        planner_on(WALL, minimum_turning_radius=1).plan((5, 1.5, -PI / 2), (5, 4, 0))
    with pytest.raises(StartOccupied):
        planner_on(WALL, max_escape=0).plan((5, 1.5, PI / 2), (5, 4, 0))


def test_an_escape_does_not_drive_over_a_post():
    planner = planner_on(floor(10, 6, (5.55, 3, 5.6, 3.05)), **CAR)
    assert driven(planner, (5, 3, 0), (8, 3, 0)).reversing[0]


@pytest.mark.parametrize("footprint", [BOX, None])
def test_a_centre_in_the_inflated_band_leaves_it(footprint):
    costmap = Costmap(WALL).inflated(robot_radius=0.5)
    planner = Planner(costmap, footprint=footprint, **CAR)
    plan = driven(planner, (5, 1.35, 0.2), (5, 4, 0))
    assert plan.escaped
    assert planner.blocked_poses(plan.poses) == []


def test_a_body_that_only_touches_a_wall_is_not_escaping():
    assert not driven(planner_on(WALL), (5, 1.6, PI / 2), (5, 4, 0)).escaped


def test_a_robot_keeps_out_of_a_zone_and_leaves_one_that_it_is_in():
    zone = np.zeros_like(WALL)
    zone[20:90, 70:130] = LETHAL
    costmap = inflated(WALL).with_keepout(Costmap(zone), robot_radius=0.25)
    planner = Planner(costmap, footprint=BOX, **CAR)
    assert driven(planner, (2, 2, 0), (8, 2, 0)).poses[:, 1].max() > 4.75
    plan = planner.plan((5.5, 3, 0), (8, 2, 0))
    assert plan.escaped
    assert plan.length < 5
    assert planner.blocked_poses(plan.poses) == []


@pytest.mark.parametrize("options", [{}, CAR])
def test_a_goal_that_does_not_fit_moves_as_little_as_it_can(options):
    planner, goal = planner_on(WALL, **options), (5, 1.4, -PI / 2)
    plan = driven(planner, (2, 4, 0), goal)
    assert plan.goal_offset == pytest.approx(math.dist(plan.poses[-1, :2], goal[:2]))
    assert 0.2 <= plan.goal_offset < 0.26
    assert plan.poses[-1, 2] == goal[2]
    with pytest.raises(GoalOccupied):
        planner.plan((2, 4, 0), goal, tolerance=0.15)


@pytest.mark.parametrize("y", [2.02, 2.05, 2.08])
@pytest.mark.parametrize("start", [(1, 1), (1, 3)])
def test_a_goal_inside_a_thin_wall_moves_to_the_robots_side(start, y):
    assert driven(planner_on(floor(12, 4, (0, 2, 10, 2.1))), start, (2, y)).length < 2


def test_a_goal_moves_to_where_a_forward_car_can_get():
    planner = planner_on(WALL, minimum_turning_radius=0.3, tolerance=1)
    assert 0.25 < driven(planner, (2, 4, 0), (5, 1.4, PI / 2)).goal_offset < 0.8


@pytest.mark.parametrize("options", [{}, CAR, {"minimum_turning_radius": 0.4}])
def test_two_large_halls_that_the_body_cannot_pass_between_have_no_path(options):
    with pytest.raises(NoValidPath, match="cannot pass"):
        planner_on(two_halls(30), **options).plan((2, 20, 0), (20, 20, 0))


def test_a_robot_goes_round_when_the_discs_way_is_too_tight():
    costs = two_halls(20)
    costs[340:380, 80:160] = 0
    assert driven(planner_on(costs, **CAR), (2, 3, 0), (10, 6, 0)).poses[:, 1].max() > 17


def test_a_forward_car_cannot_leave_or_back_into_a_dead_end():
    planner = planner_on(
        floor(20, 20, (14, 0, 20, 9.5), (14, 10.5, 20, 20)), minimum_turning_radius=1
    )
    with pytest.raises(NoValidPath, match="into the goal"):
        planner.plan((5, 5, 0), (17, 10, PI))
    with pytest.raises(NoValidPath, match="away from the start"):
        planner.plan((17, 10, 0), (5, 5, 0))


def test_giving_up_is_not_the_same_as_there_being_no_path(monkeypatch):
    for limit in ("_TUBE_WORK", "_TUBE_WORK_PER_CELL", "_MAP_WORK"):
        monkeypatch.setattr(finder, limit, 1)
    costs = two_halls(20)
    costs[340:380, 80:160] = 0
    with pytest.raises(SearchGaveUp) as caught:
        planner_on(costs).plan((2, 3, 0), (10, 6, 0))
    assert isinstance(caught.value, PlannerTimedOut)


def test_a_search_can_be_cancelled():
    planner, asked = planner_on(two_halls(30)), []
    with pytest.raises(NoValidPath):
        planner.plan((2, 20, 0), (20, 20, 0), cancel=lambda: asked.append(1))
    for count in np.linspace(0, len(asked) - 4, 5, dtype=int):
        answers = iter([False] * count)
        with pytest.raises(PlannerCancelled):
            planner.plan((2, 20, 0), (20, 20, 0), cancel=lambda: next(answers, True))  # noqa: B023


@pytest.mark.parametrize(
    ("goal", "nearest"), [((10, 6, 0), (5.5, 3.35)), ((2, 14, 0), (2, 11)), ((-3, 3, 0), (0.3, 3))]
)
def test_a_partial_path_ends_as_near_as_the_body_gets(goal, nearest):
    planner = planner_on(two_halls(16, (0, 11, 4, 11.2)), **CAR, allow_partial=True)
    plan = driven(planner, (2, 6, 0), goal)
    assert plan.partial
    assert math.dist(plan.poses[-1, :2], nearest) < 0.7
    assert plan.goal_offset == pytest.approx(math.dist(plan.poses[-1, :2], goal[:2]))


def test_unknown_space_is_the_last_resort_of_a_body_that_finds_no_other_way():
    costs = two_halls(12)
    costs[180:220, 80:160] = UNKNOWN
    ends = (2, 3, 0), (10, 6, 0)
    assert driven(planner_on(costs), *ends).crosses_unknown
    with pytest.raises(NoValidPath):
        planner_on(costs, unknown="forbid").plan(*ends)


def test_the_body_leaves_the_map_only_if_it_must():
    planner = planner_on(np.zeros((120, 120), np.uint8), minimum_turning_radius=0.5)
    beyond = Walls(Costmap(floor(6.1, 6.1), origin=(-0.05, -0.05)))
    assert not beyond.touches(BOX, driven(planner, (3, 0.35, 0), (3, 3, PI)).poses)
    assert beyond.touches(BOX, driven(planner, (3, 0.7, -PI / 2), (3, 3, PI)).poses)
