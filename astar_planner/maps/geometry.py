"""Where a grid lies in the world."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import MapError

Cell = tuple[int, int]
"""A cell's (row, col)."""
Pose = Sequence[float]
"""x and y in metres, and optionally a yaw in radians."""

RESOLUTION_RANGE = (1e-6, 1e6)
MAX_ORIGIN = 1e9


class Geometry:
    """A grid's size, its metres per cell, and the pose of the outer corner of cell (0, 0)."""

    def __init__(self, shape: tuple[int, ...], resolution: float, origin: Sequence[float]) -> None:
        self._shape = (shape[0], shape[1])
        self._resolution = _checked_resolution(resolution)
        self._x, self._y, self._yaw = _checked_origin(origin)
        self._cos, self._sin = math.cos(self._yaw), math.sin(self._yaw)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._shape

    @property
    def resolution(self) -> float:
        """Metres per cell."""
        return self._resolution

    @property
    def origin(self) -> tuple[float, float, float]:
        """The x, y and yaw of the outer corner of cell (0, 0)."""
        return self._x, self._y, self._yaw

    def to_grid(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Metres to continuous (column, row) coordinates, for floats or arrays."""
        dx, dy = x - self._x, y - self._y
        return (
            (self._cos * dx + self._sin * dy) / self._resolution,
            (self._cos * dy - self._sin * dx) / self._resolution,
        )

    def to_world(self, u: Any, v: Any) -> tuple[Any, Any]:
        """Continuous (column, row) coordinates to metres, for floats or arrays."""
        return (
            self._x + (self._cos * u - self._sin * v) * self._resolution,
            self._y + (self._sin * u + self._cos * v) * self._resolution,
        )

    def cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        """The (row, col) of the cell that holds a point, or None off the map."""
        u, v = self.to_grid(x, y)
        if 0 <= v < self._shape[0] and 0 <= u < self._shape[1]:
            return int(v), int(u)
        return None

    def centre(self, row: Any, col: Any) -> tuple[Any, Any]:
        """The (x, y) of a cell's centre, for numbers or arrays."""
        return self.to_world(col + 0.5, row + 0.5)

    def same_geometry(self, other: Geometry) -> bool:
        """Whether each cell covers the same ground in both."""
        return (
            self._shape == other._shape
            and self._resolution == other._resolution
            and self.origin == other.origin
        )


def _checked_resolution(resolution: Any) -> float:
    low, high = RESOLUTION_RANGE
    try:
        if low <= float(resolution) <= high:
            return float(resolution)
    except (TypeError, ValueError):
        pass
    raise MapError(f"resolution must be a number from {low:g} to {high:g} m, not {resolution!r}")


def _checked_origin(origin: Any) -> tuple[float, float, float]:
    try:
        x, y, yaw = map(float, (*origin, 0.0) if len(origin) == 2 else origin)
        if all(abs(value) <= MAX_ORIGIN for value in (x, y, yaw)):
            return x, y, yaw
    except (TypeError, ValueError):
        pass
    raise MapError(
        f"origin must be x, y and yaw, each from {-MAX_ORIGIN:g} to {MAX_ORIGIN:g}, not {origin!r}"
    )


def polyline_length(points: NDArray[Any]) -> float:
    """The length of the line through rows that begin with two coordinates."""
    steps = points[1:, :2] - points[:-1, :2]
    return float(np.hypot(steps[:, 0], steps[:, 1]).sum())
