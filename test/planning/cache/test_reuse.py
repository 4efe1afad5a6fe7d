"""Every kind of reuse against SciPy, on a world that a robot sees through a changing window."""

import numpy as np
import pytest
from grids import cost_of_route, random_box, random_cell, random_costs, true_costs, weights_of
from scipy import ndimage

from astar_planner import Costmap, Planner
from astar_planner.maps import LayeredMap, changed_window
from astar_planner.options import InflationOptions, PlannerOptions
from astar_planner.planning.live import LivePlanner
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.terrain import UNIT

RESOLUTION = 0.125


class World:
    def __init__(self, random):
        self.random = random
        self.walls = np.zeros((70, 150), bool)
        for _ in range(8):
            row, col = random.integers(self.walls.shape)
            self.walls[row, col : col + 40] = self.walls[row : row + 30, col] = True
        self.costs = np.zeros(self.walls.shape, np.uint8)
        self.add_noise()
        patch = random_costs(random)
        self.costs[: len(patch), -patch.shape[1] :] = patch
        self.window = np.s_[5:60, 8:140]

    def add_noise(self):
        marks = ndimage.maximum_filter(self.walls, 5) & (self.random.random(self.walls.shape) < 0.1)
        raw = Costmap(254 * (self.walls | marks), RESOLUTION)
        self.costs[:, :80] = raw.inflated(robot_radius=0.15).costs[:, :80]

    def change(self, kinds):
        random, kind = self.random, self.random.choice(kinds)
        if kind == "noise":
            self.add_noise()
        elif kind == "box":
            self.costs[random_box(random, self.costs.shape, 7)] = random.choice([0, 90, 254, 255])
        elif kind == "cell":
            self.costs[random_cell(random, (self.costs > 0) & (self.costs < 253))] = 0
        elif kind == "move":
            top, left, bottom, right = random.integers(0, 14, 4).tolist()
            self.window = np.s_[top : 70 - bottom, left : 150 - right]

    @property
    def cells(self):
        return self.costs[self.window]

    @property
    def origin(self):
        return self.window[1].start * RESOLUTION, self.window[0].start * RESOLUTION, 0


def check_plan(planner, weights, start, goal):
    costmap, options = planner.costmap, planner.options
    truth = true_costs(weights, goal, options.connectivity)
    cells = np.argwhere(np.isfinite(truth))
    guided = planner._cache.current
    for guide in guided.guides:
        guesses = Heuristic("auto", guided.snapshot.terrain, guide).towards(goal, cells) / UNIT
        assert (guesses <= truth[tuple(cells.T)] * (1 + 1e-5)).all()
    ends = costmap.centre(*start), costmap.centre(*goal)
    label = guided.snapshot.terrain.regions.label
    assert (label(*start) == label(*goal)) == np.isfinite(truth[start])
    if np.isinf(truth[start]):
        return
    plan = planner.plan(*ends)
    assert (tuple(plan.cells[0]), tuple(plan.cells[-1])) == (start, goal)
    cost = cost_of_route(weights, plan.cells, options.connectivity)
    assert plan.cost == pytest.approx(cost * RESOLUTION)
    assert cost <= truth[start] * options.heuristic_weight * (1 + 1e-5)


@pytest.mark.parametrize("seed", range(28))
def test_plans_stay_optimal_and_guesses_admissible(seed):
    random = np.random.default_rng(seed)
    world, cross = World(random), seed % 3 == 0
    kinds = [["cell"], ["box", "none"], ["noise", "cell"], ["move", "box", "cell", "noise"]]
    live = LivePlanner(
        PlannerOptions(
            unknown="cross" if cross else "forbid",
            connectivity=4 if seed % 7 == 0 else 8,
            landmark_memory=random.choice([256, 256, 0.35, 0.07, 0.03]),
            heuristic_weight=1.2 if seed % 9 == 0 else 1,
            smooth=False,
        )
    )
    live.close()  # Tables are built here, so that a seed always takes the same course.
    cells, origin, ends = world.cells.copy(), world.origin, [(0, 0), (0, 0)]
    live.update_cells(cells, RESOLUTION, origin)
    live.planner.prepare()
    assert live.planner.prepared
    for _ in range(10):
        world.change(kinds[seed % 4])
        in_place = (world.origin, world.cells.shape) == (origin, cells.shape)
        changed = changed_window(cells, world.cells) if in_place else None
        cells, origin = world.cells.copy(), world.origin
        live.update_cells(cells, RESOLUTION, origin, changed)
        if random.random() < 0.1:
            live.planner.prepare()
        weights = weights_of(cells, cross=cross)
        for _ in range(3):
            free = random.choice([0, 1], p=[0.8, 0.2] if seed % 2 else [0.2, 0.8])
            for end, (row, col) in enumerate(ends):
                if end == free or np.isinf(weights[row : row + 1, col : col + 1].sum() or np.inf):
                    ends[end] = random_cell(random, np.isfinite(weights))
            check_plan(live.planner, weights, *ends)


def test_a_costmap_from_bare_cells_keeps_them_while_the_caller_writes_on():
    cells, live = np.zeros((30, 40), np.uint8), LivePlanner()
    live.close()
    costmaps = []
    for cost in range(6):
        cells[10:12, 20:25] = cost
        live.update_cells(cells, 0.05, (0, 0, 0), np.s_[10:, 20:99])
        costmaps.append(live.planner.costmap)
    for cost, costmap in enumerate(costmaps):
        assert costmap.costs.sum() == 10 * cost
        assert costmap.costs.flags.c_contiguous
        assert not costmap.inflated().costs.flags.writeable


def test_a_planner_may_skip_some_of_a_layered_maps_changes():
    random = np.random.default_rng(1)
    layers = LayeredMap(InflationOptions(), True)
    layers.set_map(Costmap(np.zeros((150, 200), np.uint8)))
    planner = Planner(layers.costmap)
    for patches in (1, 1, 3, 0, 16, 17, 30, 2):
        for _ in range(patches):
            layers.patch(*random.integers(0, 148, 2).tolist(), np.full((2, 2), 254))
        planner.update(layers.costmap)
        found = planner._cache.current.snapshot.terrain.grid.costs
        np.testing.assert_array_equal(found, layers.costmap.costs)


def test_planners_that_share_tables_may_see_different_maps():
    random = np.random.default_rng(1)
    worlds = World(np.random.default_rng(2)), World(np.random.default_rng(2))
    worlds[1].random = random
    first = Planner(Costmap(worlds[0].cells, RESOLUTION, worlds[0].origin), unknown="forbid")
    first.prepare()
    planners = first, first.with_options(smooth=False)
    for _ in range(12):
        for world, planner in zip(worlds, planners, strict=True):
            world.change(["box", "cell", "move"])
            planner.update(Costmap(world.cells, RESOLUTION, world.origin))
            weights = weights_of(world.cells)
            check_plan(planner, weights, *(random_cell(random, np.isfinite(weights)) for _ in "ab"))


@pytest.mark.parametrize("seed", range(6))
def test_a_trail_of_freed_cells_is_found_though_the_tables_know_nothing_of_it(seed):
    random = np.random.default_rng(seed)
    costs = np.full((40, 90), 150, np.uint8)
    costs[20, 3:87], costs[0, 0] = 254, 0
    costs[:20] -= 2
    planner = Planner(Costmap(costs, RESOLUTION))
    planner.prepare()
    for _ in range(25):
        costs[random.integers(21, 24), random.integers(5, 85)] = 0
        planner.update(Costmap(costs, RESOLUTION))
        assert planner._cache.current.exact_guide.slack
        ends = [(random.integers(15, 26), col) for col in (1, 88)]
        check_plan(planner, weights_of(costs), *ends)
