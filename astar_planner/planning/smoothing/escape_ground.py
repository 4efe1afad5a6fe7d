"""The ground for a route that begins with an escape, so that both are smoothed as one curve."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL, MAX_PASSABLE
from astar_planner.maps.costs import Grid
from astar_planner.maps.windows import Window, around_cells, grown, shifted
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.escape import without_own_zone
from astar_planner.planning.smoothing.ground import Ground
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

_LEEWAY = 2  # Cells on either side of an escape that its curve may use.
_FIRST_MARGIN = 16  # Cells round an escape in which walls are sought. Doubled until one is found.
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
    """Within `near`, the blocked cells beside the escape that are no worse than its own."""
    floor = _floor(snapshot, terrain, escape, near)
    inside = escape - np.array([near[0].start, near[1].start], np.int32)
    rows, cols = inside.T

    # An escape from a pocket begins on passable cells, and needs no corridor there.
    blocked = np.isinf(terrain.weights[terrain.grid.costs[near]])
    outline = [np.ascontiguousarray(inside[blocked[rows, cols].argmax() :, ::-1])]
    # The area between the escape and the straight line that joins its ends is included.
    beside = np.zeros(floor.shape, np.uint8)
    cv2.fillPoly(beside, outline, (1,))
    cv2.polylines(beside, outline, True, (1,), 2 * _LEEWAY)

    band = floor == INSCRIBED
    allowed = np.isfinite(terrain.weights[floor])
    if band[rows, cols].any():
        allowed |= band & _as_far_from_walls(snapshot, terrain, escape, near)
    allowed = (allowed & beside.view(bool)) | ~blocked
    allowed[rows, cols] = True
    # A curve needs room on one side of a diagonal step at least.
    left, right = (rows[1:], cols[:-1]), (rows[:-1], cols[1:])
    squeezed = ~(allowed[left] | allowed[right])
    for side in left, right:
        allowed[side[0][squeezed], side[1][squeezed]] = band[side][squeezed]
    return np.asarray(allowed & blocked)


def _as_far_from_walls(
    snapshot: Snapshot, terrain: Terrain, escape: Cells, near: Window
) -> NDArray[np.bool_]:
    """Within `near`, the cells with at least the clearance that the escape keeps."""
    # As for the escape itself, twice its longest way holds every wall that matters.
    horizon = 2 * snapshot.options.max_escape / snapshot.geometry.resolution
    margin = _FIRST_MARGIN
    while True:
        wide = grown(near, margin, snapshot.geometry.shape)
        free = _floor(snapshot, terrain, escape, wide) != LETHAL
        clearance = cv2.distanceTransform(free.view(np.uint8), cv2.DIST_L2, 0)
        least = clearance[escape[:, 0] - wide[0].start, escape[:, 1] - wide[1].start].min()
        if min(least, horizon) <= margin:
            return np.asarray(clearance[shifted(near, -wide[0].start, -wide[1].start)] >= least)
        margin *= 2


def _floor(snapshot: Snapshot, terrain: Terrain, escape: Cells, window: Window) -> Grid:
    """The window's costs, without the zone or the zones' bands if the escape crosses any."""
    costs, rows, cols = terrain.grid.costs, *escape.T
    if not (beneath := snapshot.costmap.without_keepout):
        return costs[window]
    own = costs[rows, cols]
    added = np.where(own == beneath.costs[rows, cols], 0, own)
    if added.max() < INSCRIBED:
        return costs[window]
    row, col = escape[added.argmax()].tolist()
    inside = row - window[0].start, col - window[1].start
    return without_own_zone(costs[window], beneath.costs[window], inside)
