"""One costmap, with everything that planning derives from it."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import LETHAL, MAX_PASSABLE, Costmap, changed_window
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.windows import Window, shifted
from astar_planner.options import PlannerOptions
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.grid.weights import LAST_RESORT_FACTOR, cell_weights

_REMEMBERED_UPDATES = 32


class Snapshot:
    """Immutable. `terrain` is where routes are sought first; unknown cells are in it with cross."""

    def __init__(
        self, costmap: Costmap, options: PlannerOptions, earlier: Snapshot | None = None
    ) -> None:
        self.costmap = costmap
        self.geometry = Geometry(costmap.shape, costmap.resolution, costmap.origin)
        """The costmap's place without its cells, so that remembering it keeps no grid alive."""
        self.options = options
        crosses = options.unknown == "cross"
        weights = cell_weights(options.cost_weight, 1 if crosses else math.inf)
        self._levels = np.where(np.isfinite(weights), np.arange(256).clip(0, MAX_PASSABLE), LETHAL)
        self._levels = self._levels.astype(np.uint8)
        self.serial: int = earlier.serial + 1 if earlier else 0
        self._cheaper_boxes: tuple[Window | None, ...] = ()
        self.terrain: Terrain
        if earlier is None or not earlier.costmap.same_geometry(costmap):
            self.terrain = Terrain(PaddedGrid(costmap.costs), weights, options.connectivity)
            return
        changed = changed_window(earlier.costmap.costs, costmap.costs)
        cheaper_box = None
        if changed is None:
            self.terrain = earlier.terrain
        else:
            grid = PaddedGrid(costmap.costs, earlier.terrain.grid, changed)
            self.terrain = Terrain(grid, weights, options.connectivity)
            cheaper = self.levels(changed) < earlier.levels(changed)
            col, row, width, height = cv2.boundingRect(cheaper.view(np.uint8))
            if width:
                box = slice(row, row + height), slice(col, col + width)
                cheaper_box = shifted(box, changed[0].start, changed[1].start)
        self._cheaper_boxes = (*earlier._cheaper_boxes[-_REMEMBERED_UPDATES:], cheaper_box)

    def under(self, options: PlannerOptions) -> Snapshot:
        """The same snapshot for other options with the same cost model."""
        snapshot = copy.copy(self)
        snapshot.options = options
        return snapshot

    def levels(self, window: Window) -> NDArray[np.uint8]:
        """The window's costs, with cells that weigh the same in `terrain` given the same value."""
        return np.asarray(cv2.LUT(self.costmap.costs[window], self._levels), np.uint8)

    def cheaper_since(self, serial: int) -> list[Window] | None:
        """Boxes round all cells that have become cheaper since that snapshot, if known."""
        updates = self.serial - serial
        if not 0 <= updates <= len(self._cheaper_boxes):
            return None
        return [
            cheaper_box
            for cheaper_box in self._cheaper_boxes[len(self._cheaper_boxes) - updates :]
            if cheaper_box
        ]

    def terrains(self) -> Iterator[Terrain]:
        """The terrains that a route may use, in order of preference."""
        yield self.terrain
        if self.options.unknown == "last_resort" and self._last_resort:
            yield self._last_resort

    @cached_property
    def _last_resort(self) -> Terrain | None:
        if not self.terrain.grid.has_unknown:
            return None
        weights = cell_weights(self.options.cost_weight, LAST_RESORT_FACTOR)
        return Terrain(self.terrain.grid, weights, self.options.connectivity)
