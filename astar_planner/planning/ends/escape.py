"""Ways out for a robot that finds itself on a blocked cell, or shut in a pocket."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL, MAX_PASSABLE, UNKNOWN
from astar_planner.maps.geometry import Cell, polyline_length
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.directions import lie_apart
from astar_planner.planning.ends.spread import Spread
from astar_planner.planning.ends.surroundings import ENCLOSURE_REACH, Surroundings
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import UNIT, Terrain
from astar_planner.search.polling import Poll

SLACK = 2
"""Cells by which ways into two regions may differ and still count as equally short."""

_SAME_REGION_SLACK = 1


@dataclass(frozen=True)
class Stretch:
    """Part of an escape, ending on the cell where the next part or the route begins."""

    cells: NDArray[np.int32]
    ground: Terrain | None = None
    """Where it may be smoothed; None if it must keep to its cells."""


Escape = tuple[Stretch, ...]
Escapes = dict[int, list[Escape]]
"""The ways into each region that the start can reach, by the region's label."""


def escapes(snapshot: Snapshot, terrain: Terrain, start: Cell, poll: Poll | None) -> Escapes:
    """The shortest safe way out and those about as short, with any into a pocket last.

    A longer way could slip through a gap too narrow for the robot, or cross a whole keepout zone.
    A start that is passable already has an empty way into its own region.
    """
    resolution, max_escape = snapshot.costmap.resolution, snapshot.options.max_escape
    # Twice the longest way holds every obstacle that a robot this deep in the band can be near.
    surroundings = Surroundings(terrain.grid.costs, resolution, 2 * max_escape)
    reach = max_escape / resolution
    rooms: Escapes = {}
    pockets: Escapes = {}
    if (region := terrain.regions.label(*start)) >= 0:
        pockets[region] = [()]
    elif terrain.grid.costs[start] == INSCRIBED:
        rooms, pockets = _leave_band(surroundings, terrain, start, reach, poll)
    if not rooms and not pockets:
        return _leave_zone(snapshot, terrain, start, reach, poll)
    if not rooms:
        inside = last_cell(next(iter(pockets.values()))[0], start)
        if surroundings.in_pocket(inside):
            window = reach + ENCLOSURE_REACH / resolution
            rooms = _leave_pocket(surroundings, terrain, start, inside, reach, window, poll)
    return rooms | pockets


def last_cell(escape: Escape, start: Cell) -> Cell:
    if not escape:
        return start
    row, col = escape[-1].cells[-1].tolist()
    return row, col


def escape_cost(terrain: Terrain, escape: Escape) -> float:
    """In cells. A blocked cell weighs as much as the dearest known one that is passable."""
    weights, costs, total = terrain.weights, terrain.grid.costs, 0.0
    for stretch in escape:
        cells = [(row, col) for row, col in stretch.cells.tolist()]
        along = [
            weights[MAX_PASSABLE if costs[at] in (INSCRIBED, LETHAL) else costs[at]] for at in cells
        ]
        for index in range(1, len(cells)):
            total += math.dist(cells[index - 1], cells[index]) * (along[index - 1] + along[index])
    return float(total) / 2


def blocked_length(terrain: Terrain, cells: NDArray[np.int32]) -> float:
    """The length in cells from just before the way's first blocked cell to its end."""
    blocked = np.isinf(terrain.weights[terrain.grid.costs[cells[:, 0], cells[:, 1]]])
    return polyline_length(cells[max(int(blocked.argmax()) - 1, 0) :])


def _leave_band(
    surroundings: Surroundings, terrain: Terrain, start: Cell, reach: float, poll: Poll | None
) -> tuple[Escapes, Escapes]:
    """The ways across the band that never near a lethal cell: into rooms, and into pockets."""
    spread = _across_band(surroundings, terrain, start, reach, keeps_clearance=True)
    spread.limit = reach
    exits: dict[int, list[Cell]] = {}
    shortest: dict[int, float] = {}
    small = set()
    for length, cell in spread.exits(poll):
        region = terrain.regions.label(*cell)
        if region not in exits:
            exits[region], shortest[region] = [cell], length
            if surroundings.in_pocket(cell, math.isfinite(terrain.weights[UNKNOWN])):
                small.add(region)
            else:
                spread.limit = min(spread.limit, length + SLACK)
        # From the wrong one of two exits, the route would double back on the escape.
        elif length < shortest[region] + _SAME_REGION_SLACK and lie_apart(
            start, cell, exits[region]
        ):
            exits[region].append(cell)
    rooms: Escapes = {}
    pockets: Escapes = {}
    for region, cells in exits.items():
        ways = pockets if region in small else rooms
        ways[region] = [(Stretch(spread.way_to(cell)),) for cell in cells]
    return rooms, pockets


def _leave_pocket(
    surroundings: Surroundings,
    terrain: Terrain,
    start: Cell,
    inside: Cell,
    reach: float,
    window: float,
    poll: Poll | None,
) -> Escapes:
    """The way through the widest gap. No way out of a pocket can keep all of its clearance."""
    wanted = surroundings.clearance(inside)
    spread = _across_band(surroundings, terrain, start, window, wanted_clearance=wanted)
    is_pocket: dict[int, bool] = {}
    for _, cell in spread.exits(poll):
        region = terrain.regions.label(*cell)
        if region not in is_pocket:
            is_pocket[region] = surroundings.in_pocket(cell)
        if not is_pocket[region]:
            way = spread.way_to(cell)
            return {region: [(Stretch(way),)]} if blocked_length(terrain, way) <= reach else {}
    return {}


def _across_band(
    surroundings: Surroundings, terrain: Terrain, start: Cell, reach: float, **rule: float
) -> Spread:
    passable = np.isfinite(terrain.weights)
    weights = np.where(passable, 1.0, np.inf)
    weights[INSCRIBED] = 1
    return Spread(
        surroundings, start, math.ceil(reach), weights, passable, terrain.connectivity, **rule
    )


def _leave_zone(
    snapshot: Snapshot, terrain: Terrain, start: Cell, reach: float, poll: Poll | None
) -> Escapes:
    beneath = snapshot.costmap.without_keepout
    if beneath is None or beneath.costs[start] == LETHAL:
        return {}
    ground = _ground_beneath_zone(snapshot, terrain, beneath.costs, start)
    first: Escape = ()
    if ground.regions.label(*start) < 0:
        if ground.grid.costs[start] != INSCRIBED:
            return {}
        surroundings = Surroundings(ground.grid.costs, beneath.resolution)
        rooms, pockets = _leave_band(surroundings, ground, start, reach, poll)
        if not rooms and not pockets:
            return {}
        first = next(iter((rooms | pockets).values()))[0]
        start = last_cell(first, start)
    search = Search()
    return {
        terrain.regions.label(*cell): [
            (*first, Stretch(search.cheapest(ground, start, cell, poll), ground))
        ]
        for cell in _zone_exits(search, ground, terrain, start, poll)
    }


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
