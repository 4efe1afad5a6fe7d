# cython: infer_types=True
"""Fits the best sequence of curves through a row of knots, skipping any that it likes.

Each knot tries curves from those 1, 2, 4, ... places before it, and keeps the least effort so far.
On a disc's route this finds most paths with no search. On a track, it irons out the zigzags.
"""

import cython
import numpy as np
from cython.cimports.astar_planner.robot.motion import (
    AT_REST,
    BACKWARD,
    FORWARD,
    Move,
    advanced,
    gear_after,
    pose_at,
)
from cython.cimports.astar_planner.robot.steering import DIRECT, FREE_END, FREE_START, MIXED, TIGHT
from cython.cimports.astar_planner.search.heading.course import Wish
from cython.cimports.astar_planner.search.heading.knots import Knot, Knots
from cython.cimports.libc.math import INFINITY, hypot, isnan

_ANY_GEAR = cython.declare(cython.int, FORWARD | BACKWARD | MIXED)
_LONGEST_GAP = cython.declare(cython.int, 24)  # Knots in a row that may be out of reach.


def fitted(row: Knots, gear: int, goals: list) -> tuple | None:
    """The best track to one of the goals and its effort, for a robot that arrives in this gear.

    A goal is (x, y, yaw), with a yaw of NaN if any will do.
    """
    row.knots.effort, row.knots.last_gear = 0, gear
    with cython.nogil:
        _link_knots(row)
    end = row.append(row.knots.pose, 0)
    row.count -= 1
    for x, y, yaw in goals:
        freedom: cython.int = FREE_END if isnan(yaw) else 0
        end.pose = pose_at(x, y, 0 if freedom else yaw)
        with cython.nogil:
            _link_end(row, end, freedom)
    return (_track(row, end), end.effort) if end.parent >= 0 else None


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _link_knots(row: Knots) -> cython.void:
    reached: cython.int = 0
    index: cython.int
    for index in range(1, row.count):
        knot = row.knots + index
        if index - reached > _LONGEST_GAP:
            return
        if not row.course.holds(cython.address(knot.pose)):
            continue
        _follow(row, knot)
        # Carrying on from where the last knot's curve began makes long straights.
        origin: cython.int = row.knots[reached].parent
        if origin > 0:
            _try(row, origin, knot, 0)
        skip: cython.int = 1
        misses: cython.int = 0
        # Long skips are dear, so only some knots try them, and not after two have missed.
        while skip < index and (skip <= 8 or (misses < 2 and index % (skip // 4) == 0)):
            if index - skip != origin:
                misses += not _try(row, index - skip, knot, 0)
            skip = skip + 1 if knot.parent < 0 and skip < 8 else 2 * skip
        if index <= _LONGEST_GAP or origin == 0:
            _try(row, 0, knot, 0)
        if knot.parent >= 0:
            reached = index


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _link_end(row: Knots, end: cython.pointer(Knot), freedom: cython.int) -> cython.void:
    _try(row, 0, end, freedom)
    index: cython.int
    for index in range(row.count - 1, max(row.count - _LONGEST_GAP, 0), -1):
        _try(row, index, end, freedom)
    index = end.parent
    while index > 0 and index == end.parent:
        index = row.knots[index].parent
        _try(row, index, end, freedom)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _follow(row: Knots, knot: cython.pointer(Knot)) -> cython.void:
    """Reach a knot by the track's own move."""
    before = row.knots + knot.source
    if before.effort == INFINITY or (knot.arrival.length == 0 and knot.arrival.turn == 0):
        return
    curve = cython.address(knot.curve)
    curve.count, curve.moves[0], curve.start_yaw = 1, knot.arrival, before.pose.yaw
    wish = Wish(0, 0, before.last_gear, AT_REST, INFINITY, INFINITY, True)
    curve.effort = row.course.checked_effort(
        cython.address(before.pose), curve, cython.address(wish)
    )
    if curve.effort < INFINITY:
        _adopt(row, knot, before - row.knots)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _try(
    row: Knots, parent: cython.int, knot: cython.pointer(Knot), freedom: cython.int
) -> cython.bint:
    """Reach a knot by a new curve, if that is the best way yet."""
    before = row.knots + parent
    distance = hypot(knot.pose.x - before.pose.x, knot.pose.y - before.pose.y)
    # A tie goes to the longer curve, which has fewer joints.
    spare = knot.effort - before.effort + (1e-6 if parent < knot.parent else -1e-6)
    if not distance * row.course.terrain.least_weight < spare:
        return False
    if parent == 0 and row.free_start:
        freedom |= FREE_START
    wish = Wish(_ANY_GEAR, freedom, before.last_gear, AT_REST, spare, INFINITY, True)
    if row.course.steering.spins:
        wish.gears |= DIRECT | TIGHT
    if parent and knot.gear:
        # Away from the ends, a long way round is never the best.
        wish.most_length = 1.6 * distance + row.spacing
        if before.run == knot.run and knot.gear <= BACKWARD:
            wish.gears = knot.gear | DIRECT
            if distance < 3 * row.spacing:
                wish.gears |= TIGHT
        else:
            wish.most_length = INFINITY
    if not row.course.connect(
        cython.address(before.pose), cython.address(knot.pose), wish, cython.address(knot.curve)
    ):
        return False
    _adopt(row, knot, parent)
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _adopt(row: Knots, knot: cython.pointer(Knot), parent: cython.int) -> cython.void:
    knot.parent = parent
    knot.effort = row.knots[parent].effort + knot.curve.effort
    knot.last_gear = row.knots[parent].last_gear
    for index in range(knot.curve.count):
        knot.last_gear = gear_after(knot.curve.moves[index], knot.last_gear)


@cython.cfunc
def _track(row: Knots, end: cython.pointer(Knot)) -> object:
    links = []
    index: cython.int = end - row.knots
    while index:
        links.append(index)
        index = row.knots[index].parent
    track = np.zeros((5 * len(links) + 1, 5))
    rows: cython.double[:, ::1] = track
    last: cython.int = 0
    for index in reversed(links):
        curve = cython.address(row.knots[index].curve)
        pose = row.knots[row.knots[index].parent].pose
        pose = pose_at(pose.x, pose.y, curve.start_yaw)
        for place in range(curve.count):
            move = curve.moves[place]
            if last and continues(Move(rows[last - 1, 3], rows[last - 1, 4]), move):
                last -= 1
            else:
                rows[last, 0], rows[last, 1], rows[last, 2] = pose.x, pose.y, pose.yaw
            rows[last, 3] += move.length
            rows[last, 4] += move.turn
            last += 1
            pose = advanced(cython.address(pose), move)
    rows[last, 0], rows[last, 1], rows[last, 2] = pose.x, pose.y, pose.yaw
    return track[: last + 1]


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
