"""Several goals for a robot with a heading."""

import math

import numpy as np
import pytest
from grids import room
from outlines import faults

from astar_planner import NoValidPath, Planner

BODY = [(0.35, 0.22), (0.35, -0.22), (-0.25, -0.22), (-0.25, 0.22)]
YARD = room(160, 200, [np.s_[:3], np.s_[-3:], np.s_[:, :3], np.s_[:, -3:], np.s_[60:100, 95:105]])
START = (2.0, 4.0, 0.0)


@pytest.mark.parametrize(
    "steering",
    [{}, {"minimum_turning_radius": 0.6}, {"minimum_turning_radius": 0.6, "allow_reversing": True}],
)
def test_the_rules_hold_across_joints(steering):
    planner, random = Planner(YARD, footprint=BODY, **steering), np.random.default_rng(0)
    for _ in range(3):
        goals = [(x, y, random.uniform(-3, 3)) for x, y in [(7.5, 2), (2.5, 6), (7.5, 6), (2, 4.5)]]
        trip = planner.tour(START, goals, end=START)
        for plan in (planner.plan_through(START, goals), trip):
            assert not faults(planner, BODY, plan)
            visited = plan.poses[list(plan.leg_ends[:4])]
            np.testing.assert_allclose(visited, [goals[index] for index in plan.order])
        assert tuple(trip.poses[-1]) == START
        disc = Planner(YARD).tour(START, goals, end=START)
        assert trip.bound == pytest.approx(max(trip.cost / disc.cost, 1), rel=1e-4)


@pytest.mark.parametrize(
    ("waypoint", "options"),
    [
        ((9.1, 2), {}),
        ((9.1, 2), {"allow_partial": True}),
        ((9.1, 2, 0), {"goal_heading": "any"}),
    ],
)
def test_a_waypoint_is_reached_with_room_to_drive_on(waypoint, options):
    planner = Planner(YARD, footprint=BODY, minimum_turning_radius=1.0, **options)
    start, goal = (2, 2, 0), (2, 6)
    with pytest.raises(NoValidPath):
        planner.with_options(allow_partial=False).plan(
            planner.plan(start, waypoint).poses[-1], goal
        )
    plan = planner.plan_through(start, [waypoint, goal])
    assert not plan.partial
    assert not faults(planner, BODY, plan)
    np.testing.assert_allclose(plan.poses[list(plan.leg_ends), :2], [waypoint[:2], goal])


def test_a_waypoints_own_yaw_is_kept_even_if_it_is_a_dead_end():
    planner = Planner(YARD, footprint=BODY, minimum_turning_radius=1.0)
    with pytest.raises(NoValidPath) as failure:
        planner.plan_through((2, 2, 0), [(9.1, 2, 0), (2, 6)])
    assert failure.value.waypoint == 1


def test_the_nearest_goal_is_one_that_the_outline_can_reach():
    cart = [(0.9, 0.22), (0.9, -0.22), (-0.9, -0.22), (-0.9, 0.22)]
    goals = [(2.0, 0.5, math.pi / 2), (7.5, 2.0, 0.0)]
    assert Planner(YARD).nearest(START, goals).order == (0,)
    assert Planner(YARD, footprint=cart, tolerance=0).nearest(START, goals).order == (1,)
