"""Rectangles of cells, as (row slice, column slice) pairs that index a grid."""

from __future__ import annotations

from numbers import Integral

import numpy as np

from astar_planner.errors import MapError
from astar_planner.maps.costs import Grid

Window = tuple[slice, slice]

_STRIP_CELLS = 1 << 18  # Keeps the comparison's temporary in the cache.


def whole(shape: tuple[int, ...]) -> Window:
    return slice(0, shape[0]), slice(0, shape[1])


def grown(window: Window, margin: int, shape: tuple[int, ...]) -> Window:
    """The window and `margin` cells around it, as far as the grid goes."""
    rows, cols = window
    return (
        slice(max(rows.start - margin, 0), min(rows.stop + margin, shape[0])),
        slice(max(cols.start - margin, 0), min(cols.stop + margin, shape[1])),
    )


def shifted(window: Window, row: int, col: int) -> Window:
    rows, cols = window
    return slice(rows.start + row, rows.stop + row), slice(cols.start + col, cols.stop + col)


def patch_window(row: int, col: int, patch: Grid, shape: tuple[int, ...]) -> Window:
    """The cells that a patch placed at (row, col) covers, which must all be on the grid."""
    height, width = patch.shape
    if not (
        isinstance(row, Integral)
        and isinstance(col, Integral)
        and 0 <= row <= shape[0] - height
        and 0 <= col <= shape[1] - width
    ):
        raise MapError(
            f"a patch of {width} x {height} cells at column {col}, row {row} "
            f"does not fit the map of {shape[1]} x {shape[0]}"
        )
    return shifted(whole(patch.shape), int(row), int(col))


def changed_window(old: Grid, new: Grid) -> Window | None:
    """The bounding box of the cells in which two grids of one shape differ."""
    if old is new:
        return None
    height, width = old.shape
    changed_rows = np.zeros(height, bool)
    changed_cols = np.zeros(width, bool)
    step = max(_STRIP_CELLS // width, 1)
    for top in range(0, height, step):
        strip = slice(top, top + step)
        differs = old[strip] != new[strip]
        if differs.any():
            changed_rows[strip] = differs.any(axis=1)
            changed_cols |= differs.any(axis=0)
    rows, cols = np.flatnonzero(changed_rows), np.flatnonzero(changed_cols)
    if rows.size == 0:
        return None
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(cols[0]), int(cols[-1]) + 1)
