# cython: annotation_typing=True
"""Landmark tables: true costs from a few cells, which bound any other cost from below.

By the triangle inequality, the cost from a to b is at least |cost(L, a) - cost(L, b)| for every
landmark L. That stays true on any grid whose weights are nowhere lower than those it was built on.
"""

from dataclasses import dataclass

import cython
import numpy as np
from cython.cimports.astar_planner.search.grid.heuristic import Heuristic

from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.padded import tiles_with
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

COUNTS = (32, 16, 8)
MOST_REGIONS = 64
LARGEST_ENTRY = cython.declare(cython.longlong, 32767)


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Costs in whole `quantum`s, stored only for the tiles that have a passable cell."""

    tiles: np.ndarray
    """Each tile's place in `table`. Tiles with no passable cell share place 0."""
    table: np.ndarray
    """A row for each cell of each stored tile, and a column for each landmark."""
    quantum: int


def build_landmarks(
    search: Search, terrain: Terrain, most_bytes: float, poll: Poll | None = None
) -> Landmarks | None:
    """Place as many landmarks as fit, each as far as can be from the others."""
    stored = tiles_with(terrain.passable)
    cells = (int(np.count_nonzero(stored)) + 1) * 64
    count = next((count for count in COUNTS if 2 * count * cells <= most_bytes), 0)
    if not count or not stored.any():
        return None

    # Regions cannot reach one another, so each can have landmarks of its own in every column.
    sizes, seeds = terrain.regions.by_size()
    roots = [tuple(seed) for seed in seeds[sizes * MOST_REGIONS >= sizes[0]][:MOST_REGIONS]]
    reach: list[int] = []
    for root in roots:
        search.flood(terrain, root, lambda batch: reach.append(int(batch[-1, 2])), poll)
    landmarks = Landmarks(
        tiles=(np.cumsum(stored).reshape(stored.shape) * stored).astype(np.intc),
        table=_aligned_zeros(cells, count),
        # Some cells lie further apart than any lies from the seed; beyond this, entries saturate.
        quantum=1 + max(reach) * 5 // (4 * LARGEST_ENTRY),
    )
    layout = Heuristic("zero", terrain, landmarks)
    for root in roots:
        for index in range(count):
            column = _Column(layout, index, root)
            search.flood(terrain, root, column.fill, poll)
            root = column.loneliest
    return landmarks


def _aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """A table none of whose rows straddles two cache lines."""
    memory = np.zeros(rows * columns + 32, np.int16)
    skipped = -memory.ctypes.data % 64 // 2
    return memory[skipped : skipped + rows * columns].reshape(rows, columns)


@cython.cclass
class _Column:
    """Stores one landmark's flood, and finds the cell furthest from all landmarks so far."""

    layout: Heuristic
    index: cython.int
    row: cython.int
    col: cython.int
    furthest: cython.int

    def __init__(self, layout: Heuristic, index: cython.int, root: tuple) -> None:
        self.layout, self.index = layout, index
        self.row, self.col = root

    @property
    def loneliest(self) -> tuple[int, int]:
        return self.row, self.col

    def fill(self, batch: cython.longlong[:, ::1]) -> None:
        item: cython.Py_ssize_t
        other: cython.int
        entries: cython.p_short
        nearest: cython.short
        with cython.nogil:
            for item in range(batch.shape[0]):
                entries = self.layout.distances(batch[item, 1] + 1, batch[item, 0] + 1)
                nearest = min(batch[item, 2] // self.layout.quantum, LARGEST_ENTRY)
                entries[self.index] = nearest
                if nearest > self.furthest:
                    for other in range(self.index):
                        nearest = min(nearest, entries[other])
                    if nearest > self.furthest:
                        self.furthest, self.row, self.col = nearest, batch[item, 0], batch[item, 1]
