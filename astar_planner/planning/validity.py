"""Whether a path can still be driven."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import InvalidRequest
from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from astar_planner.maps.geometry import Cell, polyline_length
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.escape import SLACK, escapes
from astar_planner.planning.ends.surroundings import Surroundings
from astar_planner.planning.legs.heading.validity import overlapping

_SMOOTHING_SLACK = 2  # Cells by which a smoothed escape may leave the band later than its cells do.


def blocked_poses(
    snapshot: Snapshot, points: ArrayLike, max_cost: int, unknown_blocks: bool | None
) -> list[int]:
    costmap = snapshot.costmap
    points = np.asarray(points, float)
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
    blocked[_escape_in(snapshot, places[:head], costs[:head])] = False
    if snapshot.options.footprint and points.shape[1] > 2:
        posed = on_map & np.isfinite(points[:, 2])
        blocked[posed] |= overlapping(snapshot, points[posed])
    return [int(index) for index in np.flatnonzero(blocked)]


def _escape_in(
    snapshot: Snapshot, places: NDArray[np.float64], costs: NDArray[np.uint8]
) -> NDArray[np.intp]:
    """Indices of the (row, col) positions that are blocked, but lead out as the planner would."""
    inside = np.flatnonzero((costs == INSCRIBED) | (costs == LETHAL))
    if not inside.size:
        return inside
    cells = places.astype(int)
    longest = _longest_escape(snapshot, (int(cells[0, 0]), int(cells[0, 1])))
    travelled = np.append(0, np.hypot(*np.diff(places, axis=0).T).cumsum())
    escape = inside[travelled[inside] <= longest]
    if not escape.size or escape[-1] + 1 == len(places) or escape[-1] + 1 in inside:
        return inside[:0]
    beneath = snapshot.costmap.without_keepout
    real = beneath.costs[tuple(cells[escape].T)] if beneath else costs[escape]
    return inside[:0] if (real == LETHAL).any() else escape


def _longest_escape(snapshot: Snapshot, start: Cell) -> float:
    """How long an escape from here may be, in cells; -1 if the planner would make none."""
    costs = snapshot.terrain.grid.costs
    is_blocked = costs[start] in (INSCRIBED, LETHAL)
    if not (is_blocked or Surroundings(costs, snapshot.costmap.resolution).in_pocket(start)):
        return -1
    lengths = [
        polyline_length(escape)
        for terrain in snapshot.terrains()
        for ways in escapes(snapshot, terrain, start, None).values()
        for escape in ways
        if len(escape) > 1
    ]
    if not lengths:
        return -1
    if snapshot.options.has_heading:
        # A robot that cannot move sideways may have to take a longer way.
        lengths.append(snapshot.options.max_escape / snapshot.costmap.resolution)
    return max(lengths) + SLACK + _SMOOTHING_SLACK
