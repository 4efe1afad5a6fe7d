"""Choosing, on any map, a trip worth watching and an obstacle that leaves a way round."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from astar_planner.errors import MapError, PlanningError
from astar_planner.maps import MAX_PASSABLE, Costmap
from astar_planner.planning import Plan, Planner
from astar_planner.ros.polylines import Points, distances_along, points_at
from astar_planner.ros.sim.world import square_around, with_box

# On a large map the trip keeps to a square of this many cells, so that it is still legible.
_STAGE_CELLS = 700
_DIRECTIONS = 8
# Where along the route a box may fall, and how far ahead of the robot, as shares of its length.
_BOX_PLACES = np.linspace(0.45, 0.8, 8)
_BOX_LEAD = 0.2
# A detour past this multiple of the remaining route would keep the viewer waiting.
_LONG_DETOUR = 1.6


@dataclass(frozen=True)
class Drop:
    """A box to put down once the robot has driven `after` metres."""

    box: tuple[float, float, float]
    """x, y, side."""
    after: float


def open_spot(inflated: Costmap) -> tuple[float, float]:
    """A point with room around it, near the middle of the map's main floor."""
    spots = _roomy_spots(inflated)
    x, y = spots[np.hypot(*(spots - spots.mean(axis=0)).T).argmin()]
    return float(x), float(y)


def choose_trip(inflated: Costmap) -> Plan:
    """The longest of the plans between points on the rim of the main floor."""
    stage = _cropped(inflated, *open_spot(inflated), _STAGE_CELLS * inflated.resolution)
    spots = _roomy_spots(stage)
    angles = np.linspace(0, math.tau, _DIRECTIONS, endpoint=False) + math.pi / _DIRECTIONS
    rim = sorted(tuple(spots[(spots @ (np.cos(a), np.sin(a))).argmax()]) for a in angles)
    planner = Planner(stage, unknown="forbid")
    trips = (planner.plan(start, goal) for start, goal in combinations(rim, 2))
    return max(trips, key=lambda trip: trip.length)


def box_side(trip: Plan, resolution: float) -> float:
    """A size of box in proportion to the trip."""
    return min(trip.length / 30, max(1.0, 5 * resolution))


def choose_drop(costmap: Costmap, path: Points, side: float) -> Drop | None:
    """The box on `path` that forces the clearest detour, or None if every one shuts the way."""
    length = float(distances_along(path)[-1])
    x, y = points_at(path, np.array([length / 2]))[0]
    stage = _cropped(costmap, x, y, 2 * length)
    detours = {}
    for place in (_BOX_PLACES * length).tolist():
        after = place - _BOX_LEAD * length
        robot, (x, y) = points_at(path, np.array([after, place])).tolist()
        planner = Planner(with_box(stage, x, y, side).inflated(), unknown="forbid")
        with suppress(PlanningError):
            way_round = planner.plan(robot, path[-1, :2].tolist(), tolerance=0.0)
            if not way_round.escaped:
                detours[Drop((x, y, side), after)] = way_round.length / (length - after)
    return min(detours, key=lambda drop: abs(detours[drop] - _LONG_DETOUR), default=None)


def _roomy_spots(inflated: Costmap) -> Points:
    """(N, 2) centres of the cheapest cells of the main floor, all connected to each other."""
    passable = (inflated.costs <= MAX_PASSABLE).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(passable, connectivity=4)
    if count < 2:
        raise MapError("the map has no known free space wide enough for the robot")
    left, top, width, height, area = stats[1:].T
    rows, cols = inflated.shape
    enclosed = (left > 0) & (top > 0) & (left + width < cols) & (top + height < rows)
    # Many maps leave the land round the building white, and larger than its floor.
    floor = labels == 1 + np.argmax(np.where(enclosed, area, area / 10))
    cheap = inflated.costs <= np.percentile(inflated.costs[floor], 25)
    return np.column_stack(inflated.centre(*np.nonzero(floor & cheap)))


def _cropped(costmap: Costmap, x: float, y: float, side: float) -> Costmap:
    rows, cols = square_around(costmap, x, y, side)
    origin = (*costmap.to_world(cols.start, rows.start), costmap.origin[2])
    return Costmap(costmap.costs[rows, cols], costmap.resolution, origin)
