# cython: annotation_typing=True
"""From a grid route to the poses that a robot drives."""

import cython
import numpy as np
from cython.cimports.astar_planner.planning.smoothing.bending import bent
from cython.cimports.astar_planner.planning.smoothing.chain import Bead, Chain, new_chain
from cython.cimports.astar_planner.planning.smoothing.corridor import round_corners, shut_dips
from cython.cimports.astar_planner.planning.smoothing.frame import (
    Frame,
    frame_of,
    to_ground,
    write_poses,
)
from cython.cimports.astar_planner.planning.smoothing.ground import Ground
from cython.cimports.astar_planner.planning.smoothing.limits import set_limits
from cython.cimports.astar_planner.planning.smoothing.shortcuts import take_shortcuts
from cython.cimports.libc.math import INFINITY

from astar_planner import maps

DEAREST = cython.declare(cython.double, 1.018)  # The most that a path costs, over its route.
# A corner spreads over a few scales. In metres that suits a robot; in cells, it hides the grid.
SCALE_METRES = cython.declare(cython.double, 0.22)
LEAST_SCALE = cython.declare(cython.double, 4)
MOST_SCALE = cython.declare(cython.double, 50)
MOST_TRIES = cython.declare(cython.int, 8)
HAIR = cython.declare(cython.double, 1e-9)  # Cells.
UNKNOWN = cython.declare(cython.int, maps.UNKNOWN)


def route_poses(
    ground: Ground,
    route: cython.int[:, ::1],
    start: tuple,
    goal: tuple,
    geometry: object,
    smooth: cython.bint,
) -> tuple:
    """The (N, 3) poses, their length in metres, and whether they or the route enter unknown space.

    `start` and `goal` are the world's (x, y), in the route's first and last (row, col) cells.
    Each pose faces the next. There are two at least.
    """
    frame: Frame = frame_of(ground, geometry)
    first: Bead = to_ground(frame, start[0], start[1])
    last: Bead = to_ground(frame, goal[0], goal[1])
    path: Chain = chain_along(ground, route, first, last, smooth)
    unknown: cython.bint = enters_unknown(ground, path)
    if smooth:
        scale: cython.double = min(max(SCALE_METRES / frame.resolution, LEAST_SCALE), MOST_SCALE)
        if ground.window is None:
            path = smoothed(ground, path, scale)
        else:
            path = smoothed_escape(ground, path, scale)
        if path is None:
            path = chain_along(ground, route, first, last, True).subdivided()
        unknown = unknown or enters_unknown(ground, path)
    result = np.empty((path.count, 3))
    poses: cython.double[:, ::1] = result
    length: cython.double = write_poses(frame, path, cython.address(poses[0, 0]))
    poses[0, 0], poses[0, 1] = start
    poses[path.count - 1, 0], poses[path.count - 1, 1] = goal
    return result, length, unknown


@cython.cfunc
def smoothed(ground: Ground, route: Chain, scale: cython.double) -> Chain:
    """The roundest path that is clear and cheap enough, if there is one. It overwrites `route`."""
    set_limits(ground, route, cython.cast(cython.Py_ssize_t, scale))
    budget: cython.double = DEAREST * take_shortcuts(ground, route) + HAIR
    taut: Chain = route.evenly_spaced()
    while scale >= 0.5:
        ground.spend(taut.count)
        path: Chain = bent(ground, taut, scale).evenly_spaced()
        ground.spend(path.count)
        if ground.cost_of(path) <= budget:
            return path
        scale /= 2
    return taut if ground.cost_of(taut) <= budget else None


@cython.cfunc
def smoothed_escape(ground: Ground, route: Chain, scale: cython.double) -> Chain:
    """The same for a route that begins with an escape. Once out, the path stays out if it can."""
    path: Chain = None
    for _ in range(MOST_TRIES):
        route = round_corners(ground, route)
        tried: Chain = smoothed(ground, route.copy(), scale)
        if tried is None:
            break
        path = tried
        if not shut_dips(ground, route, path):
            break
    return path


@cython.cfunc
def chain_along(
    ground: Ground, route: cython.int[:, ::1], first: Bead, last: Bead, all_centres: cython.bint
) -> Chain:
    """The two ends, with the centres of the route's cells between them.

    An end takes the place of its own cell's centre, unless `all_centres` are wanted.
    """
    cells: cython.Py_ssize_t = route.shape[0]
    chain: Chain = new_chain(cells + 2 if all_centres else max(cells, 2))
    centres: cython.pointer(Bead) = chain.beads + all_centres
    left: cython.double = ground.left - 1.5
    top: cython.double = ground.top - 1.5
    index: cython.Py_ssize_t
    for index in range(cells):
        centres[index] = Bead(route[index, 1] - left, route[index, 0] - top, 0, 0)
    first, last = in_cell_of(centres[0], first), in_cell_of(centres[cells - 1], last)
    chain.beads[0], chain.beads[chain.count - 1] = first, last
    return chain


@cython.cfunc
@cython.exceptval(check=False)
def in_cell_of(centre: Bead, end: Bead) -> Bead:
    """The end, which rounding must not carry into the next cell."""
    end.x = min(max(end.x, centre.x - 0.5 + HAIR), centre.x + 0.5 - HAIR)
    end.y = min(max(end.y, centre.y - 0.5 + HAIR), centre.y + 0.5 - HAIR)
    return end


@cython.cfunc
@cython.exceptval(check=False)
def enters_unknown(ground: Ground, chain: Chain) -> cython.bint:
    index: cython.Py_ssize_t
    if ground.weight[UNKNOWN] < INFINITY:
        for index in range(chain.count - 1):
            if ground.meets_unknown(chain.beads + index):
                return True
    return False
