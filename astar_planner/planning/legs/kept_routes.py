"""Keeps a robot under way from dithering between routes of nearly equal cost."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import LETHAL
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.windows import around_cells
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.legs.history import History
from astar_planner.planning.legs.route_sides import other_way
from astar_planner.planning.router import Route
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import Terrain, route_cost
from astar_planner.search.polling import Poll

_REJOIN_METRES = 1.0  # A robot further than this from its route has left it.
_LEEWAY_METRES = 0.25  # How far a route may shift at a time and stay the same.
_MOST_SHIFTS = 5

Cells = NDArray[np.int32]


@dataclass(slots=True)
class _KeptRoute:
    cells: Cells
    geometry: Geometry

    def on(self, geometry: Geometry) -> Cells:
        """The route's cells on a map that may since have grown or moved."""
        if geometry is self.geometry or geometry.same_geometry(self.geometry):
            return self.cells
        cols, rows = geometry.to_grid(*self.geometry.centre(*self.cells.T))
        last = np.subtract(geometry.shape, 1)
        return np.clip(np.column_stack([rows, cols]), 0, last).astype(np.int32)


def kept_route(
    history: History, geometry: Geometry, ends: Ends, best: Route, poll: Poll | None
) -> Route:
    """The route to drive: `best`, unless the earlier way to this goal is still nearly as cheap."""
    goal, route = (ends.goal.x, ends.goal.y), best
    kept = history.take(goal)
    try:
        if isinstance(kept, _KeptRoute):
            cells = _earlier_way(ends.terrain, kept.on(geometry), best.cells, geometry, poll)
            cost = math.inf if cells is None else route_cost(ends.terrain, cells)
            if cells is not None and cost <= best.cost * (1 + history.switch_margin):
                excess = max(round(cost / best.cost, 12), 1)
                route = replace(best, cells=cells, cost=cost, bound=best.bound * excess)
        kept = _KeptRoute(route.cells.copy(), geometry)  # The caller may alter a plan's cells.
    finally:
        history.keep(goal, kept)  # Also after a cancel, which must not lose the earlier route.
    return route


def _earlier_way(
    terrain: Terrain, earlier: Cells, best: Cells, geometry: Geometry, poll: Poll | None
) -> Cells | None:
    """The cheapest route that goes the earlier way, if there is one and `best` goes another."""
    parting = other_way(terrain, earlier, best, max(_REJOIN_METRES / geometry.resolution, 2))
    if parting is None:
        return None
    first, shared = parting
    # Only the part before the routes meet needs a search.
    tail = best[-max(shared, 1) :]
    cells = np.concatenate([best[:1], earlier[first : len(earlier) - shared], tail[:1]])
    # The old cells hug the costs as they were, so let the route settle into today's.
    cost, leeway = math.inf, max(round(_LEEWAY_METRES / geometry.resolution), 1)
    for _ in range(_MOST_SHIFTS):
        settled = _cheapest_near(terrain, cells, leeway, poll)
        if settled is None:
            return None
        cells, before, cost = settled, cost, route_cost(terrain, settled)
        if cost > before - 1e-6:
            break
    return np.concatenate([cells, tail[1:]])


def _cheapest_near(terrain: Terrain, cells: Cells, leeway: int, poll: Poll | None) -> Cells | None:
    """The cheapest route between the ends of `cells`, within `leeway` cells of them."""
    if poll:
        poll()
    rows, cols = around_cells(cells, leeway, terrain.grid.costs.shape)
    costs, corner = terrain.grid.costs[rows, cols], np.array([rows.start, cols.start], np.int32)
    cells = cells - corner
    corridor = np.zeros_like(costs)
    cv2.polylines(corridor, [np.ascontiguousarray(cells[:, ::-1])], False, (1,), 2 * leeway)
    grid = PaddedGrid(np.where(corridor, costs, np.uint8(LETHAL)))
    narrow = Terrain(grid, terrain.weights, terrain.connectivity)
    start, goal = map(tuple, cells[[0, -1]].tolist())
    if narrow.regions.label(*start) != narrow.regions.label(*goal):
        return None
    found: Cells = Search().cheapest(narrow, start, goal, poll) + corner
    return found
