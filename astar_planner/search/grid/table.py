# cython: annotation_typing=True
"""The storage of landmark tables: a row for each passable cell, and a column for each landmark.

An entry is 1 plus the cost from the landmark in whole quanta, rounded down; 0 means that no
landmark reaches the cell. Rows are stored in tiles of 8 x 8, and only the tiles that are needed.

In a *coarse* table, a square of 2**coarseness cells a side shares one row. That holds the entries
of one of its cells, and its `spread` says by how much those of the others may differ.
"""

import cython
import numpy as np


class Table:
    def __init__(
        self, stored: np.ndarray, shape: tuple, count: int, coarseness: int, quantum: int
    ) -> None:
        """An empty table for a padded grid of this shape. `stored` marks the tiles with rows."""
        self.height, self.width = shape
        self.count, self.coarseness, self.quantum = count, coarseness, quantum
        rows = rows_for(stored)
        # The tiles that are not stored share place 0.
        places = (np.cumsum(stored, dtype=np.intc).reshape(stored.shape) * stored).astype(np.intc)
        memory = np.zeros(rows * count + 32, np.int16)
        self.arrays = places, memory, np.zeros(rows if coarseness else 1, np.int16)
        tiles: cython.int[:, ::1] = places
        entries: cython.short[::1] = memory
        spreads: cython.short[::1] = self.arrays[2]
        self.tiles, self.tiles_per_row = cython.address(tiles[0, 0]), tiles.shape[1]
        # Starting on a cache line, no row straddles two.
        skipped: cython.int = -memory.ctypes.data % 64 // 2
        self.entries, self.spreads = cython.address(entries[skipped]), cython.address(spreads[0])


def rows_for(stored: np.ndarray) -> int:
    return (int(np.count_nonzero(stored)) + 1) * 64
