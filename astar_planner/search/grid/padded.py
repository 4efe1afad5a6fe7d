"""A costmap's cells, laid out for the kernel.

The grid has a border of lethal cells, so neighbours need no bounds checks: cell (row, col) is at
x = col + 1, y = row + 1. A cell is *flat* if its eight neighbours share its cost.
"""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from astar_planner.maps.windows import Window, grown, shifted, whole

_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
_STRIP_ROWS = 128  # Keeps the temporaries in the cache.


class PaddedGrid:
    """Immutable padded costs, and bit planes over them in rows of 64-bit words.

    The planes mark the cells that are `known` to be passable, `unknown`, and not flat (`stops`).
    """

    def __init__(
        self,
        costs: NDArray[np.uint8],
        earlier: PaddedGrid | None = None,
        changed: Window | None = None,
    ) -> None:
        """Lay out `costs`, which differ from `earlier`'s only in the window `changed`."""
        self.cells = np.pad(costs, 1, constant_values=LETHAL)
        self.costs: NDArray[np.uint8] = self.cells[1:-1, 1:-1]
        height, width = shape = self.cells.shape
        if earlier and changed:
            self._planes: NDArray[np.uint64] = earlier._planes.copy()
            self.stops_by_col: NDArray[np.uint64] = earlier.stops_by_col.copy()
            rows, cols = grown(shifted(changed, 1, 1), 1, shape)
        else:
            self._planes = np.zeros((3, height, -(-width // 64)), np.uint64)
            self.stops_by_col = np.zeros((width, -(-height // 64)), np.uint64)
            rows, cols = whole(shape)
        self.known, self.unknown, self.stops_by_row = self._planes
        cols = _whole_bytes(cols, width)
        rows = _whole_bytes(rows, height)
        for top in range(rows.start, rows.stop, _STRIP_ROWS):
            self._mark((slice(top, min(top + _STRIP_ROWS, rows.stop)), cols))
        self.has_unknown = bool(self.unknown.max())
        self.openness = self._measure_openness()

    def _measure_openness(self) -> NDArray[np.uint8]:
        """For each 8 x 8 tile, the king's moves to the nearest tile that is not all flat."""
        flat = ~tiles_with(self.stops_by_row)
        distances = cv2.distanceTransform(flat.view(np.uint8), cv2.DIST_C, 3)
        return np.minimum(distances, 255).astype(np.uint8)

    def _mark(self, window: Window) -> None:
        context = grown(window, 1, self.cells.shape)
        spread = cv2.morphologyEx(self.cells[context], cv2.MORPH_GRADIENT, _NEIGHBOURHOOD)
        spread = spread[shifted(window, -context[0].start, -context[1].start)]
        rows, cols = window
        _write_bits(self.known[rows], cols.start, self.cells[window] < INSCRIBED)
        _write_bits(self.unknown[rows], cols.start, self.cells[window] == UNKNOWN)
        _write_bits(self.stops_by_row[rows], cols.start, spread)
        _write_bits(self.stops_by_col[cols], rows.start, cv2.transpose(spread))


def tiles_with(plane: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Which 8 x 8 tiles have a bit set."""
    merged = plane[::8].copy()
    for row in range(1, 8):
        merged[: len(plane[row::8])] |= plane[row::8]
    return merged.view(np.uint8).astype(bool)


def _whole_bytes(span: slice, size: int) -> slice:
    return slice(span.start & ~7, min((span.stop + 7) & ~7, size))


def _write_bits(words: NDArray[np.uint64], first: int, values: NDArray[Any]) -> None:
    packed = np.packbits(values, axis=1, bitorder="little")
    words.view(np.uint8)[:, first // 8 : first // 8 + packed.shape[1]] = packed
