# cython: annotation_typing=True
"""The storage of landmark tables: a row for each passable cell, and a column for each landmark.

An entry is 1 plus the cost from the landmark in whole quanta, rounded down; 0 means that no
landmark reaches the cell. Rows are stored in tiles of 8 x 8, and only the tiles that are needed.
"""

import cython
import numpy as np


class Table:
    def __init__(self, stored: np.ndarray, shape: tuple, count: int, quantum: int) -> None:
        """An empty table for a padded grid of this shape. `stored` marks the tiles with rows."""
        self.height, self.width = shape
        self.count, self.quantum = count, quantum
        # The tiles that are not stored share place 0.
        self.places = np.cumsum(stored, dtype=np.intc).reshape(stored.shape) * stored
        self.memory = np.zeros(rows_for(stored) * count + 32, np.int16)
        tiles: cython.int[:, ::1] = self.places
        entries: cython.short[::1] = self.memory
        self.tiles, self.tiles_per_row = cython.address(tiles[0, 0]), tiles.shape[1]
        # Starting on a cache line, no row of a whole number of vectors straddles two.
        skipped: cython.int = -self.memory.ctypes.data % 64 // 2
        self.entries = cython.address(entries[skipped])


def rows_for(stored: np.ndarray) -> int:
    return (int(np.count_nonzero(stored)) + 1) * 64
