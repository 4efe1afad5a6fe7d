"""Where a partial path ends: the reachable place that best approaches its goal.

The nearest cell may lie behind a wall, and lead nowhere. So a way is spread from the goal, over
blocked cells too, but at a price. It takes a gap that is too narrow before a shut door, and a shut
door before a thicker wall. The path ends where that way comes out.

A goal off the map has no room, and the thinnest spot in a long outer wall is only noise. There the
way takes an opening that the robot fits through, or else the nearest floor.
"""

from __future__ import annotations

import math
from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import FREE, INSCRIBED, LETHAL
from astar_planner.maps.costs import looked_up
from astar_planner.maps.keepout import forbidden_cells
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.spread import Spread
from astar_planner.planning.ends.surroundings import Surroundings
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

_WALL_WEIGHT = 1000
_BLOCKED_WEIGHT = 3  # The band, unknown space, keepout zones and whatever lies off the map.
_OPENING_METRES = 30  # How far from a goal off the map an opening is sought.
_RIM = 1  # The cost that marks cells off the map, once all passable ones are FREE.
_COSTS = np.arange(256)


def way_from_goal(
    snapshot: Snapshot,
    terrain: Terrain,
    regions: Container[int],
    goal: tuple[float, float],
    poll: Poll | None,
) -> NDArray[np.int32]:
    """The (row, col) cells on the map that lead from the goal's (x, y) into one of the regions."""
    costmap, costs = snapshot.costmap, terrain.grid.costs
    passable = np.isfinite(terrain.weights)
    if beneath := costmap.without_keepout:
        costs = np.where(forbidden_cells(costs, beneath.costs), np.uint8(INSCRIBED), costs)
    # A goal off the map starts on a rim beyond that edge, along which the way can find an opening.
    place = np.array(costmap.to_grid(*goal)[::-1])
    rims = np.column_stack([place < 0, place >= costmap.shape]).astype(np.int32)
    if rims.any():
        costs = looked_up(np.where(passable, FREE, _COSTS), costs)
        costs, passable = np.pad(costs, rims, constant_values=_RIM), _COSTS == FREE
    corner = rims[:, 0]
    top, left = corner.tolist()
    source = tuple(map(int, np.clip(place + corner, 0, np.subtract(costs.shape, 1))))
    surroundings = Surroundings(costs, costmap.resolution)

    def cheapest_way(
        band: float, wall: float, limit: float = math.inf, passes_other_floor: bool = True
    ) -> NDArray[np.int32] | None:
        weights = np.where(passable, 1.0, _BLOCKED_WEIGHT)
        weights[[INSCRIBED, LETHAL]] = band, wall
        spread = Spread(surroundings, source, max(costs.shape), weights, passable, 8)
        spread.limit = limit
        for _, (row, col) in spread.exits(poll):
            if terrain.regions.label(row - top, col - left) in regions:
                return np.asarray(spread.way_to((row, col)) - corner)
            if not passes_other_floor:
                break
        return None

    way = None
    if rims.any():
        limit = _BLOCKED_WEIGHT * _OPENING_METRES / costmap.resolution
        way = cheapest_way(math.inf, math.inf, limit)
        if way is None:
            way = cheapest_way(_BLOCKED_WEIGHT, _BLOCKED_WEIGHT, passes_other_floor=False)
    if way is None:
        way = cheapest_way(_BLOCKED_WEIGHT, _WALL_WEIGHT)
    assert way is not None
    return way[((way >= 0) & (way < costmap.shape)).all(axis=1)]
