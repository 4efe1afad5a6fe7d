"""Cost matrices and the nearest goal agree with `plan`, and with SciPy."""

import math

import numpy as np
import pytest
from grids import random_cell, random_costs, room, true_costs, weights_of

from astar_planner import (
    Costmap,
    InvalidRequest,
    NoValidPath,
    NoViapointsGiven,
    Planner,
    PlannerCancelled,
    PlanningError,
)

WALLED = room(walls=[np.s_[:, 60:63]])


def anywhere(seed, count):
    """A planner on a random map, and poses of every kind: free, blocked, unknown, off the map."""
    random = np.random.default_rng(seed)
    costmap = Costmap(random_costs(random))
    if seed % 2:
        costmap = costmap.inflated(robot_radius=0.08, inflation_radius=0.3)
    unknown = ["last_resort", "forbid", "cross"][seed % 3]
    planner = Planner(costmap, unknown=unknown, connectivity=8 if seed % 5 else 4)
    if seed % 4 == 0:
        planner.prepare()
    places = random.uniform(-0.03, 1, (count, 2)) * costmap.shape
    return planner, [costmap.centre(*place) for place in places]


def planned_cost(planner, start, goal):
    try:
        return planner.plan(start, goal).cost
    except PlanningError:
        return math.inf


@pytest.mark.parametrize("seed", range(40))
def test_the_matrix_agrees_with_plan_for_every_pair(seed):
    planner, poses = anywhere(seed, 10)
    expected = [[planned_cost(planner, start, goal) for goal in poses] for start in poses]
    np.testing.assert_allclose(planner.cost_matrix(poses), expected, rtol=2e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_matrix_holds_true_costs_whatever_the_heuristic(seed):
    random = np.random.default_rng(seed)
    costmap = Costmap(random_costs(random), 1.0)
    cells = [random_cell(random, costmap.costs < 253) for _ in range(12)]
    planner = Planner(costmap, unknown="forbid", heuristic="manhattan", heuristic_weight=3)
    matrix = planner.cost_matrix(costmap.centre(*cell) for cell in cells)
    fields = np.array([true_costs(weights_of(costmap.costs), cell) for cell in cells])
    np.testing.assert_allclose(matrix, fields[(..., *np.transpose(cells))], rtol=2e-5)


def test_a_partial_path_is_no_path_in_the_matrix():
    matrix = Planner(WALLED, allow_partial=True).cost_matrix([(1, 1), (5, 1), (9, 9)])
    assert np.isfinite(matrix).tolist() == np.diag([True, True, False]).tolist()


def test_the_matrix_refuses_bad_lists():
    planner = Planner(WALLED)
    assert planner.cost_matrix([]).shape == (0, 0)
    with pytest.raises(InvalidRequest, match="at most 1000"):
        planner.cost_matrix(np.ones((1001, 2)))
    with pytest.raises(InvalidRequest, match="list of poses"):
        planner.cost_matrix(None)
    with pytest.raises(PlannerCancelled):
        planner.cost_matrix([(1, 1), (2, 2)], cancel=lambda: True)


def test_a_malformed_pose_is_named():
    planner, poses = Planner(WALLED), [(1, 1), (1, math.nan)]
    for ask in (planner.cost_matrix, lambda goals: planner.nearest((1, 2), goals)):
        with pytest.raises(InvalidRequest, match="2 of 2") as failure:
            ask(poses)
        assert failure.value.waypoint == 1


@pytest.mark.parametrize("seed", range(40))
def test_the_nearest_goal_is_the_cheapest_to_plan_to(seed):
    planner, poses = anywhere(seed, 14)
    goals = poses[6:]
    for start in poses[:6]:
        costs = [planned_cost(planner, start, goal) for goal in goals]
        if min(costs) == math.inf:
            with pytest.raises(PlanningError):
                planner.nearest(start, goals)
        else:
            plan = planner.nearest(start, goals)
            (index,) = plan.order
            assert plan.cost == pytest.approx(min(costs), rel=2e-5)
            assert plan.cost == pytest.approx(costs[index], rel=2e-5)


def test_a_far_goal_that_can_be_reached_beats_near_ones_that_cannot():
    unreachable = [(3.5, 2), (4.5, 2), (-9, 2)]
    for allow_partial in (False, True):
        planner = Planner(WALLED, allow_partial=allow_partial)
        plan = planner.nearest((2.5, 2), [*unreachable, (0.1, 0.1, 1.0)])
        assert (plan.order, plan.partial, plan.poses[-1, 2]) == ((3,), False, 1.0)
    plan = planner.nearest((1, 1), unreachable[::-1])
    assert (plan.order, plan.partial) == ((2,), True)
    with pytest.raises(NoValidPath, match="no goal can be reached; goal 1 of 3"):
        Planner(WALLED).nearest((1, 1), unreachable)
    with pytest.raises(NoViapointsGiven):
        planner.nearest((1, 1), [])


def test_a_charger_beside_a_wall_has_a_cost(shared):
    costmap = Costmap.load(next(shared.glob("maps/ros/aws_hospital/*.yaml")))
    planner, poses = Planner(costmap.inflated(robot_radius=0.3)), [(0, 10), (-6.275, 8.725)]
    assert planner.cost_matrix(poses)[0, 1] == pytest.approx(planner.plan(*poses).cost)
