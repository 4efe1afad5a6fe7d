"""Ways out for a robot that finds itself on a blocked cell."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import NoValidPath
from astar_planner.maps import INSCRIBED, LETHAL
from astar_planner.maps.geometry import Cell
from astar_planner.maps.windows import around
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.search.graph import astar
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import UNIT, Terrain
from astar_planner.search.polling import Poll

SLACK = 2
"""Cells by which two ways out may differ and still count as equally short."""

_POCKET_CELLS = 25  # So few free cells amid the band are no real way out.
_STRAIGHT = ((0, 1), (1, 0), (0, -1), (-1, 0))
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))


@dataclass(frozen=True)
class Stretch:
    """Part of an escape, ending on the cell where the next part or the route begins."""

    cells: NDArray[np.int32]
    ground: Terrain | None = None
    """Where it may be smoothed; None if it must keep to its cells."""

    @property
    def length(self) -> float:
        return length_of(self.cells)


def length_of(points: NDArray[Any]) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


Escape = tuple[Stretch, ...]


def escapes(
    snapshot: Snapshot, terrain: Terrain, start: Cell, poll: Poll | None = None
) -> Iterator[Escape]:
    """The shortest safe way out, then those about as short that end in other regions.

    A longer way could slip through a gap too narrow for the robot, or cross a whole keepout zone.
    """
    costmap = snapshot.costmap
    label = terrain.regions.label
    left = {-1}
    reach = snapshot.options.max_escape / costmap.resolution
    if costmap.costs[start] == INSCRIBED:
        while way := _leave_band(terrain, start, reach, lambda cell: label(*cell) not in left):
            yield (way,)
            region = label(*way.cells[-1])
            left.add(region)
            if terrain.regions.sizes()[region] > _POCKET_CELLS:
                reach = min(reach, way.length + SLACK)
    beneath = costmap.without_keepout
    if len(left) > 1 or beneath is None or beneath.costs[start] == LETHAL:
        return

    ground = _ground_beneath_zone(snapshot, terrain, beneath.costs, start)
    first: Escape = ()
    if ground.regions.label(*start) < 0:
        way = _leave_band(ground, start, reach, lambda cell: ground.regions.label(*cell) >= 0)
        if way is None:
            return
        first, start = (way,), tuple(way.cells[-1].tolist())
    search = Search()
    for cell in _zone_exits(search, ground, terrain, start, poll):
        yield (*first, Stretch(search.cheapest(ground, start, cell, poll), ground))


def _leave_band(
    terrain: Terrain, start: Cell, reach: float, is_exit: Callable[[Cell], bool]
) -> Stretch | None:
    """Cross inscribed cells to an exit within `reach` cells, never nearing a lethal cell."""
    costs = terrain.grid.costs
    # Twice the reach holds every obstacle that a robot this deep in the band can be near.
    window = around(start, 2 * math.ceil(reach) + 2, costs.shape)
    top, left = window[0].start, window[1].start
    near = costs[window]
    clearance = cv2.distanceTransform((near != LETHAL).view(np.uint8), cv2.DIST_L2, 0)
    moves = _STRAIGHT + _DIAGONAL if terrain.connectivity == 8 else _STRAIGHT

    def successors(cell: Cell) -> Iterator[tuple[Cell, float]]:
        row, col = cell[0] - top, cell[1] - left
        if near[row, col] != INSCRIBED or math.dist(cell, start) > reach:
            return
        for down, right in moves:
            r, c = row + down, col + right
            if (
                0 <= r < near.shape[0]
                and 0 <= c < near.shape[1]
                and clearance[r, c] >= clearance[row, col]
                and LETHAL not in (near[r, col], near[row, c])
            ):
                yield (r + top, c + left), math.hypot(down, right)

    try:
        found = astar(start, is_exit, successors)
    except NoValidPath:
        return None
    return Stretch(np.array(found.path, np.int32)) if found.cost <= reach else None


def _ground_beneath_zone(
    snapshot: Snapshot, terrain: Terrain, beneath: NDArray[np.uint8], start: Cell
) -> Terrain:
    """The map with the start's own keepout zone lifted, where only distance counts."""
    walls = (snapshot.costmap.costs == LETHAL).view(np.uint8)
    walls[beneath == LETHAL] = 0
    if walls[start]:
        cv2.floodFill(walls, None, start[::-1], (0,))
    costs = np.where(walls, np.uint8(LETHAL), beneath)
    weights = np.where(np.isfinite(terrain.weights), 1.0, np.inf)
    return Terrain(PaddedGrid(costs), weights, terrain.connectivity)


def _zone_exits(
    search: Search, ground: Terrain, terrain: Terrain, start: Cell, poll: Poll | None
) -> list[Cell]:
    """The nearest cell over `ground` that `terrain` allows, and other regions' about as near."""
    nearest: dict[int, Cell] = {}
    limit = math.inf

    def note_exits(batch: NDArray[np.int64]) -> bool:
        nonlocal limit
        labels = terrain.regions.labels_at(batch[:, 0], batch[:, 1])
        found = np.flatnonzero(labels >= 0)
        found = found[np.argsort(batch[found, 2], kind="stable")]
        if found.size:
            limit = min(limit, batch[found[0], 2] + SLACK * UNIT)
        for index in found[batch[found, 2] <= limit]:
            nearest.setdefault(labels[index], tuple(batch[index, :2].tolist()))
        return bool(batch[-1, 2] > limit)

    search.flood(ground, start, note_exits, poll)
    return list(nearest.values())
