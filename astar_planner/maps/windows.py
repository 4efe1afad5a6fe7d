"""Rectangles of cells, as (row slice, column slice) pairs that index a grid."""

from __future__ import annotations

from numbers import Integral

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import MapError
from astar_planner.maps.costs import Grid
from astar_planner.maps.kernels import changed_box

Window = tuple[slice, slice]


def grown(window: Window, margin: int, shape: tuple[int, ...]) -> Window:
    """The window and `margin` cells around it, as far as the grid goes."""
    rows, cols = window
    return (
        slice(max(rows.start - margin, 0), min(rows.stop + margin, shape[0])),
        slice(max(cols.start - margin, 0), min(cols.stop + margin, shape[1])),
    )


def around(cell: tuple[int, int], margin: int, shape: tuple[int, ...]) -> Window:
    """The cell and `margin` cells around it, as far as the grid goes."""
    row, col = cell
    return grown((slice(row, row + 1), slice(col, col + 1)), margin, shape)


def around_cells(cells: NDArray[np.int32], margin: int, shape: tuple[int, ...]) -> Window:
    """The box of these (row, col) cells and `margin` cells around it, as far as the grid goes."""
    row, col, height, width = cv2.boundingRect(cells)
    return grown((slice(row, row + height), slice(col, col + width)), margin, shape)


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
    return slice(int(row), int(row) + height), slice(int(col), int(col) + width)


def changed_window(old: Grid, new: Grid) -> Window | None:
    """The bounding box of the cells in which two grids of one shape differ."""
    if old.shape != new.shape:
        raise MapError(f"grids of shapes {old.shape} and {new.shape} cannot be compared")
    if old is new:
        return None
    top, bottom, left, right = changed_box(np.ascontiguousarray(old), np.ascontiguousarray(new))
    return (slice(top, bottom), slice(left, right)) if bottom else None


def clipped(window: Window, shape: tuple[int, ...]) -> Window:
    """The same cells as the window picks from a grid, between bounds that lie on the grid."""
    top, bottom, _ = window[0].indices(shape[0])
    left, right, _ = window[1].indices(shape[1])
    return slice(top, bottom), slice(left, right)


def joined(one: Window, other: Window) -> Window:
    """The smallest window that holds both."""
    rows, cols = (
        slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(one, other, strict=True)
    )
    return rows, cols


def whole(shape: tuple[int, ...]) -> Window:
    return slice(0, shape[0]), slice(0, shape[1])


def shifted(window: Window, row: int, col: int) -> Window:
    rows, cols = window
    return slice(rows.start + row, rows.stop + row), slice(cols.start + col, cols.stop + col)
