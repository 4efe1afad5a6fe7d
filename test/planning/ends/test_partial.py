"""Paths that only approach their goal."""

import math

import numpy as np
import pytest
from grids import random_cell, random_costs, room, true_costs, weights_of

from astar_planner import Costmap, InvalidRequest, Planner, PlanningError, StartOccupied

START, GOAL = (0.5, 0.5), (3.6, 0.5)


def behind_door(door):
    """A wall at x from 3 to 3.15, with a doorway at y from 2.8 to 3.6, far from the goal."""
    return room(walls=[np.s_[:56, 60:63], np.s_[72:, 60:63], *door])


@pytest.mark.parametrize(
    "door",
    [[np.s_[56:72, 61]], [np.s_[56:67, 60:63]], [np.s_[59:69, 58:65]]],
    ids=["shut", "ajar", "a crate in it"],
)
def test_the_path_leads_up_to_the_door(door):
    planner = Planner(behind_door(door), allow_partial=True)
    plan = planner.plan(START, (*GOAL, 2.0))
    x, y, _ = plan.poses[-1]
    assert 2.6 < x < 3
    assert 2.7 < y < 3.7
    assert (plan.partial, plan.missed) == (True, (0,))
    assert plan.goal_offset == pytest.approx(math.dist((x, y), GOAL))
    assert planner.blocked_poses(plan.poses) == []
    assert len(planner.plan((x, y), GOAL).poses) == 1
    with pytest.raises(PlanningError):
        planner.with_options(allow_partial=False).plan(START, GOAL)


def test_a_keepout_zone_is_a_door_however_thick():
    zone = Costmap(np.full((1, 1), 254, np.uint8), 1.2, (2.5, 2.6, 0))
    plan = Planner(behind_door([]).with_keepout(zone), allow_partial=True).plan(START, GOAL)
    assert plan.poses[-1, 1] > 2.3


def test_a_goal_that_can_be_reached_or_moved_is_not_partial():
    planner = Planner(behind_door([]), allow_partial=True)
    for goal in (GOAL, (2.9, 1)):
        plan = planner.plan(START, goal)
        assert (plan.partial, plan.missed) == (False, ())


@pytest.mark.parametrize("unknown", ["last_resort", "cross", "forbid"])
@pytest.mark.parametrize(
    ("goal", "end"),
    [((6.1, 2.02), (5.975, 2.025)), ((2.02, -30), (2.025, 0.025)), ((1e300, 9), (5.975, 3.975))],
)
def test_a_goal_beyond_the_edge_is_approached(goal, end, unknown):
    plan = Planner(room(), allow_partial=True, unknown=unknown).plan(START, goal)
    assert plan.partial
    assert plan.poses[-1, :2] == pytest.approx(end)
    assert plan.goal_offset == pytest.approx(math.dist(goal, end))


def test_a_goal_beyond_a_walled_edge_is_approached_at_the_opening():
    plan = Planner(room(walls=[np.s_[:60, 117:]]), allow_partial=True).plan(START, (6.5, 0.5))
    assert plan.poses[-1, 1] > 3


@pytest.mark.parametrize("flaw", [np.s_[70:74, 118:], np.s_[70:72, 117:]], ids=["thin", "pinhole"])
def test_a_goal_beyond_a_closed_edge_is_not_approached_at_a_flaw_in_the_wall(flaw):
    costs = room(walls=[np.s_[:, 117:]], inflate=False).costs.copy()
    costs[flaw] = 0
    plan = Planner(Costmap(costs).inflated(), allow_partial=True).plan(START, (6.1, 0.5))
    assert plan.goal_offset < 0.6


def test_a_goal_beyond_the_edge_of_a_shut_room_is_approached_at_its_door():
    plan = Planner(behind_door([np.s_[56:72, 61]]), allow_partial=True).plan(START, (6.1, 0.5))
    assert 2.7 < plan.poses[-1, 1] < 3.7


def test_a_goal_in_unknown_space_is_approached_at_the_frontier_and_not_behind_a_wall():
    costs = room(walls=[np.s_[:56, 60:62]]).costs.copy()
    costs[:, 62:] = 255
    planner = Planner(Costmap(costs), allow_partial=True, unknown="forbid")
    plan = planner.plan(START, GOAL)
    assert (plan.partial, plan.crosses_unknown) == (True, False)
    assert plan.poses[-1, 1] > 2.8
    assert not planner.with_options(unknown="last_resort").plan(START, GOAL).partial


def test_the_start_and_a_malformed_goal_are_still_errors():
    planner = Planner(behind_door([]), allow_partial=True)
    for goal in (GOAL, (9, 9)):
        with pytest.raises(StartOccupied):
            planner.plan((3.07, 1), goal)
    with pytest.raises(InvalidRequest):
        planner.plan(START, (math.inf, 1))


@pytest.mark.parametrize("method", [Planner.plan_through, Planner.tour])
def test_waypoints_that_can_be_reached_are_covered(method):
    goals = [(1, 3), GOAL, (2, 0.5)]
    plan = method(Planner(behind_door([np.s_[56:72, 61]]), allow_partial=True), START, goals)
    ends = dict(zip(plan.order, plan.poses[list(plan.leg_ends), :2].tolist(), strict=True))
    assert (plan.partial, plan.missed) == (True, (1,))
    assert (ends[0], ends[2]) == ([1, 3], [2, 0.5])
    assert plan.goal_offset == pytest.approx(math.dist(ends[1], GOAL))


@pytest.mark.parametrize("unknown", ["last_resort", "cross", "forbid"])
def test_any_goal_gets_the_cheapest_route_to_where_the_path_ends(unknown):
    random, partial = np.random.default_rng(1), 0
    for _ in range(60):
        costmap = Costmap(random_costs(random, 40), 1.0, (0, 0, random.uniform(-3, 3)))
        planner = Planner(costmap, allow_partial=True, unknown=unknown)
        start = random_cell(random, costmap.costs < 253)
        goal = costmap.centre(*(random.uniform(-0.2, 1.2, 2) * costmap.shape))
        plan = planner.plan(costmap.centre(*start), goal)
        partial += plan.partial
        assert planner.blocked_poses(plan.poses) == []
        assert plan.goal_offset == pytest.approx(math.dist(plan.poses[-1, :2], goal))
        if not plan.crosses_unknown:
            field = true_costs(weights_of(costmap.costs, cross=unknown == "cross"), start)
            assert plan.cost == pytest.approx(field[tuple(plan.cells[-1])], rel=1e-4)
    assert partial > 20
