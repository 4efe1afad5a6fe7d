"""Ways out for a robot that finds itself on a blocked cell, or shut in a pocket.

An escape is an array of (row, col), from the start's cell to the passable one where a route begins.
"""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL, MAX_PASSABLE, UNKNOWN
from astar_planner.maps.costs import Grid, looked_up
from astar_planner.maps.geometry import Cell, polyline_length
from astar_planner.maps.keepout import forbidden_cells
from astar_planner.maps.windows import around
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.directions import lie_apart
from astar_planner.planning.ends.spread import Spread
from astar_planner.planning.ends.surroundings import ENCLOSURE_REACH, Surroundings
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

SLACK = 2
"""Cells by which ways into two regions may differ and still count as equally short."""

_SAME_REGION_SLACK = 1
_FIRST_ZONE_REACH = 32  # Cells. Doubled until it holds the way out.

Escape = NDArray[np.int32]
Escapes = dict[int, list[Escape]]
"""The ways into each region that the start can reach, by the region's label."""


def escapes(snapshot: Snapshot, terrain: Terrain, start: Cell, poll: Poll | None) -> Escapes:
    """The shortest safe way out and those about as short, with any into a pocket last.

    A longer way could slip through a gap too narrow for the robot, or cross a whole keepout zone.
    A start that is passable already has a way of one cell into its own region.
    """
    return _Escaper(snapshot, terrain, start, poll).find()


def last_cell(escape: Escape) -> Cell:
    row, col = escape[-1].tolist()
    return row, col


def escape_cost(terrain: Terrain, escape: Escape) -> float:
    """In cells. A blocked cell weighs as much as the dearest known one that is passable."""
    weights = terrain.weights[terrain.grid.costs[escape[:, 0], escape[:, 1]]]
    weights[weights == math.inf] = terrain.weights[MAX_PASSABLE]
    steps = escape[1:] - escape[:-1]
    return float(np.hypot(steps[:, 0], steps[:, 1]) @ (weights[1:] + weights[:-1])) / 2


class _Escaper:
    """Sorts the ways that it finds into those that end in rooms, and those that end in pockets."""

    def __init__(
        self, snapshot: Snapshot, terrain: Terrain, start: Cell, poll: Poll | None
    ) -> None:
        self.costmap, self.terrain, self.start, self.poll = snapshot.costmap, terrain, start, poll
        resolution, max_escape = self.costmap.resolution, snapshot.options.max_escape
        self.reach = max_escape / resolution
        # Twice the longest way holds every obstacle that a robot this deep in the band can be near.
        self.surroundings = Surroundings(terrain.grid.costs, resolution, 2 * max_escape)
        self.passable = np.isfinite(terrain.weights)
        self.rooms: Escapes = {}
        self.pockets: Escapes = {}

    def find(self) -> Escapes:
        # A start that only a zone blocks must not escape through the band of a real wall.
        beneath = self.costmap.without_keepout
        is_by_wall = not beneath or beneath.costs[self.start] == INSCRIBED
        if (region := self.terrain.regions.label(*self.start)) >= 0:
            self.pockets[region] = [np.array([self.start], np.int32)]
        elif self.terrain.grid.costs[self.start] == INSCRIBED and is_by_wall:
            spread = self._spread(self.surroundings, self.start, self.reach, keeps_clearance=True)
            spread.limit = self.reach
            self._take_exits(spread, self.start, (0, 0))
        if not self.rooms:
            if self.pockets:
                self._leave_pocket()
            elif beneath:
                self._leave_zone(beneath.costs)
        return self.rooms | self.pockets

    def _spread(
        self, surroundings: Surroundings, source: Cell, reach: float, **rule: float
    ) -> Spread:
        """A search across the band, where only distance counts."""
        weights = np.where(self.passable, 1.0, np.inf)
        weights[INSCRIBED] = 1
        connectivity = self.terrain.connectivity
        return Spread(
            surroundings, source, math.ceil(reach), weights, self.passable, connectivity, **rule
        )

    def _take_exits(self, spread: Spread, source: Cell, corner: Cell) -> None:
        """`source` is in the spread's own grid, whose cell (0, 0) is the map's `corner`."""
        exits: dict[int, list[Cell]] = {}
        shortest: dict[int, float] = {}
        for length, cell in spread.exits(self.poll):
            on_map = cell[0] + corner[0], cell[1] + corner[1]
            region = self.terrain.regions.label(*on_map)
            if region not in exits:
                exits[region], shortest[region] = [], length
                if self.surroundings.in_pocket(on_map, self.passable[UNKNOWN]):
                    self.pockets[region] = []
                else:
                    self.rooms[region] = []
                    spread.limit = min(spread.limit, length + SLACK)
            # A second exit is worth having, since from the wrong one the route would double back.
            if length < shortest[region] + _SAME_REGION_SLACK and lie_apart(
                source, cell, exits[region]
            ):
                exits[region].append(cell)
                ways = self.rooms if region in self.rooms else self.pockets
                ways[region].append(spread.way_to(cell) + np.array(corner, np.int32))

    def _leave_pocket(self) -> None:
        """Take the widest gap. No way out of a pocket can keep all of its clearance."""
        surroundings = self.surroundings
        inside = last_cell(next(iter(self.pockets.values()))[0])
        if not surroundings.in_pocket(inside):
            return
        window = self.reach + ENCLOSURE_REACH / self.costmap.resolution
        wanted = surroundings.clearance(inside)
        spread = self._spread(surroundings, self.start, window, wanted_clearance=wanted)
        passed = set(self.pockets)
        for _, cell in spread.exits(self.poll):
            region = self.terrain.regions.label(*cell)
            if region not in passed and not surroundings.in_pocket(cell):
                way = spread.way_to(cell)
                # The walk across the pocket itself does not count against `max_escape`.
                is_free = self.passable[self.terrain.grid.costs[way[:, 0], way[:, 1]]]
                if polyline_length(way[max(int(is_free.argmin()) - 1, 0) :]) <= self.reach:
                    self.rooms[region] = [way]
                return
            passed.add(region)

    def _leave_zone(self, beneath: Grid) -> None:
        """Cross the start's keepout zone and the zones' bands, however far, but nothing else."""
        if not self.passable[beneath[self.start]] and beneath[self.start] != INSCRIBED:
            return
        reach = _FIRST_ZONE_REACH
        while not self.rooms:
            window = around(self.start, reach + SLACK + 2 * math.ceil(self.reach), beneath.shape)
            corner = window[0].start, window[1].start
            source = self.start[0] - corner[0], self.start[1] - corner[1]
            costs = self.terrain.grid.costs[window]
            lifted = without_own_zone(costs, beneath[window], source)
            if self.poll:
                self.poll()
            first = self._leave_real_band(lifted, source)
            if first is None:
                return
            source, first = last_cell(first), first + np.array(corner, np.int32)
            if self.passable[costs[source]]:
                self.rooms[self.terrain.regions.label(*last_cell(first))] = [first]
                return
            # What only the zone blocks is now crossed as a band is, and the real band is not.
            ground = looked_up(np.where(self.passable, np.arange(256), INSCRIBED), costs)
            ground[looked_up(~self.passable, lifted).view(bool)] = LETHAL
            is_whole_map = costs.shape == beneath.shape
            surroundings = Surroundings(ground, self.costmap.resolution)
            spread = self._spread(surroundings, source, max(costs.shape))
            spread.limit = math.inf if is_whole_map else reach
            self.pockets = {}
            self._take_exits(spread, source, corner)
            for ways in (self.rooms | self.pockets).values():
                ways[:] = [np.concatenate([first[:-1], way]) for way in ways]
            if is_whole_map:
                return
            reach *= 2

    def _leave_real_band(self, costs: Grid, source: Cell) -> Escape | None:
        if self.passable[costs[source]]:
            return np.array([source], np.int32)
        surroundings = Surroundings(costs, self.costmap.resolution)
        spread = self._spread(surroundings, source, self.reach, keeps_clearance=True)
        spread.limit = self.reach
        return next((spread.way_to(cell) for _, cell in spread.exits(self.poll)), None)


def without_own_zone(costs: Grid, beneath: Grid, start: Cell) -> Grid:
    """The costs beneath the keepout zones, with all zones lethal but the one at the start."""
    zones = forbidden_cells(costs, beneath).view(np.uint8)
    if zones[start]:
        cv2.floodFill(zones, None, start[::-1], (0,))
    return np.where(zones, np.uint8(LETHAL), beneath)
