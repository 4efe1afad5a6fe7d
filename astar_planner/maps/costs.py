"""Nav2's cell costs, and their conversions to and from OccupancyGrid values."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import MapError
from astar_planner.options import OccupancyOptions

FREE = 0
MAX_PASSABLE = 252
INSCRIBED = 253
LETHAL = 254
UNKNOWN = 255
MAX_CELLS = 200_000_000

Grid = NDArray[np.uint8]


def check_size(rows: int, cols: int) -> None:
    """Refuse a map that is empty or over the size limit."""
    if rows < 1 or cols < 1 or rows * cols > MAX_CELLS:
        raise MapError(f"a map must have from 1 to {MAX_CELLS:,} cells, not {cols} x {rows}")


def checked_grid(costs: ArrayLike) -> Grid:
    """Return `costs` as a 2-D uint8 array, copying only to convert."""
    try:
        grid = np.asarray(costs)
    except ValueError as error:
        raise MapError("costs must have rows of equal length") from error
    if grid.ndim != 2:
        raise MapError(f"costs must be a 2-D array, not one of shape {grid.shape}")
    check_size(*grid.shape)
    if grid.dtype == np.uint8:
        return grid
    # Booleans are refused: True would become a cost of 1, where the caller meant a wall.
    if grid.dtype.kind not in "iuf":
        raise MapError(f"costs must be whole numbers from 0 to 255, not {grid.dtype} values")
    with np.errstate(invalid="ignore"):
        converted = grid.astype(np.uint8)
    wrong = converted != grid
    if wrong.any():
        raise MapError(f"costs must be whole numbers from 0 to 255, not {grid[wrong][0]}")
    return converted


def looked_up(table: NDArray, values: ArrayLike) -> Grid:
    """Translate each byte of `values` (-1 is 255) through a table of 256 entries."""
    array = np.asarray(values)
    if array.size == 0:
        return np.empty(array.shape, np.uint8)
    as_bytes = array.view(np.uint8) if array.itemsize == 1 else array.astype(np.uint8)
    return np.asarray(cv2.LUT(as_bytes, table.astype(np.uint8)), np.uint8).reshape(array.shape)


def costs_from_occupancy(
    occupancy: ArrayLike, occupied_threshold: int = OccupancyOptions.occupied_threshold
) -> Grid:
    """Read occupancy percentages: walls from the threshold up, proportional costs below it."""
    threshold = OccupancyOptions(occupied_threshold).occupied_threshold
    table = np.minimum(LETHAL * np.arange(256) // threshold, LETHAL)
    table[-1] = UNKNOWN
    return looked_up(table, occupancy)


def costs_from_mask(occupancy: ArrayLike) -> Grid:
    """Read a keepout mask's percentages as Nav2's filter does: only 100 is a wall."""
    table = np.minimum((LETHAL * np.arange(256) + 50) // 100, LETHAL)
    table[-1] = UNKNOWN
    return looked_up(table, occupancy)


def costs_from_scaled(scaled: ArrayLike) -> Grid:
    """Read a Nav2 costmap published as an OccupancyGrid, as the lowest cost behind each value."""
    table = np.full(256, LETHAL)
    table[1:99] = 1 + np.ceil(251 * np.arange(98) / 97)
    table[[0, 99, -1]] = FREE, INSCRIBED, UNKNOWN
    return looked_up(table, scaled)


def occupancy_from_costs(costs: ArrayLike) -> NDArray[np.int8]:
    """Scale costs to OccupancyGrid values, as Nav2 publishes them."""
    table = 1 + 97 * (np.arange(256) - 1) // 251
    table[[FREE, INSCRIBED, LETHAL, UNKNOWN]] = 0, 99, 100, -1
    return looked_up(table, costs).view(np.int8)
