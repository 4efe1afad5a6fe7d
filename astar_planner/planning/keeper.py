"""Keeps a robot under way from dithering between routes of nearly equal cost."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.geometry import Geometry
from astar_planner.options import RouteOptions
from astar_planner.planning.ends import Ends, Pose
from astar_planner.planning.plan import Plan
from astar_planner.planning.planner import Cancel, Planner
from astar_planner.planning.poses import route_cost
from astar_planner.planning.router import Route
from astar_planner.planning.snapshot import Cell, Snapshot
from astar_planner.search.heuristic import Heuristic
from astar_planner.search.kernel import Search
from astar_planner.search.terrain import Terrain

_REMEMBERED_GOALS = 64
_REJOIN_METRES = 1.0  # A robot this near its route rejoins it this far ahead.


class RouteKeeper:
    """Plans as a Planner does, but stays on its side of each obstacle on the way to a goal.

    It switches once that way is blocked, or dearer than the cheapest by over `switch_margin`.
    `Plan.bound` includes the excess. Use it from one thread.
    """

    def __init__(self, **options: Any) -> None:
        self.options = RouteOptions.of(**options)
        self._routes: dict[Cell, NDArray[np.int32]] = {}
        self._geometry: Geometry | None = None
        self._search = Search()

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
        costmap = snapshot.costmap
        if self._geometry is None or not self._geometry.same_geometry(costmap):
            self._geometry = Geometry(costmap.shape, costmap.resolution, costmap.origin)
            self._routes.clear()
        route = best
        earlier = self._routes.pop(ends.goal.cell, None)
        if earlier is not None:
            kept = self._rejoin(ends, earlier, max(round(_REJOIN_METRES / costmap.resolution), 2))
            cost = np.inf if kept is None else route_cost(ends.terrain, kept)
            if (
                kept is not None
                and cost <= best.cost * (1 + self.options.switch_margin) + 1e-9
                and _obstacle_between(ends.terrain, kept, best.cells)
            ):
                bound = best.bound * max(round(cost / best.cost, 12), 1)
                route = replace(best, cells=kept, cost=cost, bound=bound)
        self._routes[ends.goal.cell] = route.cells.copy()
        if len(self._routes) > _REMEMBERED_GOALS:
            del self._routes[next(iter(self._routes))]
        return route

    def _rejoin(
        self, ends: Ends, earlier: NDArray[np.int32], reach: int
    ) -> NDArray[np.int32] | None:
        """The earlier route, entered from the new start; None if it is out of reach."""
        distances = np.hypot(*(earlier - ends.first).T)
        nearest = int(distances.argmin())
        rest = earlier[min(nearest + reach, len(earlier) - 1) :]
        terrain, entry = ends.terrain, tuple(rest[0].tolist())
        label = terrain.regions.label
        if distances[nearest] > reach or label(*entry) != label(*ends.first):
            return None
        self._search.begin(terrain, Heuristic("auto", terrain), ends.first, entry)
        self._search.finish()
        cells = np.concatenate([self._search.route(True), rest[1:]])
        self._search.release()
        return cells


def _obstacle_between(terrain: Terrain, one: NDArray[np.int32], other: NDArray[np.int32]) -> bool:
    """Whether two routes with the same ends pass some blocked cell on different sides."""
    count = min(len(one), len(other))
    differing = np.flatnonzero((one[::-1][:count] != other[::-1][:count]).any(axis=1))
    if not differing.size:
        return False
    shared = differing[0] - 1
    loop = np.concatenate([one[: len(one) - shared], other[: len(other) - shared][::-1]])
    corner, size = loop.min(axis=0), np.ptp(loop, axis=0) + 1
    inside = np.zeros(size, np.uint8)
    cv2.fillPoly(inside, [np.ascontiguousarray((loop - corner)[:, ::-1])], (1,))
    costs = terrain.grid.costs[corner[0] : corner[0] + size[0], corner[1] : corner[1] + size[1]]
    return bool((cv2.LUT(costs, np.isinf(terrain.weights).view(np.uint8)) & inside).any())
