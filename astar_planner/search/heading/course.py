# cython: infer_types=True
"""One robot on one terrain: what a move costs, whether it is allowed, and the best curve."""

import cython
from cython.cimports.astar_planner.robot.motion import (
    AT_REST,
    Move,
    Pose,
    advanced,
    gear_after,
    pose_at,
    scaled,
)
from cython.cimports.astar_planner.robot.obstacles import (
    BARRED_RIM,
    LETHAL_CELLS,
    Obstacles,
    box_round,
)
from cython.cimports.astar_planner.robot.outline import Outline, stroke_of
from cython.cimports.astar_planner.robot.steering import FREE_START, Curve, Steering
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY, M_PI, ceil, cos, isnan, sin

from astar_planner.robot.outline import LONGEST_PIECE

_LONGEST_PIECE = cython.declare(cython.double, LONGEST_PIECE)
# The extra effort of each cell of the way where the padded outline is not clear.
_GRAZING_PENALTY = cython.declare(cython.double, 0.15)
_MOST_TRIES = cython.declare(cython.int, 6)  # Curves between two poses that are weighed.


class Course:
    def __init__(
        self, terrain: Terrain, outline: Outline, padded: Outline, steering: Steering, walled: bool
    ) -> None:
        """`padded` is the outline with the clearance that a path should keep where it can."""
        self.terrain, self.outline, self.padded, self.steering = terrain, outline, padded, steering
        # The length of the search's coarsest moves.
        self.step = max(0.4 * steering.radius, min(0.6 * outline.radius, 16.0), 4.0)
        span = 3 * (padded.radius + _LONGEST_PIECE)
        self.obstacles = Obstacles(
            terrain.grid.cells, terrain.weight[255] == INFINITY, walled, span
        )

    def steered_by(self, steering: Steering) -> Course:
        other: Course = Course.__new__(Course)
        other.terrain, other.outline, other.padded = self.terrain, self.outline, self.padded
        other.obstacles, other.step, other.steering = self.obstacles, self.step, steering
        return other

    def has_room(self, x: float, y: float, yaw: float) -> bool:
        """Whether the robot may stand at a pose; with a yaw of NaN, at one of 64 yaws."""
        if self.weight_at(x, y) == INFINITY:
            return False
        turn: cython.int
        for turn in range(64 if isnan(yaw) else 1):
            pose = pose_at(x, y, turn * M_PI / 32 if isnan(yaw) else yaw)
            if self.holds(cython.address(pose)):
                return True
        return False

    def in_sight(self, x0: float, y0: float, x1: float, y1: float) -> bool:
        """Whether the line between two points on the map crosses no lethal cell."""
        steps = cython.cast(cython.int, 4 * (abs(x1 - x0) + abs(y1 - y0))) + 1
        for step in range(steps):
            box = box_round(x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps, 0)
            if self.obstacles.touches(LETHAL_CELLS, box):
                return False
        return True

    def weight_at(self, x, y):
        if not (0 <= x < self.terrain.width and 0 <= y < self.terrain.height):
            return INFINITY
        row = cython.cast(cython.Py_ssize_t, y)
        return self.terrain.weight[
            self.terrain.cells[row * self.terrain.width + cython.cast(cython.int, x)]
        ]

    def cost(self, pose, move):
        """The centre's weight along a move, sampled about once a cell."""
        count = cython.cast(cython.int, ceil(abs(move.length)))
        if not count:
            return 0
        step = move.length / count
        x, y = pose.x + step * pose.cos / 2, pose.y + step * pose.sin / 2
        run, rise, turn_cos, turn_sin = step * pose.cos, step * pose.sin, 1.0, 0.0
        if move.turn:
            turn_cos, turn_sin = cos(move.turn / count), sin(move.turn / count)
        total = 0.0
        for _ in range(count):
            total += self.weight_at(x, y)
            if total == INFINITY:
                break
            run, rise = run * turn_cos - rise * turn_sin, run * turn_sin + rise * turn_cos
            x += run
            y += rise
        self.obstacles.charge(count + 20)
        return total * abs(step)

    def holds(self, pose):
        return (
            self.weight_at(pose.x, pose.y) < INFINITY
            and not self.obstacles.touches(BARRED_RIM, box_round(pose.x, pose.y, self._margin()))
            and self.outline.fits(self.obstacles, pose)
        )

    def _margin(self):
        """The centre's. With none at all, it could slip along the line between two barred cells."""
        return max(self.outline.margin, 1e-11)

    def allows(self, pose, move):
        """Whether the centre and the body stay clear in a move from a pose that holds."""
        return self._centre_passes(pose, move) and self.outline.passes(self.obstacles, pose, move)

    def _centre_passes(self, pose, move):
        if move.length:
            pieces = ceil(max(abs(move.length) / _LONGEST_PIECE, abs(move.turn) / 0.8))
            piece = scaled(move, 1 / pieces)
            here = pose[0]
            for _ in range(cython.cast(cython.int, pieces)):
                end = advanced(cython.address(here), piece)
                stroke = stroke_of(cython.address(here), cython.address(end), piece, 0, 0)
                if self.obstacles.stops(BARRED_RIM, cython.address(stroke), self._margin()):
                    return False
                here = end
        return True

    def connect(self, start, goal, wish, best):
        """Find the clear curve of least effort that meets the wish, if there is one."""
        sheaf = cython.address(self.sheaf)
        self.steering.join(start, goal, wish.gears, wish.freedom, sheaf)
        self.obstacles.charge(40 * sheaf.count)
        for index in range(sheaf.count):
            curve: cython.pointer(Curve) = sheaf.curves + index
            curve.effort = self.effort(start, curve, cython.address(wish), False)
        found: cython.bint = False
        tries: cython.int = _MOST_TRIES
        if self.steering.spins and sheaf.goal.x**2 + sheaf.goal.y**2 > (4 * self.step) ** 2:
            tries = 2  # They all run along much the same line.
        for _ in range(tries):
            # Curves come up by their effort in free space.
            curve = cython.NULL
            least = wish.most_effort
            for index in range(sheaf.count):
                if sheaf.curves[index].effort < least:
                    curve, least = sheaf.curves + index, sheaf.curves[index].effort
            if not curve:
                break
            effort = self.checked_effort(start, curve, cython.address(wish))
            if effort < wish.most_effort:
                best[0] = curve[0]
                best.effort = wish.most_effort = effort
                found = True
            curve.effort = INFINITY
        return found

    def effort(self, start, curve, wish, weighed):
        """A curve's effort on the map if `weighed`, and otherwise the least that it could be."""
        pose = start[0]
        if weighed and wish.freedom & FREE_START:
            pose = pose_at(pose.x, pose.y, curve.start_yaw)
        total, length, gear = 0.0, 0.0, wish.gear_before
        for index in range(curve.count):
            move: Move = curve.moves[index]
            length += abs(move.length)
            cost = abs(move.length) * self.terrain.least_weight
            if weighed:
                cost = self.cost(cython.address(pose), move)
                pose = advanced(cython.address(pose), move)
            total += self.steering.effort(move, cost, gear)
            gear = gear_after(move, gear)
            if total >= wish.most_effort or length > wish.most_length:
                return INFINITY
        if gear != wish.gear_after and gear != AT_REST and wish.gear_after != AT_REST:
            total += self.steering.stop_penalty
        return total

    def checked_effort(self, start, curve, wish):
        """A curve's effort, or infinity if it is too much or the curve is not clear."""
        effort = self.effort(start, curve, wish, True)
        if effort >= wish.most_effort:
            return INFINITY
        pose: Pose = start[0]
        here = cython.address(pose)
        if wish.freedom & FREE_START:
            pose = pose_at(pose.x, pose.y, curve.start_yaw)
            if not self.outline.fits(self.obstacles, here):
                return INFINITY
        padded_fits: cython.bint = wish.cautious and self.padded.fits(self.obstacles, here)
        for index in range(curve.count):
            move: Move = curve.moves[index]
            if not self._centre_passes(here, move):
                return INFINITY
            if padded_fits and self.padded.passes(self.obstacles, here, move):
                # A convex outline lies within its padded one. A notch may not.
                if not (self.outline.convex or self.outline.passes(self.obstacles, here, move)):
                    return INFINITY
                pose = advanced(here, move)
                continue
            if not self.outline.passes(self.obstacles, here, move):
                return INFINITY
            if wish.cautious:
                effort += _GRAZING_PENALTY * self._grazed_length(here, move)
            pose = advanced(here, move)
            padded_fits = wish.cautious and self.padded.fits(self.obstacles, here)
        return effort

    def _grazed_length(self, pose, move):
        """Roughly how much of a move the padded outline does not clear."""
        length = max(abs(move.length), abs(move.turn) * self.outline.radius)
        pieces = ceil(length / self.step)
        if pieces < 2:
            return length
        piece, here, grazed = scaled(move, 1 / pieces), pose[0], 0.0
        for _ in range(cython.cast(cython.int, pieces)):
            grazed += not (
                self.padded.fits(self.obstacles, cython.address(here))
                and self.padded.passes(self.obstacles, cython.address(here), piece)
            )
            here = advanced(cython.address(here), piece)
        return length * grazed / pieces
