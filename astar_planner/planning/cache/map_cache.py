"""What a planner knows of its map, as updates and landmark builds arrive from any thread."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable
from typing import NamedTuple

from astar_planner.maps import Costmap
from astar_planner.maps.costs import Grid
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.windows import Window
from astar_planner.options import PlannerOptions
from astar_planner.planning.cache.floors import forgiving_floor, levels_of, lower_to
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.cache.tables import (
    Cover,
    build_tables,
    landmarks_that_fit,
)
from astar_planner.search.grid.floor import Landmarks
from astar_planner.search.grid.kernel import Search
from astar_planner.search.polling import Poll

Restart = Callable[["Search | None"], None]

_CLOSE, _FORGIVING = 0, 1
_FEWEST_TO_SHARE = 32  # With fewer landmarks, the close table cannot spare half.
_MOST_FORGIVING_CELLS = 6e6  # On a larger map, the laser's range is too small a part to matter.


class GuidedSnapshot(NamedTuple):
    """A snapshot with the tables that guide searches on it: all that one request sees."""

    snapshot: Snapshot
    guides: tuple[Landmarks, ...] = ()
    """Each holds for the snapshot's `terrain`."""
    exact_guide: Landmarks | None = None
    """The close table, while no more than stray cells have fallen below its floor."""

    @property
    def landmarks(self) -> Landmarks | None:
        """The guide that serves best across the whole map."""
        return min(self.guides, key=lambda guide: guide.undercut is not None, default=None)


class MapCache:
    """`current` is replaced whole, so that readers need no lock."""

    def __init__(self, snapshot: Snapshot, covers: list[Cover | None] | None = None) -> None:
        self._covers = covers or [None, None]
        self._prepared_serial = -1
        self._changing = threading.Lock()
        self._building = threading.Lock()
        self._show(snapshot)

    def under(self, options: PlannerOptions) -> MapCache:
        """A cache for other options, sharing whatever they leave valid."""
        with self._changing:
            snapshot, covers = self.current.snapshot, self._covers.copy()

        def unchanged(*names: str) -> bool:
            return all(getattr(options, name) == getattr(snapshot.options, name) for name in names)

        if not unchanged("cost_weight", "connectivity", "unknown"):
            return MapCache(Snapshot(snapshot.costmap, options))
        keeps_tables = unchanged("heuristic", "landmark_memory")
        return MapCache(snapshot.under(options), covers if keeps_tables else None)

    def update(
        self,
        cells: Grid,
        geometry: Geometry,
        changed: Window | None = None,
        costmap: Costmap | None = None,
    ) -> None:
        """Take the cells of `costmap`, or bare ones that differ only in the window `changed`."""
        with self._changing:
            earlier = self.current.snapshot
            if costmap:
                changed = costmap._changed_since(earlier.costmap)
            snapshot = earlier.updated(cells, geometry, changed, costmap)
            if snapshot.terrain is not earlier.terrain:
                self._covers = [cover and cover.of(snapshot) for cover in self._covers]
            self._show(snapshot)

    @property
    def in_order(self) -> bool:
        """Whether no cell has fallen far enough to call for new tables. Takes no time."""
        return self._in_order(_CLOSE)

    def prepare(self, poll: Poll | None, restart: Restart) -> None:
        """Build each table that is missing, undercut or worn.

        `restart` is called whenever a table goes, and at last with the search that built them.
        """
        with self._building:
            snapshot = self.current.snapshot
            options = snapshot.options
            wanted = options.heuristic == "auto" and options.landmark_memory
            if not wanted or snapshot.serial == self._prepared_serial:
                return
            builds = self._builds_for(snapshot)
            search = Search()
            for kind, (floor, count) in builds.items():
                # The old table goes first, so that the two never share the memory.
                self._install(kind, None)
                restart(None)
                self._install(kind, Cover(build_tables(search, snapshot, floor, count, poll)))
            if builds:
                restart(search)
                if not self.current.snapshot.serial:  # Any later map has its forerunner's memory.
                    snapshot.terrain.grid.lay_out_spare(snapshot.costmap.costs)
            self._prepared_serial = snapshot.serial

    def _builds_for(self, snapshot: Snapshot) -> dict[int, tuple[Grid, int]]:
        """The floor and the landmarks of each table to build. Drops any that has no place now."""
        levels, sound = levels_of(snapshot.terrain), False
        if close := self._covers[_CLOSE]:
            shift = close.tables.shift_for(snapshot.geometry)
            sound = shift is not None and lower_to(levels, close.tables.floor.levels, shift)
        if sound and self._in_order(_CLOSE):
            return {}
        count = landmarks_that_fit(snapshot, levels)
        if count >= _FEWEST_TO_SHARE and sound and self._in_order(_FORGIVING):
            return {_CLOSE: (levels, count // 2)}
        self._install(_FORGIVING, None)
        if not count:
            self._install(_CLOSE, None)
            warnings.warn(
                f"not one landmark fits in landmark_memory ({snapshot.options.landmark_memory:g} "
                "MB) on this map, so plans will be slower",
                RuntimeWarning,
                stacklevel=4,
            )
            return {}
        if count >= _FEWEST_TO_SHARE and levels.size <= _MOST_FORGIVING_CELLS:
            forgiving = forgiving_floor(snapshot.terrain, levels, snapshot.geometry.resolution)
            if forgiving is not None and landmarks_that_fit(snapshot, forgiving) == count:
                return {_CLOSE: (levels, count // 2), _FORGIVING: (forgiving, count // 2)}
        return {_CLOSE: (levels, count)}

    def _in_order(self, kind: int) -> bool:
        cover = self._covers[kind]
        return bool(cover and cover.in_order)

    def _install(self, kind: int, cover: Cover | None) -> None:
        with self._changing:
            snapshot = self.current.snapshot
            self._covers[kind] = cover and cover.of(snapshot)
            self._show(snapshot)

    def _show(self, snapshot: Snapshot) -> None:
        guides = [each.landmarks for each in self._covers if each and each.landmarks]
        close = cover.landmarks if (cover := self._covers[_CLOSE]) else None
        exact = close if close and not close.undercut else None
        self.current = GuidedSnapshot(snapshot, tuple(guides), exact)
