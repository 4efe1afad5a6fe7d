"""Landmark tables over the life of a changing costmap.

A planner keeps up to two. The *close* table is built on the costs as they have been, and guides
best. If the map shows laser noise, a *forgiving* one is built on a floor that noise and passers-by
seldom undercut. It takes over where they have spoilt the close table, and while that is rebuilt.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import NamedTuple

from astar_planner.maps.costs import Grid
from astar_planner.maps.geometry import Geometry
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.search.grid.floor import Floor, Landmarks
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.landmarks import build_table, bytes_per_landmark
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import UNIT
from astar_planner.search.polling import Poll

# Within `landmark_memory`, tables get this much on any map, or this much a cell on a large one.
_LEAST_BYTES = 48e6
_BYTES_PER_CELL = 20
_TOLERATED_SLACK = 24 * UNIT
_CELLS_PER_BLOCK = 512

_COUNTS = 32, 16, 8, 4, 3, 2, 1


@dataclass(frozen=True, eq=False)
class Tables:
    """One table with its floor, anchored where the map then lay. Planners may share it."""

    floor: Floor
    geometry: Geometry
    most_undercut_blocks: int
    """A map that undercuts more at once is another map, and is not allowed to wear the floor."""
    lock: threading.Lock = field(default_factory=threading.Lock)

    def shift_for(self, geometry: Geometry) -> tuple[int, int] | None:
        """What to add to a (row, col) of that map to find the nearest cell of the table."""
        own = self.geometry
        if geometry is own:
            return 0, 0
        cols, rows = own.to_grid(*geometry.origin[:2])
        if (
            (geometry.resolution, geometry.origin[2]) != (own.resolution, own.origin[2])
            or not -geometry.shape[0] < rows < own.shape[0]
            or not -geometry.shape[1] < cols < own.shape[1]
        ):
            return None
        return round(rows), round(cols)


class Cover(NamedTuple):
    """How a table stands with one planner's map."""

    tables: Tables
    landmarks: Landmarks | None = None
    """None while the table is set aside."""
    stamp: int = 0
    """That of the last grid which the floor was made to cover."""

    def of(self, snapshot: Snapshot) -> Cover:
        """The same for a later snapshot, at a cost in proportion to what has changed."""
        tables, terrain = self.tables, snapshot.terrain
        shift, landmarks = tables.shift_for(snapshot.geometry), None
        if shift is not None:
            with tables.lock:
                landmarks = tables.floor.cover(
                    terrain, shift, self.stamp, tables.most_undercut_blocks
                )
        return Cover(tables, landmarks, terrain.grid.stamp if landmarks else self.stamp)

    @property
    def in_order(self) -> bool:
        """Whether the table guides about as well as when it was new, if the map is no dearer."""
        landmarks = self.landmarks
        return bool(landmarks and not landmarks.undercut and landmarks.slack <= _TOLERATED_SLACK)


def landmarks_that_fit(snapshot: Snapshot, levels: Grid) -> int:
    """How many landmarks there is memory for, in one table or shared between two."""
    wanted = max(_LEAST_BYTES, _BYTES_PER_CELL * levels.size)
    most = min(snapshot.options.landmark_memory * 1e6, wanted) / bytes_per_landmark(levels)
    return next((count for count in _COUNTS if count <= most), 0)


def build_tables(
    search: Search, snapshot: Snapshot, levels: Grid, count: int, poll: Poll | None
) -> Tables:
    terrain = snapshot.terrain.on(PaddedGrid(levels[1:-1, 1:-1]))
    table = build_table(search, terrain, count, poll)
    blocks = int(terrain.regions.by_size()[0].sum()) // _CELLS_PER_BLOCK
    return Tables(Floor(table, levels), snapshot.geometry, blocks * 3 // 4 + 1)
