"""Keepout masks, moved onto a map's own cells."""

from __future__ import annotations

import numpy as np

from astar_planner.maps.costs import UNKNOWN, Grid
from astar_planner.maps.geometry import Geometry


def zones_on(target: Geometry, mask: Geometry, mask_costs: Grid) -> Grid:
    rows, cols = np.indices(target.shape)
    u, v = mask.to_grid(*target.centre(rows, cols))
    inside = (u >= 0) & (v >= 0) & (u < mask.shape[1]) & (v < mask.shape[0])
    zones = np.zeros(target.shape, np.uint8)
    zones[inside] = mask_costs[v[inside].astype(int), u[inside].astype(int)]
    zones[zones == UNKNOWN] = 0
    return zones
