"""Moves a blocked goal to the nearest cell that the robot can reach."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import LETHAL
from astar_planner.maps.geometry import Cell
from astar_planner.maps.windows import around
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

_WALL = 2  # A cell's severity; other blocked cells have 1.
_FIRST_REACH = 16
_AROUND = np.ones((3, 3), np.uint8)


def nearest_reachable(
    terrain: Terrain, region: int, goal: tuple[float, float], reach: float, poll: Poll | None
) -> Cell | None:
    """The region's cell with its centre nearest to `goal`, with no separate wall between them.

    `goal` is a continuous (column, row) position, and `reach` is in cells.
    """
    costs = terrain.grid.costs
    severities = np.isinf(terrain.weights).astype(np.uint8)
    severities[LETHAL] = _WALL
    u, v = goal
    row, col = int(v), int(u)
    reach = min(reach, math.hypot(*costs.shape))
    tried = -1.0
    # Widening in stages keeps a generous tolerance as cheap as a tight one.
    while tried < reach:
        radius = min(max(4 * tried, _FIRST_REACH), reach)
        window = around((row, col), math.ceil(radius) + 2, costs.shape)
        near = cv2.LUT(costs[window], severities)
        own = _own_obstacle(near, (row - window[0].start, col - window[1].start))
        rows, cols = np.nonzero(cv2.dilate(own, _AROUND) & (near == 0))
        rows, cols = rows + window[0].start, cols + window[1].start
        distances = np.hypot(cols + 0.5 - u, rows + 0.5 - v)
        fit = (tried < distances) & (distances <= radius)
        candidates = np.flatnonzero(fit & (terrain.regions.labels_at(rows, cols) == region))
        for index in candidates[np.argsort(distances[candidates], kind="stable")]:
            if poll:
                poll()
            cell = int(rows[index]), int(cols[index])
            # The line may leave a wall, and then what surrounds it, but enter neither.
            along = severities[costs[_cells_between(goal, cell)]]
            if (along[1:] <= along[:-1]).all():
                return cell
        tried = radius
    return None


def _own_obstacle(severity: NDArray[Any], goal: Cell) -> NDArray[Any]:
    """A mask of the blocked cells that can be reached from the goal without entering a wall."""
    own = np.zeros_like(severity)
    own[goal] = 1
    for level in range(severity[goal], 0, -1):
        _, pieces = cv2.connectedComponents(own | (severity == level), connectivity=4)
        own = (pieces == pieces[goal]).view(np.uint8)
    return own


def _cells_between(goal: tuple[float, float], cell: Cell) -> tuple[NDArray[np.intp], ...]:
    """Rows and columns along the line to the cell's centre, each sharing a side with the last."""
    crossings, signs = [], []
    for begin, end in zip(goal[::-1], cell, strict=True):
        low, high = sorted((int(begin), end))
        crossings.append(np.abs(np.arange(low + 1, high + 1) - begin) / abs(end + 0.5 - begin))
        signs.append(1 if end > begin else -1)
    changes_row = np.argsort(np.concatenate(crossings), kind="stable") < len(crossings[0])
    return (
        int(goal[1]) + signs[0] * np.cumsum(np.append(0, changes_row)),
        int(goal[0]) + signs[1] * np.cumsum(np.append(0, ~changes_row)),
    )
