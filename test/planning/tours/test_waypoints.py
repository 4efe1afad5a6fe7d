"""Paths through several goals."""

import itertools
import math
import threading

import numpy as np
import pytest
from grids import random_cell, random_costs, room, true_costs, weights_of

from astar_planner import (
    Costmap,
    GoalOutsideMap,
    InvalidRequest,
    NoValidPath,
    NoViapointsGiven,
    Plan,
    Planner,
    StartOccupied,
)
from astar_planner.planning.tours.joining import join
from astar_planner.planning.tours.solver import best_sequence

COSTMAP = room(walls=[np.s_[:55, 40], np.s_[25:, 80]])


def test_a_path_through_poses_visits_each_once_with_no_doubled_joint():
    goals = [(3.0, 2.0, 1.0), (3.0, 2.0, 1.0), (5.5, 3.5), (0.5, 3.5, -1.0)]
    plan = Planner(COSTMAP).plan_through((0.5, 0.5), goals)
    visits = [np.flatnonzero((plan.poses[:, :2] == goal[:2]).all(axis=1)).item() for goal in goals]
    assert visits == sorted(visits) == list(plan.leg_ends)
    assert np.hypot(*np.diff(plan.poses[:, :2], axis=0).T).min() > 0
    assert plan.poses[-1, 2] == -1.0


def test_a_last_goal_in_the_same_place_sets_the_final_yaw():
    plan = Planner(COSTMAP).plan_through((0.5, 0.5), [(1, 1, 1.0), (1, 1, 2.0)])
    assert plan.poses[-1, 2] == 2.0


@pytest.mark.parametrize("method", [Planner.plan_through, Planner.tour])
def test_a_failure_names_the_waypoint(method):
    with pytest.raises(GoalOutsideMap, match="waypoint 2 of 3") as failure:
        method(Planner(COSTMAP), (0.5, 0.5), [(1, 1), (9, 9), (1, 2)])
    assert failure.value.waypoint == 1
    with pytest.raises(NoViapointsGiven):
        method(Planner(COSTMAP), (0.5, 0.5), [])


@pytest.mark.parametrize("method", [Planner.plan_through, Planner.tour, Planner.nearest])
@pytest.mark.parametrize(("start", "error"), [((2.02, 1), StartOccupied), ((1,), InvalidRequest)])
def test_a_bad_start_is_no_waypoints_fault(method, start, error):
    with pytest.raises(error, match=r"^the start") as failure:
        method(Planner(COSTMAP), start, [(1, 1), (1, 2)])
    assert failure.value.waypoint is None


def test_a_bad_end_is_named():
    with pytest.raises(GoalOutsideMap, match="the tour's end") as failure:
        Planner(COSTMAP).tour((1, 1), [(1, 2), (1, 3)], end=(9, 9))
    assert failure.value.waypoint == 2


def test_at_a_joint_the_gear_is_that_of_the_leg_which_leaves_it():
    def leg(xs, reversing):
        poses = np.array([(x, 0.0, 0.0) for x in xs])
        flags = np.full(len(xs), True) if reversing else None
        return Plan(poses, np.zeros((1, 2), np.int32), 0, 0, 0, 1, reverse_flags=flags)

    plan = join([leg([0, 1, 2], False), leg([2, 1, 0], True), leg([0], False)], (0, 1, 2))
    assert plan.poses[:, 0].tolist() == [0, 1, 2, 1, 0]
    assert plan.reversing.tolist() == [False, False, True, True, True]
    assert plan.leg_ends == (2, 4, 4)


def random_tour(seed, count):
    """A map with unknown patches, places on it, and the true costs between those in metres."""
    random = np.random.default_rng(seed)
    costs = random_costs(random, 50)
    known = weights_of(costs)
    any_way = np.where(costs == 255, 60, known)
    reachable = np.isfinite(true_costs(any_way, random_cell(random, costs < 253)))
    cells = [random_cell(random, reachable) for _ in range(count)]
    index = tuple(np.transpose(cells))
    by_known, by_any = (
        np.array([true_costs(weights, cell)[index] for cell in cells])
        for weights in (known, any_way)
    )
    costmap = Costmap(costs)
    matrix = np.where(np.isfinite(by_known), by_known, by_any) * 0.05
    return costmap, [costmap.centre(*cell) for cell in cells], matrix


def cost_of(matrix, order, end):
    places = [0, *np.add(order, 1), *([] if end is None else [end])]
    return sum(matrix[a, b] for a, b in itertools.pairwise(places))


@pytest.mark.parametrize("end", [None, 0, 7], ids=["open", "round trip", "fixed end"])
@pytest.mark.parametrize("seed", range(14))
def test_a_tour_takes_the_cheapest_of_all_orders(seed, end):
    costmap, points, matrix = random_tour(seed, 8)
    planner = Planner(costmap)
    if seed % 2:
        planner.prepare()
    plan = planner.tour(points[0], points[1:7], end=None if end is None else points[end])
    least = min(cost_of(matrix, order, end) for order in itertools.permutations(range(6)))
    assert plan.bound == 1
    assert plan.cost == pytest.approx(least, rel=1e-5)
    assert plan.cost == pytest.approx(cost_of(matrix, plan.order, end), rel=1e-5)
    visits = [points[goal + 1] for goal in plan.order] + ([] if end is None else [points[end]])
    np.testing.assert_allclose(plan.poses[list(plan.leg_ends), :2], visits)


@pytest.mark.parametrize(
    "options",
    [{"heuristic_weight": 3}, {"heuristic_weight": math.inf}, {"heuristic": "manhattan"}],
)
def test_the_bound_of_a_hasty_tour_is_proved(options):
    bounds = []
    for seed in range(8):
        costmap, points, matrix = random_tour(seed, 6)
        plan = Planner(costmap, **options).tour(points[0], points[1:])
        least = min(cost_of(matrix, order, None) for order in itertools.permutations(range(5)))
        assert plan.cost == pytest.approx(plan.bound * least, rel=1e-4)
        bounds.append(plan.bound)
    assert 1 < max(bounds) < math.inf


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_of_a_long_tour_holds_against_an_order_on_all_true_costs(seed):
    costmap, points, matrix = random_tour(seed, 18)
    plan = Planner(costmap).tour(points[0], points[1:], end=points[0])
    places = [*range(18), 0]
    best = best_sequence(np.ascontiguousarray(matrix[np.ix_(places, places)]))
    least = cost_of(matrix, best[1:-1] - 1, 0)
    assert plan.cost <= min(plan.bound, 1.02) * least * (1 + 1e-4)
    assert plan.bound < 1.2


def test_other_requests_are_served_while_a_tour_measures():
    planner, served = Planner(COSTMAP), []

    def serve_one():
        if not served:
            other = threading.Thread(target=lambda: served.append(planner.plan((1, 1), (5, 1))))
            other.start()
            other.join(10)
            assert served
        return False

    planner.tour((0.5, 0.5), [(5, 3), (3, 1), (1, 3)], cancel=serve_one)


def test_a_tour_escapes_and_moves_blocked_goals():
    plan = Planner(COSTMAP).tour((1.9, 1.0), [(4.02, 3.0), (1.0, 3.0)])
    assert plan.escaped
    assert plan.order == (1, 0)
    assert 0.2 < plan.goal_offset < 0.3


def test_a_round_trip_from_between_table_legs_ends_beside_the_table():
    planner, start = Planner(room(walls=[(36, 56), (36, 64), (44, 56), (44, 64)])), (3.02, 2.02)
    plan = planner.tour(start, [(1, 1), (5, 3)], end=start)
    assert plan.escaped
    assert 0.25 < plan.goal_offset < 0.5
    assert planner.blocked_poses(plan.poses) == []


def test_a_path_may_visit_a_waypoint_in_its_pocket_before_it_escapes():
    planner = Planner(room(walls=[(36, 56), (36, 64), (44, 56), (44, 64)]))
    for start in [(3.02, 2.02), (2.92, 1.92)]:
        plan = planner.plan_through(start, [(3.07, 2.02), (2.97, 2.02)] * 4 + [(1, 1)])
        assert (plan.escaped, plan.goal_offset) == (True, 0)
        assert planner.blocked_poses(plan.poses) == []


def test_a_tour_leaves_a_narrow_doorway_to_one_side_only():
    planner = Planner(room(walls=[np.s_[:36, 60], np.s_[43:, 60]]))
    with pytest.raises(NoValidPath, match="waypoint"):
        planner.tour((3.02, 1.97), [(1, 1), (5, 1)])
    plan = planner.with_options(allow_partial=True).tour((3.02, 1.97), [(1, 1), (5, 1)])
    assert len(plan.missed) == 1


def test_too_many_goals_are_refused():
    with pytest.raises(InvalidRequest, match="at most"):
        Planner(COSTMAP).tour((1, 1), [(1, 2)] * 1000)
