# cython: annotation_typing=True
"""From corners to curves. No curve touches a dearer cell than the corner that it replaces."""

import cython
from cython.cimports.astar_planner.planning.smoothing.polyline import Vertex, edge, joined, part_of
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY, sqrt

RADIUS = cython.declare(cython.double, 10)  # Cells; corners make room for about this curve.
NARROWEST = cython.declare(cython.double, 0.7)  # Cells along each edge; sampling hides less.
ALLOWANCE = cython.declare(cython.double, 1.01)  # On the cost of the stretch that a curve replaces.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def make_room(
    terrain: Terrain,
    path: cython.pointer(Vertex),
    count: cython.int,
    ceiling: cython.double,
    budget: cython.double,
) -> cython.void:
    """Move outwards each corner that is too tight to round, while the path costs under `budget`."""
    curve = cython.declare(Vertex[16])
    index: cython.int
    for index in range(1, count):
        budget -= path[index].cost
    for index in range(1, count - 1):
        previous: cython.pointer(Vertex) = path + index - 1
        corner: Vertex = path[index]
        onward: Vertex = path[index + 1]
        room: cython.double = min(corner.length, onward.length)
        if room < 2 * NARROWEST:
            continue
        # The change of unit heading points into the corner, and is about as long as the turn.
        x: cython.double = (onward.x - corner.x) / onward.length
        y: cython.double = (onward.y - corner.y) / onward.length
        x -= (corner.x - previous.x) / corner.length
        y -= (corner.y - previous.y) / corner.length
        width: cython.double = min(RADIUS * sqrt(x * x + y * y), room) / 2
        if width < NARROWEST or bend(terrain, previous, width, width, curve, ceiling):
            continue
        # A parabola of that width has its apex a quarter of the way; a third leaves some to spare.
        x, y = corner.x - x * width / 3, corner.y - y * width / 3
        if not (1 < x < terrain.width - 1 and 1 < y < terrain.height - 1):
            continue
        peak: cython.double = max(corner.peak, onward.peak)
        moved: Vertex = edge(terrain, previous, x, y, peak, ceiling)
        leaving: Vertex = edge(terrain, cython.address(moved), onward.x, onward.y, peak, ceiling)
        extra: cython.double = moved.cost + leaving.cost - corner.cost - onward.cost
        if extra <= budget:
            budget -= extra
            path[index], path[index + 1] = moved, leaving


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def round_corners(
    terrain: Terrain,
    path: cython.pointer(Vertex),
    count: cython.int,
    curved: cython.pointer(Vertex),
    ceiling: cython.double,
    reach: cython.double,
) -> cython.int:
    """Write the path with each corner as the widest parabola that fits, and count the vertices.

    A curve reaches at most `reach` cells along each edge, and has at most 16 vertices.
    """
    curved[0] = path[0]
    size: cython.int = 1
    free: cython.double = path[1].length / 2  # What the curve may take of the arriving edge.
    index: cython.int
    for index in range(1, count - 1):
        after: cython.double = path[index + 1].length / 2
        width: cython.double = min(max(free, after), reach, 2 * min(free, after))
        chords: cython.int = 0
        while not chords and width >= NARROWEST:
            free, after = min(free, width), min(after, width)
            chords = bend(terrain, path + index - 1, free, after, curved + size, ceiling)
            width *= 0.65
        if not chords:
            curved[size] = path[index]
        free = path[index + 1].length - (after if chords else 0)
        size += chords + 1
    curved[size] = path[count - 1]
    return size + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bend(
    terrain: Terrain,
    path: cython.pointer(Vertex),
    before: cython.double,
    after: cython.double,
    curve: cython.pointer(Vertex),
    ceiling: cython.double,
) -> cython.int:
    """Write a curve round `path[1]`, from `before` it to `after` it; count its chords, or 0."""
    corner: cython.pointer(Vertex) = path + 1
    # Most curves that fail do so at the apex, which is quick to try.
    inward: cython.double = before / (4 * corner.length)
    onward: cython.double = after / (4 * path[2].length)
    curve.x = corner.x + inward * (path.x - corner.x) + onward * (path[2].x - corner.x)
    curve.y = corner.y + inward * (path.y - corner.y) + onward * (path[2].y - corner.y)
    peak: cython.double = max(corner.peak, path[2].peak)
    if edge(terrain, curve, curve.x, curve.y, peak, INFINITY).cost == INFINITY:
        return 0
    back: Vertex = corner[0]
    back.x, back.y = path.x, path.y
    curve[0] = part_of(terrain, corner, cython.address(back), before / back.length)
    old: Vertex = joined(curve[0], part_of(terrain, corner, path + 2, after / path[2].length))
    chords: cython.int = min(cython.cast(cython.int, old.length / 2) + 2, 15)
    cost: cython.double = 0
    index: cython.int
    for index in range(1, chords + 1):
        t: cython.double = cython.cast(cython.double, index) / chords
        x: cython.double = (1 - t) * ((1 - t) * curve.x + 2 * t * corner.x) + t * t * old.x
        y: cython.double = (1 - t) * ((1 - t) * curve.y + 2 * t * corner.y) + t * t * old.y
        curve[index] = edge(terrain, curve + index - 1, x, y, old.peak, ceiling)
        cost += curve[index].cost
        if cost == INFINITY:
            return 0
    return chords if cost <= old.cost * ALLOWANCE else 0
