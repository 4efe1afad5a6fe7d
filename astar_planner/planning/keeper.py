"""Keeps a robot under way from dithering between routes of nearly equal cost."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import LETHAL, Costmap
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.windows import grown
from astar_planner.options import RouteOptions
from astar_planner.planning.ends import Ends, Pose
from astar_planner.planning.plan import Plan
from astar_planner.planning.planner import Cancel, Planner
from astar_planner.planning.poses import route_cost
from astar_planner.planning.router import Route
from astar_planner.planning.snapshot import Snapshot
from astar_planner.search.grid import PaddedGrid
from astar_planner.search.kernel import Search
from astar_planner.search.terrain import Terrain

_REMEMBERED_GOALS = 64
_REJOIN_METRES = 1.0  # A robot further than this from its route has left it.
_LEEWAY_METRES = 0.25  # How far a route or its goal may shift at a time and stay the same.
_MOST_SHIFTS = 5

Cells = NDArray[np.int32]


class _Memory(NamedTuple):
    cells: Cells
    geometry: Geometry

    def on(self, costmap: Costmap) -> Cells:
        """The route's cells on a map that may since have grown or moved."""
        if self.geometry.same_geometry(costmap):
            return self.cells
        places = costmap.to_grid(*self.geometry.centre(*self.cells.T))[::-1]
        return np.clip(np.transpose(places), 0, np.subtract(costmap.shape, 1)).astype(np.int32)


class RouteKeeper:
    """Plans as a Planner does, but stays on its side of each obstacle on the way to a goal.

    It switches once that way is blocked, or dearer than the cheapest by over `switch_margin`.
    `Plan.bound` includes the excess. Use it from one thread.
    """

    def __init__(self, **options: Any) -> None:
        self.options = RouteOptions.of(**options)
        self._goals: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED_GOALS)
        self._memories: deque[_Memory] = deque(maxlen=_REMEMBERED_GOALS)

    def plan(
        self,
        planner: Planner,
        start: Pose,
        goal: Pose,
        *,
        cancel: Cancel | None = None,
        record: bool = False,
    ) -> Plan:
        return planner.plan(start, goal, cancel=cancel, record=record, revise=self._choose)

    def plan_through(
        self, planner: Planner, start: Pose, goals: Iterable[Pose], *, cancel: Cancel | None = None
    ) -> Plan:
        return planner.plan_through(start, goals, cancel=cancel, revise=self._choose)

    def _choose(self, snapshot: Snapshot, ends: Ends, best: Route) -> Route:
        costmap, goal = snapshot.costmap, (ends.goal.x, ends.goal.y)
        route = best
        shifts = list(map(math.dist, self._goals, repeat(goal)))
        if shifts and min(shifts) <= _LEEWAY_METRES:
            index = shifts.index(min(shifts))
            memory = self._memories[index]
            del self._goals[index], self._memories[index]
            route = self._same_way(ends, memory.on(costmap), best, costmap.resolution) or best
        self._goals.append(goal)
        self._memories.append(_Memory(route.cells.copy(), snapshot.geometry))
        return route

    def _same_way(self, ends: Ends, earlier: Cells, best: Route, resolution: float) -> Route | None:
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
        if cost > best.cost * (1 + self.options.switch_margin):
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
