"""Moves a blocked goal to the nearest cell that the robot can reach."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from astar_planner.maps.windows import grown
from astar_planner.planning.snapshot import Cell
from astar_planner.search.kernel import Poll
from astar_planner.search.terrain import Terrain

_FIRST_REACH = 16
_AROUND = np.ones((3, 3), np.uint8)


def nearest_reachable(
    terrain: Terrain, region: int, goal: tuple[float, float], reach: float, poll: Poll | None
) -> Cell | None:
    """The region's cell with its centre nearest to `goal`, with no separate wall between them.

    `goal` is a continuous (column, row) position, and `reach` is in cells.
    """
    costs = terrain.grid.costs
    blocked_costs = np.isinf(terrain.weights).astype(np.uint8)
    u, v = goal
    here = slice(int(v), int(v) + 1), slice(int(u), int(u) + 1)
    reach = min(reach, math.hypot(*costs.shape))
    tried = -1.0
    # Widening in stages keeps a generous tolerance as cheap as a tight one.
    while tried < reach:
        radius = min(max(4 * tried, _FIRST_REACH), reach)
        window = grown(here, math.ceil(radius) + 2, costs.shape)
        blocked = cv2.LUT(costs[window], blocked_costs)
        rows, cols = np.nonzero(cv2.dilate(blocked, _AROUND) > blocked)
        rows, cols = rows + window[0].start, cols + window[1].start
        distances = np.hypot(cols + 0.5 - u, rows + 0.5 - v)
        fit = (tried < distances) & (distances <= radius)
        candidates = np.flatnonzero(fit & (terrain.regions.labels_at(rows, cols) == region))
        for index in candidates[np.argsort(distances[candidates], kind="stable")]:
            if poll:
                poll()
            cell = int(rows[index]), int(cols[index])
            if _only_leaves_obstacles(costs[_cells_between(goal, cell)]):
                return cell
        tried = radius
    return None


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


def _only_leaves_obstacles(costs: NDArray[np.uint8]) -> bool:
    """Whether the line goes from lethal to inscribed to passable cells, and never back."""
    # A goal in unknown space is in no obstacle of its own, though unknown cells are no wall.
    known = np.append(INSCRIBED if costs[0] == UNKNOWN else costs[0], costs[costs != UNKNOWN])
    severity = (known >= INSCRIBED).astype(int) + (known == LETHAL)
    return bool((np.diff(severity) <= 0).all())
