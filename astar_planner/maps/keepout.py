"""Keepout masks, moved onto a map's own cells."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.costs import FREE, INSCRIBED, LETHAL, MAX_PASSABLE, Grid, looked_up
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.inflation import Inflation
from astar_planner.maps.kernels import merged, paint_overlaps
from astar_planner.maps.windows import Window

_COSTS = np.arange(256)
_BLOCKING_ONLY = np.where(_COSTS >= INSCRIBED, _COSTS, FREE)
_PASSABLE_ONLY = np.where(_COSTS < INSCRIBED, _COSTS, FREE)


@dataclass(frozen=True, eq=False)
class Zones:
    """What masks put on a map, in grids of the map's shape."""

    walls: Grid
    """The forbidden cells, and their inflation."""
    surcharge: Grid | None
    """The cost added to each passable cell, or None if that is 0 everywhere."""

    @classmethod
    def of(cls, mask: Geometry, mask_costs: Grid, target: Geometry) -> Zones:
        """Give each cell of `target` the highest known cost that covers any part of it.

        Nav2 samples the mask at cell centres, which loses a zone thinner than a cell of the map.
        """
        x, y, yaw = mask.origin
        u, v = target.to_grid(x, y)
        painted = np.zeros(target.shape, np.uint8)
        scale = mask.resolution / target.resolution
        paint_overlaps(mask_costs, painted, u, v, scale, yaw - target.origin[2])
        surcharge = looked_up(_PASSABLE_ONLY, painted)
        if not surcharge.any():
            return cls(painted, None)
        return cls(looked_up(_BLOCKING_ONLY, painted), surcharge)

    def inflated(self, inflation: Inflation) -> Zones:
        return Zones(inflation.of_walls(self.walls), self.surcharge)

    def joined(self, other: Zones) -> Zones:
        """Both sets of zones. Where they overlap, the dearer counts."""
        surcharges = [each.surcharge for each in (self, other) if each.surcharge is not None]
        surcharge = np.maximum.reduce(surcharges) if surcharges else None
        return Zones(np.maximum(self.walls, other.walls), surcharge)

    def over(self, costs: Grid, window: Window = (slice(None), slice(None))) -> Grid:
        """A new grid: that window of the map's `costs`, with the zones on it."""
        result: Grid = merged(*map(np.ascontiguousarray, (costs[window], self.walls[window])))
        if self.surcharge is None:
            return result
        # Nav2 takes the higher cost, which flattens the inflation and lets paths graze walls.
        raised = np.minimum(cv2.add(result, self.surcharge[window]), MAX_PASSABLE)
        return np.asarray(np.maximum(result, raised), np.uint8)


def forbidden_cells(costs: Grid, beneath: Grid) -> NDArray[np.bool_]:
    """The cells that are lethal only because of a zone, given the costs beneath the zones."""
    return np.asarray((costs == LETHAL) & (beneath != LETHAL))
