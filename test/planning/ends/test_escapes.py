"""Escapes keep off what is forbidden, choose a sensible exit, and can be stopped."""

import itertools

import numpy as np
import pytest
from grids import random_cell, room, touches

from astar_planner import Costmap, Planner, PlannerCancelled, PlanningError


def cluttered(random, unknown=True):
    """Specks of obstacle and of unknown space, as on the fringe of a SLAM map."""
    costs = room(50, 60, [tuple(random.integers(0, (50, 60), (30, 2)).T)]).costs.copy()
    costs[(random.random(costs.shape) < 0.08 * unknown) & (costs != 254)] = 255
    return Costmap(costs)


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("connectivity", [4, 8])
def test_no_escape_touches_a_forbidden_cell_and_each_is_valid(smooth, connectivity):
    random, escaped = np.random.default_rng(connectivity), 0
    for _ in range(8):
        costmap = cluttered(random)
        planner = Planner(costmap, unknown="forbid", smooth=smooth, connectivity=connectivity)
        for _ in range(20):
            start = random_cell(random, costmap.costs < 254) + random.uniform(-0.49, 0.49, 2)
            try:
                plan = planner.plan(costmap.centre(*start), random.uniform(0, 2.5, 2))
            except PlanningError:
                continue
            escaped += plan.escaped
            assert (costmap.costs[tuple(plan.cells.T)] < 254).all()
            assert not touches(costmap.costs >= 254, costmap, plan.poses)
            assert planner.blocked_poses(plan.poses) == []
    assert escaped > 25


def test_every_escape_from_a_keepout_zone_is_valid():
    random, escaped = np.random.default_rng(5), 0
    for _ in range(8):
        real = cluttered(random, unknown=False)
        zone = Costmap(np.full((2, 2), 254, np.uint8), 0.5, (*random.uniform(0, 1.5, 2), 0.3))
        costmap = real.with_keepout(zone)
        planner = Planner(costmap)
        for _ in range(12):
            start = costmap.centre(*random_cell(random, costmap.costs > real.costs))
            try:
                plan = planner.plan(start, random.uniform(0, 2.5, 2))
            except PlanningError:
                continue
            escaped += plan.escaped
            assert not touches(real.costs == 254, costmap, plan.poses)
            assert planner.blocked_poses(plan.poses) == []
    assert escaped > 15


def test_the_way_out_of_a_large_zone_is_the_shortest():
    zone = Costmap(np.full((1, 1), 254, np.uint8), 12, (2, 2, 0))
    plan = Planner(room(320, 320).with_keepout(zone)).plan((8.01, 9.01), (8.01, 15))
    assert plan.length == pytest.approx(6, abs=0.05)


def test_blocked_poses_follow_the_unknown_option_unless_told_otherwise():
    costmap, points = Costmap([[0, 255, 0]], 1.0), [(0.5, 0.5), (1.5, 0.5), (2.5, 0.5)]
    for unknown, blocked in [("forbid", [1]), ("last_resort", []), ("cross", [])]:
        planner = Planner(costmap, unknown=unknown)
        assert planner.blocked_poses(points) == blocked
        assert planner.blocked_poses(points, unknown_blocks=True) == [1]
        assert planner.blocked_poses(points, unknown_blocks=False) == []


def test_a_new_obstacle_beyond_an_escape_is_reported():
    wall = np.s_[:, 60]
    plan = Planner(room(walls=[wall])).plan((2.9, 2.02), (1, 2.02))
    blocked = Planner(room(walls=[wall, np.s_[43, 46]])).blocked_poses(plan.poses)
    assert blocked
    assert plan.poses[blocked[0], 0] < 2.6


@pytest.mark.parametrize("turns", range(4))
def test_of_two_equal_exits_the_one_towards_the_goal_is_taken(turns):
    costs = np.zeros((21, 21), np.uint8)
    costs[10:, 10:] = 253
    costs[14:, 14:] = 254
    costmap, marks = Costmap(np.rot90(costs, turns)), np.zeros_like(costs)
    marks[8, 20], marks[20, 8] = 1, 2
    for mark in (1, 2):
        goal = np.argwhere(np.rot90(marks, turns) == mark)[0]
        cells = Planner(costmap).plan(costmap.centre(10, 10), costmap.centre(*goal)).cells
        assert (cells[1] - cells[0]) @ (goal - cells[0]) > 0


@pytest.mark.parametrize("keepout", [False, True])
def test_a_long_escape_on_fine_cells_is_polled_throughout(keepout):
    costs = np.zeros((400, 400), np.uint8)
    costs[:, 0] = 254
    costmap = Costmap(costs, 0.01).inflated(robot_radius=0.9, inflation_radius=1)
    start = (0.03, 2)
    if keepout:
        zone = Costmap(np.full((1, 1), 254, np.uint8), 2, (1.5, 1, 0))
        costmap, start = costmap.with_keepout(zone), (2.5, 2)
    planner, polls = Planner(costmap), itertools.count()
    assert planner.plan(start, start, tolerance=5, cancel=lambda: next(polls) < 0).escaped
    assert next(polls) > 30  # Some ten thousand cells, a few hundred at a time.
    with pytest.raises(PlannerCancelled):
        planner.plan(start, (1, 0.1), cancel=iter([False, False, True]).__next__)


def test_the_escapes_that_went_wrong_on_real_maps(shared):
    maps = shared / "maps" / "ros"
    costmap = Costmap.load(next(maps.glob("willow_garage/*.yaml"))).inflated()
    plan = Planner(costmap, unknown="forbid").plan((8.503, 36.017), (28.375, 25.408))
    assert not touches(costmap.costs == 255, costmap, plan.poses)

    costmap = Costmap.load(maps / "aws_small_house" / "map.yaml").inflated()
    yaws = Planner(costmap).plan((-8.216, 2.451), (-0.906, -0.627)).poses[:, 2]
    assert np.abs(np.diff(np.unwrap(yaws))).max() < np.radians(90)


def test_a_start_that_only_a_zone_blocks_never_enters_the_band_of_a_wall():
    random, escapes = np.random.default_rng(0), 0
    for _ in range(40):
        walls = Costmap(254 * (random.random((60, 60)) < 0.004)).inflated()
        costmap = walls.with_keepout(Costmap(254 * (random.random((12, 12)) < 0.06), 0.25))
        planner = Planner(costmap, allow_partial=True)
        for _ in range(10):
            start = random_cell(random, (costmap.costs == 253) & (walls.costs < 253))
            try:
                plan = planner.plan(costmap.centre(*start), costmap.centre(30, 30))
            except PlanningError:
                continue
            escapes += 1
            on_route = costmap.costs[tuple(plan.cells.T)] >= 253
            if not on_route[on_route.argmin() :].any():  # The way out of a pocket has to.
                assert not touches(walls.costs >= 253, walls, plan.poses)
            assert planner.blocked_poses(plan.poses) == []
    assert escapes > 300
