"""Finds grid routes, reusing the last search where that is provably still right."""

from __future__ import annotations

import math
import threading
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import UNKNOWN
from astar_planner.maps.geometry import Cell
from astar_planner.maps.windows import Window
from astar_planner.planning.cache.map_cache import GuidedSnapshot
from astar_planner.planning.plan import Trace
from astar_planner.planning.smoothing.poses import route_cost
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.terrain import UNIT, Terrain
from astar_planner.search.polling import Poll


@dataclass(slots=True)
class Route:
    cells: NDArray[np.int32]
    cost: float
    """In cells, not metres."""
    expanded: int
    bound: float
    trace: Trace | None = None


class Router:
    """Owns one search's memory, so callers take turns.

    With `heuristic="auto"` the search runs from the goal, unless the goal is new and landmarks
    guide better the other way. A tree of costs to the goal serves any later start.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._search = Search()
        self._heuristic: Heuristic | None = None
        self._tree: tuple[Cell, int] | None = None  # Its goal, and its snapshot's serial.
        self._last_goal: Cell | None = None

    def restart(self, used: Search | None) -> None:
        """Drop the last search with the tables that it used, and the memory that it touched.

        A `used` search that has flooded the map spares later ones their page faults.
        """
        with self._turn:
            self._tree = self._heuristic = self._last_goal = None
            self._search = used or Search()
            self._search.release()

    def route(
        self,
        guided: GuidedSnapshot,
        terrain: Terrain,
        start: Cell,
        goal: Cell,
        poll: Poll | None = None,
        record: bool = False,
    ) -> Route:
        """The route between two cells that `terrain` connects."""
        snapshot = guided.snapshot
        options = snapshot.options
        batches: list[NDArray[np.int64]] = []
        log = batches.append if record else None
        primary = terrain is snapshot.terrain
        landmarks = guided.landmarks if primary else None
        with self._turn:
            search, from_goal, target = self._search, True, start
            route, wasted = None, 0
            if primary and self._tree and self._tree[0] == goal:
                drops = snapshot.drops_since(self._tree[1])
                regions = search.terrain.regions
                if drops is not None and regions.label(*start) == regions.label(*goal):
                    search.retarget(start)
                    search.finish(poll, log)
                    route = self._if_still_best(terrain, drops, start, goal)
                    wasted = search.expanded
            if route is None:
                self._tree = None
                heuristic = self._heuristic
                if not (
                    heuristic and search.terrain is terrain and heuristic.landmarks is landmarks
                ):
                    heuristic = self._heuristic = Heuristic(options.heuristic, terrain, landmarks)
                if not primary:
                    # A search that heads into unknown space would first flood all that is known.
                    from_goal = snapshot.costmap.costs[start] != UNKNOWN
                else:
                    from_goal = options.heuristic == "auto" and (
                        goal == self._last_goal or heuristic.guides_better_to(start, goal)
                    )
                root, target = (goal, start) if from_goal else (start, goal)
                batches.clear()
                weight = 1 if options.heuristic == "zero" else options.heuristic_weight
                search.begin(terrain, heuristic, root, target, weight, options.jump)
                search.finish(poll, log)
                cells = search.route(not from_goal)
                bound = weight * heuristic.overestimate
                route = Route(cells, route_cost(terrain, cells), wasted + search.expanded, bound)
                if primary and from_goal and bound == 1:
                    self._tree = goal, snapshot.serial
            self._last_goal = goal
            if record:
                route.trace = self._trace(batches, target, from_goal, snapshot.costmap.resolution)
            return route

    def _if_still_best(
        self, terrain: Terrain, drops: list[Window], start: Cell, goal: Cell
    ) -> Route | None:
        """The tree's route, if it is no dearer now and no cell that got cheaper could beat it."""
        search = self._search
        cells = search.route(False)
        cost = route_cost(terrain, cells)
        if search.terrain is not terrain and (
            cost > route_cost(search.terrain, cells)
            or any(
                terrain.least_weight * (_octile(start, drop) + _octile(goal, drop)) < cost
                for drop in drops
            )
        ):
            return None
        return Route(cells, cost, search.expanded, 1.0)

    def _trace(
        self, batches: list[NDArray[np.int64]], target: Cell, from_goal: bool, resolution: float
    ) -> Trace:
        assert self._heuristic
        rows = np.concatenate([np.empty((0, 3), np.int64), *batches])
        cells = rows[:, :2].astype(np.int32)
        scale = resolution / UNIT
        guesses = self._heuristic.towards(target, cells)
        return Trace(cells, rows[:, 2] * scale, guesses * scale, bool(from_goal))


def _octile(cell: Cell, box: Window) -> float:
    """The distance to the nearest cell in or beside the box, whose opening may free a diagonal."""
    rows, cols = (max(s.start - 1 - at, at - s.stop, 0) for at, s in zip(cell, box, strict=True))
    return max(rows, cols) + (math.sqrt(2) - 1) * min(rows, cols)
