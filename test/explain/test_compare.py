import math

import pytest
from explain.rooms import GOAL, START, walled_room

from astar_planner import Planner
from astar_planner.errors import OptionError
from astar_planner.explain.compare import SEARCHES, excesses, run_searches


@pytest.fixture(scope="module")
def runs():
    return {run.name: run for run in run_searches(walled_room(), START, GOAL, weight=3)}


def test_each_search_keeps_its_bound(runs):
    bounds = dict.fromkeys(SEARCHES, 1) | {"manhattan": 2**0.5, "weighted": 3, "greedy": math.inf}
    optimum = Planner(walled_room()).plan(START, GOAL).cost
    for run, excess in zip(runs.values(), excesses(list(runs.values())), strict=True):
        assert run.plan.bound == pytest.approx(bounds[run.name])
        assert run.plan.cost == pytest.approx(optimum * (1 + excess), 1e-4)
        assert 1 + excess <= run.plan.bound + 1e-4
    assert runs["greedy"].plan.cost > 1.05 * optimum


def test_better_guesses_expand_less(runs):
    order = "default", "landmarks", "octile", "euclidean", "dijkstra"
    counts = [runs[name].plan.expanded for name in order]
    assert counts == sorted(set(counts))
    assert [run.name for run in runs.values() if run.options.jump] == ["default"]


def test_no_excess_without_an_optimal_search(runs):
    assert excesses([runs["greedy"]]) == [None]


def test_start_at_the_goal():
    runs = list(run_searches(walled_room(), START, START))
    assert excesses(runs) == [0] * len(SEARCHES)
    assert {run.branching for run in runs} == {None}


def test_the_landmark_row_says_when_it_has_no_tables():
    (run,) = run_searches(walled_room(), START, GOAL, ["landmarks"], landmark_memory=0)
    assert run.title == "A* landmarks (no tables fit)"


def test_unknown_search():
    with pytest.raises(OptionError, match="one of dijkstra"):
        list(run_searches(walled_room(), START, GOAL, ["best"]))
