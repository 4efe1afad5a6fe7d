"""Where a partial path ends: the reachable place that best approaches its goal.

The nearest cell may lie behind a wall, and lead nowhere. So a way is spread from the goal, over
blocked cells too, but at a price. It takes a gap that is too narrow before a shut door, and a shut
door before a thicker wall. The path ends where that way comes out.
"""

from __future__ import annotations

from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.spread import Spread
from astar_planner.planning.ends.surroundings import Surroundings
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

_WALL_WEIGHT = 1000
_BLOCKED_WEIGHT = 3  # The band, unknown space, keepout zones and whatever lies off the map.


def way_from_goal(
    snapshot: Snapshot,
    terrain: Terrain,
    regions: Container[int],
    goal: tuple[float, float],
    poll: Poll | None,
) -> NDArray[np.int32]:
    """The (row, col) cells on the map that lead from the goal's (x, y) into one of the regions."""
    costmap, costs = snapshot.costmap, terrain.grid.costs
    if beneath := costmap.without_keepout:
        costs = np.where((costs == LETHAL) & (beneath.costs != LETHAL), np.uint8(INSCRIBED), costs)
    # A goal off the map starts on a rim beyond that edge, along which the way can find an opening.
    place = np.array(costmap.to_grid(*goal)[::-1])
    rims = np.column_stack([place < 0, place >= costmap.shape]).astype(np.int32)
    if rims.any():
        costs = np.pad(costs, rims, constant_values=INSCRIBED)
    corner = rims[:, 0]
    row, col = np.clip(place + corner, 0, np.subtract(costs.shape, 1))

    passable = np.isfinite(terrain.weights)
    weights = np.where(passable, 1.0, _BLOCKED_WEIGHT)
    weights[LETHAL] = _WALL_WEIGHT
    surroundings = Surroundings(costs, costmap.resolution)
    spread = Spread(surroundings, (int(row), int(col)), max(costs.shape), weights, passable, 8)
    top, left = corner.tolist()
    reached = next(
        cell
        for _, cell in spread.exits(poll)
        if terrain.regions.label(cell[0] - top, cell[1] - left) in regions
    )
    way: NDArray[np.int32] = spread.way_to(reached) - corner
    return way[((way >= 0) & (way < costmap.shape)).all(axis=1)]
