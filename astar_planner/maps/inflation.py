"""Nav2's inflation: a cost for each cell, from its distance to the nearest lethal cell."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import MapError
from astar_planner.maps.costs import FREE, INSCRIBED, LETHAL, MAX_PASSABLE, Grid
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.kernels import inflate
from astar_planner.maps.windows import Window, grown, whole
from astar_planner.options import InflationOptions

MAX_REACH = 32_000  # The kernel counts rows in 16 bits.
# A radius of a whole number of cells must not depend on rounding: ROS sends float32 resolutions.
_SLACK = 1e-6
_VECTOR = 16  # Bytes that the kernel raises in one instruction.


class Inflation:
    """The inflation of grids of one size and resolution."""

    def __init__(self, options: InflationOptions, geometry: Geometry) -> None:
        self._profile = _profile(options, geometry)
        self.reach: int = max(self._profile.shape[0], self._profile.shape[1] // 2)
        """No cell's cost depends on one that is more rows or columns away."""
        self._around_unknown = options.inflate_around_unknown
        # By row and by column, the cost that the nearer edge of the map gives.
        self._edge_costs = [
            _costs_at(np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1)), options, geometry)
            for size in (geometry.shape if self._around_unknown else ())
        ]

    def of(self, costs: Grid) -> Grid:
        """A new, inflated grid."""
        inflated = np.empty_like(costs)
        self.write(inflated, costs, whole(costs.shape))
        return inflated

    def of_walls(self, costs: Grid) -> Grid:
        """A new grid in which only lethal cells have grown, and never the map's edge."""
        inflated = np.empty_like(costs)
        inflate(costs, self._profile, inflated, 0, costs.shape[0], 0, costs.shape[1], False)
        return inflated

    def refreshed(self, inflated: Grid, costs: Grid, changed: Window) -> Grid:
        """The same as `of(costs)`, given the result from before the window changed."""
        inflated = inflated.copy()
        self.write(inflated, costs, grown(changed, self.reach, costs.shape))
        return inflated

    def write(self, inflated: Grid, costs: Grid, window: Window) -> None:
        """Make that window of `inflated` equal to the same window of `of(costs)`."""
        rows, cols = window
        box = rows.start, rows.stop, cols.start, cols.stop
        inflate(costs, self._profile, inflated, *box, self._around_unknown)
        if self._around_unknown:
            by_row, by_col = self._edge_costs
            cells = inflated[window]
            np.maximum(cells, by_row[rows, None], out=cells)
            np.maximum(cells, by_col[cols], out=cells)


def _radii(options: InflationOptions, geometry: Geometry) -> tuple[float, int]:
    """The robot's radius and the inflation radius, in cells."""
    return (
        options.robot_radius / geometry.resolution * (1 + _SLACK),
        math.ceil(options.inflation_radius / geometry.resolution * (1 - _SLACK)),
    )


def _costs_at(distance: NDArray[Any], options: InflationOptions, geometry: Geometry) -> Grid:
    """The cost at each distance, in cells, from an obstacle."""
    inscribed, outer = _radii(options, geometry)
    clearance = np.maximum(distance * geometry.resolution - options.robot_radius, 0)
    costs: Grid = (MAX_PASSABLE * np.exp(-options.cost_scaling_factor * clearance)).astype(np.uint8)
    costs[distance > outer] = FREE
    costs[distance <= inscribed] = INSCRIBED
    return costs


def _profile(options: InflationOptions, geometry: Geometry) -> Grid:
    """The costs around one lethal cell, which lies in the middle of the first row."""
    inscribed, outer = _radii(options, geometry)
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
        costs[:] = _costs_at(np.sqrt(gap**2 + offsets**2), options, geometry)
        if costs[half_width] == FREE and gap:
            profile = profile[:gap]
            break
    profile[0, half_width] = LETHAL
    # Costs can decay to nothing well inside inflation_radius, and the kernel pays for every column.
    spare = int(profile[0].nonzero()[0][0]) // _VECTOR * _VECTOR
    return profile[:, spare : offsets.size - spare].copy()
