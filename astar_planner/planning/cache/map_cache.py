"""What a planner knows of its map, as updates and landmark builds arrive from any thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from astar_planner.maps import Costmap
from astar_planner.maps.windows import Window
from astar_planner.options import PlannerOptions
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.cache.tables import Tables, build_tables, next_floor
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.landmarks import Landmarks
from astar_planner.search.polling import Poll


class GuidedSnapshot(NamedTuple):
    """A snapshot with the tables that guide searches on it: all that one request sees."""

    snapshot: Snapshot
    tables: Tables | None = None
    """Present only while they hold for the snapshot."""

    @property
    def landmarks(self) -> Landmarks | None:
        return self.tables.landmarks if self.tables else None


class MapCache:
    """`current` is replaced whole, so that readers need no lock."""

    def __init__(self, guided: GuidedSnapshot) -> None:
        self.current = guided
        self._tables = guided.tables  # Kept while they do not hold, since they may hold again.
        self._changing = threading.Lock()
        self._building = threading.Lock()

    def under(self, options: PlannerOptions) -> MapCache:
        """MapCache for other options, sharing whatever they leave valid."""
        snapshot, tables = self.current

        def unchanged(*names: str) -> bool:
            return all(getattr(options, name) == getattr(snapshot.options, name) for name in names)

        if not unchanged("cost_weight", "connectivity", "unknown"):
            return MapCache(GuidedSnapshot(Snapshot(snapshot.costmap, options)))
        kept = tables if unchanged("heuristic", "landmark_memory") else None
        return MapCache(GuidedSnapshot(snapshot.under(options), kept))

    def update(self, costmap: Costmap) -> None:
        with self._changing:
            earlier, held = self.current
            snapshot = Snapshot(costmap, earlier.options, earlier)
            self._show(snapshot, snapshot.cheaper_since(earlier.serial) if held else None)

    def prepare(self, poll: Poll | None, restart: Callable[[Search | None], None]) -> None:
        """Build tables unless those in use are in order.

        `restart` is called whenever tables come or go, at last with the search that built them.
        """
        with self._building:
            snapshot, held = self.current
            if snapshot.options.heuristic != "auto" or not snapshot.options.landmark_memory:
                return
            floor = next_floor(snapshot, self._tables)
            if held and np.array_equal(floor, held.floor):
                return
            # The old tables go first, so that two sets never share the memory.
            del held
            self._install(None)
            restart(None)
            search = Search()
            self._install(build_tables(search, snapshot, floor, poll))
            restart(search)

    def _install(self, tables: Tables | None) -> None:
        with self._changing:
            self._tables = tables
            self._show(self.current.snapshot, None)

    def _show(self, snapshot: Snapshot, cheaper: list[Window] | None) -> None:
        hold = self._tables and self._tables.hold_for(snapshot, cheaper)
        self.current = GuidedSnapshot(snapshot, self._tables if hold else None)
