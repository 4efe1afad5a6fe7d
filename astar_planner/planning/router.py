"""Finds grid routes, reusing the last search where that is provably still right."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import UNKNOWN
from astar_planner.maps.geometry import Cell
from astar_planner.maps.windows import Window
from astar_planner.options import PlannerOptions
from astar_planner.planning.cache.map_cache import GuidedSnapshot
from astar_planner.planning.plan import Trace
from astar_planner.planning.recording import Recording
from astar_planner.search.grid.floor import Landmarks
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.terrain import Terrain, route_cost
from astar_planner.search.polling import Poll

# Below this, a weighted search redoes so many cells that the exact one is as fast on average.
# With tables, that is so at any finite weight.
_LEAST_USEFUL_WEIGHT = 2
_SLIGHT_PREFERENCE = 0.05  # Of a loose table; it is worth less than a tree that serves again.


@dataclass(slots=True)
class Route:
    cells: NDArray[np.int32]
    cost: float
    """In cells, not metres."""
    expanded: int
    bound: float
    trace: Trace | None = None


class _Tree(NamedTuple):
    """The exact search that the router's memory holds."""

    root: Cell
    terrain: Terrain
    serial: int
    """That of its snapshot."""
    heuristic: Heuristic


@dataclass(slots=True)
class _Query:
    guided: GuidedSnapshot
    terrain: Terrain
    start: Cell
    goal: Cell
    poll: Poll | None
    record: bool


class Router:
    """Owns one search's memory, so callers take turns.

    With `heuristic="auto"`, a search may run from either end. Its tree of costs serves any later
    route that has one end on its root, so it is rooted at the end that is likely to come again.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._search = Search()
        self._tree: _Tree | None = None
        self._heuristics: list[Heuristic] = []
        self._guided: tuple[Terrain, tuple[Landmarks, ...]] | None = None  # What those are for.
        self._last: tuple[Cell, Cell, int] | None = None  # Its start, goal and snapshot's serial.
        self._starts_repeat = False  # The last requests to share an end shared a start and a map.

    def restart(self, used: Search | None) -> None:
        """Let go of the last search's tables.

        A `used` search that has flooded the map spares later ones their page faults.
        """
        with self._turn:
            self._tree = self._last = self._guided = None
            self._heuristics = []
            self._search = used or Search()
            self._search.release()

    @contextmanager
    def lent_search(self) -> Iterator[Search]:
        """The search's memory for one turn, to a caller that runs its own search in it."""
        with self._turn:
            self._tree = None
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
        query = _Query(guided, terrain, start, goal, poll, record)
        with self._turn:
            expects_goal = self._note(query)
            wasted = 0
            if self._tree and self._tree.root == goal and (resumed := self._resume(query)):
                if self._still_holds(query, resumed):
                    return resumed
                wasted = resumed.expanded
            heuristic = self._heuristic_for(query)
            from_goal = expects_goal or self._runs_from_goal(query, heuristic)
            # With exact tables, the better direction saves more than an earlier search does.
            exact = heuristic.landmarks and heuristic.landmarks is guided.exact_guide
            may_resume = not from_goal or not (expects_goal or exact)
            if may_resume and self._is_rooted_at_start(query, heuristic):
                self._search.retarget(goal)
                return self._finish(query, heuristic, False)
            route = self._search_afresh(query, heuristic, from_goal)
            route.expanded += 0 if record else wasted
            return route

    def _note(self, query: _Query) -> bool:
        """Remember the request, and tell whether a tree from its goal is likely to serve again."""
        start, goal, serial = self._last or (None, None, 0)
        self._last = query.start, query.goal, query.guided.snapshot.serial
        if goal == query.goal or start == query.start:
            self._starts_repeat = goal != query.goal and serial == query.guided.snapshot.serial
        return goal == query.goal and _is_auto(query) and _may_be_proved(query, serial)

    def _heuristic_for(self, query: _Query) -> Heuristic:
        """That of an exact table, or else whichever guesses highest for the two ends."""
        guided, terrain = query.guided, query.terrain
        guides = guided.guides if terrain is guided.snapshot.terrain else ()
        if self._guided is None or self._guided[0] is not terrain or self._guided[1] is not guides:
            name = guided.snapshot.options.heuristic
            useful = (guided.exact_guide,) if guides and guided.exact_guide else (None, *guides)
            self._heuristics = [Heuristic(name, terrain, guide) for guide in useful]
            self._guided = terrain, guides
        best, *others = self._heuristics
        if others:
            highest = best.between(query.start, query.goal)
            for other in others:
                if (guess := other.between(query.start, query.goal)) > highest:
                    best, highest = other, guess
        return best

    def _is_rooted_at_start(self, query: _Query, heuristic: Heuristic) -> bool:
        tree = self._tree
        return bool(
            tree
            and tree.root == query.start
            and tree.terrain is query.terrain
            and tree.heuristic.landmarks is heuristic.landmarks
        )

    def _runs_from_goal(self, query: _Query, heuristic: Heuristic) -> bool:
        if query.terrain is not query.guided.snapshot.terrain:
            # A search that heads into unknown space would first flood all that is known.
            return bool(query.terrain.grid.costs[query.start] != UNKNOWN)
        if not _is_auto(query):
            return False
        preference: float = heuristic.preference(query.start, query.goal)
        if self._starts_repeat and heuristic.landmarks is not query.guided.exact_guide:
            return preference > _SLIGHT_PREFERENCE
        return preference > 0 if preference else not self._starts_repeat

    def _search_afresh(self, query: _Query, heuristic: Heuristic, from_goal: bool) -> Route:
        options, self._tree = query.guided.snapshot.options, None
        root, target = (query.goal, query.start) if from_goal else (query.start, query.goal)
        weight = _allowed_weight(options)
        least_useful = math.inf if heuristic.landmarks else _LEAST_USEFUL_WEIGHT
        if _is_auto(query) and weight < least_useful:
            weight = 1
        search = self._search
        search.begin(query.terrain, heuristic, root, target, weight, options.jump, query.record)
        route = self._finish(query, heuristic, from_goal)
        if _is_auto(query) and weight == 1:
            self._tree = _Tree(root, query.terrain, query.guided.snapshot.serial, heuristic)
        return route

    def _resume(self, query: _Query) -> Route | None:
        """The tree's route, which is the cheapest on the tree's own map; or None if it has none."""
        assert self._tree
        snapshot, search = query.guided.snapshot, self._search
        if query.terrain is not snapshot.terrain:
            return None
        if self._tree.terrain is not query.terrain:
            if not _may_be_proved(query, self._tree.serial):
                return None
            label = self._tree.terrain.regions.label
            if label(*query.start) != label(*query.goal):
                return None
        search.retarget(query.start)
        return self._finish(query, self._tree.heuristic, True)

    def _finish(self, query: _Query, heuristic: Heuristic, from_goal: bool) -> Route:
        search, snapshot = self._search, query.guided.snapshot
        recording = Recording() if query.record else None
        search.finish(query.poll, *(recording.logs if recording else ()))
        cells = search.route(not from_goal)
        bound = _allowed_weight(snapshot.options) * heuristic.overestimate
        route = Route(cells, route_cost(query.terrain, cells), search.expanded, bound)
        if recording:
            target = query.start if from_goal else query.goal
            route.trace = recording.trace(heuristic, target, from_goal, snapshot.costmap.resolution)
        return route

    def _still_holds(self, query: _Query, route: Route) -> bool:
        """Whether a route from the tree keeps its bound on today's map.

        A rival route either costs no less than on the tree's map, or visits a cell that is cheaper.
        """
        assert self._tree
        if self._tree.terrain is query.terrain:
            return True
        least = route_cost(self._tree.terrain, route.cells)
        for box in query.guided.snapshot.cheaper_since(self._tree.serial) or ():
            by_way_of_box = _octile(query.start, box) + _octile(query.goal, box)
            least = min(least, query.terrain.least_weight * by_way_of_box)
        return bool(route.cost <= route.bound * least)


def _is_auto(query: _Query) -> bool:
    snapshot = query.guided.snapshot
    return snapshot.options.heuristic == "auto" and query.terrain is snapshot.terrain


def _may_be_proved(query: _Query, serial: int) -> bool:
    """Whether a route from a tree on that earlier snapshot has a chance of keeping its bound.

    Under laser noise it has none, since any route might begin through cells that are now cheaper.
    """
    snapshot = query.guided.snapshot
    cheaper = snapshot.cheaper_since(serial)
    return cheaper is not None and (
        _allowed_weight(snapshot.options) > 1 or all(_octile(query.start, box) for box in cheaper)
    )


def _allowed_weight(options: PlannerOptions) -> float:
    return 1 if options.heuristic == "zero" else options.heuristic_weight


def _octile(cell: Cell, box: Window) -> float:
    """The distance to the nearest cell in or beside the box, whose opening may free a diagonal."""
    rows: int = max(box[0].start - 1 - cell[0], cell[0] - box[0].stop, 0)
    cols: int = max(box[1].start - 1 - cell[1], cell[1] - box[1].stop, 0)
    return max(rows, cols) + (math.sqrt(2) - 1) * min(rows, cols)
