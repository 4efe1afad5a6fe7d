"""A start or goal, checked and placed on the map."""

from __future__ import annotations

import math

from astar_planner.errors import GoalOutsideMap, InvalidRequest, StartOutsideMap
from astar_planner.maps import Costmap
from astar_planner.maps.geometry import Cell, Pose


class Point:
    """A checked pose on the map. `on_grid` is a continuous (column, row), `cell` a (row, col)."""

    __slots__ = ("cell", "on_grid", "x", "y", "yaw")

    def __init__(self, costmap: Costmap, pose: Pose, role: str) -> None:
        try:
            valid = 2 <= len(pose) <= 3 and all(map(math.isfinite, pose))
        except (TypeError, OverflowError):
            valid = False
        if not valid:
            raise InvalidRequest(
                f"the {role} must be (x, y) or (x, y, yaw), all finite numbers, not {pose!r}; "
                + _extent(costmap)
            )
        self.x, self.y = float(pose[0]), float(pose[1])
        self.yaw = float(pose[2]) if len(pose) == 3 else None
        self.on_grid: tuple[float, float] = costmap.to_grid(self.x, self.y)
        cell = costmap.cell_at(self.x, self.y)
        if cell is None:
            error = StartOutsideMap if role == "start" else GoalOutsideMap
            raise error(f"the {role} {self} is off the map; {_extent(costmap)}")
        self.cell: Cell = cell

    @property
    def pose(self) -> Pose:
        return (self.x, self.y) if self.yaw is None else (self.x, self.y, self.yaw)

    def __str__(self) -> str:
        return f"({self.x:g}, {self.y:g})"


def _extent(costmap: Costmap) -> str:
    rows, cols = costmap.shape
    x, y, yaw = costmap.origin
    width, height = cols * costmap.resolution, rows * costmap.resolution
    if yaw:
        return f"the map is {width:g} by {height:g} m from ({x:g}, {y:g}), turned by {yaw:g} rad"
    return f"the map spans x from {x:g} to {x + width:g} and y from {y:g} to {y + height:g}"
