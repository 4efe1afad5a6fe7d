# cython: annotation_typing=True
"""Curves in place of corners.

Think of a springy rod, laid along the path and tied to each bead by a weak spring. It follows the
straight runs, and spreads each corner over a few `scale`s. Its points p are those with the least
energy, where d is the way from a bead to its point:

    sum of  |p[i-1] - 2 p[i] + p[i+1]|^2      for bending
          + tension * |d[i+1] - d[i]|^2       for leaving the path's direction
          + spring[i] * |d[i] - shift[i]|^2   for leaving the path

Each point's equation involves two neighbours on either side, so one pass forwards and one back
solve them all. Wherever the rod then breaks a limit, one point is *pinned*: its spring is made
stronger, and shifted clear of the cell in the way. The rod is solved again round the pin. It swings
wide of that cell and stays a curve, so a corner is only as sharp as its room dictates.
"""

import cython
from cython.cimports.astar_planner.planning.smoothing.chain import (
    Bead,
    allocate,
    is_corner,
    new_chain,
)
from cython.cimports.astar_planner.planning.smoothing.ground import (
    DEAR_MARGIN,
    MARGIN,
    Ground,
    Square,
)
from cython.cimports.libc.math import INFINITY, fabs, sqrt
from cython.cimports.libc.stdlib import free

TENSION = cython.declare(cython.double, 0.25)  # Over scale^2. Damps the swing out before a turn.
REACH = cython.declare(cython.double, 3.5)  # Scales within which a corner or a pin moves the rod.
PIN = cython.declare(cython.double, 8)  # Over scale^3. A few times as stiff as the rod itself.
PIN_GAP = cython.declare(cython.double, 2)  # Scales of rod that take one new pin in a round.
MOST_ROUNDS = cython.declare(cython.int, 8)
# Shares of the margin from a blocked cell. The first round asks for nearly all of it, and each
# later one for half as much: holding on to the margin in a tight place would kink the rod.
WANTED = cython.declare(cython.double, 0.9)
NEEDED = cython.declare(cython.double, 0.25)

# The pass forwards leaves p[i] = (x, y) - next * p[i+1] - after * p[i+2].
Equation = cython.struct(x=cython.double, y=cython.double, next=cython.double, after=cython.double)
# `due` is the round in which the rod is to be solved round this spring.
Spring = cython.struct(
    stiffness=cython.float, shift_x=cython.float, shift_y=cython.float, due=cython.int
)
# `pull` is how far the rod's point has to move.
Pin = cython.struct(
    index=cython.Py_ssize_t, shift_x=cython.double, shift_y=cython.double, pull=cython.double
)


def bent(ground, path, scale):
    """The rod along an evenly spaced path. `scale` is in beads."""
    curve = new_chain(path.count)
    rod: Rod = Rod.__new__(Rod)
    rod.ground, rod.scale, rod.last = ground, scale, path.count - 1
    rod.beads, rod.points = path.beads, curve.beads
    rod.springs = cython.cast(cython.pointer(Spring), allocate(path.count * cython.sizeof(Spring)))
    rod.equations = cython.cast(
        cython.pointer(Equation), allocate(path.count * cython.sizeof(Equation))
    )
    stiffness: cython.float = 1 / (scale * scale * scale * scale)
    index: cython.Py_ssize_t
    for index in range(path.count):
        rod.points[index] = path.beads[index]
        bead: cython.pointer(Bead) = path.beads + index
        # Even a straight run may have to bend away from a blocked cell beside an end.
        due: cython.int = 0 < index < rod.last and (is_corner(bead) or bead.margin < 0.99 * MARGIN)
        rod.springs[index] = Spring(stiffness, 0, 0, due)
    rod.settle(1, rod.last - 1, 1)
    return curve


@cython.final
@cython.cclass
class Rod:
    """Its points 0 and `last` stay on the path's ends."""

    ground: Ground
    scale: cython.double
    last: cython.Py_ssize_t
    beads: cython.pointer(Bead)
    points: cython.pointer(Bead)
    springs: cython.pointer(Spring)
    equations: cython.pointer(Equation)

    def __dealloc__(self):
        free(self.springs)
        free(self.equations)

    @cython.cfunc
    @cython.exceptval(-1)
    def settle(
        self, index: cython.Py_ssize_t, stop: cython.Py_ssize_t, round: cython.int
    ) -> cython.int:
        """Solve round the springs from `index` to `stop` that are due, and again round new pins."""
        reach: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, REACH * self.scale) + 1
        while index <= stop:
            if self.springs[index].due != round:
                index += 1
                continue
            # Springs whose reaches overlap are solved together.
            low: cython.Py_ssize_t = max(index - reach, 1)
            latest: cython.Py_ssize_t = index
            while index <= min(latest + 2 * reach, stop):
                latest = index if self.springs[index].due == round else latest
                index += 1
            high: cython.Py_ssize_t = min(latest + reach, self.last - 1)
            self.solve(low, high)
            self.ground.spend(high - low)
            if round < MOST_ROUNDS and self.pin_faults(low - 1, high, round):
                self.settle(low - 1, high + 1, round + 1)
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def solve(self, low: cython.Py_ssize_t, high: cython.Py_ssize_t) -> cython.void:
        """Move the points from `low` to `high` to their least energy, with the others held."""
        points: cython.pointer(Bead) = self.points
        tension: cython.double = TENSION / (self.scale * self.scale)
        coupling: cython.double = -4 - tension  # Of neighbours; that of points two apart is 1.
        # At the path's ends the rod is free to turn, as if it went on straight for one more point.
        near: Equation = held(points + low - 1)
        far: Equation = (
            held(points + low - 2) if low > 1 else Equation(2 * near.x, 2 * near.y, 0, 1)
        )
        index: cython.Py_ssize_t
        for index in range(low, high + 1):
            bead: cython.pointer(Bead) = self.beads + index
            spring: Spring = self.springs[index]
            x: cython.double = spring.stiffness * (bead.x + spring.shift_x)
            y: cython.double = spring.stiffness * (bead.y + spring.shift_y)
            x -= tension * ((bead - 1).x - 2 * bead.x + (bead + 1).x)
            y -= tension * ((bead - 1).y - 2 * bead.y + (bead + 1).y)
            link: cython.double = coupling - far.next
            own: cython.pointer(Equation) = self.equations + index
            own.after = 1 / (6 + 2 * tension + spring.stiffness - far.after - link * near.next)
            own.next = (coupling - link * near.after) * own.after
            own.x = (x - far.x - link * near.x) * own.after
            own.y = (y - far.y - link * near.y) * own.after
            far, near = near, own[0]
        if high == self.last - 1:
            free_end: cython.double = 1 / (1 - near.after)
            self.equations[high] = Equation(
                near.x * free_end, near.y * free_end, (near.next + 2 * near.after) * free_end, 0
            )

        near, far = held(points + high + 1), held(points + min(high + 2, self.last))
        right: cython.double = self.ground.width - 0.51
        top: cython.double = self.ground.height - 0.51
        for index in range(high, low - 1, -1):
            own = self.equations + index
            x = own.x - own.after * far.x - own.next * near.x
            y = own.y - own.after * far.y - own.next * near.y
            far.x, far.y, near.x, near.y = near.x, near.y, x, y
            # A point off the map is kept in the lethal border, where it is found to be at fault.
            points[index].x, points[index].y = min(max(x, 0.51), right), min(max(y, 0.51), top)

    @cython.cfunc
    @cython.exceptval(check=False)
    def pin_faults(
        self, low: cython.Py_ssize_t, high: cython.Py_ssize_t, round: cython.int
    ) -> cython.bint:
        """Of each short run of steps that break a limit, pin the worst. Tell whether any did."""
        ground: Ground = self.ground
        strictness: cython.double = max(WANTED / (1 << round - 1), NEEDED)
        cell = cython.declare(Square)
        worst: Pin = Pin(0, 0, 0, -INFINITY)
        run_end: cython.Py_ssize_t = -1
        index: cython.Py_ssize_t
        for index in range(low, high + 1):
            step: cython.pointer(Bead) = self.points + index
            if not is_plainly_clear(ground, step) and ground.find_obstacle(
                step, strictness, cython.address(cell)
            ):
                if index > run_end:
                    run_end = min(index + cython.cast(cython.int, PIN_GAP * self.scale), high)
                pin: Pin = self.pin_against(cell, index, strictness)
                worst = pin if pin.pull > worst.pull else worst
            if index == run_end:
                spring: cython.pointer(Spring) = self.springs + worst.index
                # A pin that has to be set again was too weak.
                stiffness: cython.double = 4 * spring.stiffness + PIN / self.scale**3
                spring[0] = Spring(stiffness, worst.shift_x, worst.shift_y, round + 1)
                worst.pull = -INFINITY
        return run_end >= 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def pin_against(self, cell: Square, index: cython.Py_ssize_t, strictness: cython.double) -> Pin:
        """The pin that would take the step after point `index` clear of this cell."""
        step: cython.pointer(Bead) = self.points + index
        dx: cython.double = step[1].x - step.x
        dy: cython.double = step[1].y - step.y
        if (cell.x - step.x - dx / 2) * dx + (cell.y - step.y - dy / 2) * dy > 0:
            index += 1  # The step's other end is nearer to the cell.
        index = min(max(index, 1), self.last - 1)
        bead: cython.pointer(Bead) = self.beads + index
        point: cython.pointer(Bead) = self.points + index

        # (x, y) is the unit vector across the rod that points from the cell towards the path.
        gap: cython.double = (bead.y - cell.y) * dx - (bead.x - cell.x) * dy
        unit: cython.double = (1 if gap > 0 else -1) / (sqrt(dx * dx + dy * dy) + 1e-12)
        x: cython.double = -dy * unit
        y: cython.double = dx * unit
        # The pin aims for more than is asked, since it gives way a little.
        margin: cython.double = bead.margin * min(2 * strictness, 1.0)
        if cell.weight < INFINITY:
            margin = min(margin, 2.5 * DEAR_MARGIN)
        # The cell may lie deep in an obstacle, so the pin goes at most one cell towards it.
        shift: cython.double = max((0.5 + margin) * (fabs(x) + fabs(y)) - gap * unit, -1.0)
        pull: cython.double = shift + (bead.x - point.x) * x + (bead.y - point.y) * y
        return Pin(index, shift * x, shift * y, pull)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def held(point: cython.pointer(Bead)) -> Equation:
    return Equation(point.x, point.y, 0, 0)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_plainly_clear(ground: Ground, step: cython.pointer(Bead)) -> cython.bint:
    """Whether the four cells round the step's middle are within its limit, as they mostly are."""
    x: cython.Py_ssize_t = int((step.x + step[1].x - 1) / 2)
    y: cython.Py_ssize_t = int((step.y + step[1].y - 1) / 2)
    cell: cython.p_uchar = ground.cells + y * ground.width + x
    weight: cython.p_double = ground.weight
    dearest: cython.double = max(
        max(weight[cell[0]], weight[cell[1]]),
        max(weight[cell[ground.width]], weight[cell[ground.width + 1]]),
    )
    return dearest <= step.limit
