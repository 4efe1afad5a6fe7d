import itertools
import math

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from astar_planner.errors import NoValidPath, OptionError
from astar_planner.search.graph import ExpansionLimitReached, astar


def search(edges, guesses=None, **options):
    heuristic = guesses and guesses.get
    return astar("S", "G".__eq__, lambda state: edges.get(state, {}).items(), heuristic, **options)


def grid_steps(cell, rows=5, cols=6, walls=((1, 3), (2, 3), (3, 3))):
    row, col = cell
    for other in (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1):
        if 0 <= other[0] < rows and 0 <= other[1] < cols and other not in walls:
            yield other, 1


def test_textbook_grid():
    query = (2, 0), (2, 5).__eq__, grid_steps
    guided = astar(*query, lambda cell: abs(cell[0] - 2) + abs(cell[1] - 5))
    blind = astar(*query, record=True)
    assert (guided.cost, guided.expanded) == (9, 15)
    assert (blind.cost, blind.expanded, len(set(blind.order))) == (9, 27, 27)
    assert guided.order is None


def test_a_state_reached_more_cheaply_is_reopened():
    edges = {"S": {"A": 1, "B": 3}, "A": {"B": 1}, "B": {"G": 3}}
    result = search(edges, {"S": 0, "A": 4, "B": 0, "G": 0}, record=True)
    assert (result.cost, result.path, result.order) == (5, list("SABG"), list("SBABG"))


@pytest.mark.parametrize("weight", [0, 1, 1.5, 3, math.inf])
@pytest.mark.parametrize("tie_break", ["larger_g", "smaller_g", "fifo", "lifo"])
def test_inconsistent_guesses_keep_the_bound(weight, tie_break):
    rng = np.random.default_rng(0)
    for _ in range(20):
        steps = rng.integers(1, 9, (40, 40)) * (rng.random((40, 40)) < 0.1) + np.eye(40, k=1) * 9
        truth = dijkstra(steps.T, indices=39)
        guesses = truth * rng.random(40)
        result = astar(
            0,
            lambda state: state == 39,
            lambda state, steps=steps: [
                (int(i), steps[state, i]) for i in steps[state].nonzero()[0]
            ],
            guesses.__getitem__,
            heuristic_weight=weight,
            tie_break=tie_break,
        )
        assert result.bound == max(weight, 1)
        assert truth[0] <= result.cost <= truth[0] * result.bound
        assert result.cost == sum(steps[a, b] for a, b in itertools.pairwise(result.path))


@pytest.mark.parametrize(
    ("tie_break", "order"),
    [("larger_g", "SBCAG"), ("smaller_g", "SACBG"), ("fifo", "SABCG"), ("lifo", "SCBAG")],
)
def test_tie_breaks(tie_break, order):
    edges = {"S": {"A": 1, "B": 3, "C": 2, "G": 9}}
    guesses = {"A": 3, "B": 1, "C": 2, "G": 0}
    assert search(edges, guesses, tie_break=tie_break, record=True).order == list(order)


def test_greedy_follows_the_guess_alone():
    edges = {"S": {"A": 1, "B": 50}, "A": {"G": 2}, "B": {"G": 1}}
    assert search(edges, {"A": 2, "B": 1, "G": 0}, heuristic_weight=math.inf).cost == 51


def test_a_negative_guess_stays_optimal():
    assert search({"S": {"G": 5, "A": 1}, "A": {"G": 1}}, {"A": 0, "G": -9}).cost == 2


def test_states_need_no_ordering():
    steps = {None: [(1j, 1), ("one", 1)], 1j: [(frozenset(), 1)], "one": [(None, 0)]}
    assert astar(None, lambda s: s == frozenset(), steps.get).path == [None, 1j, frozenset()]


def test_start_is_a_goal():
    result = astar("G", "G".__eq__, lambda state: [])
    assert (result.cost, result.path, result.expanded) == (0, ["G"], 1)


@pytest.mark.parametrize("edges", [{"S": {"A": 0}, "A": {"S": 0}}, {"S": {"G": math.inf}}])
def test_no_path(edges):
    with pytest.raises(NoValidPath):
        search(edges)


def test_expansion_limit():
    endless = 0, lambda state: state == 9, lambda state: [(state + 1, 1)]
    assert astar(*endless, max_expansions=10).cost == 9
    with pytest.raises(ExpansionLimitReached, match="within 9 expansions"):
        astar(*endless, max_expansions=9)


@pytest.mark.parametrize("step", [-1, math.nan])
def test_bad_step_costs(step):
    with pytest.raises(ValueError, match="from 'S' to 'G' costs"):
        search({"S": {"G": step}})


def test_bad_guess_and_options():
    with pytest.raises(ValueError, match="heuristic of 'G' is NaN"):
        search({"S": {"G": 1}}, {"G": math.nan})
    with pytest.raises(OptionError, match="one of larger_g"):
        search({}, tie_break="random")
    with pytest.raises(OptionError, match="from 0 to inf"):
        search({}, heuristic_weight=-1)
