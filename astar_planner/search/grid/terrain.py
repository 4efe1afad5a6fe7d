# cython: annotation_typing=True
"""A grid under one cost model: the immutable graph that a search runs on."""

import math
from typing import Any

import cython
import numpy as np
from cython.cimports.astar_planner.search.grid.layout import Layout
from cython.cimports.libc.math import ceil, rint
from cython.cimports.libc.string import memcpy

from astar_planner.maps import INSCRIBED, MAX_PASSABLE, UNKNOWN
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.regions import Regions

UNIT = 1 << UNIT_BITS
"""The kernel's integer cost of one straight step at weight 1."""


class Terrain:
    """A step costs the sum of its two cells' entries in `straight` or `diagonal`."""

    def __init__(self, grid: PaddedGrid, weights: np.ndarray, connectivity: int) -> None:
        self.weights = weights
        self.connectivity = connectivity
        self.blocked = 1 << 40
        values: cython.double[::1] = np.array(weights, float)
        cost: cython.int
        for cost in range(256):
            self.weight[cost] = values[cost]
            half: cython.double = min(rint(values[cost] * (1 << UNIT_BITS - 1)), self.blocked)
            self.straight[cost] = cython.cast(cython.longlong, half)
            # Rounding up keeps the Euclidean heuristic admissible.
            self.diagonal[cost] = cython.cast(cython.longlong, ceil(half * M_SQRT2))
        self._place_on(grid)

    def on(self, grid: PaddedGrid) -> Any:
        """The same cost model on another grid."""
        terrain: Terrain = Terrain.__new__(Terrain)
        terrain.weights, terrain.connectivity = self.weights, self.connectivity
        terrain.blocked = self.blocked
        memcpy(terrain.weight, self.weight, cython.sizeof(self.weight))
        memcpy(terrain.straight, self.straight, cython.sizeof(self.straight))
        memcpy(terrain.diagonal, self.diagonal, cython.sizeof(self.diagonal))
        terrain._place_on(grid)
        return terrain

    @property
    def crosses_unknown(self) -> bool:
        return math.isfinite(self.weight[UNKNOWN])

    @property
    def regions(self) -> Regions:
        """Labelled when first asked for."""
        if self._regions is None:
            self._regions = Regions(self.grid, self.crosses_unknown)
        return self._regions

    def _place_on(self, grid):
        self.grid = grid
        layout: Layout = grid.layout
        self.height, self.width = layout.planes.height, layout.planes.width
        self.cells, self.openness = layout.planes.cells, layout.planes.openness
        self.stops_by_row, self.row_words = layout.planes.stops_by_row, layout.planes.row_words
        self.stops_by_col, self.col_words = layout.planes.stops_by_col, layout.planes.col_words
        dearest: cython.int = UNKNOWN if self.crosses_unknown else MAX_PASSABLE
        least: cython.int = layout.least if layout.least < INSCRIBED else dearest
        self.least_weight = self.weight[least]
        self.least_straight = 2 * self.straight[least]
        self.least_diagonal = 2 * self.diagonal[least]
        self.dearest_route = 2 * self.diagonal[dearest] * self.height * self.width


def route_cost(terrain: Terrain, route: cython.int[:, ::1]) -> float:
    """The cost in cells along neighbouring (row, col) cells, infinite if a step is not allowed."""
    cost: cython.double = 0
    width: cython.Py_ssize_t = terrain.width
    index: cython.Py_ssize_t
    for index in range(1, route.shape[0]):
        row: cython.int = route[index, 0]
        col: cython.int = route[index, 1]
        cell = terrain.cells + (row + 1) * width + col + 1
        cost += step_cost(terrain, cell, route[index - 1, 0] - row, route[index - 1, 1] - col)
    return cost
