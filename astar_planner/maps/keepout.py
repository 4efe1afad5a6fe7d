"""Keepout masks, moved onto a map's own cells."""

from __future__ import annotations

import numpy as np

from astar_planner.maps.costs import Grid
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.kernels import paint_overlaps


def zones_on(target: Geometry, mask: Geometry, mask_costs: Grid) -> Grid:
    """For each cell of `target`, the highest known cost that covers any part of it.

    Nav2 samples the mask at cell centres, which loses a zone thinner than a cell of the map.
    """
    x, y, yaw = mask.origin
    u, v = target.to_grid(x, y)
    zones = np.zeros(target.shape, np.uint8)
    scale = mask.resolution / target.resolution
    paint_overlaps(mask_costs, zones, u, v, scale, yaw - target.origin[2])
    return zones
