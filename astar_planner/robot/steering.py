# cython: infer_types=True
"""The curves that join two poses in open space: Dubins's, Reeds and Shepp's, and those with spins.

Each curve turns along a circle through the start, does something in the middle, and turns along a
circle through the goal. The distance between those two circles alone settles the middle. The first
turn then points the middle at the second circle, and the last turn makes up the goal's yaw.

A radius is positive for a circle on the robot's left. A spin is a turn on a circle of radius 0.
"""

import cython
from cython.cimports.astar_planner.robot.motion import (
    AT_REST,
    BACKWARD,
    FORWARD,
    Move,
    Pose,
    gear_after,
    wrapped,
)
from cython.cimports.libc.math import M_PI, M_PI_2, acos, asin, atan2, cos, sin, sqrt

_NO_TURN = cython.declare(cython.double, 1e-7)  # Radians that are only rounding.
_NO_LENGTH = cython.declare(cython.double, 1e-5)  # Cells.

# Two circles, the way from the first one's centre to the second's, and the moves between them.
Link = cython.struct(
    first=cython.double,
    last=cython.double,
    distance=cython.double,
    bearing=cython.double,
    middle=Move[3],
    count=cython.int,
)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def link_of(sheaf: cython.pointer(Sheaf), first: cython.double, last: cython.double) -> Link:
    x = sheaf.goal.x - last * sheaf.goal.sin
    y = sheaf.goal.y + last * sheaf.goal.cos - first
    link = cython.declare(Link)
    link.first, link.last, link.count = first, last, 0
    link.middle[0] = link.middle[1] = link.middle[2] = Move(0, 0)
    link.distance = sqrt(x * x + y * y)
    link.bearing = atan2(y, x) if link.distance > _NO_LENGTH else 0.0
    return link


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def turn_on(radius: cython.double, angle: cython.double, gear: cython.int) -> Move:
    """The turn by `angle` in this gear, or the shorter way round if the gear is MIXED."""
    angle = wrapped(angle)
    if abs(angle) < _NO_TURN:
        return Move(0, 0)
    if gear != MIXED and radius != 0 and (radius * angle > 0) != (gear == FORWARD):
        angle += 2 * M_PI if angle < 0 else -2 * M_PI
    return Move(radius * angle, angle)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def extend(curve: cython.pointer(Curve), move: Move) -> cython.void:
    if abs(move.length) > _NO_LENGTH or move.turn != 0:
        curve.moves[curve.count] = move
        curve.count += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add(
    sheaf: cython.pointer(Sheaf),
    link: cython.pointer(Link),
    bearing: cython.double,
    gear: cython.int,
) -> cython.void:
    """Complete a middle that, begun at yaw 0, would put the last circle at this bearing."""
    if not sheaf.gears & gear:
        return
    curve = sheaf.curves + sheaf.count
    sheaf.count += 1
    curve.count, curve.start_yaw = 0, sheaf.start_yaw
    yaw = link.bearing - bearing
    if sheaf.freedom & FREE_START:
        curve.start_yaw += yaw
    else:
        extend(curve, turn_on(link.first, yaw, gear))
    for index in range(link.count):
        extend(curve, link.middle[index])
        yaw += link.middle[index].turn
    if not sheaf.freedom & FREE_END:
        extend(curve, turn_on(link.last, sheaf.goal.yaw - yaw, gear))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_tangents(
    sheaf: cython.pointer(Sheaf), first: cython.double, last: cython.double
) -> cython.void:
    """Turn, straight, turn."""
    x = sheaf.goal.x - last * sheaf.goal.sin
    y = sheaf.goal.y + last * sheaf.goal.cos - first
    shift = last - first
    squared = x * x + y * y - shift * shift
    if squared < -1e-7:
        return
    link = cython.declare(Link)
    link.first, link.last, link.count = first, last, 1
    length = sqrt(max(squared, 0.0))
    gear: cython.int
    for gear in range(FORWARD, BACKWARD + 1):
        straight = length if gear == FORWARD else -length
        # The robot's heading on the straight, times the squared distance between the circles.
        ahead, left = x * straight + y * shift, y * straight - x * shift
        if abs(x) + abs(y) < _NO_LENGTH:
            ahead, left = 1, 0
        if not sheaf.gears & (gear | MIXED):
            continue
        if sheaf.gears & DIRECT:
            slack = _NO_TURN * (abs(ahead) + abs(left))
            sense = 1 if gear == FORWARD else -1
            onward = ahead * sheaf.goal.sin - left * sheaf.goal.cos
            if (
                min(
                    sense * first * left + slack * abs(first),
                    sense * last * onward + slack * abs(last),
                )
                < 0
            ):
                continue
        link.bearing = atan2(left, ahead)
        link.middle[0] = Move(straight, 0)
        add(sheaf, cython.address(link), 0, gear)
        add(sheaf, cython.address(link), 0, MIXED)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_three_turns(sheaf: cython.pointer(Sheaf), radius: cython.double) -> cython.void:
    link = link_of(sheaf, radius, radius)
    if not _NO_LENGTH < link.distance <= 4 * abs(radius):
        return
    angle = 2 * asin(link.distance / (4 * abs(radius)))
    link.count = 1
    shift: cython.int
    for _ in range(2):
        angle = -angle
        bearing = angle / 2 + (M_PI if angle * radius > 0 else 0.0)
        for shift in range(3):
            link.middle[0] = turn_on(-radius, angle, 1 << shift)
            add(sheaf, cython.address(link), bearing, 1 << shift)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_shunt(
    sheaf: cython.pointer(Sheaf),
    link: cython.pointer(Link),
    one: cython.double,
    straight: cython.double,
    other: cython.double,
) -> cython.void:
    """Add a middle of a turn, a straight and a turn, and the same in the opposite gears.

    The angles and the straight are as for a first circle of radius 1 on the left.
    """
    radius = link.first
    side = 1.0 if radius > 0 else -1.0
    link.count = 3
    for _ in range(2):
        one, straight, other = -one, -straight, -other
        # Each turn of the middle is on the other side from the end circle that it touches.
        link.middle[0] = Move(-radius * side * one, side * one)
        link.middle[1] = Move(abs(radius) * straight, 0)
        link.middle[2] = Move(-link.last * side * other, side * other)
        last = link.last / radius
        run = straight * cos(one) + (last - 1) * sin(one) - 2 * last * sin(one + other)
        rise = straight * sin(one) - (last - 1) * cos(one) + 2 * last * cos(one + other) - 2
        add(sheaf, link, side * atan2(rise, run), MIXED)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_shunts(sheaf: cython.pointer(Sheaf), radius: cython.double) -> cython.void:
    """Reeds and Shepp's curves of four and five moves."""
    same, opposite = link_of(sheaf, radius, radius), link_of(sheaf, radius, -radius)
    distance = same.distance / abs(radius)
    if distance >= 2:
        straight = 2 - sqrt(distance * distance - 4)
        add_shunt(sheaf, cython.address(same), M_PI_2, straight, 0)
        add_shunt(sheaf, cython.address(same), 0, straight, M_PI_2)
    link = cython.address(opposite)
    distance = opposite.distance / abs(radius)
    if distance <= 2:
        angle = acos((2 + distance) / 4)
        add_shunt(sheaf, link, angle, 0, angle)
        return
    if distance <= 6:
        angle = acos((20 - distance * distance) / 16)
        add_shunt(sheaf, link, angle, 0, -angle)
    add_shunt(sheaf, link, M_PI_2, 2 - distance, 0)
    add_shunt(sheaf, link, 0, distance - 2, M_PI_2)
    add_shunt(sheaf, link, M_PI_2, 4 - sqrt(distance * distance - 4), -M_PI_2)


class Steering:
    """How a robot may move, and what it would rather not do. Effort is cost plus penalties."""

    def __init__(
        self, turning_radius: float, size: float, reverses: bool, reverse_penalty: float
    ) -> None:
        """Lengths are in cells. A robot that spins also drives arcs, of a radius like its size."""
        self.spins = turning_radius == 0
        self.radius = turning_radius or size
        self.reverses, self.reverse_penalty = reverses, reverse_penalty
        # A robot that spins can avoid most stops at no cost. A car's save it much of a loop.
        self.stop_penalty = (0.5 if self.spins else 0.06) * max(self.radius, size)
        self.turn_penalty = 0.1 * self.radius

    def steadier(self, widening: float = 1.0) -> Steering:
        """The same for a robot under way, which is loath to stop, with turns this much wider."""
        steering: Steering = Steering(
            self.radius * widening, 0, self.reverses, self.reverse_penalty
        )
        steering.spins, steering.stop_penalty = self.spins, max(self.stop_penalty, self.radius)
        return steering

    def effort(self, move, cost, gear):
        """The effort of a move that has this cost, after one in this gear."""
        if move.length < 0:
            cost *= self.reverse_penalty
        if move.length != 0 and gear != AT_REST and gear != gear_after(move, gear):
            cost += self.stop_penalty
        if abs(move.length) < 0.999 * abs(move.turn) * self.radius and not self.spins:
            cost += abs(move.length)  # It is a kept track's, and tighter than is now wanted.
        return cost + self.turn_penalty * abs(move.turn)

    def join(self, start, goal, gears, freedom, sheaf):
        """Fill the sheaf with the curves from `start` to `goal` in this set of gears."""
        x, y = goal.x - start.x, goal.y - start.y
        sheaf.goal = Pose(
            x * start.cos + y * start.sin,
            y * start.cos - x * start.sin,
            goal.yaw - start.yaw,
            goal.cos * start.cos + goal.sin * start.sin,
            goal.sin * start.cos - goal.cos * start.sin,
        )
        sheaf.count, sheaf.freedom, sheaf.start_yaw = 0, freedom, start.yaw
        sheaf.gears = gears if self.reverses else gears & ~(BACKWARD | MIXED) | FORWARD
        if self.spins:
            sheaf.gears &= ~MIXED
        first: cython.int
        last: cython.int
        if sheaf.gears & DIRECT and not sheaf.gears & TIGHT:
            for first in range(4):
                add_tangents(
                    sheaf, (1 - (first & 2)) * self.radius, (1 - 2 * (first & 1)) * self.radius
                )
            return
        for first in range(-1, 2):
            for last in range(-1, 2):
                if may_turn(self, first, freedom & FREE_START) and may_turn(
                    self, last, freedom & FREE_END
                ):
                    add_tangents(sheaf, first * self.radius, last * self.radius)
                    if self.spins and first and last:
                        add_tangents(sheaf, first * self.radius / 3, last * self.radius / 3)
            if first and not (freedom or self.spins or sheaf.gears & DIRECT):
                add_three_turns(sheaf, first * self.radius)
                if sheaf.gears & MIXED:
                    add_shunts(sheaf, first * self.radius)

    def curves(self, start: tuple, goal: tuple) -> list:
        """Every curve between two (x, y, yaw), each as a list of (length, turn)."""
        sheaf = cython.declare(Sheaf)
        a = Pose(start[0], start[1], start[2], cos(start[2]), sin(start[2]))
        b = Pose(goal[0], goal[1], goal[2], cos(goal[2]), sin(goal[2]))
        gears = FORWARD | BACKWARD | MIXED
        self.join(cython.address(a), cython.address(b), gears, 0, cython.address(sheaf))
        found = []
        for index in range(sheaf.count):
            moves = sheaf.curves[index].moves
            found.append(
                [(moves[k].length, moves[k].turn) for k in range(sheaf.curves[index].count)]
            )
        return found


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def may_turn(steering: Steering, side: cython.int, free: cython.bint) -> cython.bint:
    """Whether a curve may end by turning to this side, where side 0 is a spin."""
    return side == 0 if free else side != 0 or steering.spins
