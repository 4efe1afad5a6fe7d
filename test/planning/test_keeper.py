"""A robot that jitters in front of a central pillar."""

import contextlib
import itertools

import numpy as np
import pytest
from grids import cost_of_route, room, weights_of

from astar_planner import Planner, PlannerCancelled
from astar_planner.planning import RouteKeeper

PILLAR = np.s_[55:66, 95:106]
GOAL = (9.0, 3.025)
STARTS = [(2.0, 3.025 + 0.2 * (-1) ** index) for index in range(20)]


def passes_above(plan):
    return plan.cells[plan.cells[:, 1] == 100][0, 0] > 60


def test_the_route_is_kept_and_the_bound_says_what_that_costs():
    planner, keeper = Planner(room(121, 200, [PILLAR])), RouteKeeper()
    plans = [keeper.plan(planner, start, GOAL) for start in STARTS]
    cheapest = [planner.plan(start, GOAL) for start in STARTS]
    assert {passes_above(plan) for plan in plans} == {True}
    assert {passes_above(plan) for plan in cheapest} == {True, False}
    assert max(plan.bound for plan in plans) > 1
    for plan, best in zip(plans, cheapest, strict=True):
        assert best.bound == 1
        assert plan.bound == pytest.approx(plan.cost / best.cost)
        cost = cost_of_route(weights_of(planner.costmap.costs), plan.cells) * 0.05
        assert plan.cost == pytest.approx(cost)


@pytest.mark.parametrize("obstacle", [np.s_[66:, 100], np.s_[66:100, 100]])
def test_a_blocked_route_is_given_up(obstacle):
    planner, keeper = Planner(room(121, 200, [PILLAR])), RouteKeeper(switch_margin=1.0)
    assert passes_above(keeper.plan(planner, STARTS[0], GOAL))
    planner.update(room(121, 200, [PILLAR, obstacle]))
    plan = keeper.plan(planner, STARTS[0], GOAL)
    assert not passes_above(plan)
    assert plan.bound == 1


def test_a_route_that_is_cheaper_by_the_margin_wins():
    planner, keeper = Planner(room(121, 200, [PILLAR])), RouteKeeper(switch_margin=0.001)
    assert [passes_above(keeper.plan(planner, start, GOAL)) for start in STARTS[:2]] == [
        True,
        False,
    ]


def test_the_side_is_kept_while_the_pillar_flickers_and_the_map_grows():
    planner, keeper = Planner(room(121, 200, [PILLAR])), RouteKeeper()
    for index, start in enumerate(STARTS):
        top = 66 + index % 2
        walls = [np.s_[55:top, 95 + index : 106 + index]]
        planner.update(room(121, 200 + index, walls, origin=(-0.05 * index, 0, 0)))
        plan = keeper.plan(planner, start, GOAL)
        assert plan.poses[:, 1].max() > 3.9
        assert planner.costmap.costs[tuple(plan.cells.T)].max() == 0


def test_a_cancelled_request_does_not_forget_the_route():
    planner = Planner(room(121, 200, [PILLAR]))
    for polls in range(1, 6):
        keeper, calls = RouteKeeper(), itertools.count(1)
        assert passes_above(keeper.plan(planner, STARTS[0], GOAL))
        with contextlib.suppress(PlannerCancelled):
            keeper.plan(planner, STARTS[1], GOAL, cancel=lambda: next(calls) >= polls)  # noqa: B023
        assert passes_above(keeper.plan(planner, STARTS[1], GOAL))
