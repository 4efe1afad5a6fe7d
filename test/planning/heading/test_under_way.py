"""A robot that replans as it drives."""

import math

import numpy as np
import pytest
from outlines import BOX, CAR, faults, floor, gear_changes, inflated, planner_on

from astar_planner.planning import RouteKeeper

BAY = floor(10, 6, (0, 0, 4.5, 2), (5.5, 0, 10, 2))


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(
    ("costs", "start", "goal"),
    [
        (BAY, (2, 3, 0), (5, 1, math.pi / 2)),
        (floor(10, 8), (5, 4, 0), (5, 5, 0)),
        (floor(10, 8), (5, 4, 0), (5, 4, math.pi)),
        (floor(14, 8), (10, 4, 0), (3, 4, math.pi)),
    ],
)
def test_a_car_makes_the_gear_changes_of_its_first_plan_and_no_more(costs, start, goal, noise):
    planner, keeper, random = planner_on(costs, **CAR), RouteKeeper(), np.random.default_rng(1)
    first = plan = keeper.plan(planner, start, goal)
    gears = []
    while plan.length > 0.5 or gear_changes(plan):
        assert len(gears) < 3 * len(first.poses)
        gears += plan.reversing[:3].tolist()
        pose = plan.poses[3] + random.normal(0, noise, 3)
        if math.dist(pose[:2], goal[:2]) < 0.25 and math.cos(pose[2] - goal[2]) > 0.97:
            break  # Nav2's default goal tolerance.
        plan = keeper.plan(planner, pose, goal)
        assert not faults(planner, BOX, plan)
    assert np.count_nonzero(np.diff(gears)) <= gear_changes(first)


def pursued(plan, pose):
    """Where pure pursuit takes a car in a quarter of a metre, and its gear at each step."""
    index, gears, last = 0, [], len(plan.poses) - 1
    for _ in range(10):
        stop = index
        while index == stop < last:
            backwards = plan.reversing[index]
            stop = index + np.append(plan.reversing[index:-1] != backwards, True).argmax()
            index += np.hypot(*(plan.poses[index : stop + 1, :2] - pose[:2]).T).argmin()
        x, y, yaw = plan.poses[min(index + 8, stop)]
        gear = -1 if plan.reversing[min(index, last - 1)] else 1
        beyond = max(index + 8 - stop, 0) * 0.05 * gear
        run, rise = x + beyond * math.cos(yaw) - pose[0], y + beyond * math.sin(yaw) - pose[1]
        left = rise * math.cos(pose[2]) - run * math.sin(pose[2])
        curvature = np.clip(2 * left / (run**2 + rise**2), -1, 1)
        pose = pose + 0.025 * gear * np.array([math.cos(pose[2]), math.sin(pose[2]), curvature])
        gears.append(gear)
    return pose, gears


@pytest.mark.parametrize("start", [(2, 3, 0), (8, 4, 0.5), (3, 4.5, 2), (7, 3, -2.5)])
def test_a_car_that_cuts_corners_backs_into_a_bay_without_dithering(start):
    planner, keeper, goal = planner_on(BAY, **CAR), RouteKeeper(), (5, 1, math.pi / 2)
    first, pose, gears = keeper.plan(planner, start, goal), np.array(start, float), []
    while math.dist(pose[:2], goal[:2]) > 0.25:
        assert len(gears) < 80 * first.length
        pose, more = pursued(keeper.plan(planner, pose, goal), pose)
        gears += more
    assert np.count_nonzero(np.diff(gears)) <= gear_changes(first)


def test_a_robot_keeps_to_its_side_of_an_island_until_that_is_blocked():
    island = (5, 3, 7, 5)
    planner, keeper, goal = planner_on(floor(12, 8, island), **CAR), RouteKeeper(), (10, 4, 0)

    def goes_north(plan):
        return plan.poses[:, 1].max() > 5

    assert goes_north(keeper.plan(planner, (1.5, 4.2, 0), goal))
    assert not goes_north(planner.plan((1.5, 3.9, 0), goal))
    assert goes_north(keeper.plan(planner, (1.5, 3.9, 0), goal))
    planner.update(inflated(floor(12, 8, island, (6, 5, 6.2, 8))))
    assert not goes_north(keeper.plan(planner, (1.5, 3.9, 0), goal))


def test_a_robot_takes_a_much_shorter_way_that_opens():
    planner, keeper = planner_on(floor(12, 8, (6, 0, 6.2, 6)), **CAR), RouteKeeper()
    assert keeper.plan(planner, (2, 2, 0), (10, 2, 0)).length > 11
    planner.update(inflated(floor(12, 8)))
    assert keeper.plan(planner, (2, 2, 0), (10, 2, 0)).length == pytest.approx(8)


def test_a_manoeuvre_outlives_a_shift_of_the_map():
    costs, keeper = floor(12, 8, (5, 3, 7, 5)), RouteKeeper()
    planner = planner_on(costs, **CAR)
    keeper.plan(planner, (1.5, 4.2, 0), (10, 4, 0))
    planner.update(inflated(np.pad(costs, ((40, 0), (20, 0))), origin=(-1, -2, 0)))
    assert keeper.plan(planner, (1.5, 3.9, 0), (10, 4, 0)).poses[:, 1].max() > 5
