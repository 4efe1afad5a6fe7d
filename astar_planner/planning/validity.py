"""Whether a path can still be driven."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import InvalidRequest
from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.escape import SLACK, escapes, length_of


def blocked_poses(
    snapshot: Snapshot, points: ArrayLike, max_cost: int, unknown_blocks: bool
) -> list[int]:
    costmap = snapshot.costmap
    points = np.asarray(points, float)
    if not points.size:
        return []
    if points.ndim != 2 or points.shape[1] < 2:
        raise InvalidRequest(f"the points must be rows of (x, y), not of shape {points.shape}")
    with np.errstate(invalid="ignore"):
        place = np.column_stack(costmap.to_grid(points[:, 0], points[:, 1])[::-1])
    on_map = np.asarray(((place >= 0) & (place < costmap.shape)).all(axis=1))
    cells = np.where(on_map[:, None], place, 0).astype(int)
    costs = costmap.costs[tuple(cells.T)]
    blocked = ~on_map | np.where(
        costs == UNKNOWN, unknown_blocks, costs >= min(max_cost, INSCRIBED)
    )
    leading = int(np.argmin(on_map & ((costs == INSCRIBED) | (costs == LETHAL))))
    if leading and _is_escape(snapshot, place[:leading]):
        blocked[:leading] = False
    return [int(index) for index in np.flatnonzero(blocked)]


def _is_escape(snapshot: Snapshot, places: NDArray[np.float64]) -> bool:
    """Whether these blocked (row, col) positions lead out as directly as the planner would."""
    costmap = snapshot.costmap
    cells = places.astype(int)
    if ((costmap.without_keepout or costmap).costs[tuple(cells.T)] == LETHAL).any():
        return False
    return any(
        length_of(places) <= sum(stretch.length for stretch in escape) + SLACK
        for terrain in snapshot.terrains()
        for escape in escapes(snapshot, terrain, tuple(cells[0].tolist()))
    )
