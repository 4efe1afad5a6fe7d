# cython: annotation_typing=True
"""Landmark tables: true costs from a few cells, which bound any other cost from below.

By the triangle inequality, the cost from a to b is at least |cost(L, a) - cost(L, b)| for every
landmark L. That stays true on any grid whose weights are nowhere lower than those it was built on.
"""

import cv2
import cython
import numpy as np
from cython.cimports.astar_planner.search.grid.table import LARGEST_ENTRY, Table, row_of

from astar_planner.maps import INSCRIBED
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.table import rows_for
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

MOST_REGIONS = 64


def bytes_per_landmark(cells: np.ndarray) -> int:
    """The memory that each landmark takes in a table for these padded cells."""
    return 2 * rows_for(_stored_tiles(cells))


def build_table(search: Search, terrain: Terrain, count: int, poll: Poll | None = None) -> Table:
    """Place the landmarks, each as far as can be from the others. No cell may be unknown."""
    # Regions cannot reach one another, so each can have landmarks of its own in every column.
    sizes, seeds = terrain.regions.by_size()
    large = seeds[sizes * MOST_REGIONS >= sizes.max(initial=0)][:MOST_REGIONS]
    roots = list(map(tuple, large.tolist()))
    reach = [0]
    for seed in roots:
        search.flood(terrain, seed, lambda batch: reach.append(int(batch[len(batch) - 1, 2])), poll)
    # Some cells lie further apart than any lies from the seed; beyond this, entries saturate.
    quantum = 1 + max(reach) * 5 // (4 * LARGEST_ENTRY)
    cells = terrain.grid.cells
    table = Table(_stored_tiles(cells), cells.shape, count, quantum)
    for root in roots:
        for index in range(count):
            column = _Column(table, index, root)
            search.flood(terrain, root, column.fill, poll)
            root = column.loneliest
    return table


def _stored_tiles(cells: np.ndarray) -> np.ndarray:
    """Which 8 x 8 tiles have a passable cell."""
    least = cells[::8].copy()
    for row in range(1, 8):
        rows = cells[row::8]
        np.minimum(least[: len(rows)], rows, out=least[: len(rows)])
    return cv2.erode(least, np.ones((1, 8), np.uint8), anchor=(0, 0))[:, ::8] < INSCRIBED


@cython.cclass
class _Column:
    """Stores one landmark's flood, and finds the cell furthest from all landmarks so far."""

    table: Table
    index: cython.int
    row: cython.int
    col: cython.int
    furthest: cython.int

    def __init__(self, table: Table, index: cython.int, root: object) -> None:
        self.table, self.index = table, index
        self.row, self.col = root

    @property
    def loneliest(self) -> tuple[int, int]:
        return self.row, self.col

    def fill(self, batch: cython.longlong[:, ::1]) -> None:
        table: Table = self.table
        item: cython.Py_ssize_t
        other: cython.int
        with cython.nogil:
            for item in range(batch.shape[0]):
                row: cython.Py_ssize_t = row_of(table, batch[item, 1] + 1, batch[item, 0] + 1)
                entries: cython.p_short = table.entries + row * table.count
                nearest: cython.short = min(1 + batch[item, 2] // table.quantum, LARGEST_ENTRY)
                entries[self.index] = nearest
                if nearest > self.furthest:
                    for other in range(self.index):
                        nearest = min(nearest, entries[other])
                    if nearest > self.furthest:
                        self.furthest, self.row, self.col = nearest, batch[item, 0], batch[item, 1]
