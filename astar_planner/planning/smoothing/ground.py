# cython: annotation_typing=True
"""The cells that a straight edge meets, and what it costs.

Positions are (x, y) in cells of a grid with a lethal border, so the map's first cell has its centre
at (1.5, 1.5). An edge keeps to the limits of its beads: it stays their `margin` away from blocked
cells, and just clear of *dear* cells, which weigh more than their `limit`.
"""

import cython
from cython.cimports.astar_planner.planning.smoothing.chain import Bead, distance
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY, fabs, sqrt

from astar_planner import maps

MARGIN = 0.495  # Cells. The usual margin, just under what a grid route keeps.
DEAR_MARGIN = 0.05  # Cells. The most that is kept from a dear cell.
# The share of the margin that is always kept. Twice as much makes paths zigzag in tight places.
LEAST_MARGIN = cython.declare(cython.double, 0.105)
POLL_WORK = cython.declare(cython.Py_ssize_t, 50_000)  # Beads between two polls.
INSCRIBED = cython.declare(cython.int, maps.INSCRIBED)
MAX_PASSABLE = cython.declare(cython.int, maps.MAX_PASSABLE)
UNKNOWN = cython.declare(cython.int, maps.UNKNOWN)
# A passable unknown cell weighs just more than any known one, so it is dear unless the route meets
# it. At the search's last-resort weight, the path would have to wriggle after every seen cell.
UNKNOWN_FACTOR = cython.declare(cython.double, 1.001)


class Ground:
    """A terrain's cells, and the request's poll.

    A `window` of costs takes the place of those cells. It has a lethal border of its own, within
    which its first cell is the map's (row, col) `corner`.
    """

    def __init__(
        self, terrain: Terrain, poll: object = None, window: object = None, corner: tuple = (0, 0)
    ) -> None:
        self.terrain, self._poll, self.window = terrain, poll, window
        self.weight = terrain.weight
        if self.weight[UNKNOWN] < INFINITY:
            self._own_weight = terrain.weight
            self.weight = self._own_weight
            self.weight[UNKNOWN] = UNKNOWN_FACTOR * self.weight[MAX_PASSABLE]
        self.top, self.left = corner
        if window is None:
            self.cells, self.height, self.width = terrain.cells, terrain.height, terrain.width
        else:
            view: cython.uchar[:, ::1] = window
            self.cells = cython.address(view[0, 0])
            self.height, self.width = view.shape[0], view.shape[1]

    def spend(self, work):
        """Count work on so many beads. Now and then, let other threads run, and poll."""
        self._work += work
        if self._work > POLL_WORK:
            self._work = 0
            with cython.nogil:
                pass
            if self._poll is not None:
                self._poll()
        return 0

    def allows_shortcut(self, start, end, most, abreast):
        """Whether an edge between two beads of a chain keeps its limits, and costs at most `most`.

        The limits along it are those of the beads in between, taken in proportion. If a cell is in
        the way, `abreast` is set to the bead whose place on the edge is beside that cell.
        """
        # The walk takes a column of the edge's longer axis, `a`, at a time; `b` is the other axis.
        steep: cython.bint = fabs(end.y - start.y) > fabs(end.x - start.x)
        a_start: cython.double = start.y if steep else start.x
        a_end: cython.double = end.y if steep else end.x
        b_start: cython.double = start.x if steep else start.y
        b_end: cython.double = end.x if steep else end.y
        a_stride: cython.Py_ssize_t = self.width if steep else 1
        b_stride: cython.Py_ssize_t = 1 if steep else self.width
        span: cython.double = fabs(a_end - a_start)
        if not span:
            return True
        onward: cython.int = 1 if a_end > a_start else -1
        slope: cython.double = (b_end - b_start) / span
        a: cython.Py_ssize_t = int(a_start - onward * MARGIN)
        a_last: cython.Py_ssize_t = int(a_end + onward * MARGIN)
        columns: cython.Py_ssize_t = (a_last - a) * onward + 1

        # These are in fixed point. `b` is where the edge's line crosses the middle of column `a`.
        b: cython.longlong = fixed(b_start + (a + 0.5 - a_start) * onward * slope)
        rise: cython.longlong = fixed(slope)
        reach: cython.longlong = fixed(fabs(slope) * (0.5 + MARGIN) + MARGIN)
        lowest: cython.longlong = fixed(min(b_start, b_end) - MARGIN)
        highest: cython.longlong = fixed(max(b_start, b_end) + MARGIN)
        beads_per_column: cython.longlong = fixed((end - start) / max(columns - 1.0, 1.0))

        # Only weight above the least is counted on the way, so that free floor needs no work.
        weight: cython.p_double = self.weight
        least: cython.double = self.terrain.least_weight
        spare: cython.double = most / sqrt(1 + slope * slope) - least * span
        done: cython.Py_ssize_t = 0
        while done < columns and spare >= 0:
            column: cython.p_uchar = self.cells + a * a_stride
            # The cells within the margin run from `low` to `high`, and are at most four.
            low: cython.Py_ssize_t = max(b - reach, lowest) >> 32
            high: cython.Py_ssize_t = min(b + reach, highest) >> 32
            dearest: cython.int = max(
                max(column[low * b_stride], column[min(low + 1, high) * b_stride]),
                max(column[high * b_stride], column[max(high - 1, low) * b_stride]),
            )
            if dearest:
                bead: cython.pointer(Bead) = start + (done * beads_per_column + fixed(0.5) >> 32)
                if dearest >= INSCRIBED or weight[dearest] > bead.limit:
                    # The whole edge is tested, so an end that lies by this column sets the margin.
                    margin: cython.double = bead.margin
                    margin = min(margin, start.margin) if done < 3 else margin
                    margin = min(margin, end.margin) if done >= columns - 3 else margin
                    index: cython.Py_ssize_t
                    for index in range(low, high + 1):
                        cell: Square = Square(
                            a + 0.5, index + 0.5, weight[column[index * b_stride]]
                        )
                        if steep:
                            cell.x, cell.y = cell.y, cell.x
                        if in_the_way(cell, start, end, bead.limit, margin):
                            abreast[0] = bead
                            return False
                excess: cython.double = (
                    weight[column[min(max(b >> 32, low), high) * b_stride]] - least
                )
                if done < 2 or done >= columns - 2:  # The edge may cover only part of these.
                    share: cython.double = min(a + 1.0, max(a_start, a_end))
                    share -= max(a + 0.0, min(a_start, a_end))
                    excess = finite(excess) * max(share, 0.0)
                spare -= excess
            elif not a & 3 and self.window is None:
                tile: cython.Py_ssize_t = ((a if steep else low) >> 3) * 8 * self.terrain.row_words
                openness: cython.int = self.terrain.openness[tile + ((low if steep else a) >> 3)]
                if openness > 1:
                    # Free floor lies all round: stride to where the edge could first leave it.
                    stride: cython.Py_ssize_t = 8 * (openness - 1)
                    a, b, done = a + stride * onward, b + stride * rise, done + stride
                    continue
            a, b, done = a + onward, b + rise, done + 1
        return spare >= 0

    def find_obstacle(self, step, strictness, found):
        """Whether a cell is in the way from `step[0]` to `step[1]`, at this share of the margin."""
        end: cython.pointer(Bead) = step + 1
        limit: cython.double = max(step.limit, end.limit)
        margin: cython.double = min(step.margin, end.margin) * strictness
        left: cython.Py_ssize_t = int(min(step.x, end.x) - margin)
        right: cython.Py_ssize_t = int(max(step.x, end.x) + margin)
        bottom: cython.Py_ssize_t = int(min(step.y, end.y) - margin)
        top: cython.Py_ssize_t = int(max(step.y, end.y) + margin)
        x: cython.Py_ssize_t
        y: cython.Py_ssize_t
        for y in range(bottom, top + 1):
            for x in range(left, right + 1):
                cell: Square = Square(x + 0.5, y + 0.5, self.weight[self.cells[y * self.width + x]])
                if cell.weight > limit and in_the_way(cell, step, end, limit, margin):
                    found[0] = cell
                    return True
        return False

    def meets_unknown(self, step):
        """Whether a step has an end in an unknown cell, or slips diagonally between two."""
        first: cython.p_uchar = cell_at(self, step)
        last: cython.p_uchar = cell_at(self, step + 1)
        across: cython.Py_ssize_t = (fixed(step[1].x) >> 32) - (fixed(step.x) >> 32)
        return UNKNOWN in (first[0], last[0], min(first[across], last[-across]))

    def cost_of(self, chain):
        """The exact cost of steps under a cell long, or INFINITY if one is blocked."""
        weight: cython.p_double = self.weight
        cost: cython.double = 0
        index: cython.Py_ssize_t
        for index in range(chain.count - 1):
            step: cython.pointer(Bead) = chain.beads + index
            # The step lies among the four cells round (x, y), the corner nearest to its middle.
            x: cython.Py_ssize_t = int((step.x + step[1].x + 1) / 2)
            y: cython.Py_ssize_t = int((step.y + step[1].y + 1) / 2)
            cell: cython.p_uchar = self.cells + (y - 1) * self.width + x - 1
            if cell[0] | cell[1] | cell[self.width] | cell[self.width + 1]:
                cost += cost_by_corner(self, step, x, y)
            else:
                cost += weight[0] * distance(step, step + 1)
        return cost


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def cost_by_corner(
    ground: Ground, step: cython.pointer(Bead), x: cython.Py_ssize_t, y: cython.Py_ssize_t
) -> cython.double:
    """The cost of a step among the four cells round the corner (x, y)."""
    dx: cython.double = step[1].x - step.x
    dy: cython.double = step[1].y - step.y
    cell: cython.p_uchar = ground.cells + (y - (dy > 0)) * ground.width + x - (dx > 0)
    along_x: cython.Py_ssize_t = 1 if dx > 0 else -1
    along_y: cython.Py_ssize_t = ground.width if dy > 0 else -ground.width
    first: cython.double = ground.weight[cell[0]]
    past_x: cython.double = ground.weight[cell[along_x]]
    past_y: cython.double = ground.weight[cell[along_y]]
    last: cython.double = ground.weight[cell[along_x + along_y]]
    if first + past_x + past_y + last == INFINITY:
        if touches_blocked(ground, step):
            return INFINITY
        first, past_x, past_y, last = finite(first), finite(past_x), finite(past_y), finite(last)
    # The shares of the step that lie before each of the lines through the corner.
    to_x: cython.double = share_of((x - step.x) * along_x, fabs(dx))
    to_y: cython.double = share_of((y - step.y) * (1 if dy > 0 else -1), fabs(dy))
    to_either: cython.double = min(to_x, to_y)
    mean: cython.double = to_either * first + (1 + to_either - to_x - to_y) * last
    mean += (to_y - to_either) * past_x + (to_x - to_either) * past_y
    return mean * distance(step, step + 1)


@cython.cfunc
@cython.exceptval(check=False)
def touches_blocked(ground: Ground, step: cython.pointer(Bead)) -> cython.bint:
    ends = cython.declare(Bead[2])
    ends[0], ends[1] = step[0], step[1]
    ends[0].limit = 1e30  # No passable cell is dear.
    found = cython.declare(Square)
    return ground.find_obstacle(ends, LEAST_MARGIN, cython.address(found))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def in_the_way(
    cell: Square,
    start: cython.pointer(Bead),
    end: cython.pointer(Bead),
    limit: cython.double,
    margin: cython.double,
) -> cython.bint:
    """Whether the cell is blocked or dear, and too near the edge."""
    half: cython.double = 0.5 + (margin if cell.weight == INFINITY else min(margin, DEAR_MARGIN))
    dx: cython.double = end.x - start.x
    dy: cython.double = end.y - start.y
    x: cython.double = cell.x - (start.x + end.x) / 2
    y: cython.double = cell.y - (start.y + end.y) / 2
    # An edge misses a square only if they lie apart along x, along y, or across the edge.
    return (
        (cell.weight > limit)
        & (fabs(x) < half + fabs(dx) / 2)
        & (fabs(y) < half + fabs(dy) / 2)
        & (fabs(x * dy - y * dx) <= half * (fabs(dx) + fabs(dy)))
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def share_of(part: cython.double, whole: cython.double) -> cython.double:
    share: cython.double = part / (whole + 1e-9)
    return (fabs(share) - fabs(share - 1) + 1) / 2  # Clipped to 0..1 without a branch.


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def finite(weight: cython.double) -> cython.double:
    return weight if weight < INFINITY else 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def fixed(value: cython.double) -> cython.longlong:
    """The value with 32 bits after the point, whose whole part a shift gives."""
    return cython.cast(cython.longlong, value * 4294967296.0)
