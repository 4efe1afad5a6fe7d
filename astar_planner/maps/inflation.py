"""Nav2's inflation: a cost for each cell, from its distance to the nearest lethal cell."""

from __future__ import annotations

import math

import cv2
import numpy as np

from astar_planner.maps.costs import INSCRIBED, LETHAL, MAX_PASSABLE, UNKNOWN, Grid
from astar_planner.maps.windows import Window, grown, shifted, whole
from astar_planner.options import InflationOptions

# A radius of a whole number of cells must not depend on rounding: ROS sends float32 resolutions.
_SLACK = 1e-6


class Inflation:
    """The inflation of grids of one resolution."""

    def __init__(self, options: InflationOptions, resolution: float) -> None:
        self._options, self._resolution = options, resolution
        self._inscribed = options.robot_radius / resolution * (1 + _SLACK)
        self._outer = math.ceil(options.inflation_radius / resolution * (1 - _SLACK))
        self.reach = max(self._outer, int(self._inscribed))

    def of(self, costs: Grid) -> Grid:
        inflated = np.empty_like(costs)
        self.write(costs, inflated, whole(costs.shape))
        return inflated

    def write(self, costs: Grid, inflated: Grid, window: Window) -> None:
        around = grown(window, self.reach, costs.shape)
        clear = (costs[around] != LETHAL).view(np.uint8)
        inner = shifted(window, -around[0].start, -around[1].start)
        distance = cv2.distanceTransform(clear, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[inner]
        gap = np.maximum(distance * self._resolution - self._options.robot_radius, 0)
        added = (MAX_PASSABLE * np.exp(-self._options.cost_scaling_factor * gap)).astype(np.uint8)
        added[distance > self._outer] = 0
        added[distance <= self._inscribed] = INSCRIBED
        inflated[window] = merged(costs[window], added)


def merged(costs: Grid, added: Grid) -> Grid:
    return np.where((costs == UNKNOWN) & (added >= INSCRIBED), added, np.maximum(costs, added))
