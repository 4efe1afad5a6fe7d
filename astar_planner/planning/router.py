"""Finds grid routes, reusing the last search where that is provably still right."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import UNKNOWN
from astar_planner.maps.geometry import Cell
from astar_planner.maps.windows import Window
from astar_planner.planning.cache.map_cache import GuidedSnapshot
from astar_planner.planning.plan import Trace
from astar_planner.planning.recording import Recording
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.terrain import Terrain, route_cost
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
        self._from_goal = False
        self._wasted = 0  # Expansions that this request spent on a tree that proved out of date.

    def restart(self, used: Search | None) -> None:
        """Drop the last search with the tables that it used, and the memory that it touched.

        A `used` search that has flooded the map spares later ones their page faults.
        """
        with self._turn:
            self._tree = self._heuristic = self._last_goal = None
            self._search = used or Search()
            self._search.release()

    @contextmanager
    def lent_search(self) -> Iterator[Search]:
        """The search's memory for one turn, to a caller that runs its own search in it."""
        with self._turn:
            self._tree = self._heuristic = None
            yield self._search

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
        recording = Recording() if record else None
        with self._turn:
            self._wasted = 0
            route = self._resume(guided, terrain, start, goal, poll, recording)
            if route is None:
                recording = Recording() if record else None
                route = self._search_afresh(guided, terrain, start, goal, poll, recording)
            self._last_goal = goal
            if recording:
                assert self._heuristic
                target = start if self._from_goal else goal
                resolution = guided.snapshot.costmap.resolution
                route.trace = recording.trace(self._heuristic, target, self._from_goal, resolution)
            return route

    def _resume(
        self,
        guided: GuidedSnapshot,
        terrain: Terrain,
        start: Cell,
        goal: Cell,
        poll: Poll | None,
        recording: Recording | None,
    ) -> Route | None:
        """The route from the last search's tree, if that has this goal and is still right."""
        snapshot, search = guided.snapshot, self._search
        if terrain is not snapshot.terrain or not self._tree or self._tree[0] != goal:
            return None
        cheaper = snapshot.cheaper_since(self._tree[1])
        regions = search.terrain.regions
        if cheaper is None or regions.label(*start) != regions.label(*goal):
            return None
        search.retarget(start)
        search.finish(poll, *(recording.logs if recording else ()))
        self._wasted = search.expanded
        return self._if_still_best(terrain, cheaper, start, goal)

    def _search_afresh(
        self,
        guided: GuidedSnapshot,
        terrain: Terrain,
        start: Cell,
        goal: Cell,
        poll: Poll | None,
        recording: Recording | None,
    ) -> Route:
        snapshot, search = guided.snapshot, self._search
        options = snapshot.options
        self._tree = None
        heuristic = self._heuristic_for(guided, terrain)
        from_goal = self._from_goal = self._runs_from_goal(guided, terrain, start, goal)
        root, target = (goal, start) if from_goal else (start, goal)
        weight = 1 if options.heuristic == "zero" else options.heuristic_weight
        search.begin(terrain, heuristic, root, target, weight, options.jump)
        search.finish(poll, *(recording.logs if recording else ()))
        cells = search.route(not from_goal)
        bound = weight * heuristic.overestimate
        if terrain is snapshot.terrain and from_goal and bound == 1:
            self._tree = goal, snapshot.serial
        return Route(cells, route_cost(terrain, cells), self._wasted + search.expanded, bound)

    def _heuristic_for(self, guided: GuidedSnapshot, terrain: Terrain) -> Heuristic:
        snapshot, last = guided.snapshot, self._heuristic
        landmarks = guided.landmarks if terrain is snapshot.terrain else None
        if not (last and self._search.terrain is terrain and last.landmarks is landmarks):
            self._heuristic = Heuristic(snapshot.options.heuristic, terrain, landmarks)
        return self._heuristic

    def _runs_from_goal(
        self, guided: GuidedSnapshot, terrain: Terrain, start: Cell, goal: Cell
    ) -> bool:
        snapshot = guided.snapshot
        if terrain is not snapshot.terrain:
            # A search that heads into unknown space would first flood all that is known.
            return bool(terrain.grid.costs[start] != UNKNOWN)
        assert self._heuristic
        return snapshot.options.heuristic == "auto" and (
            goal == self._last_goal or self._heuristic.guides_better_to(start, goal)
        )

    def _if_still_best(
        self, terrain: Terrain, cheaper: list[Window], start: Cell, goal: Cell
    ) -> Route | None:
        """The tree's route, if it is no dearer now and no cell that got cheaper could beat it."""
        search = self._search
        cells = search.route(False)
        cost = route_cost(terrain, cells)
        if search.terrain is not terrain and (
            cost > route_cost(search.terrain, cells)
            or any(
                terrain.least_weight * (_octile(start, box) + _octile(goal, box)) < cost
                for box in cheaper
            )
        ):
            return None
        return Route(cells, cost, search.expanded, 1.0)


def _octile(cell: Cell, box: Window) -> float:
    """The distance to the nearest cell in or beside the box, whose opening may free a diagonal."""
    rows, cols = (max(s.start - 1 - at, at - s.stop, 0) for at, s in zip(cell, box, strict=True))
    return max(rows, cols) + (math.sqrt(2) - 1) * min(rows, cols)
