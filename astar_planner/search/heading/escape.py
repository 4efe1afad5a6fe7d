# cython: infer_types=True
"""Ways out for a robot that stands where no path may begin.

A way never adds to the area by which the body overlaps obstacles, never touches a new obstacle,
and takes none deeper into the body than `slack` allows. It is found by a best-first search of short
moves, among them very gentle turns: only those get a long body off a wall that lies along its side.
"""

import heapq

import cython
import numpy as np
from cython.cimports.astar_planner.robot.motion import (
    AT_REST,
    Move,
    Pose,
    advanced,
    gear_after,
    pose_at,
)
from cython.cimports.astar_planner.robot.obstacles import LETHAL_CELLS, Obstacles, box_round
from cython.cimports.astar_planner.robot.outline import Outline
from cython.cimports.astar_planner.search.heading.course import Course
from cython.cimports.libc.math import INFINITY, M_SQRT1_2, hypot

SLACK = 0.5
"""Cells by which an obstacle may get deeper into the body, if there is no other way out."""

_ROUGHLY = 0.1  # A way is judged at other poses than those at which it was planned.
_MOST_WORK = 60_000_000
_DISC_SIGHT = cython.declare(cython.double, 24)  # Cells within which a disc minds its clearance.

Overlap = cython.struct(area=cython.double, depth=cython.double, spreads=cython.bint)


@cython.cfunc
def overlap_at(
    outline: Outline, obstacles: Obstacles, pose: cython.pointer(Pose), before: cython.pointer(Pose)
) -> Overlap:
    """How a body overlaps lethal cells. It `spreads` if that is to an obstacle not met `before`."""
    overlap = Overlap(0, -M_SQRT1_2 if outline.count else -_DISC_SIGHT, False)
    box = outline.box_at(pose) if outline.count else box_round(pose.x, pose.y, _DISC_SIGHT)
    for index in range(obstacles.gather(LETHAL_CELLS, box)):
        x, y = obstacles.found[index].x, obstacles.found[index].y
        run, rise = x + 0.5 - pose.x, y + 0.5 - pose.y
        depth = outline.depth_at(run * pose.cos + rise * pose.sin, rise * pose.cos - run * pose.sin)
        obstacles.charge(4 * outline.count)
        overlap.depth = max(overlap.depth, depth)
        if depth > M_SQRT1_2:
            overlap.area += 1
        elif depth > -M_SQRT1_2:
            area = outline.area_within(pose, x, y)
            overlap.area += area
            overlap.spreads |= area > 1e-9 and not was_near(outline, obstacles, before, x, y)
    return overlap


@cython.cfunc
def was_near(
    outline: Outline, obstacles: Obstacles, pose: cython.pointer(Pose), x: cython.int, y: cython.int
) -> cython.bint:
    """Whether the body overlaps a lethal cell that is this one or its neighbour."""
    row: cython.int
    column: cython.int
    for row in range(y - 1, y + 2):
        for column in range(x - 1, x + 2):
            obstacles.charge(20 + 6 * outline.count)
            if (
                obstacles.touches(LETHAL_CELLS, box_round(column + 0.5, row + 0.5, 0))
                and outline.area_within(pose, column, row) > 1e-9
            ):
                return True
    return False


def eases_off(outline: Outline, obstacles: Obstacles, poses: cython.double[:, :]) -> bool:
    """Whether a run of (x, y, yaw) never overlaps more, or much deeper, than at first."""
    before = pose_at(poses[0, 0], poses[0, 1], poses[0, 2])
    first = overlap_at(outline, obstacles, cython.address(before), cython.address(before))
    for index in range(1, poses.shape[0]):
        pose = pose_at(poses[index, 0], poses[index, 1], poses[index, 2])
        overlap = overlap_at(outline, obstacles, cython.address(pose), cython.address(pose))
        if overlap.area > first.area + _ROUGHLY or overlap.depth > first.depth + SLACK + _ROUGHLY:
            return False
    return True


@cython.final
@cython.cclass
class Escape:
    """The search from one start. With `ground`, the map beneath keepout zones, only that counts."""

    course: Course
    obstacles: Obstacles
    ground: Obstacles
    deepest: cython.double
    reach: cython.double
    crosses_band: cython.bint
    target: object
    queue: list
    seen: set
    moves: list

    def __init__(
        self,
        course: Course,
        start: tuple,
        gear: int,
        reach: float,
        target: tuple | None,
        slack: float,
        ground: Obstacles = None,
    ) -> None:
        """`target` is where a disc's way out ends, if the centre has barred cells to cross."""
        self.course, self.ground, self.reach, self.target = course, ground, reach, target
        # The edge of the map is not an obstacle that could be traded against a real one.
        self.obstacles = Course(
            course.terrain, course.outline, course.padded, course.steering, False
        ).obstacles
        self.crosses_band = target is not None
        pose = pose_at(start[0], start[1], start[2])
        here = cython.address(pose)
        overlap = overlap_at(course.outline, self.obstacles, here, here)
        self.deepest = overlap.depth + slack + 1e-9
        self.queue, self.seen = [(0.0, 0.0, 0.0, overlap.area, gear, start, ())], set()
        if ground is not None and not course.outline.fits(ground, here):
            self.queue = []
        steering = course.steering
        stride = min(1.0, 0.1 * steering.radius)
        gentle = max(steering.radius, course.outline.radius)
        turns = [0, stride / steering.radius, stride / (4 * gentle), stride / (16 * gentle)]
        self.moves = [
            (way * stride, side * turn)
            for way in [1, -1][: 1 + steering.reverses]
            for turn in turns
            for side in ([1, -1] if turn else [1])
        ]
        if steering.spins:
            self.moves += [(0, side * share / gentle) for side in (1, -1) for share in (0.1, 0.5)]

    def next_way(self, is_exit, poll) -> np.ndarray | None:
        """The next track to a pose that holds, and for which `is_exit(x, y, yaw)` is true."""
        limit = self.obstacles.work + _MOST_WORK
        while self.queue and self.obstacles.work < limit:
            if poll is not None:
                poll()
            _, effort, length, area, gear, (x, y, yaw), rows = heapq.heappop(self.queue)
            pose = pose_at(x, y, yaw)
            if self.course.holds(cython.address(pose)) and is_exit(x, y, yaw):
                self._expand(pose, effort, length, area, gear, rows)
                return np.array([*rows, (x, y, yaw, 0, 0)])
            self._expand(pose, effort, length, area, gear, rows)
        return None

    @cython.cfunc
    def _expand(
        self,
        pose: Pose,
        effort: cython.double,
        length: cython.double,
        area: cython.double,
        gear: cython.int,
        rows: tuple,
    ) -> cython.int:
        longest: cython.int = 4 if self.ground is None else int(self.course.step)
        for step_length, step_turn in self.moves:
            step = Move(step_length, step_turn)
            end, left, count = pose, area, 0
            while count < longest and length + (count + 1) * abs(step.length) <= self.reach:
                after = self._area_after(cython.address(end), step, left)
                if after == INFINITY:
                    break
                end, left, count = advanced(cython.address(end), step), after, count + 1
            self.obstacles.charge(1500)
            scale = 6.0 / longest
            key = (int(end.x * scale), int(end.y * scale), round(end.yaw * scale * 50))
            if not count or key in self.seen:
                continue
            self.seen.add(key)
            move = Move(step.length * count, step.turn * count)
            # A plain way out leaves the robot best placed to go on.
            fuss = abs(move.turn) + (gear not in (AT_REST, gear_after(move, gear)))
            spent = effort + abs(move.length) + fuss * self.course.step * 2
            rank = spent + 2 * left
            if self.target is not None:
                away = hypot(end.x - self.target[0], end.y - self.target[1])
                rank += 2 * max(away - self.course.outline.radius, 0.0)
            way = (*rows, (pose.x, pose.y, pose.yaw, move.length, move.turn))
            travelled = length + abs(move.length)
            entry = (
                rank,
                spent,
                travelled,
                left,
                gear_after(move, gear),
                (end.x, end.y, end.yaw),
                way,
            )
            heapq.heappush(self.queue, entry)
        return 0

    @cython.cfunc
    def _area_after(
        self, pose: cython.pointer(Pose), step: Move, area: cython.double
    ) -> cython.double:
        """The overlap after one step, or infinity if the step breaks a rule."""
        outline, obstacles = self.course.outline, self.obstacles
        end = advanced(pose, step)
        if not (1 < end.x < obstacles.width - 1 and 1 < end.y < obstacles.height - 1):
            return INFINITY
        if self.course.weight_at(end.x, end.y) == INFINITY:
            source: Obstacles = obstacles if self.ground is None else self.ground
            row = cython.cast(cython.Py_ssize_t, end.y)
            cost = source.cells[row * source.width + cython.cast(cython.int, end.x)]
            if not self.crosses_band or (cost == 255 and source.unknown_barred):
                return INFINITY
            if source.touches(LETHAL_CELLS, box_round(end.x, end.y, 1e-4)):
                return INFINITY
        if self.ground is not None:
            return 0 if outline.passes(self.ground, pose, step) else INFINITY
        if outline.count and area < 1e-9:
            return 0 if outline.passes(obstacles, pose, step) else INFINITY
        overlap = overlap_at(outline, obstacles, cython.address(end), pose)
        if overlap.spreads or overlap.area > area + 1e-9 or overlap.depth > self.deepest:
            return INFINITY
        return overlap.area
