"""`Planner` from Python: queries, replanning, map changes and short trips."""

import time

import numpy as np
from scipy import ndimage

from astar_planner import Costmap, Planner
from astar_planner.maps import INSCRIBED, LETHAL, LayeredMap
from astar_planner.options import InflationOptions, PlannerOptions
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.smoothing.ground import Ground
from astar_planner.planning.smoothing.poses import route_poses
from benchmarks.peers import peer_searches
from benchmarks.report import Timings
from benchmarks.workload import hall, random_pairs

COLD, UNPREPARED, PREPARED = "octile, no smoothing", "default, unprepared", "default, prepared"


def timed(call, queries, warm_up):
    """Each query once, after one other that absorbs first-use costs."""
    Timings().time(call, *warm_up)
    timings = Timings()
    for query in queries:
        timings.time(call, *query)
    return timings


def queries(costmap, pairs):
    """Timings for us and each peer, the best peer's mean, and the seconds that `prepare` took."""
    cells = [(costmap.cell_at(*start), costmap.cell_at(*goal)) for start, goal in pairs]
    rows = {name: timed(peer, cells[1:], cells[0]) for name, peer in peer_searches(costmap).items()}
    best = min(timings.mean for timings in rows.values())
    rows[COLD] = timed(Planner(costmap, heuristic="octile", smooth=False).plan, pairs[1:], pairs[0])
    planner = Planner(costmap)
    rows[UNPREPARED] = timed(planner.plan, pairs[1:], pairs[0])
    began = time.perf_counter()
    planner.prepare()
    preparing = time.perf_counter() - began
    rows[PREPARED] = timed(planner.plan, pairs[1:], pairs[0])
    return rows, best, preparing


def smoothing(costmap, pairs):
    """The step from a grid route to its poses, alone."""
    planner, terrain = Planner(costmap), Snapshot(costmap, PlannerOptions()).terrain
    timings, ground = Timings(), Ground(terrain)
    for pair in pairs:
        timings.time(route_poses, ground, planner.plan(*pair).cells, *pair, costmap, True)
    return timings


def replans(raw, pairs, prepared):
    """The same goal twice more, each from 0.5 m further on, with a new obstacle off the route."""
    layers = _layers(raw)
    costmap = layers.costmap
    planner, fresh = Planner(costmap), Planner(costmap)
    if prepared:
        planner.prepare()
    free = np.argwhere(costmap.costs[:-4:4, :-4:4] < INSCRIBED) * 4
    random = np.random.default_rng(1)
    rows = {"unprepared search": Timings(), "first replan": Timings(), "second replan": Timings()}
    for start, goal in pairs:
        layers.set_map(raw)
        planner.update(layers.costmap)
        plan = planner.plan(start, goal)
        for name in ("first replan", "second replan"):
            ahead = np.hypot(*(plan.poses[:, :2] - plan.poses[0, :2]).T) >= 0.5
            start = plan.poses[ahead.argmax(), :2].tolist()
            for cell in random.choice(free, 100):
                if np.hypot(*(plan.cells - cell).T).min() * raw.resolution > 1.5:
                    layers.patch(*cell.tolist(), np.full((4, 4), LETHAL, np.uint8))
                    break
            planner.update(layers.costmap)
            plan = rows[name].time(planner.plan, start, goal) or plan
        fresh.update(layers.costmap)
        rows["unprepared search"].time(fresh.plan, start, goal)
    return rows


def map_changes(raw, pairs):
    """From raw cells to the first plan on them: a whole new map, and a 100 x 100 patch."""
    rows = {"SciPy's distance transform": Timings(), "new map": Timings(), "patch": Timings()}
    random = np.random.default_rng(1)

    def from_new_map(pair):
        layers = _layers(Costmap(raw.costs, raw.resolution, raw.origin))
        planner = Planner(layers.costmap)
        planner.plan(*pair)
        return layers, planner

    def from_patch(layers, planner, corner, patch, pair):
        layers.patch(*corner, patch)
        planner.update(layers.costmap)
        planner.plan(*pair)

    for index, pair in enumerate(pairs):
        if index < 3:
            rows["SciPy's distance transform"].time(
                ndimage.distance_transform_edt, raw.costs != LETHAL
            )
        layers, planner = rows["new map"].time(from_new_map, pair)
        row, col = random.integers(0, np.maximum(np.subtract(raw.shape, 100), 1)).tolist()
        patch = raw.costs[row : row + 100, col : col + 100].copy()
        patch[:3, :3] = patch[-3:, -3:] = LETHAL
        # Another pair, so that the first plan's search is not reused.
        rows["patch"].time(from_patch, layers, planner, (row, col), patch, pairs[index - 1])
    return rows


def short_trips(count):
    """The same 4 m trips on a 200 x 200 map, and on that map as a corner of a 4000 x 4000 one."""
    large = hall(4000, 4000).inflated()
    small = Costmap(large.costs[:200, :200])
    trips = [
        (start, goal)
        for start, goal in random_pairs(small, 60 * count)
        if 3.8 < np.hypot(*np.subtract(start, goal)) < 4.2
    ][:count]
    return {
        name: timed(Planner(costmap).plan, trips[1:], trips[0])
        for name, costmap in (("200 x 200", small), ("4000 x 4000", large))
    }


def _layers(raw):
    layers = LayeredMap(InflationOptions(), True)
    layers.set_map(raw)
    return layers
