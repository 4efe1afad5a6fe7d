"""Keeps a robot under way from dithering between routes of nearly equal cost."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import LETHAL, Costmap
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.windows import grown
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.legs.history import History
from astar_planner.planning.router import Route
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import Terrain, route_cost

_REJOIN_METRES = 1.0  # A robot further than this from its route has left it.
_LEEWAY_METRES = 0.25  # How far a route may shift at a time and stay the same.
_MOST_SHIFTS = 5

Cells = NDArray[np.int32]


class _KeptRoute(NamedTuple):
    cells: Cells
    geometry: Geometry

    def on(self, costmap: Costmap) -> Cells:
        """The route's cells on a map that may since have grown or moved."""
        if self.geometry.same_geometry(costmap):
            return self.cells
        places = costmap.to_grid(*self.geometry.centre(*self.cells.T))[::-1]
        return np.clip(np.transpose(places), 0, np.subtract(costmap.shape, 1)).astype(np.int32)


def kept_route(history: History, snapshot: Snapshot, ends: Ends, best: Route) -> Route:
    """The route to drive: `best`, unless the earlier way to this goal is still nearly as cheap."""
    costmap, goal = snapshot.costmap, (ends.goal.x, ends.goal.y)
    route = best
    earlier = history.take(goal)
    if isinstance(earlier, _KeptRoute):
        cells = earlier.on(costmap)
        route = _same_way(ends, cells, best, costmap.resolution, history.switch_margin) or best
    history.keep(goal, _KeptRoute(route.cells.copy(), snapshot.geometry))
    return route


def _same_way(
    ends: Ends, earlier: Cells, best: Route, resolution: float, margin: float
) -> Route | None:
    """The best route that goes the earlier way, if `best` does not and it is cheap enough."""
    terrain, reach = ends.terrain, max(round(_REJOIN_METRES / resolution), 2)
    offsets = earlier - np.array(ends.first, float)
    distances = offsets[:, 0] ** 2 + offsets[:, 1] ** 2
    nearest = int(distances.argmin())
    if distances[nearest] > reach**2:
        return None
    cells = np.concatenate([best.cells[:1], earlier[nearest:], best.cells[-1:]])
    if not _obstacle_between(terrain, cells[:-1], best.cells):
        return None
    # The old cells hug the costs as they were, so let the route settle into today's.
    cost, leeway = math.inf, max(round(_LEEWAY_METRES / resolution), 1)
    for _ in range(_MOST_SHIFTS):
        settled = _best_near(terrain, cells, leeway)
        if settled is None:
            return None
        cells, before, cost = settled, cost, route_cost(terrain, settled)
        if cost > before - 1e-6:
            break
    if cost > best.cost * (1 + margin):
        return None
    excess = max(round(cost / best.cost, 12), 1) if best.cost else 1
    return replace(best, cells=cells, cost=cost, bound=best.bound * excess)


def _best_near(terrain: Terrain, cells: Cells, leeway: int) -> Cells | None:
    """The cheapest route between the ends of `cells`, within `leeway` cells of them."""
    costs, corner = _around(terrain, cells, leeway)
    corridor = np.zeros_like(costs)
    cv2.polylines(corridor, [_for_opencv(cells - corner)], False, (1,), 2 * leeway)
    grid = PaddedGrid(np.where(corridor, costs, np.uint8(LETHAL)))
    narrow = Terrain(grid, terrain.weights, terrain.connectivity)
    start, goal = map(tuple, (cells[[0, -1]] - corner).tolist())
    if narrow.regions.label(*start) != narrow.regions.label(*goal):
        return None
    found: Cells = Search().cheapest(narrow, start, goal) + corner
    return found


def _obstacle_between(terrain: Terrain, one: Cells, other: Cells) -> bool:
    """Whether two routes from one cell pass some blocked cell on different sides."""
    count = min(len(one), len(other))
    differs = one[::-1][:count] != other[::-1][:count]
    shared = max(int(differs.argmax()) // 2 - 1, 0)
    loop = np.concatenate([one[: len(one) - shared], other[: len(other) - shared][::-1]])
    costs, corner = _around(terrain, loop, 0)
    inside = np.zeros_like(costs)
    cv2.fillPoly(inside, [_for_opencv(loop - corner)], (1,))
    blocked = cv2.LUT(costs, np.isinf(terrain.weights).view(np.uint8))
    return bool(cv2.bitwise_and(blocked, inside).any())


def _around(terrain: Terrain, cells: Cells, margin: int) -> tuple[NDArray[np.uint8], Cells]:
    """The costs in the box round these cells, and that box's lowest (row, col)."""
    col, row, width, height = cv2.boundingRect(_for_opencv(cells))
    box = slice(row, row + height), slice(col, col + width)
    rows, cols = grown(box, margin, terrain.grid.costs.shape)
    return terrain.grid.costs[rows, cols], np.array([rows.start, cols.start], np.int32)


def _for_opencv(cells: Cells) -> Cells:
    return np.ascontiguousarray(cells[:, ::-1])
