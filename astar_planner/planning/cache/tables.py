"""Landmark tables over the life of a changing costmap."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import LETHAL
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.windows import Window, whole
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.landmarks import Landmarks, build_landmarks
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

# Within `landmark_memory`, tables get this much on any map, or this much a cell on a large one.
_LEAST_BYTES = 48e6
_BYTES_PER_CELL = 20
_WORN_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Tables:
    """Landmarks, and the floor of costs that they were built on."""

    geometry: Geometry
    floor: NDArray[np.uint8]
    landmarks: Landmarks | None
    """None if they do not fit the memory."""

    def hold_for(self, snapshot: Snapshot, windows: list[Window] | None = None) -> bool:
        """Whether no cell (of `windows`, if given) is cheaper than the floor."""
        if not self.geometry.same_geometry(snapshot.costmap):
            return False
        windows = [whole(self.floor.shape)] if windows is None else windows
        return not any((snapshot.levels(window) < self.floor[window]).any() for window in windows)


def next_floor(snapshot: Snapshot, tables: Tables | None) -> NDArray[np.uint8]:
    """The costs to build on: the least seen at any build, so that passing obstacles wash out.

    A floor that has come to understate much of the map guides badly, and is dropped.
    """
    levels = snapshot.levels(whole(snapshot.costmap.shape))
    if tables is None or not tables.geometry.same_geometry(snapshot.costmap):
        return levels
    understated = np.count_nonzero(tables.floor < levels)
    if understated > _WORN_SHARE * np.count_nonzero(tables.floor < LETHAL):
        return levels
    return np.minimum(tables.floor, levels, out=levels)


def build_tables(
    search: Search, snapshot: Snapshot, floor: NDArray[np.uint8], poll: Poll | None
) -> Tables:
    options = snapshot.options
    terrain = Terrain(PaddedGrid(floor), snapshot.terrain.weights, options.connectivity)
    budget = min(options.landmark_memory * 1e6, max(_LEAST_BYTES, _BYTES_PER_CELL * floor.size))
    return Tables(snapshot.geometry, floor, build_landmarks(search, terrain, budget, poll))
