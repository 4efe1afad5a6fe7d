# cython: infer_types=True
"""Finds the best chain of curves through a row of poses, skipping any that it likes.

The poses, or *knots*, come either from a disc's route or from a track that is to be improved. Each
knot tries curves from those 1, 2, 4, ... places before it, and keeps the least effort so far.
"""

import cython
import numpy as np
from cython.cimports.astar_planner.robot.motion import (
    AT_REST,
    BACKWARD,
    FORWARD,
    Move,
    Pose,
    advanced,
    allocated,
    gear_after,
    pose_at,
    scaled,
)
from cython.cimports.astar_planner.robot.obstacles import BARRED_RIM, LETHAL_RIM, box_round
from cython.cimports.astar_planner.robot.steering import (
    DIRECT,
    FREE_END,
    FREE_START,
    MIXED,
    TIGHT,
    Curve,
)
from cython.cimports.astar_planner.search.heading.course import Course, Wish
from cython.cimports.libc.math import INFINITY, M_PI, atan2, ceil, hypot, isnan
from cython.cimports.libc.stdlib import free

Knot = cython.struct(
    pose=Pose,
    arrival=Move,  # The track's own move to it, if it has one,
    source=cython.int,  # and the knot where that begins.
    gear=cython.int,  # The gear in which the row passes it.
    run=cython.int,  # How many stops lie before it in the row.
    effort=cython.double,
    parent=cython.int,
    curve=Curve,  # From the parent.
    last_gear=cython.int,
)

_ANY_GEAR = cython.declare(cython.int, FORWARD | BACKWARD | MIXED)
_LONGEST_GAP = cython.declare(cython.int, 24)  # Knots in a row that may be out of reach.


@cython.final
@cython.cclass
class Chain:
    """An end is (x, y, yaw), with a yaw of NaN if any will do. `gear` is the one at the start."""

    effort = cython.declare(cython.double, visibility="readonly")
    """That of the last track returned."""
    course: Course
    knots: cython.pointer(Knot)
    count: cython.int
    free_start: cython.bint
    gear: cython.int
    spacing: cython.double

    def __init__(self, course: Course, start: tuple, gear: int) -> None:
        self.course, self.gear, self.free_start = course, gear, isnan(start[2])
        self.spacing = 1.25 * course.step

    def __dealloc__(self) -> None:
        free(self.knots)

    def along(
        self, start: tuple, cells: cython.int[:, :], goals: list, backwards: cython.bint
    ) -> np.ndarray | None:
        """A track that roughly follows a route of (row, col), to the best of the goals."""
        stride = cython.cast(cython.int, self.spacing)
        last: cython.int = cells.shape[0] - 1
        self._begin(start, last // stride + 3)
        index: cython.int
        skipped: cython.int = 0
        for index in range(stride, last - stride // 2, stride):
            before, after = max(index - stride, 0), min(index + stride, last)
            yaw = atan2(cells[after, 0] - cells[before, 0], cells[after, 1] - cells[before, 1])
            pose = pose_at(cells[index, 1] + 1.5, cells[index, 0] + 1.5, yaw + M_PI * backwards)
            if self._is_idle(pose, min(index, last - index) // stride - 4, skipped):
                skipped += 1
            else:
                skipped = 0
                self._append(pose, Move(0, 0), BACKWARD if backwards else FORWARD)
        return self._solve(goals)

    def improved(
        self,
        start: tuple,
        track: cython.double[:, :],
        goals: list,
        fineness: cython.double,
        nudge: cython.double,
    ) -> np.ndarray | None:
        """The best track through poses on this one, which need not be clear or reach the ends.

        Knots are `fineness` times as close as on a route. More lie `nudge` cells to their side.
        """
        spacing = self.spacing / fineness
        moves = track.shape[0] - 1
        length = 0.0
        for row in range(moves):
            length += abs(track[row, 3])
        self._begin(start, 2 * (int(length / spacing) + moves) + 4)
        pose = pose_at(track[0, 0], track[0, 1], track[0, 2])
        if self.free_start or not same_pose(pose, self.knots.pose):
            self._append(pose, Move(0, 0), FORWARD if track[0, 3] >= 0 else BACKWARD)
        source: cython.int = self.count - 1
        for row in range(moves):
            pose = pose_at(track[row, 0], track[row, 1], track[row, 2])
            pieces = max(ceil(abs(track[row, 3]) / spacing), 1.0)
            piece = scaled(Move(track[row, 3], track[row, 4]), 1 / pieces)
            count = cython.cast(cython.int, pieces)
            skipped: cython.int = 0
            for index in range(1, count + 1):
                pose = advanced(cython.address(pose), piece)
                if self._is_idle(pose, min(index, count - index), skipped) and not piece.turn:
                    skipped += 1
                    continue
                self._append(pose, scaled(piece, skipped + 1), gear_after(piece, FORWARD))
                skipped = 0
                self.knots[self.count - 1].source = source
                source = self.count - 1
                if nudge and piece.length:
                    self._append_aside(pose, nudge)
        return self._solve(goals)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_idle(self, pose: Pose, from_ends: cython.int, skipped: cython.int) -> cython.bint:
        """Whether a knot can be left out: the path seldom bends in the open, far from any joint."""
        if from_ends <= 2 or skipped >= 5:
            return False
        if self.course.weight_at(pose.x, pose.y) > self.course.terrain.least_weight:
            return False
        box = box_round(pose.x, pose.y, self.course.padded.radius + self.course.step)
        return not (
            self.course.obstacles.touches(LETHAL_RIM, box)
            or self.course.obstacles.touches(BARRED_RIM, box_round(pose.x, pose.y, self.spacing))
        )

    @cython.cfunc
    def _begin(self, start: tuple, capacity: cython.size_t) -> cython.int:
        free(self.knots)
        self.knots = cython.NULL
        self.knots = cython.cast(
            cython.pointer(Knot), allocated(capacity * cython.sizeof(Knot), False)
        )
        self.count = 0
        self._append(pose_at(start[0], start[1], 0 if self.free_start else start[2]), Move(0, 0), 0)
        self.knots.effort, self.knots.last_gear = 0, self.gear
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _append(self, pose: Pose, arrival: Move, gear: cython.int) -> cython.void:
        knot = self.knots + self.count
        knot.pose, knot.arrival, knot.gear = pose, arrival, gear
        knot.effort, knot.parent, knot.run, knot.source = INFINITY, -1, 0, 0
        if self.count > 1:
            knot.run = (knot - 1).run + (gear != (knot - 1).gear)
        self.count += 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def _append_aside(self, pose: Pose, nudge: cython.double) -> cython.void:
        """Add a knot beside this one, if the ground is cheaper there."""
        x, y = -nudge * pose.sin, nudge * pose.cos
        left = self.course.weight_at(pose.x + x, pose.y + y)
        right = self.course.weight_at(pose.x - x, pose.y - y)
        if min(left, right) < self.course.weight_at(pose.x, pose.y):
            pose.x += x if left < right else -x
            pose.y += y if left < right else -y
            self._append(pose, Move(0, 0), self.knots[self.count - 1].gear)

    @cython.cfunc
    def _solve(self, goals: list) -> object:
        with cython.nogil:
            self._link_knots()
        end = self.knots + self.count
        self._append(self.knots.pose, Move(0, 0), 0)
        self.count -= 1
        for x, y, yaw in goals:
            freedom: cython.int = FREE_END if isnan(yaw) else 0
            end.pose = pose_at(x, y, 0 if freedom else yaw)
            with cython.nogil:
                self._link_end(end, freedom)
        self.effort = end.effort
        return self._track(end) if end.parent >= 0 else None

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _link_knots(self) -> cython.void:
        reached: cython.int = 0
        index: cython.int
        for index in range(1, self.count):
            knot = self.knots + index
            if index - reached > _LONGEST_GAP:
                return
            if not self.course.holds(cython.address(knot.pose)):
                continue
            self._follow(knot)
            # Carrying on from where the last knot's curve began makes long straights.
            origin: cython.int = self.knots[reached].parent
            if origin > 0:
                self._try(origin, knot, 0)
            skip: cython.int = 1
            misses: cython.int = 0
            # Long skips are dear, so only some knots try them, and not after two have missed.
            while skip < index and (skip <= 8 or (misses < 2 and index % (skip // 4) == 0)):
                if index - skip != origin:
                    misses += not self._try(index - skip, knot, 0)
                skip = skip + 1 if knot.parent < 0 and skip < 8 else 2 * skip
            if index <= _LONGEST_GAP or origin == 0:
                self._try(0, knot, 0)
            if knot.parent >= 0:
                reached = index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _link_end(self, end: cython.pointer(Knot), freedom: cython.int) -> cython.void:
        self._try(0, end, freedom)
        index: cython.int
        for index in range(self.count - 1, max(self.count - _LONGEST_GAP, 0), -1):
            self._try(index, end, freedom)
        index = end.parent
        while index > 0 and index == end.parent:
            index = self.knots[index].parent
            self._try(index, end, freedom)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _follow(self, knot: cython.pointer(Knot)) -> cython.void:
        """Reach a knot by the track's own move."""
        before = self.knots + knot.source
        if before.effort == INFINITY or (knot.arrival.length == 0 and knot.arrival.turn == 0):
            return
        curve = cython.address(knot.curve)
        curve.count, curve.moves[0], curve.start_yaw = 1, knot.arrival, before.pose.yaw
        wish = Wish(0, 0, before.last_gear, AT_REST, INFINITY, INFINITY, True)
        curve.effort = self.course.checked_effort(
            cython.address(before.pose), curve, cython.address(wish)
        )
        if curve.effort < INFINITY:
            self._adopt(knot, before - self.knots)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _try(
        self, parent: cython.int, knot: cython.pointer(Knot), freedom: cython.int
    ) -> cython.bint:
        """Reach a knot by a new curve, if that is the best way yet."""
        before = self.knots + parent
        distance = hypot(knot.pose.x - before.pose.x, knot.pose.y - before.pose.y)
        # A tie goes to the longer curve, which has fewer joints.
        spare = knot.effort - before.effort + (1e-6 if parent < knot.parent else -1e-6)
        if not distance * self.course.terrain.least_weight < spare:
            return False
        if parent == 0 and self.free_start:
            freedom |= FREE_START
        wish = Wish(_ANY_GEAR, freedom, before.last_gear, AT_REST, spare, INFINITY, True)
        if parent and knot.gear:
            # Away from the ends, a long way round is never the best.
            wish.most_length = 1.6 * distance + self.spacing
            if before.run == knot.run and knot.gear <= BACKWARD:
                wish.gears = knot.gear | DIRECT
                if distance < 3 * self.spacing:
                    wish.gears |= TIGHT
            else:
                wish.most_length = INFINITY
        if not self.course.connect(
            cython.address(before.pose), cython.address(knot.pose), wish, cython.address(knot.curve)
        ):
            return False
        self._adopt(knot, parent)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _adopt(self, knot: cython.pointer(Knot), parent: cython.int) -> cython.void:
        knot.parent = parent
        knot.effort = self.knots[parent].effort + knot.curve.effort
        knot.last_gear = self.knots[parent].last_gear
        for index in range(knot.curve.count):
            knot.last_gear = gear_after(knot.curve.moves[index], knot.last_gear)

    @cython.cfunc
    def _track(self, end: cython.pointer(Knot)) -> object:
        links = []
        index: cython.int = end - self.knots
        while index:
            links.append(index)
            index = self.knots[index].parent
        track = np.zeros((5 * len(links) + 1, 5))
        rows: cython.double[:, ::1] = track
        row: cython.int = 0
        for index in reversed(links):
            curve = cython.address(self.knots[index].curve)
            pose = self.knots[self.knots[index].parent].pose
            pose = pose_at(pose.x, pose.y, curve.start_yaw)
            for place in range(curve.count):
                move = curve.moves[place]
                if row and continues(Move(rows[row - 1, 3], rows[row - 1, 4]), move):
                    row -= 1
                else:
                    rows[row, 0], rows[row, 1], rows[row, 2] = pose.x, pose.y, pose.yaw
                rows[row, 3] += move.length
                rows[row, 4] += move.turn
                row += 1
                pose = advanced(cython.address(pose), move)
        rows[row, 0], rows[row, 1], rows[row, 2] = pose.x, pose.y, pose.yaw
        return track[: row + 1]


@cython.cfunc
@cython.exceptval(check=False)
def continues(one: Move, other: Move) -> cython.bint:
    """Whether two moves in a row are parts of one."""
    return (
        one.length * other.length + one.turn * other.turn > 0
        and (one.turn == 0) == (other.turn == 0)
        and abs(one.length * other.turn - one.turn * other.length)
        <= 1e-9 * abs(one.length * other.turn)
    )


@cython.cfunc
@cython.exceptval(check=False)
def same_pose(a: Pose, b: Pose) -> cython.bint:
    return hypot(a.x - b.x, a.y - b.y) < 1e-6 and hypot(a.cos - b.cos, a.sin - b.sin) < 1e-9
