"""Small enclosures are obstacles, and a blocked goal moves to a sensible side."""

import math

import numpy as np
import pytest
from grids import clearances, room, touches

from astar_planner import Costmap, GoalOccupied, NoValidPath, Planner
from astar_planner.planning import RouteKeeper
from astar_planner.planning.ends.surroundings import Surroundings

CENTRE = (3.0, 2.0)


def boxed(side, resolution=0.05, inside=0, gap=0.0, robot_radius=0.22):
    """A 6 x 4 m floor, with the outline of a square round CENTRE and a gap in its right side."""
    costs = np.zeros((round(4 / resolution), round(6 / resolution)), np.uint8)
    row, col, half = (round(metres / resolution) for metres in (2, 3, side / 2))
    costs[row - half : row + half, col - half : col + half] = 254
    costs[row - half + 1 : row + half - 1, col - half + 1 : col + half - 1] = inside
    costs[row + 1 : row + 1 + round(gap / resolution), col + half - 1] = 0
    return Costmap(costs, resolution).inflated(robot_radius=robot_radius)


def table(legs=((36, 56), (36, 64), (44, 56), (44, 64))):
    return room(walls=list(legs))


def test_clearance_is_the_distance_to_the_nearest_lethal_cell():
    random = np.random.default_rng(0)
    for share in (0.003, 0.03, 0.3):
        costs = np.where(random.random((25, 30)) < share, 254, 253).astype(np.uint8)
        surroundings = Surroundings(costs, 0.05)
        found = [surroundings.clearance(cell) for cell in np.ndindex(costs.shape)]
        np.testing.assert_allclose(found, clearances(costs).ravel())


@pytest.mark.parametrize("resolution", [0.02, 0.05])
@pytest.mark.parametrize("inside", [0, 255])
@pytest.mark.parametrize("gap", [0, 0.1])
@pytest.mark.parametrize("robot_radius", [0.1, 0.22, 0.35])
def test_a_goal_inside_the_outline_of_a_box_moves_out(resolution, inside, gap, robot_radius):
    costmap = boxed(0.7, resolution, inside, gap, robot_radius)
    planner = Planner(costmap, tolerance=0.8)
    for goal in [CENTRE, (2.9, 2.1), (2.72, 1.9), (3.01, 1.75)]:
        plan = planner.plan((0.5, 0.5), goal)
        depth = 0.35 - np.abs(np.subtract(goal, CENTRE)).max()
        assert 0 <= plan.goal_offset - (depth + robot_radius - resolution) < 0.2
        assert planner.blocked_poses(plan.poses) == []


def test_a_goal_in_a_box_moves_no_further_than_the_tolerance():
    with pytest.raises(NoValidPath):
        Planner(boxed(0.7)).plan((0.5, 0.5), CENTRE, tolerance=0.3)


def test_a_goal_between_table_legs_moves_out():
    costmap = table()
    assert costmap.costs[40, 60] < 253
    assert 0.25 < Planner(costmap).plan((0.5, 0.5), (3.025, 2.025)).goal_offset < 0.4


@pytest.mark.parametrize("side", [1.2, 1.5, 3])
@pytest.mark.parametrize("gap", [0, 0.25])
def test_a_walled_off_room_still_fails(side, gap):
    planner = Planner(boxed(side, gap=gap), tolerance=3)
    for ends in [((0.5, 0.2), CENTRE), (CENTRE, (0.5, 0.2))]:
        with pytest.raises(NoValidPath):
            planner.plan(*ends)
    with pytest.raises(GoalOccupied):
        planner.plan((0.5, 0.2), (3.1 - side / 2, 1.7))


def test_a_start_between_table_legs_leaves_through_the_middle_of_the_widest_gap():
    costmap = table([(36, 56), (37, 64), (44, 56), (43, 64), (35, 60), (45, 60)])
    planner = Planner(costmap)
    plan = planner.plan((3.0, 2.025), (5.5, 2))
    assert plan.escaped
    assert plan.poses[:, 0].min() < 2.8
    assert clearances(costmap.costs)[tuple(plan.cells.T)].min() == 4
    assert not touches(costmap.costs == 254, costmap, plan.poses)
    assert planner.blocked_poses(plan.poses) == []
    with pytest.raises(NoValidPath):
        planner.with_options(max_escape=0).plan((3.0, 2.025), (5.5, 2))


@pytest.mark.parametrize("start", [CENTRE, (2.75, 1.8)], ids=["free", "in the band"])
def test_a_start_in_a_box_leaves_by_a_gap_but_never_through_its_outline(start):
    costmap = boxed(0.7, gap=0.15)
    plan = Planner(costmap).plan(start, (0.5, 0.5))
    assert not touches(costmap.costs == 254, costmap, plan.poses)
    assert Planner(costmap).blocked_poses(plan.poses) == []
    with pytest.raises(NoValidPath):
        Planner(boxed(0.7)).plan(start, (0.5, 0.5))


def test_a_pocket_that_meets_the_room_at_a_corner_is_left_there():
    costs = np.zeros((40, 40), np.uint8)
    costs[19:22, 19:22] = [[253, 253, 253], [253, 0, 253], [253, 253, 0]]
    plan = Planner(Costmap(costs)).plan((1.025, 1.025), (1.9, 1.9))
    assert plan.escaped
    assert (costs[tuple(plan.cells.T)] == 0).all()


def test_a_trip_within_a_pocket_needs_no_escape():
    plan = Planner(boxed(0.9, gap=0.15)).plan(CENTRE, (3.05, 2.05))
    assert (plan.escaped, plan.goal_offset) == (False, 0)


def test_a_speck_of_known_floor_in_unknown_space_is_no_enclosure():
    costs = np.zeros((40, 60), np.uint8)
    costs[:, 30:] = 255
    costs[18:22, 34:38] = 0
    plan = Planner(Costmap(costs)).plan((0.5, 1), (1.8, 1))
    assert (plan.crosses_unknown, plan.goal_offset) == (True, 0)


def long_wall(*extra):
    """A wall of 15 cm by 18 m, at y from 2 to 2.15, to be passed only at its far end."""
    return room(80, 400, [np.s_[40:43, :360], *extra])


@pytest.mark.parametrize("y", [2.01, 2.06, 2.09, 2.14])
def test_a_goal_in_a_wall_moves_to_the_robots_side(y):
    planner = Planner(long_wall())
    for start in [(1, 0.5), (1, 3.5)]:
        assert planner.plan(start, (3, y)).length < 3


def test_a_goal_beside_a_wall_stays_on_its_own_side():
    assert Planner(long_wall()).plan((1, 0.5), (3, 2.16)).length > 30


def test_a_clearly_nearer_substitute_is_worth_the_drive():
    plan = Planner(long_wall(np.s_[35:40, :360]), tolerance=1).plan((1, 0.5), (3, 2.14))
    assert plan.poses[-1, 1] > 2.15


def test_a_substitute_stays_put_while_it_is_valid():
    random, keeper, goal = np.random.default_rng(0), RouteKeeper(), (3.01, 2.02)
    planner = Planner(room(walls=[np.s_[36:45, 56:65]]), tolerance=0.7)
    end = tuple(keeper.plan(planner, (0.5, 2), goal).poses[-1, :2])
    assert end[0] < 3
    for start in [(1, 2), (3, 3.5), (5.5, 2)]:
        noise = tuple(random.integers((36, 62), (45, 67), (6, 2)).T)
        planner.update(room(walls=[np.s_[37:45, 57:65], noise]))
        assert tuple(keeper.plan(planner, start, goal).poses[-1, :2]) == end
    assert math.dist(planner.plan((3, 0.5), goal).poses[-1, :2], end) > 0.3

    planner.update(room(walls=[np.s_[36:45, 53:65]]))
    moved = keeper.plan(planner, (0.5, 2), goal)
    assert tuple(moved.poses[-1, :2]) != end
    assert planner.blocked_poses(moved.poses) == []
    planner.update(room())
    assert keeper.plan(planner, (0.5, 2), goal).goal_offset == 0


def test_a_robot_in_an_enclosure_stays_there_for_a_blocked_goal_beside_it():
    # The outline of a box of 0.8 m, with a gap in its far side.
    costmap = room(
        walls=[np.s_[30:47, 50], np.s_[[30, 46], 50:67], np.s_[30:36, 66], np.s_[41:47, 66]]
    )
    inside = Planner(costmap, tolerance=1).plan(costmap.centre(38, 58), costmap.centre(38, 53))
    assert not inside.escaped
    assert inside.length < 0.3
