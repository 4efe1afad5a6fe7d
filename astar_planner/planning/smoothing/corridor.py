# cython: annotation_typing=True
"""Keeps a path in the corridor of blocked cells that `escape_ground` opened, and then out of it."""

import cython
from cython.cimports.astar_planner.planning.smoothing.chain import Bead, Chain, new_chain
from cython.cimports.astar_planner.planning.smoothing.ground import Ground, cell_at
from cython.cimports.libc.math import INFINITY, floor

from astar_planner import maps

LETHAL = cython.declare(cython.uchar, maps.LETHAL)
SAMPLES = cython.declare(cython.int, 50)  # To a step.
BEYOND = cython.declare(cython.int, 10)  # Beads after the escape that can still be in its corridor.


def round_corners(ground, route):
    """The route, but going round any blocked corner which its diagonal steps brush.

    Only an escape has such steps. No curve along one could keep its margin.
    """
    rounded = new_chain(2 * route.count)
    rounded.beads[0], rounded.count = route.beads[0], 1
    index: cython.Py_ssize_t
    for index in range(route.count - 1):
        step: cython.pointer(Bead) = route.beads + index
        one: Bead = Bead(floor(step.x) + 0.5, floor(step[1].y) + 0.5, 0, 0)
        other: Bead = Bead(floor(step[1].x) + 0.5, floor(step.y) + 0.5, 0, 0)
        if is_open(ground, one) != is_open(ground, other):
            rounded.beads[rounded.count] = one if is_open(ground, one) else other
            rounded.count += 1
        rounded.beads[rounded.count] = step[1]
        rounded.count += 1
    return rounded


def shut_dips(ground, route, path):
    """If the path is out of the corridor and dips back in, shut cells so that it cannot.

    Says whether it shut any. The route's own cells stay open, so to keep a path from dipping into
    one of those, the cells where it came out early are shut instead.
    """
    blocked: cython.Py_ssize_t = 0
    while blocked < route.count and was_blocked(ground, route.beads[blocked]):
        blocked += 1
    # A diagonal step of the route takes up to one and a half of the path's.
    steps: cython.Py_ssize_t = min(3 * blocked // 2 + BEYOND, path.count - 1)
    index: cython.Py_ssize_t
    for index in range(blocked, min(blocked + BEYOND, route.count)):
        if was_blocked(ground, route.beads[index]):
            return False  # The way out of a pocket crosses floor between its blocked cells.
    out: cython.p_uchar = cython.NULL  # The latest cell outside the corridor.
    for index in range(steps * SAMPLES if blocked else 0):
        step: cython.pointer(Bead) = path.beads + index // SAMPLES
        share: cython.double = index % SAMPLES / cython.cast(cython.double, SAMPLES)
        place: Bead = step[0]
        place.x += share * (step[1].x - step.x)
        place.y += share * (step[1].y - step.y)
        cell: cython.p_uchar = cell_at(ground, cython.address(place))
        if not was_blocked(ground, place):
            out = cell
        elif out:
            cell = out if is_on(ground, route, cell) else cell
            if not is_on(ground, route, cell):
                cell[0] = LETHAL
                return True
    return False


@cython.cfunc
@cython.exceptval(check=False)
def is_open(ground: Ground, place: Bead) -> cython.bint:
    return ground.weight[cell_at(ground, cython.address(place))[0]] < INFINITY


@cython.cfunc
@cython.exceptval(check=False)
def was_blocked(ground: Ground, place: Bead) -> cython.bint:
    """Whether the terrain blocks this cell, which the corridor may have opened."""
    row: cython.Py_ssize_t = ground.top + cython.cast(cython.Py_ssize_t, place.y)
    col: cython.Py_ssize_t = ground.left + cython.cast(cython.Py_ssize_t, place.x)
    return ground.weight[ground.terrain.cells[row * ground.terrain.width + col]] == INFINITY


@cython.cfunc
@cython.exceptval(check=False)
def is_on(ground: Ground, route: Chain, cell: cython.p_uchar) -> cython.bint:
    index: cython.Py_ssize_t
    for index in range(route.count):  # noqa: SIM110
        if cell_at(ground, route.beads + index) == cell:
            return True
    return False
