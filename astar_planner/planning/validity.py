"""Whether a path can still be driven."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import InvalidRequest
from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from astar_planner.maps.geometry import Cell, polyline_length
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.escape import SLACK, escapes
from astar_planner.planning.ends.surroundings import Surroundings
from astar_planner.planning.legs.heading.ends import longest_escape
from astar_planner.planning.legs.heading.overlaps import overlapping
from astar_planner.planning.legs.heading.robot import robot_for

_SMOOTHING_SLACK = 2  # Cells by which a smoothed escape may leave the band later than its cells do.


def blocked_poses(
    snapshot: Snapshot, points: ArrayLike, max_cost: int, unknown_blocks: bool | None
) -> list[int]:
    costmap = snapshot.costmap
    try:
        points = np.asarray(list(points) if isinstance(points, Iterator) else points, float)
    except (TypeError, ValueError) as error:
        raise InvalidRequest(f"the points must be rows of numbers, all as long: {error}") from None
    if not points.size:
        return []
    if points.ndim != 2 or points.shape[1] < 2:
        raise InvalidRequest(f"the points must be rows of (x, y), not of shape {points.shape}")
    if unknown_blocks is None:
        unknown_blocks = snapshot.options.unknown == "forbid"
    with np.errstate(invalid="ignore"):
        places = np.column_stack(costmap.to_grid(points[:, 0], points[:, 1])[::-1])
    on_map = np.asarray(((places >= 0) & (places < costmap.shape)).all(axis=1))
    cells = np.where(on_map[:, None], places, 0).astype(int)
    costs = snapshot.terrain.grid.costs[tuple(cells.T)]
    blocked = ~on_map | np.where(
        costs == UNKNOWN, unknown_blocks, costs >= min(max_cost, INSCRIBED)
    )
    head = len(on_map) if on_map.all() else int(on_map.argmin())
    blocked[_leading_escapes(snapshot, places[:head], costs[:head])] = False
    if snapshot.options.footprint and points.shape[1] > 2:
        posed = on_map & np.isfinite(points[:, 2])
        blocked[posed] |= overlapping(snapshot, points[posed])
    return [int(index) for index in np.flatnonzero(blocked)]


def _leading_escapes(
    snapshot: Snapshot, places: NDArray[np.float64], costs: NDArray[np.uint8]
) -> list[int]:
    """Indices of the (row, col) positions that are blocked, but lead out as the planner would."""
    inside = np.flatnonzero((costs == INSCRIBED) | (costs == LETHAL)).tolist()
    accepted: list[int] = []
    surroundings = Surroundings(snapshot.terrain.grid.costs, snapshot.costmap.resolution)
    while len(accepted) < len(inside):
        first = inside[len(accepted)]
        # The way out of a pocket may begin at any waypoint in it.
        free = range(accepted[-1] + 1 if accepted else 0, first)
        in_pocket = takewhile(lambda index: surroundings.in_pocket(_cell(places[index])), free)
        origins = in_pocket if first else [0]
        found = (_escape_from(origin, snapshot, places, inside) for origin in origins)
        escape = max(found, key=len, default=None)
        if not escape:
            break
        accepted += escape
    return accepted


def _escape_from(
    origin: int, snapshot: Snapshot, places: NDArray[np.float64], inside: list[int]
) -> list[int]:
    """Those of the blocked indices `inside` that an escape from this one accounts for."""
    travelled = np.hypot(*np.diff(places[origin:], axis=0).T).cumsum()
    longest = _longest_escape(snapshot, _cell(places[origin]))
    # The escape must be over by this pose, which is the first beyond its length.
    end = min(origin + 1 + int(np.searchsorted(travelled, longest, "right")), len(places) - 1)
    blocked = set(inside)
    while end in blocked:
        end -= 1
    escape = [index for index in inside if origin <= index < end] if longest else []
    beneath = snapshot.costmap.without_keepout
    real = beneath.costs if beneath else snapshot.terrain.grid.costs
    return [] if any(real[_cell(places[index])] == LETHAL for index in escape) else escape


def _cell(place: NDArray[np.float64]) -> Cell:
    return int(place[0]), int(place[1])


def _longest_escape(snapshot: Snapshot, start: Cell) -> float:
    """How long an escape from here may be, in cells; 0 if the planner would make none."""
    lengths = [
        polyline_length(escape)
        for terrain in snapshot.terrains()
        for ways in escapes(snapshot, terrain, start, None).values()
        for escape in ways
        if len(escape) > 1
    ]
    if not lengths:
        return 0
    if snapshot.options.has_heading:
        # A robot that cannot move sideways may have to take a longer way.
        robot = robot_for(snapshot.options, snapshot.geometry.resolution)
        lengths.append(max(lengths) + longest_escape(snapshot, robot.outline.radius))
    return max(lengths) + SLACK + _SMOOTHING_SLACK
