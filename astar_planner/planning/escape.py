"""Ways out for a robot that finds itself on a blocked cell."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import NoValidPath
from astar_planner.maps import INSCRIBED, LETHAL
from astar_planner.maps.windows import grown
from astar_planner.planning.snapshot import Cell, Snapshot
from astar_planner.search.graph import astar
from astar_planner.search.grid import PaddedGrid
from astar_planner.search.heuristic import Heuristic
from astar_planner.search.kernel import Poll, Search
from astar_planner.search.terrain import Terrain

_STRAIGHT = ((0, 1), (1, 0), (0, -1), (-1, 0))
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))


@dataclass(frozen=True)
class Stretch:
    """Part of an escape, ending on the cell where the next part or the route begins."""

    cells: NDArray[np.int32]
    ground: Terrain | None = None
    """Where it may be smoothed; None if it must keep to its cells."""


Escape = tuple[Stretch, ...]


def escapes(
    snapshot: Snapshot, terrain: Terrain, start: Cell, poll: Poll | None = None
) -> Iterator[Escape]:
    """The shortest safe way into each region of `terrain` that has one, nearest first."""
    costmap = snapshot.costmap
    label = terrain.regions.label
    left = {-1}
    if costmap.costs[start] == INSCRIBED:
        while way := _leave_band(snapshot, costmap.costs, start, lambda c: label(*c) not in left):
            left.add(label(*way.cells[-1]))
            yield (way,)
    if costmap.without_keepout is None or costmap.without_keepout.costs[start] == LETHAL:
        return

    ground = _ground_beneath_zone(snapshot, terrain, costmap.without_keepout.costs, start)
    first: Escape = ()
    if ground.regions.label(*start) < 0:
        way = _leave_band(
            snapshot, ground.grid.costs, start, lambda c: ground.regions.label(*c) >= 0
        )
        if way is None:
            return
        first, start = (way,), tuple(way.cells[-1].tolist())
    while way := _leave_zone(ground, terrain, start, left, poll):
        left.add(label(*way.cells[-1]))
        yield (*first, way)


def _leave_band(
    snapshot: Snapshot, costs: NDArray[np.uint8], start: Cell, is_exit: Callable[[Cell], bool]
) -> Stretch | None:
    """Cross inscribed cells to an exit within `max_escape`, never nearing a lethal cell."""
    reach = snapshot.options.max_escape / snapshot.costmap.resolution
    here = slice(start[0], start[0] + 1), slice(start[1], start[1] + 1)
    # Twice the reach holds every obstacle that a robot this deep in the band can be near.
    window = grown(here, 2 * math.ceil(reach) + 2, costs.shape)
    top, left = window[0].start, window[1].start
    near = costs[window]
    clearance = cv2.distanceTransform((near != LETHAL).view(np.uint8), cv2.DIST_L2, 0)
    moves = _STRAIGHT + _DIAGONAL if snapshot.options.connectivity == 8 else _STRAIGHT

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


def _leave_zone(
    ground: Terrain, terrain: Terrain, start: Cell, left: set[int], poll: Poll | None
) -> Stretch | None:
    """The shortest way over `ground` into a region of `terrain` that is not in `left`."""
    exits: list[list[int]] = []

    def note_exits(batch: NDArray[np.int64]) -> bool:
        labels = terrain.regions.labels_at(batch[:, 0], batch[:, 1])
        found = batch[~np.isin(labels, list(left))]
        exits.extend(found[np.argsort(found[:, 2], kind="stable")[:1], :2].tolist())
        return bool(exits)

    search = Search()
    search.flood(ground, start, note_exits, poll)
    if not exits:
        return None
    search.begin(ground, Heuristic("auto", ground), start, tuple(exits[0]))
    search.finish(poll)
    return Stretch(search.route(True), ground)
