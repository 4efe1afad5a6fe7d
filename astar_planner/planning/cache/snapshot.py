"""One costmap, with everything that planning derives from it."""

from __future__ import annotations

import math
from collections.abc import Iterator

from astar_planner.maps import INSCRIBED, MAX_PASSABLE, Costmap
from astar_planner.maps.costmap import BorrowedCostmap
from astar_planner.maps.costs import Grid
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.windows import Window
from astar_planner.options import PlannerOptions
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.grid.weights import LAST_RESORT_FACTOR, cell_weights

_REMEMBERED_UPDATES = 32


class Snapshot:
    """Immutable. `terrain` is where routes are sought first; unknown cells are in it with cross."""

    __slots__ = ("_cheaper", "_last_resort", "costmap", "geometry", "options", "serial", "terrain")

    def __init__(self, costmap: Costmap, options: PlannerOptions) -> None:
        weights = cell_weights(options.cost_weight, 1 if options.unknown == "cross" else math.inf)
        self.costmap = costmap
        self.geometry = Geometry(costmap.shape, costmap.resolution, costmap.origin)
        """The costmap's place without its cells, so that remembering it keeps no grid alive."""
        self.options = options
        self.terrain = Terrain(PaddedGrid(costmap.costs), weights, options.connectivity)
        self.serial = 0
        """Counts the updates that have changed the map."""
        self._cheaper: tuple[list[Window], ...] = ()  # For each of the last updates.
        self._last_resort: Terrain | None = None

    def updated(
        self, cells: Grid, geometry: Geometry, changed: Window | None, costmap: Costmap | None
    ) -> Snapshot:
        """The snapshot for these cells, which are `costmap`'s if there is one.

        `changed`, if known, holds every cell that differs from this snapshot's.
        """
        snapshot = self.under(self.options)
        grid = self.terrain.grid
        if geometry.same_geometry(self.geometry):
            unknown_level = MAX_PASSABLE if self.options.unknown == "cross" else INSCRIBED
            grid, cheaper = grid.updated(cells, changed, unknown_level)
            if grid is not self.terrain.grid:
                snapshot._cheaper = (*self._cheaper[-_REMEMBERED_UPDATES:], cheaper)
        else:
            grid, snapshot._cheaper = PaddedGrid(cells, grid), ()
            snapshot.geometry = Geometry(geometry.shape, geometry.resolution, geometry.origin)
        if grid is not self.terrain.grid:
            snapshot.terrain, snapshot._last_resort = self.terrain.on(grid), None
            snapshot.serial += 1
        snapshot.costmap = costmap or BorrowedCostmap(grid.costs, snapshot.geometry)
        return snapshot

    def under(self, options: PlannerOptions) -> Snapshot:
        """The same snapshot for other options with the same cost model."""
        snapshot = Snapshot.__new__(Snapshot)
        snapshot.costmap, snapshot.geometry, snapshot.options = self.costmap, self.geometry, options
        snapshot.terrain, snapshot._last_resort = self.terrain, self._last_resort
        snapshot.serial, snapshot._cheaper = self.serial, self._cheaper
        return snapshot

    def cheaper_since(self, serial: int) -> list[Window] | None:
        """Boxes round all cells that have become cheaper since that snapshot, if known."""
        updates = self.serial - serial
        if not 0 <= updates <= len(self._cheaper):
            return None
        return [box for boxes in self._cheaper[len(self._cheaper) - updates :] for box in boxes]

    def terrains(self) -> Iterator[Terrain]:
        """The terrains that a route may use, in order of preference."""
        yield self.terrain
        if self.options.unknown == "last_resort" and self.terrain.grid.has_unknown:
            if self._last_resort is None:
                weights = cell_weights(self.options.cost_weight, LAST_RESORT_FACTOR)
                self._last_resort = Terrain(self.terrain.grid, weights, self.options.connectivity)
            yield self._last_resort
