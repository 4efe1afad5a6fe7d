# cython: annotation_typing=True
"""What the path may run over, and how far it keeps from blocked cells.

Where costs rise gradually, as they do towards an obstacle, the path may go one cell further uphill
than the route did nearby. That is room enough to straighten a staircase along a valley. Where costs
rise in one step, as at a keepout zone, unknown space or the rim of the inflation, it may not.
A valley whose free floor is one cell wide counts as a slope, since no straight line fits it.
Unknown space is open to it only near where the route meets some.
"""

import cython
from cython.cimports.astar_planner.planning.smoothing.chain import Bead
from cython.cimports.astar_planner.planning.smoothing.ground import (
    DEAR_MARGIN,
    MARGIN,
    Ground,
    cell_at,
)
from cython.cimports.libc.math import INFINITY, fabs, floor

from astar_planner import maps

MAX_PASSABLE = cython.declare(cython.int, maps.MAX_PASSABLE)
UNKNOWN = cython.declare(cython.int, maps.UNKNOWN)
MARGIN_GROWTH = cython.declare(cython.double, 0.03)  # Cells per bead, from an end that has less.


def set_limits(ground, route, group):
    """Beads are taken `group` at a time. "Nearby" is their own group, the last and the next."""
    allows_unknown: cython.bint = ground.weight[UNKNOWN] < INFINITY
    before: cython.int = 0
    own: cython.int = 0
    first: cython.Py_ssize_t = -group
    index: cython.Py_ssize_t
    while first < route.count:
        after: cython.int = 0
        for index in range(first + group, min(first + 2 * group, route.count)):
            after = max(after, one_cell_uphill(ground, route.beads + index))
            if allows_unknown and index and ground.meets_unknown(route.beads + index - 1):
                after = UNKNOWN
        # Rounding to a float must not put a limit below the weight that it stands for.
        limit: cython.float = ground.weight[max(before, own, after)] * 1.000001
        for index in range(max(first, 0), min(first + group, route.count)):
            route.beads[index].limit, route.beads[index].margin = limit, MARGIN
        before, own, first = own, after, first + group
    ease_margins(ground, route.beads, route.count, 1)
    ease_margins(ground, route.beads + route.count - 1, route.count, -1)
    return ground.spend(route.count)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def one_cell_uphill(ground: Ground, bead: cython.pointer(Bead)) -> cython.int:
    """The cost of the dearest neighbour if the bead is on a slope, and otherwise its own."""
    cell: cython.p_uchar = cell_at(ground, bead)
    own: cython.int = cell[0]
    if not own:
        return max(lower_bank(cell, 1), lower_bank(cell, ground.width))
    along_x: cython.Py_ssize_t = 1
    along_y: cython.Py_ssize_t = ground.width
    along_x = along_x if cell[along_x] > cell[-along_x] else -along_x
    along_y = along_y if cell[along_y] > cell[-along_y] else -along_y
    uphill: cython.Py_ssize_t = along_x if cell[along_x] > cell[along_y] else along_y
    rise: cython.int = cell[uphill] - own
    if own + rise > MAX_PASSABLE:
        return own
    # A slope at most quadruples in a cell, and goes on rising beyond it at half the rate or more.
    is_slope: cython.bint = (rise <= 3 * own) & (2 * (cell[2 * uphill] - own - rise + 1) >= rise)
    return own + max(rise, 0) * is_slope


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def lower_bank(cell: cython.p_uchar, across: cython.Py_ssize_t) -> cython.int:
    """The cheaper neighbour's cost, if slopes rise on both sides of this free cell, or else 0."""
    one: cython.int = cell[across]
    other: cython.int = cell[-across]
    if not one or not other or max(one, other) > MAX_PASSABLE:
        return 0
    return min(one, other) if cell[2 * across] > one and cell[-2 * across] > other else 0


@cython.cfunc
@cython.exceptval(check=False)
def ease_margins(
    ground: Ground, end: cython.pointer(Bead), count: cython.Py_ssize_t, inward: cython.int
) -> cython.void:
    """An end may have less than the usual margin. The path then gains it gradually."""
    cell: cython.p_uchar = cell_at(ground, end)
    room: cython.double = MARGIN
    x: cython.int
    y: cython.int
    for y in range(-1, 2):
        for x in range(-1, 2):
            weight: cython.double = ground.weight[cell[y * ground.width + x]]
            if weight > end.limit:
                gap: cython.double = -0.5 + max(
                    fabs(floor(end.x) + x + 0.5 - end.x), fabs(floor(end.y) + y + 0.5 - end.y)
                )
                if weight == INFINITY or gap <= DEAR_MARGIN:
                    room = min(room, 0.99 * gap)
    while room < MARGIN and count:
        end.margin = min(end.margin, room)
        room, end, count = room + MARGIN_GROWTH, end + inward, count - 1
