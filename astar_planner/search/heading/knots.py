# cython: infer_types=True
"""A row of poses, or *knots*, that a path might pass through. The first is the start."""

import cython
from cython.cimports.astar_planner.robot.motion import (
    BACKWARD,
    FORWARD,
    Move,
    advanced,
    allocated,
    gear_after,
    pose_at,
    scaled,
)
from cython.cimports.astar_planner.robot.obstacles import BARRED_RIM, LETHAL_RIM, box_round
from cython.cimports.astar_planner.search.heading.course import Course
from cython.cimports.libc.math import INFINITY, M_PI, atan2, ceil, hypot, isnan
from cython.cimports.libc.stdlib import free

_SPACING = cython.declare(cython.double, 1.25)  # In steps of the search.


def along_route(course: Course, start: tuple, cells: cython.int[:, :], backwards: cython.bint):
    """Knots on a route of (row, col), facing along it."""
    stride = cython.cast(cython.int, _SPACING * course.step)
    last: cython.int = cells.shape[0] - 1
    row: Knots = Knots(course, start, last // stride)
    skipped: cython.int = 0
    index: cython.int
    for index in range(stride, last - stride // 2, stride):
        before, after = max(index - stride, 0), min(index + stride, last)
        yaw = atan2(cells[after, 0] - cells[before, 0], cells[after, 1] - cells[before, 1])
        pose = pose_at(cells[index, 1] + 1.5, cells[index, 0] + 1.5, yaw + M_PI * backwards)
        if row._is_idle(pose, min(index, last - index) // stride - 4, skipped):
            skipped += 1
        else:
            skipped = 0
            row.append(pose, BACKWARD if backwards else FORWARD)
    return row


def along_track(
    course: Course,
    start: tuple,
    track: cython.double[:, :],
    fineness: cython.double,
    nudge: cython.double,
):
    """Knots on a track, which need not be clear or begin at the start.

    They are `fineness` times as close as on a route. More lie `nudge` cells to their side.
    """
    spacing = _SPACING * course.step / fineness
    moves = track.shape[0] - 1
    length = 0.0
    for index in range(moves):
        length += abs(track[index, 3])
    row: Knots = Knots(course, start, 2 * (int(length / spacing) + moves + 1))
    pose, first = pose_at(track[0, 0], track[0, 1], track[0, 2]), row.knots.pose
    shift = hypot(pose.x - first.x, pose.y - first.y)
    if row.free_start or shift > 1e-6 or hypot(pose.cos - first.cos, pose.sin - first.sin) > 1e-9:
        row.append(pose, FORWARD if track[0, 3] >= 0 else BACKWARD)
    source: cython.int = row.count - 1
    for index in range(moves):
        pose = pose_at(track[index, 0], track[index, 1], track[index, 2])
        pieces = cython.cast(cython.int, max(ceil(abs(track[index, 3]) / spacing), 1.0))
        piece = scaled(Move(track[index, 3], track[index, 4]), 1.0 / pieces)
        skipped: cython.int = 0
        for done in range(1, pieces + 1):
            pose = advanced(cython.address(pose), piece)
            if not piece.turn and row._is_idle(pose, min(done, pieces - done), skipped):
                skipped += 1
                continue
            knot = row.append(pose, gear_after(piece, FORWARD))
            knot.arrival, knot.source = scaled(piece, skipped + 1), source
            source, skipped = row.count - 1, 0
            if nudge and piece.length:
                row._append_aside(pose, nudge)
    return row


class Knots:
    def __init__(self, course: Course, start: tuple, between: cython.size_t) -> None:
        """With room for this many knots between the ends. A yaw of NaN is any yaw."""
        self.course, self.free_start, self.spacing = course, isnan(start[2]), _SPACING * course.step
        size = (between + 2) * cython.sizeof(Knot)
        self.knots = cython.cast(cython.pointer(Knot), allocated(size, False))
        self.append(pose_at(start[0], start[1], 0 if self.free_start else start[2]), 0)

    def __dealloc__(self) -> None:
        free(self.knots)

    def append(self, pose, gear):
        knot = self.knots + self.count
        knot.pose, knot.gear, knot.arrival, knot.source = pose, gear, Move(0, 0), 0
        knot.effort, knot.parent, knot.run = INFINITY, -1, 0
        if self.count > 1:
            knot.run = (knot - 1).run + (gear != (knot - 1).gear)
        self.count += 1
        return knot

    def _append_aside(self, pose, nudge):
        """Add a knot beside the last one, if the ground is cheaper there."""
        x, y = -nudge * pose.sin, nudge * pose.cos
        left = self.course.weight_at(pose.x + x, pose.y + y)
        right = self.course.weight_at(pose.x - x, pose.y - y)
        if min(left, right) < self.course.weight_at(pose.x, pose.y):
            pose.x += x if left < right else -x
            pose.y += y if left < right else -y
            self.append(pose, self.knots[self.count - 1].gear)

    def _is_idle(self, pose, from_ends, skipped):
        """Whether a knot can be left out: a path seldom bends in the open, far from any joint."""
        if from_ends <= 2 or skipped >= 5:
            return False
        if self.course.weight_at(pose.x, pose.y) > self.course.terrain.least_weight:
            return False
        box = box_round(pose.x, pose.y, self.course.padded.radius + self.course.step)
        return not (
            self.course.obstacles.touches(LETHAL_RIM, box)
            or self.course.obstacles.touches(BARRED_RIM, box_round(pose.x, pose.y, self.spacing))
        )
