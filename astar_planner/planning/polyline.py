# cython: annotation_typing=True
"""Straight edges over the padded grid: what they cost, and the dearest cell that they come near.

An edge *touches* every cell within MARGIN of it along either axis. A grid route touches no
blocked cell, and neither does any edge that replaces part of it.
"""

import cython
from cython.cimports.astar_planner.search.terrain import Terrain
from cython.cimports.libc.math import INFINITY, fabs, floor, sqrt

MARGIN = cython.declare(cython.double, 0.495)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def edge(
    terrain: Terrain,
    start: cython.pointer(Vertex),
    x: cython.double,
    y: cython.double,
    limit: cython.double,
    ceiling: cython.double,
) -> Vertex:
    """The edge from `start` to (x, y).

    Its cost is infinite if it touches a weight above `limit`, or runs over one above `ceiling`.
    """
    found: Vertex = Vertex(x, y, 0, 0, 0)
    steep: cython.bint = fabs(y - start.y) > fabs(x - start.x)
    # Walk up the longer axis, a; b is the other.
    first: cython.double = start.y if steep else start.x
    last: cython.double = y if steep else x
    b_first: cython.double = start.x if steep else start.y
    b_last: cython.double = x if steep else y
    if last < first:
        first, last, b_first, b_last = last, first, b_last, b_first
    slope: cython.double = (b_last - b_first) / (last - first) if last > first else 0
    stretch: cython.double = sqrt(1 + slope * slope)
    found.length = (last - first) * stretch
    a_stride: cython.Py_ssize_t = terrain.width if steep else 1
    b_stride: cython.Py_ssize_t = 1 if steep else terrain.width

    a: cython.int = int(first - MARGIN)
    while a <= last + MARGIN:
        enter: cython.double = min(max(a, first), last)
        b_enter: cython.double = b_first + (enter - first) * slope
        b: cython.int = int(b_enter)
        line = terrain.cells + a * a_stride
        weight: cython.double = terrain.weight[line[b * b_stride]]
        tile: cython.Py_ssize_t = ((a if steep else b) >> 3) * 8 * terrain.row_words
        openness: cython.int = terrain.openness[tile + ((b if steep else a) >> 3)]
        skip: cython.int = 1
        if openness:
            # Flat ground all round: stride to where the edge could first leave it.
            room: cython.int = 7 - (b & 7) if slope > 0 else b & 7
            skip = max(8 * (openness - 1) + min(8 - (a & 7), room), 1)
        leave: cython.double = min(max(a + skip, first), last)
        found.cost += (leave - enter) * weight if leave > enter else 0
        if openness:
            found.peak = max(found.peak, weight)
        else:
            b_next: cython.int = int(b_first + (leave - first) * slope)
            if b_next != b:
                beyond: cython.double = leave - enter - (max(b, b_next) - b_enter) / slope
                if beyond > 1e-9:
                    found.cost += beyond * (terrain.weight[line[b_next * b_stride]] - weight)
                    weight = max(weight, terrain.weight[line[b_next * b_stride]])
            near: cython.double = b_first + (max(a - MARGIN, first) - first) * slope
            far: cython.double = b_first + (min(a + 1 + MARGIN, last) - first) * slope
            b, b_next = int(min(near, far) - MARGIN), int(max(near, far) + MARGIN)
            while b <= b_next:
                found.peak = max(found.peak, terrain.weight[line[b * b_stride]])
                b += 1
        if found.peak > limit or (weight > ceiling and leave - enter > 1e-9):
            found.cost = INFINITY
            return found
        a += skip
    found.cost *= stretch
    return found


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def part_of(
    terrain: Terrain,
    start: cython.pointer(Vertex),
    end: cython.pointer(Vertex),
    share: cython.double,
) -> Vertex:
    """The first `share` of the way from `start` to `end`, both on an edge like `end`'s."""
    x: cython.double = start.x + share * (end.x - start.x)
    y: cython.double = start.y + share * (end.y - start.y)
    if end.peak == terrain.least_weight:
        length: cython.double = sqrt((x - start.x) * (x - start.x) + (y - start.y) * (y - start.y))
        return Vertex(x, y, length, length * end.peak, end.peak)
    part: Vertex = edge(terrain, start, x, y, INFINITY, INFINITY)
    # Rounding must not let a part touch more than the whole did.
    part.peak = min(part.peak, end.peak)
    return part


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def nudge(terrain: Terrain, point: cython.pointer(Vertex)) -> cython.bint:
    """If the point touches a blocked cell, move it towards its cell's centre until it does not."""
    if edge(terrain, point, point.x, point.y, INFINITY, INFINITY).peak < INFINITY:
        return False
    inset: cython.double = MARGIN + 1e-9
    point.x = min(max(point.x, floor(point.x) + inset), floor(point.x) + 1 - inset)
    point.y = min(max(point.y, floor(point.y) + inset), floor(point.y) + 1 - inset)
    return True
