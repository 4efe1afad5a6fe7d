"""The path that the robot drives."""

import math

import numpy as np
import pytest
from grids import clearances, random_box, random_cell, random_costs, room, touches
from path_measures import cells_under, cost_of
from scipy import ndimage

from astar_planner import Costmap, Planner


def random_plans(seed, off_centre):
    random = np.random.default_rng(seed)
    costmap = Costmap(random_costs(random), 0.05, (*random.normal(size=2), random.choice([0, 1.1])))
    planner = Planner(costmap, unknown="forbid", connectivity=4 if seed % 7 == 0 else 8)
    labels, _ = ndimage.label(costmap.costs < 253)
    for _ in range(6):
        start = random_cell(random, labels > 0)
        cells = np.array([start, random_cell(random, labels == labels[start])], float)
        if off_centre:
            cells += random.choice([-0.4999, 0.4999, *random.uniform(-0.5, 0.5, 3)], (2, 2))
        ends = [costmap.centre(*cell) for cell in cells]
        yield costmap, ends, planner.plan(*ends)


@pytest.mark.parametrize("off_centre", [False, True])
def test_paths_are_exact_at_the_ends_evenly_sampled_and_touch_nothing_blocked(off_centre):
    for seed in range(120):
        for costmap, ends, plan in random_plans(seed, off_centre):
            assert (tuple(plan.poses[0, :2]), tuple(plan.poses[-1, :2])) == tuple(ends)
            assert not touches(costmap.costs >= 253, costmap, plan.poses)
            steps = np.diff(plan.poses[:, :2], axis=0)
            lengths = np.hypot(*steps.T)
            assert plan.length == pytest.approx(lengths.sum())
            assert (lengths <= 0.05).all()
            if len(lengths) > 10:
                assert np.median(lengths) > 0.03
                assert lengths.min() > 0.015
            turns = np.arctan2(steps[:, 1], steps[:, 0]) - plan.poses[:-1, 2]
            assert (np.cos(turns) > 1 - 1e-6).all()


def test_smoothing_costs_less():
    ratios = [
        cost_of(costmap, plan.poses, 100) / plan.cost
        for seed in range(150)
        for costmap, _, plan in random_plans(seed, False)
        if plan.cost
    ]
    assert max(ratios) <= 1.02
    assert np.mean(ratios) < 0.99


def test_smoothing_keeps_the_routes_clearance_to_within_a_cell():
    near_walls = 0
    for seed in range(150):
        random = np.random.default_rng(seed)
        walls = room(60, 60, [random_box(random, (60, 60)) for _ in range(8)], inflate=False)
        radius, factor = random.choice([0.3, 0.7, 1.75]), random.choice([1.0, 3.0, 10.0])
        costmap = walls.inflated(
            robot_radius=0.05, inflation_radius=radius, cost_scaling_factor=factor
        )
        planner, clearance = Planner(costmap), clearances(costmap.costs)
        labels, _ = ndimage.label(costmap.costs < 253)
        floor = labels == 1 + np.bincount(labels.ravel())[1:].argmax()
        for _ in range(4):
            plan = planner.plan(*(costmap.centre(*random_cell(random, floor)) for _ in range(2)))
            route = tuple(plan.cells.T)
            # Further out, costs are too low to tell one cell's clearance from the next.
            least = min(clearance[route].min(), clearance[costmap.costs >= 20].max())
            assert clearance[cells_under(costmap, plan.poses)].min(initial=least) >= least - 1.01
            near_walls += costmap.costs[route].any()
    assert near_walls > 500


@pytest.mark.parametrize("jump", [True, False])
@pytest.mark.parametrize("ends", [((0.53, 1.01), (9.41, 1.77)), ((0.0, 0.0), (9.999, 0.6))])
def test_an_empty_room_gives_one_straight_line(ends, jump):
    plan = Planner(room(100, 200), jump=jump).plan(*ends)
    assert plan.length == pytest.approx(math.dist(*ends), abs=1e-9)
    assert np.ptp(plan.poses[:, 2]) < 1e-6


def test_corners_are_gentle_curves_with_the_routes_clearance():
    costmap = room(200, 200, [np.s_[:120, 98:102]])
    plan = Planner(costmap).plan((2.0, 2.0), (8.0, 2.0))
    turns = np.diff(np.unwrap(plan.poses[:, 2]))
    assert np.abs(turns).max() < math.radians(45 / 2)
    assert np.abs(turns).sum() < 1.1 * abs(turns.sum())
    assert not touches(costmap.costs > 0, costmap, plan.poses)


def test_the_last_pose_has_the_goals_yaw_or_the_approach_heading():
    planner = Planner(room())
    assert planner.plan((1, 1), (3, 3, -2.0)).poses[-1, 2] == -2.0
    assert planner.plan((1, 1), (3, 3)).poses[-1, 2] == pytest.approx(math.pi / 4)
    approaching = planner.with_options(use_final_approach_orientation=True)
    assert approaching.plan((1, 1), (3, 3, -2.0)).poses[-1, 2] == pytest.approx(math.pi / 4)


@pytest.mark.parametrize("past", [0, 0.005, 0.03])
@pytest.mark.parametrize("x", [1.02, 1.049])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_robot_that_has_arrived_keeps_its_yaw_for_the_final_approach(x, past, smooth):
    planner = Planner(room(), use_final_approach_orientation=True, smooth=smooth)
    start, goal = (x + past, 1.02, 0.3), (x, 1.02, -2.0)
    for plan in planner.plan(start, goal), planner.plan_through(start, [goal]):
        assert (plan.poses[:, 2] == 0.3).all()
        assert tuple(plan.poses[-1, :2]) == goal[:2]


def test_ends_in_one_cell_are_joined_directly():
    poses = Planner(room(resolution=1, inflate=False)).plan((5.1, 5.1), (5.2, 5.9)).poses
    np.testing.assert_allclose(
        poses, [(x, y, math.atan2(8, 1)) for x, y in [(5.1, 5.1), (5.2, 5.9)]]
    )


def test_without_smoothing_the_poses_are_the_cell_centres():
    costmap = room(walls=[np.s_[:50, 60]])
    plan = Planner(costmap, smooth=False).plan((1.01, 1.02), (5.03, 1.04))
    centres = np.column_stack(costmap.centre(*plan.cells.T))
    np.testing.assert_allclose(plan.poses[1:-1, :2], centres[1:-1])


def test_an_origin_with_a_yaw_gives_the_same_path_rotated():
    walls, yaw = [np.s_[:50, 60]], 0.7
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    ends = np.array([(1.01, 1.02), (5.03, 1.04)])
    plain = Planner(room(walls=walls)).plan(*ends)
    turned = Planner(room(walls=walls, origin=(3, -2, yaw))).plan(*(ends @ turn + (3, -2)))
    np.testing.assert_allclose(turned.poses[:, :2], plain.poses[:, :2] @ turn + (3, -2), atol=1e-6)
    np.testing.assert_allclose(np.cos(turned.poses[:, 2] - plain.poses[:, 2] - yaw), 1)


def test_an_end_close_by_a_corner_has_no_hook():
    costmap = room(40, 40, [np.s_[20:, :20]], inflate=False, resolution=1)
    for ends in ([(19.8, 19.9), (20.5, 35.5)], [(20.5, 35.5), (19.8, 19.9)]):
        plan = Planner(costmap).plan(*ends)
        assert np.abs(np.diff(np.unwrap(plan.poses[:, 2]))).max() < math.radians(90)
        assert not touches(costmap.costs >= 253, costmap, plan.poses)
