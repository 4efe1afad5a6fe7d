"""The simulated robot's surroundings: a map, and the boxes dropped on it."""

from __future__ import annotations

from dataclasses import asdict

import cv2
import numpy as np

from astar_planner.errors import MapError
from astar_planner.maps import LETHAL, UNKNOWN, Costmap, costs_from_scaled
from astar_planner.maps.windows import Window, around
from astar_planner.options import InflationOptions, OccupancyOptions
from astar_planner.planning import Planner
from astar_planner.ros.polylines import Points, distances_along, points_at


def square_around(costmap: Costmap, x: float, y: float, side: float) -> Window:
    """The rows and columns of a square of whole cells round a point, cut to the map."""
    cell = costmap.cell_at(x, y)
    if cell is None:
        raise MapError(f"({x:g}, {y:g}) is off the map")
    reach = int(side / costmap.resolution / 2)
    return around(cell, reach, costmap.shape)


def with_box(costmap: Costmap, x: float, y: float, side: float) -> Costmap:
    rows, cols = square_around(costmap, x, y, side)
    return costmap.patched(rows.start, cols.start, np.full_like(costmap.costs[rows, cols], LETHAL))


def collides(costmap: Costmap, route: Points) -> bool:
    """Whether a polyline within the map meets an obstacle."""
    samples = np.arange(0, distances_along(route)[-1], costmap.resolution / 2)
    u, v = costmap.to_grid(*points_at(route, samples).T)
    return bool((costmap.costs[v.astype(int), u.astype(int)] == LETHAL).any())


class Body:
    """The robot's outline in a world. With no footprint, the robot is a point."""

    def __init__(self, world: Costmap, footprint: str) -> None:
        self._world, self._judge = world, None
        if footprint:
            inflation = InflationOptions(inflation_radius=0).fitted_to(footprint)
            self._judge = Planner(world.inflated(**asdict(inflation)), footprint=footprint)

    def collides(self, poses: Points) -> bool:
        """Whether any part of it meets an obstacle along these (x, y, yaw) poses."""
        if self._judge and self._judge.blocked_poses(poses):
            return True
        return collides(self._world, poses)


def load_for_serving(path: str) -> Costmap:
    """Load a map file with costs that turn back into its own percentages when published."""
    costmap = Costmap.load(path)
    percentages = np.ceil(np.arange(256) * OccupancyOptions.occupied_threshold / LETHAL)
    percentages[[LETHAL, UNKNOWN]] = 100, -1
    costs = cv2.LUT(costmap.costs, costs_from_scaled(percentages.astype(np.int8)))
    return Costmap(costs, costmap.resolution, costmap.origin)
