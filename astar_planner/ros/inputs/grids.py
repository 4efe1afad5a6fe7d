"""Grid and patch messages, checked and seen as arrays without copying their cells."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid

from astar_planner.errors import MapError
from astar_planner.maps import Costmap, check_size
from astar_planner.maps.costs import Grid
from astar_planner.maps.geometry import Geometry
from astar_planner.ros.messages import frame_of, nanoseconds, pose_values


@dataclass(frozen=True, eq=False)
class ReceivedGrid:
    """A whole map or mask, with the message's values and not yet costs."""

    values: Grid
    geometry: Geometry
    frame: str
    """Empty if the sender named none."""
    stamp: int

    @classmethod
    def of(cls, message: OccupancyGrid) -> ReceivedGrid:
        info, header = message.info, message.header
        values = _values(message, info.height, info.width)
        # The field is a float32, in which the sender's 0.05 became 0.0500000007.
        resolution = float(str(np.float32(info.resolution)))
        geometry = Geometry(values.shape, resolution, pose_values(info.origin))
        return cls(values, geometry, frame_of(header), nanoseconds(header.stamp))

    def holding(self, costs: Grid) -> Costmap:
        return Costmap(costs, self.geometry.resolution, self.geometry.origin)


@dataclass(frozen=True, eq=False)
class ReceivedPatch:
    """New values for the rectangle whose lowest corner is (row, col)."""

    values: Grid
    row: int
    col: int
    frame: str
    stamp: int

    @classmethod
    def of(cls, message: Any) -> ReceivedPatch:
        """Read a map_msgs/OccupancyGridUpdate."""
        values, header = _values(message, message.height, message.width), message.header
        return cls(values, message.y, message.x, frame_of(header), nanoseconds(header.stamp))


def _values(message: Any, rows: int, cols: int) -> Grid:
    check_size(rows, cols)
    if len(message.data) != rows * cols:
        raise MapError(f"its data has length {len(message.data)}, but its size is {cols} x {rows}")
    return np.frombuffer(message.data, np.uint8).reshape(rows, cols)
