# cython: annotation_typing=True
"""Between the ground's cells and the world."""

import cython
from cython.cimports.astar_planner.planning.smoothing.chain import Bead, distance, is_corner
from cython.cimports.libc.math import M_PI, atan2, cos, fabs, sin

Direction = cython.struct(x=cython.double, y=cython.double, yaw=cython.double)


def frame_of(ground, geometry):
    x, y, yaw = geometry.origin
    return Frame(x, y, geometry.resolution, cos(yaw), sin(yaw), ground.left - 1, ground.top - 1)


def to_ground(frame, x, y):
    x, y = (x - frame.x) / frame.resolution, (y - frame.y) / frame.resolution
    return Bead(
        frame.cos * x + frame.sin * y - frame.left, frame.cos * y - frame.sin * x - frame.top, 0, 0
    )


def write_poses(frame, path, poses):
    """Write each bead's x, y and yaw towards the next, and return the length in metres."""
    known: Direction = Direction(1, 0, 0)
    length: cython.double = 0
    size: cython.double = 0
    yaw: cython.double = 0
    index: cython.Py_ssize_t
    for index in range(path.count):
        bead: cython.pointer(Bead) = path.beads + index
        if index + 1 < path.count:
            if index == 0 or is_corner(bead):
                u: cython.double = bead[1].x - bead.x
                v: cython.double = bead[1].y - bead.y
                size = distance(bead, bead + 1)
                yaw = yaw_of(
                    frame.cos * u - frame.sin * v,
                    frame.sin * u + frame.cos * v,
                    cython.address(known),
                )
            length += size
        u, v = (bead.x + frame.left) * frame.resolution, (bead.y + frame.top) * frame.resolution
        poses[3 * index] = frame.x + frame.cos * u - frame.sin * v
        poses[3 * index + 1] = frame.y + frame.sin * u + frame.cos * v
        poses[3 * index + 2] = yaw
    return length * frame.resolution


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def yaw_of(x: cython.double, y: cython.double, known: cython.pointer(Direction)) -> cython.double:
    """atan2(y, x). That is slow, so a small turn from the last `known` result takes a series."""
    ahead: cython.double = x * known.x + y * known.y
    aside: cython.double = y * known.x - x * known.y
    if fabs(aside) >= 0.15 * ahead:
        known[0] = Direction(x, y, atan2(y, x))
        return known.yaw
    t: cython.double = aside / ahead
    s: cython.double = t * t
    yaw: cython.double = known.yaw
    yaw += t * (1 - s * (1.0 / 3 - s * (0.2 - s * (1.0 / 7 - s * (1.0 / 9 - s / 11)))))  # To 2e-12.
    return yaw - 2 * M_PI * ((yaw > M_PI) - (yaw < -M_PI))
