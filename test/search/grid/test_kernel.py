"""The grid search against SciPy's Dijkstra and published optima."""

import math
import threading

import numpy as np
import pytest
from grids import cost_of_route, random_cell, random_costs, room, true_costs, weights_of
from scipy import ndimage

from astar_planner import Costmap, NoValidPath, Planner, PlannerCancelled, PlannerTimedOut
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.grid.weights import cell_weights


def check_against_scipy(seed, prepare=False, **options):
    random = np.random.default_rng(seed)
    costs = random_costs(random)
    cost_weight = random.choice([0, 0.37, 2, 2, 100])
    unknown, connectivity = random.choice(["cross", "forbid"]), random.choice([4, 8, 8])
    costmap = Costmap(costs, resolution=0.5)
    planner = Planner(
        costmap, cost_weight=cost_weight, unknown=unknown, connectivity=connectivity, **options
    )
    if prepare:
        planner.prepare()
    weights = weights_of(costs, cost_weight, unknown == "cross")
    start = random_cell(random, np.isfinite(weights))
    optimum = true_costs(weights, start, connectivity) * 0.5
    bound = options.get("heuristic_weight", 1)
    if options.get("heuristic") == "manhattan" and connectivity == 8:
        bound *= math.sqrt(2)
    for _ in range(8):
        goal = random_cell(random, np.isfinite(weights))
        if math.isinf(optimum[goal]):
            with pytest.raises(NoValidPath):
                planner.plan(costmap.centre(*start), costmap.centre(*goal))
            continue
        plan = planner.plan(costmap.centre(*start), costmap.centre(*goal))
        assert (tuple(plan.cells[0]), tuple(plan.cells[-1])) == (start, goal)
        assert plan.cost == pytest.approx(cost_of_route(weights, plan.cells, connectivity) * 0.5)
        assert plan.bound == pytest.approx(bound)
        # A greedy search has no bound, but still cannot beat the optimum or visit a cell twice.
        assert plan.cost >= optimum[goal] * (1 - 1e-9)
        assert len(np.unique(plan.cells, axis=0)) == len(plan.cells)
        assert math.isinf(bound) or plan.cost <= bound * optimum[goal] * (1 + 1e-5)


@pytest.mark.parametrize("jump", [True, False])
@pytest.mark.parametrize("heuristic", ["auto", "octile", "manhattan", "euclidean", "zero"])
def test_costs_are_optimal_or_within_the_stated_bound(heuristic, jump):
    for seed in range(80):
        check_against_scipy(seed, heuristic=heuristic, jump=jump)


@pytest.mark.parametrize("weight", [1, 1.02, 1.5, 2, 10, math.inf])
@pytest.mark.parametrize("heuristic", ["auto", "manhattan"])
def test_weighted_search_keeps_its_bound(heuristic, weight):
    for seed in range(100, 160):
        check_against_scipy(seed, prepare=seed % 2, heuristic=heuristic, heuristic_weight=weight)


def test_a_greedy_search_follows_its_heuristic_alone():
    costs = np.zeros((41, 60), np.uint8)
    costs[15:26, 10:50] = 252
    ends = (0.5, 20.5), (59.5, 20.5)
    planner = Planner(Costmap(costs, resolution=1), heuristic="octile", jump=False)
    greedy = planner.with_options(heuristic_weight=math.inf).plan(*ends)
    assert (greedy.cells[:, 0] == 20).all()
    assert greedy.expanded == 59
    assert greedy.cost == pytest.approx(59 + 2 * 40) != planner.plan(*ends).cost


@pytest.mark.parametrize("seed", range(60))
def test_unknown_cells_are_crossed_only_as_a_last_resort_and_then_cheapest(seed):
    random = np.random.default_rng(seed)
    costs = random_costs(random)
    costs[:, costs.shape[1] // 2][: random.integers(8, 80)] = 255
    costs[0, 0] = 0
    costmap = Costmap(costs, resolution=1)
    planner = Planner(costmap, tolerance=0)
    if seed % 2:
        planner.prepare()
    known = weights_of(costs)
    with_unknown = np.where(costs == 255, 20 * 3.0, known)
    start = random_cell(random, np.isfinite(known))
    by_known, by_any = true_costs(known, start), true_costs(with_unknown, start)
    for _ in range(8):
        goal = random_cell(random, np.isfinite(by_any))
        plan = planner.plan(costmap.centre(*start), costmap.centre(*goal))
        crosses = math.isinf(by_known[goal])
        assert plan.cost == pytest.approx((by_any if crosses else by_known)[goal], rel=1e-5)
        assert (costs[tuple(plan.cells.T)] == 255).any() == crosses


def test_true_and_guessed_cost_fields():
    for seed in range(30):
        random = np.random.default_rng(seed)
        costmap = Costmap(random_costs(random), resolution=1)
        planner = Planner(costmap)
        planner.prepare()
        goal = random_cell(random, costmap.costs < 253)
        truth = true_costs(weights_of(costmap.costs), goal)
        np.testing.assert_allclose(planner.costs_to(costmap.centre(*goal)), truth, rtol=1e-5)
        assert (planner.estimates_to(costmap.centre(*goal)) <= truth * (1 + 1e-5)).all()


def test_the_heuristic_is_scaled_to_the_least_weight():
    planner = Planner(Costmap(np.full((9, 9), 126, np.uint8), resolution=1), heuristic="octile")
    assert planner.estimates_to((0.5, 0.5))[0, 8] == pytest.approx(16)


@pytest.mark.parametrize("jump", [True, False])
@pytest.mark.parametrize("connectivity", [4, 8])
def test_ties_favour_depth(connectivity, jump):
    planner = Planner(room(200, 200, inflate=False), connectivity=connectivity, jump=jump)
    plan = planner.plan((0.5, 0.5), (9.5, 4.5))
    assert plan.expanded <= len(plan.cells)


def test_regions_match_scipy():
    for seed in range(25):
        costs = random_costs(np.random.default_rng(seed), 150)
        for unknown in (False, True):
            passable = (costs < 253) | (unknown & (costs == 255))
            expected, count = ndimage.label(passable)
            terrain = Terrain(PaddedGrid(costs), cell_weights(2, 1 if unknown else math.inf), 8)
            found = np.array([terrain.regions.label(*cell) for cell in np.ndindex(costs.shape)])
            assert ((found >= 0) == passable.ravel()).all()
            pairs = np.unique([found, expected.ravel()], axis=1)[:, int(not passable.all()) :]
            assert len(set(pairs[0])) == len(pairs[0]) == count


def serpentine(cost=252, rows=999, cols=1000):
    costs = np.full((rows, cols), cost, np.uint8)
    costs[1::4, :-1] = costs[3::4, 1:] = 254
    return Costmap(costs)


@pytest.mark.parametrize("cost_weight", [2, 100])
def test_a_serpentine_of_half_a_million_cells_has_its_exact_cost(cost_weight):
    costmap = serpentine()
    plan = Planner(costmap, cost_weight=cost_weight).plan((0.01, 0.01), costmap.centre(998, 0))
    assert len(plan.cells) == np.count_nonzero(costmap.costs == 252) > 500_000
    assert plan.cost == pytest.approx((len(plan.cells) - 1) * 0.05 * (1 + cost_weight), rel=1e-9)


def test_a_search_can_be_cancelled_or_timed_out_and_the_planner_lives_on():
    costmap = serpentine()
    ends = (0.01, 0.01), costmap.centre(998, 0)
    planner, answers = Planner(costmap), iter([False, False, True])
    with pytest.raises(PlannerCancelled):
        planner.plan(*ends, cancel=lambda: next(answers))
    with pytest.raises(PlannerTimedOut, match="max_planning_time"):
        planner.with_options(max_planning_time=1e-6).plan(*ends)
    assert len(planner.plan(*ends).cells) > 500_000


def test_threads_share_a_planner_while_its_map_changes():
    maps = [room(walls=[np.s_[:60, 60]]), room(walls=[np.s_[20:, 60]]), room(100, 130)]
    ends = (1.0, 1.5), (5.0, 1.5)
    allowed = {round(Planner(costmap).plan(*ends).cost, 6) for costmap in maps}
    planner, seen = Planner(maps[0]), []

    def change():
        for costmap in maps * 10:
            planner.update(costmap)
            planner.prepare()

    def ask():
        seen.extend(round(planner.plan(*ends).cost, 6) for _ in range(500))

    threads = [threading.Thread(target=work) for work in (change, ask, ask)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(seen) == 1000
    assert set(seen) <= allowed


def test_moving_ai_scenarios_have_their_published_lengths(shared):
    scenarios = sorted((shared / "maps" / "movingai").glob("*.scen"))
    assert scenarios
    for scenario in scenarios:
        costmap = Costmap.load(scenario.with_suffix(""))
        planner, top = Planner(costmap, smooth=False), costmap.shape[0] - 1
        queries = np.loadtxt(scenario, skiprows=1, usecols=range(4, 9))
        for index, (x0, y0, x1, y1, length) in enumerate(queries):
            if index == len(queries) // 4:
                planner.prepare()
            plan = planner.plan(costmap.centre(top - y0, x0), costmap.centre(top - y1, x1))
            assert abs(plan.cost - length) <= 0.01 + 1e-4 * length
