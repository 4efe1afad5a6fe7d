"""Grid and patch messages, checked and seen as arrays without copying their cells."""

from __future__ import annotations

import array
from dataclasses import dataclass
from typing import Any

import numpy as np
from geometry_msgs.msg import Pose
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray
from std_msgs.msg import Header

from astar_planner.errors import MapError
from astar_planner.maps import Costmap, changed_window, check_size, occupancy_from_costs
from astar_planner.maps.geometry import Geometry
from astar_planner.ros.messages import frame_of, nanoseconds, pose_message, pose_values

DEFAULT_FRAME = "map"
Values = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Grid:
    """A whole map as it was sent. What its bytes mean depends on where it came from."""

    values: Values
    resolution: float
    origin: tuple[float, float, float]
    frame: str
    """Empty if the sender named none."""
    stamp: int

    def same_cells(self, other: Grid) -> bool:
        placed = [
            (each.values.shape, each.resolution, each.origin, each.frame) for each in (self, other)
        ]
        return placed[0] == placed[1] and changed_window(self.values, other.values) is None


@dataclass(frozen=True, eq=False)
class Patch:
    """New values for the rectangle whose lowest corner is (row, col)."""

    values: Values
    row: int
    col: int
    frame: str
    stamp: int

    @property
    def window(self) -> tuple[slice, slice]:
        rows, cols = self.values.shape
        return slice(self.row, self.row + rows), slice(self.col, self.col + cols)

    def check_fits(self, grid: Grid) -> None:
        rows, cols = grid.values.shape
        height, width = self.values.shape
        if not (0 <= self.row <= rows - height and 0 <= self.col <= cols - width):
            raise MapError(
                f"{width} x {height} cells at ({self.col}, {self.row}) are out of bounds"
                f" on the map of {cols} x {rows}"
            )
        if self.frame and self.frame != (grid.frame or DEFAULT_FRAME):
            raise MapError(f"its frame {self.frame!r} is not the map's")
        if 0 < self.stamp < grid.stamp:
            raise MapError("it is older than the map")


def grid_from_occupancy(message: OccupancyGrid) -> Grid:
    info = message.info
    return _grid(message, info.height, info.width, info.resolution, info.origin)


def grid_from_costmap(message: Any) -> Grid:
    """Read a nav2_msgs/Costmap."""
    info = message.metadata
    return _grid(message, info.size_y, info.size_x, info.resolution, info.origin)


def patch_from_occupancy(message: Any) -> Patch:
    """Read a map_msgs/OccupancyGridUpdate."""
    return _patch(message, message.height, message.width)


def patch_from_costmap(message: Any) -> Patch:
    """Read a nav2_msgs/CostmapUpdate."""
    return _patch(message, message.size_y, message.size_x)


def occupancy_message(costmap: Costmap, header: Header) -> OccupancyGrid:
    """The costmap as Nav2 would publish it: walls are 100, and unknown cells -1."""
    message = OccupancyGrid(header=header)
    message.info.map_load_time = header.stamp
    message.info.resolution = costmap.resolution
    message.info.height, message.info.width = costmap.shape
    message.info.origin = pose_message(costmap.origin)
    message.data = array.array("b")
    message.data.frombytes(occupancy_from_costs(costmap.costs).data.cast("B"))
    return message


def _grid(message: Any, rows: int, cols: int, resolution: float, corner: Pose) -> Grid:
    values = _values(message, rows, cols)
    # The field is a float32, in which the sender's 0.05 became 0.0500000007.
    where = Geometry(values.shape, float(str(np.float32(resolution))), pose_values(corner))
    header = message.header
    return Grid(values, where.resolution, where.origin, frame_of(header), nanoseconds(header.stamp))


def _patch(message: Any, rows: int, cols: int) -> Patch:
    values, header = _values(message, rows, cols), message.header
    return Patch(values, message.y, message.x, frame_of(header), nanoseconds(header.stamp))


def _values(message: Any, rows: int, cols: int) -> Values:
    check_size(rows, cols)
    if len(message.data) != rows * cols:
        raise MapError(f"its data has length {len(message.data)}, but its size is {cols} x {rows}")
    values = np.frombuffer(message.data, np.uint8).reshape(rows, cols)
    values.flags.writeable = False
    return values
