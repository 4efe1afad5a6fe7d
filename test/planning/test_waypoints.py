"""Paths through several goals."""

import itertools

import numpy as np
import pytest
from grids import random_cell, room, true_costs, weights_of

from astar_planner import GoalOutsideMap, InvalidRequest, NoViapointsGiven, Planner

COSTMAP = room(walls=[np.s_[:55, 40], np.s_[25:, 80]])


def test_a_path_through_poses_visits_each_once_with_no_doubled_joint():
    goals = [(3.0, 2.0, 1.0), (3.0, 2.0, 1.0), (5.5, 3.5), (0.5, 3.5, -1.0)]
    plan = Planner(COSTMAP).plan_through((0.5, 0.5), goals)
    visits = [np.flatnonzero((plan.poses[:, :2] == goal[:2]).all(axis=1)).item() for goal in goals]
    assert visits == sorted(visits)
    assert np.hypot(*np.diff(plan.poses[:, :2], axis=0).T).min() > 0
    assert plan.poses[-1, 2] == -1.0


def test_a_last_goal_in_the_same_place_sets_the_final_yaw():
    plan = Planner(COSTMAP).plan_through((0.5, 0.5), [(1, 1, 1.0), (1, 1, 2.0)])
    assert plan.poses[-1, 2] == 2.0


@pytest.mark.parametrize("method", [Planner.plan_through, Planner.tour])
def test_a_failure_names_the_waypoint(method):
    with pytest.raises(GoalOutsideMap, match="waypoint 2 of 3"):
        method(Planner(COSTMAP), (0.5, 0.5), [(1, 1), (9, 9), (1, 2)])
    with pytest.raises(NoViapointsGiven):
        method(Planner(COSTMAP), (0.5, 0.5), [])


@pytest.mark.parametrize("seed", range(6))
def test_a_tour_takes_the_cheapest_of_all_orders(seed):
    random = np.random.default_rng(seed)
    cells = [random_cell(random, COSTMAP.costs < 253) for _ in range(7)]
    fields = [true_costs(weights_of(COSTMAP.costs), cell) * 0.05 for cell in cells]

    def cost(order):
        return sum(fields[a][cells[b]] for a, b in itertools.pairwise([0, *np.add(order, 1)]))

    points = [COSTMAP.centre(*cell) for cell in cells]
    plan = Planner(COSTMAP).tour(points[0], points[1:])
    assert plan.bound == 1
    assert plan.cost == pytest.approx(min(map(cost, itertools.permutations(range(6)))), rel=1e-5)
    assert plan.cost == pytest.approx(cost(plan.order), rel=1e-5)


def test_a_tour_escapes_and_moves_blocked_goals():
    plan = Planner(COSTMAP).tour((1.9, 1.0), [(4.02, 3.0), (1.0, 3.0)])
    assert plan.escaped
    assert plan.order == (1, 0)
    assert 0.2 < plan.goal_offset < 0.3


def test_too_many_goals_are_refused():
    with pytest.raises(InvalidRequest, match="at most"):
        Planner(COSTMAP).tour((1, 1), [(1, 2)] * 1000)
