# cython: annotation_typing=True
"""Straight runs in place of a route's staircase.

A shortcut moves the beads between its ends onto the line that joins them. No bead is added or
dropped, so each keeps the limits of its own part of the route.

A sweep takes the longest shortcut from one bead. What stops it from being longer is mostly a cell
that it grazes, and a taut string would turn just there. So the next shortcut begins at the bead
beside that cell. One sweep in each direction leaves the path very nearly taut.
"""

import cython
from cython.cimports.astar_planner.planning.smoothing.chain import Bead, allocate, distance
from cython.cimports.astar_planner.planning.smoothing.ground import Ground, cell_at
from cython.cimports.libc.stdlib import free

KEPT = cython.declare(cython.double, 0.5)  # The share of the saved length that must stay saved.
SHORTEST = cython.declare(cython.Py_ssize_t, 8)  # Beads. Bending irons out anything shorter.
PRECISION = cython.declare(cython.Py_ssize_t, 32)  # A shortcut may fall short by one part in this.
# The next shortcut begins at least one part in this along, which keeps the time linear.
LEAST_ADVANCE = cython.declare(cython.Py_ssize_t, 4)

Total = cython.struct(length=cython.double, cost=cython.double)


def take_shortcuts(ground, route):
    """Straighten the route in place, and return what it cost before."""
    steps: cython.Py_ssize_t = route.count - 1
    sweep: Sweep = Sweep.__new__(Sweep)
    sweep.ground = ground
    sweep.totals = cython.cast(cython.pointer(Total), allocate(route.count * cython.sizeof(Total)))
    sweep.begin(route.beads, steps, 1)
    cost: cython.double = sweep.totals[0].cost
    if sweep.is_shortcut(0, steps):
        sweep.straighten(0, steps)
    else:
        sweep.run()
        sweep.begin(route.beads + steps, steps, -1)
        sweep.run()
    return cost


@cython.final
@cython.cclass
class Sweep:
    """Beads are numbered from 0 to `last` in the direction of the sweep."""

    ground: Ground
    first: cython.pointer(Bead)
    last: cython.Py_ssize_t
    onward: cython.Py_ssize_t
    totals: cython.pointer(Total)  # From each bead to the last.
    abreast: cython.pointer(Bead)  # Of the cell that stopped the latest shortcut, if one did.

    def __dealloc__(self):
        free(self.totals)

    @cython.cfunc
    @cython.exceptval(-1)
    def begin(
        self, first: cython.pointer(Bead), last: cython.Py_ssize_t, onward: cython.Py_ssize_t
    ) -> cython.int:
        self.first, self.last, self.onward = first, last, onward
        self.totals[last] = Total(0, 0)
        self.add_up(0, last)
        return self.ground.spend(last)

    @cython.cfunc
    @cython.exceptval(-1)
    def run(self) -> cython.int:
        start: cython.Py_ssize_t = 0
        end: cython.Py_ssize_t = 0  # The beads from `start` to here are in line.
        while end < self.last:
            further: cython.Py_ssize_t = self.furthest(start, end)
            turn: cython.Py_ssize_t = further
            if self.abreast:
                turn = min((self.abreast - self.first) * self.onward, further)
            turn = max(turn, start + max(SHORTEST // 2, (further - start) // LEAST_ADVANCE))
            if further > end:
                self.straighten(start, further)
                self.add_up(turn, further)
            start, end = turn, max(turn, further)
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def furthest(self, start: cython.Py_ssize_t, known: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The end of about the longest shortcut from `start`, which reaches `known` at least."""
        # Double the gain until it fails, then halve the gap between what works and what fails.
        works: cython.Py_ssize_t = known
        fails: cython.Py_ssize_t = min(known + SHORTEST, self.last)
        self.ground.spend(fails - start)
        while self.is_shortcut(start, fails):
            if fails == self.last:
                return fails
            works, fails = fails, min(fails + 2 * (fails - works), self.last)
            self.ground.spend(fails - start)
        while works > known and fails - works > max(2, (works - start) // PRECISION):
            middle: cython.Py_ssize_t = (works + fails) // 2
            self.ground.spend(middle - start)
            if self.is_shortcut(start, middle):
                works = middle
            else:
                fails = middle
        return works

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_shortcut(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """Whether going straight keeps to the limits, and is cheap enough.

        Only being no dearer would not do: the longest such shortcut spends all that it saves in
        length on nearing an obstacle.
        """
        saved: cython.double = self.totals[start].length - self.totals[end].length
        saved -= distance(self.bead(start), self.bead(end))
        if saved < 1e-9:
            return True  # The beads are in line already.
        most: cython.double = self.totals[start].cost - self.totals[end].cost
        most -= KEPT * saved * self.ground.terrain.least_weight
        abreast: cython.pointer(Bead) = cython.NULL
        # The walk begins at the far end, where most shortcuts fail.
        if self.ground.allows_shortcut(
            self.bead(end), self.bead(start), most, cython.address(abreast)
        ):
            return True
        self.abreast = abreast
        return False

    @cython.cfunc
    @cython.exceptval(check=False)
    def straighten(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        origin: Bead = self.bead(start)[0]
        dx: cython.double = (self.bead(end).x - origin.x) / (end - start)
        dy: cython.double = (self.bead(end).y - origin.y) / (end - start)
        index: cython.Py_ssize_t
        for index in range(1, end - start):
            bead: cython.pointer(Bead) = self.bead(start + index)
            bead.x, bead.y = origin.x + index * dx, origin.y + index * dy

    @cython.cfunc
    @cython.exceptval(check=False)
    def add_up(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        """Write the totals back from `end`. As on a route, a step weighs the mean of its ends."""
        total: Total = self.totals[end]
        ground: Ground = self.ground
        bead: cython.pointer(Bead) = self.bead(end)
        later: cython.double = ground.weight[cell_at(ground, bead)[0]]
        index: cython.Py_ssize_t
        for index in range(end - 1, start - 1, -1):
            bead -= self.onward
            length: cython.double = distance(bead, bead + self.onward)
            weight: cython.double = ground.weight[cell_at(ground, bead)[0]]
            total.length += length
            total.cost += length * (weight + later) / 2
            self.totals[index], later = total, weight

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def bead(self, index: cython.Py_ssize_t) -> cython.pointer(Bead):
        return self.first + index * self.onward
