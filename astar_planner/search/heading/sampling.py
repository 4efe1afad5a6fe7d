# cython: infer_types=True
"""Turns a track into the poses that a robot is given."""

import cython
import numpy as np
from cython.cimports.astar_planner.robot.motion import Move, advanced, pose_at, scaled, wrapped
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY, ceil, cos, hypot, sin, sqrt

MARGIN = 0.02
"""Cells by which the straight line between two poses may stray from the arc that was tested."""

_SHARPEST_STEP = cython.declare(cython.double, 0.15)  # Radians. An arc strays by length * turn / 8.


@cython.cfunc
@cython.exceptval(check=False)
def steps_in(move: Move) -> cython.int:
    return cython.cast(cython.int, ceil(max(abs(move.length), abs(move.turn) / _SHARPEST_STEP)))


def sampled(track: cython.double[:, :]) -> tuple:
    """The poses along a track, and which of them the robot leaves backwards.

    Every joint between two moves is a pose, so that each step is one arc.
    """
    total: cython.Py_ssize_t = 1
    for row in range(track.shape[0]):
        total += steps_in(Move(track[row, 3], track[row, 4]))
    found, flags = np.empty((total, 3)), np.zeros(total, bool)
    poses: cython.double[:, ::1] = found
    reversing: cython.uchar[::1] = flags.view(np.uint8)
    here = pose_at(track[0, 0], track[0, 1], track[0, 2])
    poses[0, 0], poses[0, 1], poses[0, 2] = here.x, here.y, here.yaw
    last: cython.Py_ssize_t = 0
    before = Move(0, 0)
    for row in range(track.shape[0]):
        move = Move(track[row, 3], track[row, 4])
        if move.length * before.length > 0 and (is_slight(move) or is_slight(before)):
            last -= 1  # Two poses this close would give no clear direction.
            before = before if is_slight(move) else move
        else:
            before = move
        # Carrying on from the last pose keeps the rounding between rows out of the steps.
        pose, steps = here, steps_in(move)
        for step in range(1, steps + 1):
            share = step / cython.cast(cython.double, steps)
            here = advanced(cython.address(pose), scaled(move, share))
            reversing[last] = reversing[last + 1] = move.length < 0
            last += 1
            poses[last, 0], poses[last, 1], poses[last, 2] = here.x, here.y, here.yaw
    return found[: last + 1], flags[: last + 1]


def measured(poses: cython.double[:, ::1], terrain: Terrain) -> tuple:
    """The cost and length along the poses, and whether any lies on an unknown cell."""
    cost, length, weight = 0.0, 0.0, 0.0
    unknown: cython.bint = False
    for index in range(poses.shape[0]):
        row = cython.cast(cython.Py_ssize_t, poses[index, 1])
        cell = terrain.cells[row * terrain.width + cython.cast(cython.int, poses[index, 0])]
        unknown |= cell == 255
        # An escape crosses barred cells, which count as the dearest passable ones.
        before, weight = weight, terrain.weight[cell if terrain.weight[cell] < INFINITY else 252]
        way = step_length(poses, index)
        length += way
        cost += way * (weight + before) / 2
    return cost, length, unknown


def in_metres(
    poses: cython.double[:, ::1], geometry: object, first: tuple, last: tuple, length: cython.double
) -> np.ndarray:
    """The poses in the world, from exactly the (x, y) `first` to exactly `last`."""
    world = np.empty((poses.shape[0], 3))
    out: cython.double[:, ::1] = world
    map_yaw: cython.double = geometry.origin[2]
    along: cython.double = geometry.resolution * cos(map_yaw)
    across: cython.double = geometry.resolution * sin(map_yaw)
    x0: cython.double = first[0]
    y0: cython.double = first[1]
    x1: cython.double = last[0]
    y1: cython.double = last[1]
    end = poses.shape[0] - 1
    travelled = 0.0
    for index in range(end + 1):
        travelled += step_length(poses, index)
        # What rounding leaves between the two ends is spread along the whole way.
        share = travelled / length if length else 0.0
        x = poses[index, 0] - poses[0, 0] - share * (poses[end, 0] - poses[0, 0])
        y = poses[index, 1] - poses[0, 1] - share * (poses[end, 1] - poses[0, 1])
        out[index, 0] = (x1 if share == 1 else x0 + share * (x1 - x0)) + (x * along - y * across)
        out[index, 1] = (y1 if share == 1 else y0 + share * (y1 - y0)) + (x * across + y * along)
        out[index, 2] = wrapped(poses[index, 2] + map_yaw)
    return world


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def step_length(poses: cython.double[:, ::1], index: cython.Py_ssize_t) -> cython.double:
    before = max(index - 1, 0)
    return sqrt(
        (poses[index, 0] - poses[before, 0]) ** 2 + (poses[index, 1] - poses[before, 1]) ** 2
    )


@cython.cfunc
@cython.exceptval(check=False)
def is_slight(move: Move) -> cython.bint:
    return abs(move.length) < 0.02 and abs(move.turn) < 1e-3


def remainder(track: cython.double[:, :], place: tuple, scale: cython.double) -> tuple:
    """The track from its pose that is most like (x, y, yaw) on, and how unlike that pose is.

    A radian counts as `scale` cells. Where a track doubles back, the earlier pass is preferred.
    """
    x: cython.double = place[0]
    y: cython.double = place[1]
    yaw: cython.double = place[2]
    least, gap, share, found, stops = INFINITY, INFINITY, 0.0, 0, 0
    for row in range(track.shape[0]):
        move = Move(track[row, 3], track[row, 4])
        pose = pose_at(track[row, 0], track[row, 1], track[row, 2])
        stops += row > 0 and move.length * track[row - 1, 3] < 0
        steps = max(steps_in(move), 1)
        for step in range(steps):
            part = step / cython.cast(cython.double, steps)
            here = advanced(cython.address(pose), scaled(move, part))
            unlike = hypot(hypot(here.x - x, here.y - y), scale * wrapped(here.yaw - yaw))
            if unlike + 0.5 * stops < least:
                least, gap, share, found = unlike + 0.5 * stops, unlike, part, row
    rest = np.array(track[found:])
    move = Move(track[found, 3], track[found, 4])
    pose = pose_at(track[found, 0], track[found, 1], track[found, 2])
    here = advanced(cython.address(pose), scaled(move, share))
    rest[0] = here.x, here.y, here.yaw, move.length * (1 - share), move.turn * (1 - share)
    return rest, gap
