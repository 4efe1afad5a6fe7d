"""Substitutes for a goal that lies in an obstacle, or too near one."""

from __future__ import annotations

import math

import numpy as np

from astar_planner.maps.geometry import Cell
from astar_planner.planning.ends.directions import lie_apart
from astar_planner.planning.ends.point import Point
from astar_planner.planning.ends.sight import Sight
from astar_planner.planning.ends.surroundings import Surroundings
from astar_planner.planning.legs.seam import Conditions
from astar_planner.search.grid.terrain import Terrain

NEARLY_AS_NEAR = 0.2
"""Metres by which a substitute may be further from the goal than the nearest."""
OFFSET_PRICE = 20
"""The cost that a route must save for each metre by which it ends further from the goal."""


def substitutes(conditions: Conditions, terrain: Terrain, region: int, goal: Point) -> list[Point]:
    """The region's nearest cell in sight of the goal, then those nearly as near on other sides.

    A robot under way keeps its earlier substitute, for as long as that is nearly as near.
    """
    costmap, tolerance = conditions.guided.snapshot.costmap, conditions.tolerance
    resolution = costmap.resolution
    surroundings = Surroundings(terrain.grid.costs, resolution)
    sight = Sight(
        surroundings, np.isfinite(terrain.weights), goal.on_grid, NEARLY_AS_NEAR / resolution
    )
    found = sight.nearest(terrain.regions.label, region, tolerance / resolution, conditions.poll)
    if not found:
        return []
    yaw = goal.pose[2:]
    earlier = conditions.history and conditions.history.substitute_for((goal.x, goal.y))
    if earlier and (cell := costmap.cell_at(*earlier)):
        furthest = min(tolerance, found[0][0] * resolution + NEARLY_AS_NEAR)
        if (
            math.dist(earlier, (goal.x, goal.y)) <= furthest
            and terrain.regions.label(*cell) == region
            and sight.sees(cell)
        ):
            return [Point(costmap, (*earlier, *yaw), "goal")]
    centre = goal.on_grid[1] - 0.5, goal.on_grid[0] - 0.5
    sides: list[Cell] = []
    for _, cell in found:
        if lie_apart(centre, cell, sides):
            sides.append(cell)
    return [Point(costmap, (*costmap.centre(*cell), *yaw), "goal") for cell in sides]
