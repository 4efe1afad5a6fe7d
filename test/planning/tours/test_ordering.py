import itertools

import numpy as np
import pytest

from astar_planner.errors import PlannerCancelled
from astar_planner.planning.tours import ordering
from astar_planner.planning.tours.ordering import EXACT_GOALS, MAX_GOALS

LAYOUTS = ["scattered", "clustered", "repeated", "lattice", "line", "star", "equal", "arbitrary"]


def costs_of(layout, goals, seed=0):
    rng = np.random.default_rng(seed)
    size = goals + 1
    if layout in ("star", "equal", "arbitrary"):
        spokes = rng.random(size) if layout == "star" else np.ones(size)
        half = rng.random((size, size)) if layout == "arbitrary" else np.tile(spokes, (size, 1))
        return (half + half.T) * (1 - np.eye(size))
    centres = rng.random((4, 2))[rng.integers(4, size=size)]
    points = {
        "scattered": rng.random((size, 2)),
        "clustered": centres + rng.normal(0, 0.005, (size, 2)),
        "repeated": centres,
        "lattice": rng.permutation(np.array(np.divmod(np.arange(size), 4)).T) * 0.1,
        "line": rng.random((size, 1)),
    }[layout]
    return np.linalg.norm(points[:, None] - points, axis=2)


class HiddenCosts:
    """An open tour's costs, each understated by up to 30% until it is measured."""

    def __init__(self, costs):
        self.costs = np.pad(costs, (0, 1))
        shares = np.random.default_rng(0).uniform(0.7, 1, self.costs.shape)
        self.bounds = self.costs * np.minimum(shares, shares.T)

    def measure(self, sequence):
        a, b = sequence[:-1], sequence[1:]
        unsure = (self.bounds[a, b] != self.costs[a, b]).any()
        self.bounds[a, b] = self.bounds[b, a] = self.costs[a, b]
        return unsure


def cheapest_order(costs, check=lambda: None):
    order, least = ordering.cheapest_order(HiddenCosts(costs), check)
    return order, cost_of(costs, order) / least if least else 1


def cost_of(costs, order):
    assert sorted(order) == list(range(len(costs) - 1))
    return sum(costs[a, b] for a, b in itertools.pairwise([0, *(goal + 1 for goal in order)]))


def least_cost(costs):
    """Dynamic programming over subsets."""
    count = len(costs) - 1
    masks = np.arange(1 << count)
    sizes = sum(masks >> goal & 1 for goal in range(count))
    table = np.full((1 << count, count), np.inf)
    table[1 << np.arange(count), np.arange(count)] = costs[0, 1:]
    for size, last in itertools.product(range(2, count + 1), range(count)):
        chosen = masks[(sizes == size) & (masks >> last & 1 == 1)]
        table[chosen, last] = (table[chosen ^ 1 << last] + costs[1:, last + 1]).min(axis=1)
    return table[-1].min()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("goals", [1, 2, 3, 5, 8, 12, EXACT_GOALS])
def test_order_is_the_cheapest(layout, goals):
    for seed in range(6 if goals < 12 else 2):
        costs = costs_of(layout, goals, seed)
        order, bound = cheapest_order(costs)
        assert bound == pytest.approx(1)
        assert cost_of(costs, order) == pytest.approx(least_cost(costs), rel=1e-8)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_bound_holds_beyond_the_exact_count(layout):
    costs = costs_of(layout, EXACT_GOALS + 1)
    order, bound = cheapest_order(costs)
    excess = cost_of(costs, order) / least_cost(costs)
    assert excess <= bound + 1e-8
    assert excess < 1.02
    assert bound < 1.25


def test_the_most_goals_get_a_close_bound():
    costs = costs_of("scattered", MAX_GOALS)
    order, bound = cheapest_order(costs)
    assert sorted(order) == list(range(MAX_GOALS))
    assert 1 <= bound < 1.05


def test_goals_all_at_the_start():
    assert cheapest_order(np.zeros((21, 21))) == (tuple(range(20)), 1)


def test_most_legs_are_never_measured():
    legs = HiddenCosts(costs_of("scattered", MAX_GOALS))
    ordering.cheapest_order(legs, lambda: None)
    assert np.count_nonzero(legs.bounds == legs.costs) < 0.2 * legs.costs.size


def test_check_can_end_the_work():
    def check():
        raise PlannerCancelled

    with pytest.raises(PlannerCancelled):
        cheapest_order(costs_of("scattered", 12), check)
