"""The robot's options in cells, and poses between metres and the padded grid."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.geometry import Cell, Geometry
from astar_planner.options import PlannerOptions
from astar_planner.planning.ends.point import Point
from astar_planner.polygons import checked_polygon
from astar_planner.robot.outline import Outline
from astar_planner.robot.steering import Steering
from astar_planner.search.heading.sampling import MARGIN

Place = tuple[float, float, float]
"""(x, y, yaw) on the padded grid. The yaw is ANY_YAW if any will do."""
Track = NDArray[np.float64]
"""Rows of (x, y, yaw, length, turn) on the padded grid."""

ANY_YAW = math.nan
AT_REST, FORWARD, BACKWARD = range(3)

_HAIR = 1e-10
_TOUCHING = -1e-7  # Cells. A body that only touches a cell does not overlap it.
_ROUNDING = -1e-4
_CLEARANCE = 1.0  # Cells that a path keeps from obstacles wherever that costs little.
_LEAST_SIZE = 4.0  # Cells.


class Robot(NamedTuple):
    outline: Outline
    """With the margin that covers the straight lines between poses."""
    exact: Outline
    lenient: Outline
    """For judging a finished path, whose poses have been rounded."""
    padded: Outline
    steering: Steering


def robot_for(options: PlannerOptions, resolution: float) -> Robot:
    steering = options.minimum_turning_radius, options.allow_reversing, options.reverse_penalty
    return _robot(options.footprint, *steering, resolution)


@lru_cache(maxsize=16)
def _robot(
    footprint: str, radius: float, reverses: bool, reverse_penalty: float, resolution: float
) -> Robot:
    points = [(x / resolution, y / resolution) for x, y in checked_polygon(footprint)]
    outline, exact, lenient, padded = (
        Outline(points, margin) for margin in (MARGIN, _TOUCHING, _ROUNDING, _CLEARANCE)
    )
    size = max(outline.radius, _LEAST_SIZE)
    steering = Steering(radius / resolution, size, reverses, reverse_penalty)
    return Robot(outline, exact, lenient, padded, steering)


def place_of(point: Point, geometry: Geometry) -> Place:
    yaw = ANY_YAW if point.yaw is None else math.remainder(point.yaw - geometry.origin[2], math.tau)
    # A point on the line between two cells is put clearly inside its own.
    x, y = (min(max(at, int(at) + _HAIR), int(at) + 1 - _HAIR) + 1 for at in point.on_grid)
    return x, y, yaw


def cell_of(x: float, y: float) -> Cell:
    return int(y) - 1, int(x) - 1


def last_place(track: Track) -> Place:
    x, y, yaw = track[-1, :3].tolist()
    return x, y, yaw


def last_gear(track: Track, before: int) -> int:
    """The gear of the track's last move; a spin leaves the robot at rest."""
    return gear_of(track[-2, 3]) if len(track) > 1 else before


def gear_of(length: float) -> int:
    return FORWARD if length > 0 else BACKWARD if length < 0 else AT_REST
