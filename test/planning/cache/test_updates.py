"""Landmarks and earlier searches, as the costmap changes."""

import time

import numpy as np
import pytest
from grids import cost_of_route, random_box, random_cell, random_costs, room, true_costs, weights_of
from scipy import ndimage

from astar_planner import Costmap, Planner, PlanningError
from astar_planner.planning import BackgroundPreparer

WALLS = [np.s_[:60, 40], np.s_[20:, 80]]
ENDS = (0.5, 0.5), (5.5, 3.5)


@pytest.mark.parametrize("seed", range(60))
def test_plans_stay_optimal_through_raising_lowering_and_preparing(seed):
    random = np.random.default_rng(seed)
    costs = random_costs(random)
    cross, connectivity = seed % 3 == 0, 4 if seed % 5 == 0 else 8
    costmap = Costmap(costs, resolution=1)
    planner = Planner(
        costmap, unknown="cross" if cross else "forbid", connectivity=connectivity, tolerance=0
    )
    start = goal = random_cell(random, costs < 253)
    for _ in range(50):
        event = random.choice(["raise", "raise", "lower", "prepare", "goal", "leap", "none"])
        box = random_box(random, costs.shape, 6)
        if event == "raise":
            costs[box] = np.maximum(costs[box], random.choice([30, 200, 254, 255]))
        elif event == "lower":
            costs[box] = np.minimum(costs[box], random.choice([0, 0, 100]))
        elif event == "prepare":
            planner.prepare()
        elif event == "goal":
            goal = tuple(random.integers(0, costs.shape))
        stride = 60 if event == "leap" else 3
        start = np.clip(start + random.integers(-stride, stride + 1, 2), 0, np.add(costs.shape, -1))
        start = tuple(start)
        planner.update(Costmap(costs, resolution=1))
        weights = weights_of(costs, cross=cross)
        if costs[start] == 253:
            continue
        optimum = true_costs(weights, goal, connectivity)[start]
        if np.isinf(optimum + weights[start]):
            with pytest.raises(PlanningError):
                planner.plan(costmap.centre(*start), costmap.centre(*goal))
        else:
            plan = planner.plan(costmap.centre(*start), costmap.centre(*goal))
            assert (tuple(plan.cells[0]), tuple(plan.cells[-1])) == (start, goal)
            assert plan.cost == pytest.approx(optimum, rel=1e-5)
            assert plan.cost == pytest.approx(cost_of_route(weights, plan.cells, connectivity))


def test_landmarks_save_work():
    planner = Planner(room(walls=WALLS))
    cold = planner.plan(*ENDS)
    planner.prepare()
    prepared = planner.plan(*ENDS)
    assert prepared.cost == pytest.approx(cold.cost)
    assert 0 < prepared.expanded < cold.expanded / 4


def test_tables_outlive_changes_but_not_another_map():
    planner = Planner(room(walls=WALLS))
    planner.prepare()
    planner.update(room(walls=[*WALLS, np.s_[5:8, 100:103]]))
    assert planner.prepared
    planner.update(room(walls=WALLS, resolution=0.1))
    assert not planner.prepared
    planner.update(room(walls=WALLS))
    assert planner.prepared


def test_a_cleared_costmap_leaves_the_tables_as_good_as_they_were():
    planner = Planner(room(walls=WALLS))
    planner.prepare()
    before = planner.estimates_to(ENDS[1])
    planner.update(room())
    assert not planner.prepared
    planner.update(room(walls=WALLS))
    np.testing.assert_array_equal(planner.estimates_to(ENDS[1]), before)


def test_tables_stay_with_the_ground_when_the_origin_moves():
    whole = room(walls=WALLS)
    planner = Planner(whole)
    planner.prepare()
    before = planner.estimates_to(ENDS[1])
    grown = np.pad(whole.costs, ((7, 0), (13, 5)), constant_values=255)
    planner.update(Costmap(grown, origin=(-13 * 0.05, -7 * 0.05)))
    np.testing.assert_array_equal(planner.estimates_to(ENDS[1])[7:, 13:-5], before)


def test_a_freed_cell_costs_the_tables_little():
    costmap = room(walls=WALLS)
    planner = Planner(costmap)
    planner.prepare()
    before = planner.estimates_to(ENDS[1])[10, 10]
    assert 0 < costmap.costs[30, 46] < 253
    planner.update(costmap.patched(30, 46, [[0]]))
    assert before - 3 * 0.05 < planner.estimates_to(ENDS[1])[10, 10] < before


def test_tables_built_under_laser_noise_guide_under_other_noise():
    random = np.random.default_rng(1)
    walls = room(walls=WALLS, inflate=False).costs == 254

    def noisy():
        marks = ndimage.maximum_filter(walls, 5) & (random.random(walls.shape) < 0.1)
        return Costmap(254 * (walls | marks)).inflated()

    planner = Planner(noisy())
    planner.prepare()
    for _ in range(10):
        planner.update(noisy())
        plan = planner.plan(*ENDS)
        assert planner.estimates_to(ENDS[1])[10, 10] > 0.85 * plan.cost


def test_new_goals_from_one_start_share_a_search():
    planner = Planner(room(walls=WALLS))
    for goal in (5.5, 3.5), (5.5, 3.0):
        first = planner.plan(ENDS[0], goal)
    assert planner.plan(ENDS[0], (5.0, 3.0)).expanded < first.expanded / 10


def test_tables_settle_while_an_obstacle_wanders():
    def with_obstacle(col):
        return room(200, 200, [*WALLS, np.s_[150:153, col : col + 3]])

    planner = Planner(with_obstacle(20))
    planner.prepare()
    planner.update(with_obstacle(100))
    planner.prepare()
    for col in range(10, 190, 15):
        planner.update(with_obstacle(col))
        assert planner.prepared


def test_tables_from_an_empty_map_are_replaced_once_it_fills():
    planner = Planner(room())
    planner.prepare()
    planner.update(room(walls=WALLS))
    before = planner.plan(*ENDS).expanded
    planner.prepare()
    assert planner.plan(*ENDS).expanded < before / 4


@pytest.mark.parametrize("megabytes", [0.03, 0.07, 0.1, 0.2, 1])
def test_tables_take_fewer_landmarks_to_keep_to_their_budget(megabytes):
    planner = Planner(room(walls=WALLS), landmark_memory=megabytes)
    planner.prepare()
    (guide,) = planner._cache.current.guides
    assert guide.table.memory.nbytes <= megabytes * 1e6 + 100
    assert planner.estimates_to(ENDS[1])[10, 10] > 0.7 * planner.plan(*ENDS).cost


def test_prepare_says_when_no_tables_fit():
    planner = Planner(room(walls=WALLS), landmark_memory=0.001)
    with pytest.warns(RuntimeWarning, match="landmark_memory"):
        planner.prepare()
    assert not planner.prepared


def test_other_options_share_tables_only_under_the_same_cost_model():
    planner = Planner(room(walls=WALLS))
    planner.prepare()
    assert planner.with_options(smooth=False).prepared
    for change in ({"cost_weight": 0.0}, {"connectivity": 4}, {"heuristic": "octile"}):
        other = planner.with_options(**change)
        assert not other.prepared
        assert other.plan(*ENDS).cost == Planner(planner.costmap, **change).plan(*ENDS).cost


def test_a_replan_reuses_the_search():
    planner = Planner(room(200, 120, WALLS))
    first = planner.plan(*ENDS)
    planner.update(room(200, 120, [*WALLS, np.s_[190:193, 5:8]]))
    assert planner.plan(first.poses[10], ENDS[1]).expanded < first.expanded / 10


def test_the_background_preparer_prepares_each_planner_it_is_given():
    preparer = BackgroundPreparer()
    try:
        for planner in (Planner(room(walls=WALLS)), Planner(room())):
            preparer.request(planner)
            deadline = time.monotonic() + 30
            while not planner.prepared and time.monotonic() < deadline:
                time.sleep(0.01)
            assert planner.prepared
    finally:
        preparer.close()


def test_coarsely_rounded_tables_do_not_make_the_search_thrash():
    costs = np.full((500, 500), 252, np.uint8)
    costs[:200] = np.random.default_rng(1).integers(0, 20, (200, 500))
    costs[200::2] = 254
    costs[200::4, 0] = costs[202::4, -1] = 252
    planner = Planner(Costmap(costs, resolution=1))
    planner.prepare()
    assert planner.plan((450.5, 20.5), (250.5, 499.5)).expanded < 4 * costs.size
