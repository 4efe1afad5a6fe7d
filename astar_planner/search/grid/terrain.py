# cython: annotation_typing=True
"""A grid under one cost model: the immutable graph that a search runs on."""

import math

import cython
import numpy as np

from astar_planner.maps import INSCRIBED, MAX_PASSABLE, UNKNOWN
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.regions import Regions

UNIT = 1 << UNIT_BITS
"""The kernel's integer cost of one straight step at weight 1."""


class Terrain:
    """A step costs the sum of its two cells' entries in `straight` or `diagonal`."""

    def __init__(self, grid: PaddedGrid, weights: np.ndarray, connectivity: int) -> None:
        self.grid = grid
        self.weights = weights
        self.connectivity = connectivity
        self.height, self.width = grid.cells.shape
        unknown_passable = math.isfinite(weights[UNKNOWN])
        self.passable = grid.known | grid.unknown if unknown_passable else grid.known
        self.regions = Regions(self.passable)

        cells: cython.uchar[:, ::1] = grid.cells
        by_row: cython.ulonglong[:, ::1] = grid.stops_by_row
        by_col: cython.ulonglong[:, ::1] = grid.stops_by_col
        openness: cython.uchar[:, ::1] = grid.openness
        self.openness = cython.address(openness[0, 0])
        self.cells = cython.address(cells[0, 0])
        self.stops_by_row, self.row_words = cython.address(by_row[0, 0]), by_row.shape[1]
        self.stops_by_col, self.col_words = cython.address(by_col[0, 0]), by_col.shape[1]

        # Dearer than any few real steps, so that comparisons with a blocked detour need no test.
        self.blocked = 1 << 40
        halves = weights * (UNIT / 2)
        self.weight = weights.tolist()
        self.straight = np.minimum(np.rint(halves), self.blocked).astype(np.int64).tolist()
        # Rounding up keeps the Euclidean heuristic admissible.
        diagonals = np.ceil(np.array(self.straight) * math.sqrt(2))
        self.diagonal = diagonals.astype(np.int64).tolist()

        least: cython.int = grid.cells.min()
        if least >= INSCRIBED:
            least = UNKNOWN if unknown_passable else MAX_PASSABLE
        self.least_weight = self.weight[least]
        self.least_straight = 2 * self.straight[least]
        self.least_diagonal = 2 * self.diagonal[least]
        dearest = self.diagonal[UNKNOWN if unknown_passable else MAX_PASSABLE]
        self.dearest_route = 2 * dearest * grid.cells.size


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
