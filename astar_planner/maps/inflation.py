"""Nav2's inflation: a cost for each cell, from its distance to the nearest lethal cell."""

from __future__ import annotations

import math

import numpy as np

from astar_planner.errors import MapError
from astar_planner.maps.costs import FREE, INSCRIBED, LETHAL, MAX_PASSABLE, Grid
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.kernels import inflate
from astar_planner.maps.windows import Window, grown
from astar_planner.options import InflationOptions

MAX_REACH = 32_000  # The kernel counts rows in 16 bits.
# A radius of a whole number of cells must not depend on rounding: ROS sends float32 resolutions.
_SLACK = 1e-6
_VECTOR = 16  # Bytes that the kernel raises in one instruction.


class Inflation:
    """The inflation of grids of one size and resolution."""

    def __init__(self, options: InflationOptions, geometry: Geometry) -> None:
        self._profile = _profile(options, geometry)

    def of(self, costs: Grid) -> Grid:
        """A new, inflated grid."""
        inflated = np.empty_like(costs)
        inflate(costs, self._profile, inflated, 0, costs.shape[0], 0, costs.shape[1])
        return inflated

    def refreshed(self, inflated: Grid, costs: Grid, changed: Window) -> Grid:
        """The same as `of(costs)`, given the result from before the window changed."""
        reach = max(self._profile.shape[0], self._profile.shape[1] // 2)
        rows, cols = grown(changed, reach, costs.shape)
        inflated = inflated.copy()
        inflate(costs, self._profile, inflated, rows.start, rows.stop, cols.start, cols.stop)
        return inflated


def _profile(options: InflationOptions, geometry: Geometry) -> Grid:
    """The costs around one lethal cell, which lies in the middle of the first row."""
    inscribed = options.robot_radius / geometry.resolution * (1 + _SLACK)
    outer = math.ceil(options.inflation_radius / geometry.resolution * (1 - _SLACK))
    # Nav2 stops at inflation_radius even inside the robot's disc, which would allow a collision.
    reach = min(max(outer, int(inscribed)), max(geometry.shape))
    if reach > MAX_REACH:
        raise MapError(
            f"robot_radius and inflation_radius may span at most {MAX_REACH:,} cells, "
            f"which is {MAX_REACH * geometry.resolution:g} m on this map"
        )
    half_width = math.ceil(min(reach, geometry.shape[1]) / _VECTOR) * _VECTOR
    offsets = np.arange(-half_width, half_width + 1)
    profile = np.empty((min(reach + 1, geometry.shape[0]), offsets.size), np.uint8)
    for gap, costs in enumerate(profile):
        distance = np.sqrt(gap**2 + offsets**2)
        clearance = np.maximum(distance * geometry.resolution - options.robot_radius, 0)
        costs[:] = MAX_PASSABLE * np.exp(-options.cost_scaling_factor * clearance)
        costs[distance > outer] = FREE
        costs[distance <= inscribed] = INSCRIBED
        if costs[half_width] == FREE and gap:
            profile = profile[:gap]
            break
    profile[0, half_width] = LETHAL
    # Costs can decay to nothing well inside inflation_radius, and the kernel pays for every column.
    spare = int(profile[0].nonzero()[0][0]) // _VECTOR * _VECTOR
    return profile[:, spare : offsets.size - spare].copy()
