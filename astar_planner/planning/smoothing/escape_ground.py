"""The ground for a route that begins with an escape, so that both are smoothed as one curve."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL, MAX_PASSABLE
from astar_planner.maps.costs import Grid
from astar_planner.maps.windows import Window, around_cells, shifted
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.escape import without_own_zone
from astar_planner.planning.smoothing.ground import Ground
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

_LEEWAY = 2  # Cells on either side of an escape that its curve may use.
_SWING_METRES = 1.0  # Room beside the route for curves that swing wide.

Cells = NDArray[np.int32]


def escape_ground(
    snapshot: Snapshot, terrain: Terrain, escape: Cells, cells: Cells, poll: Poll | None
) -> Ground:
    """The terrain round all the `cells`, with the blocked ones along the escape made passable."""
    costs, resolution = terrain.grid.costs, snapshot.geometry.resolution
    window = around_cells(cells, math.ceil(_SWING_METRES / resolution) + _LEEWAY, costs.shape)
    corner = window[0].start, window[1].start
    copy = cv2.copyMakeBorder(costs[window], 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(LETHAL,))

    near = around_cells(escape, _LEEWAY, costs.shape)
    opened = _corridor(snapshot, terrain, escape, near)
    copy[shifted(near, 1 - corner[0], 1 - corner[1])][opened] = MAX_PASSABLE
    return Ground(terrain, poll, copy, corner)


def _corridor(
    snapshot: Snapshot, terrain: Terrain, escape: Cells, near: Window
) -> NDArray[np.bool_]:
    """Within `near`, the blocked cells by the escape that are no nearer to a wall than it comes."""
    costs = terrain.grid.costs
    # As for the escape itself, twice its limit holds every wall that matters.
    horizon = 2 * math.ceil(snapshot.options.max_escape / snapshot.geometry.resolution)
    wide = around_cells(escape, horizon + _LEEWAY, costs.shape)
    escape = escape - np.array([wide[0].start, wide[1].start], np.int32)
    rows, cols = escape.T
    ground = _with_own_zone_lifted(snapshot, costs, wide, escape)
    clearance = cv2.distanceTransform((ground != LETHAL).view(np.uint8), cv2.DIST_L2, 0)

    # The area between the escape and the straight line that joins its ends is included.
    beside = np.zeros_like(ground)
    outline = [np.ascontiguousarray(escape[:, ::-1])]
    cv2.fillPoly(beside, outline, (1,))
    cv2.polylines(beside, outline, True, (1,), 2 * _LEEWAY)
    opened = beside.view(bool) & (clearance >= clearance[rows, cols].min())
    # A diagonal step touches the two cells beside it, so a curve along it has to as well.
    opened[rows[1:], cols[:-1]] = opened[rows[:-1], cols[1:]] = True
    opened &= np.isfinite(terrain.weights[ground]) | (ground == INSCRIBED)
    opened[rows, cols] = True
    opened &= np.isinf(terrain.weights[costs[wide]])
    return np.asarray(opened[shifted(near, -wide[0].start, -wide[1].start)])


def _with_own_zone_lifted(snapshot: Snapshot, costs: Grid, window: Window, escape: Cells) -> Grid:
    """The window's costs without the keepout zone, if any, that the escape in it crosses."""
    costs = costs[window]
    crossed = escape[costs[escape[:, 0], escape[:, 1]] == LETHAL]
    if not len(crossed) or not (beneath := snapshot.costmap.without_keepout):
        return costs
    return without_own_zone(costs, beneath.costs[window], tuple(crossed[0].tolist()))
