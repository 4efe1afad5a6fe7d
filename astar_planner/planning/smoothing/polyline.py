# cython: annotation_typing=True
"""Straight edges over the padded grid: what they cost, and the dearest cell that they come near.

An edge *touches* every cell within MARGIN of it along either axis. A grid route touches no
blocked cell, and neither does any edge that replaces part of it.
"""

import cython
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY, fabs, floor, sqrt

MARGIN = cython.declare(cython.double, 0.495)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fixed(value: cython.double) -> cython.longlong:
    return cython.cast(cython.longlong, value * 4294967296.0)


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
    return edge_within(terrain, start, x, y, limit, ceiling, MARGIN)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def edge_within(
    terrain: Terrain,
    start: cython.pointer(Vertex),
    x: cython.double,
    y: cython.double,
    limit: cython.double,
    ceiling: cython.double,
    reach: cython.double,
) -> Vertex:
    """The edge from `start` to (x, y), taken to touch the cells within `reach` of it.

    Its cost is infinite if it touches a weight above `limit`, or runs over one above `ceiling`.
    """
    found: Vertex = Vertex(x, y, 0, INFINITY, 0)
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

    # Along b, positions are fixed-point numbers; `b` is where the edge's line enters column `a`.
    rise: cython.longlong = fixed(slope)
    margin: cython.longlong = fixed(reach)
    spread: cython.longlong = fixed(fabs(slope) * reach) + margin
    lowest: cython.longlong = fixed(min(b_first, b_last))
    highest: cython.longlong = fixed(max(b_first, b_last))
    a: cython.int = int(first - reach)
    a_last: cython.int = int(last + reach)
    b: cython.longlong = fixed(b_first + (a - first) * slope) + min(rise, 0)
    rise_size: cython.longlong = max(rise, -rise)
    per_rise: cython.double = 1.0 / max(rise_size, 1)
    weights: cython.p_double = terrain.weight
    least: cython.double = terrain.least_weight
    found.peak = least
    excess: cython.double = 0
    while a <= a_last:
        line: cython.p_uchar = terrain.cells + a * a_stride
        low: cython.Py_ssize_t = max(b - spread, lowest - margin) >> 32
        high: cython.Py_ssize_t = min(b + rise_size + spread, highest + margin) >> 32
        peak: cython.double = max(
            max(weights[line[low * b_stride]], weights[line[high * b_stride]]),
            max(
                weights[line[min(low + 1, high) * b_stride]],
                weights[line[max(high - 1, low) * b_stride]],
            ),
        )
        if peak > least:
            if peak > limit:
                return found
            found.peak = max(found.peak, peak)
            # The edge spends `share` of the column in the cell `below`, the rest in the next.
            width: cython.double = max(min(a + 1.0, last) - max(a + 0.0, first), 0.0)
            enter: cython.longlong = min(max(b, lowest), highest)
            below: cython.Py_ssize_t = enter >> 32
            share: cython.double = min(((below + 1 << 32) - enter) * per_rise, width)
            lower: cython.double = weights[line[below * b_stride]]
            upper: cython.double = weights[line[(below + (width - share > 1e-6)) * b_stride]]
            if peak > ceiling and (
                (lower > ceiling and share > 1e-6) or (upper > ceiling and width - share > 1e-6)
            ):
                return found
            excess += share * (lower - least) + (width - share) * (upper - least)
        elif not a & 7:
            tile: cython.Py_ssize_t = ((a if steep else low) >> 3) * 8 * terrain.row_words
            openness: cython.int = terrain.openness[tile + ((low if steep else a) >> 3)]
            if openness > 1:
                # Flat ground all round: stride to where the edge could first leave it.
                a += 8 * (openness - 1)
                b += 8 * (openness - 1) * rise
                continue
        a += 1
        b += rise
    found.cost = (excess + least * (last - first)) * stretch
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
    """If the point's cell is beside a blocked one, move it to the middle of its cell."""
    cell: cython.p_uchar = terrain.cells + (fixed(point.y) >> 32) * terrain.width
    cell += fixed(point.x) >> 32
    index: cython.int
    for index in range(9):
        if terrain.weight[cell[(index // 3 - 1) * terrain.width + index % 3 - 1]] == INFINITY:
            break
    else:
        return False
    inset: cython.double = MARGIN + 1e-9
    point.x = min(max(point.x, floor(point.x) + inset), floor(point.x) + 1 - inset)
    point.y = min(max(point.y, floor(point.y) + inset), floor(point.y) + 1 - inset)
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def joined(first: Vertex, second: Vertex) -> Vertex:
    """Two stretches as one."""
    return Vertex(
        second.x,
        second.y,
        first.length + second.length,
        first.cost + second.cost,
        max(first.peak, second.peak),
    )
