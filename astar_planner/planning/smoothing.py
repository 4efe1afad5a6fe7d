# cython: annotation_typing=True
"""From a staircase to straight runs and curves.

A stretch of the path is only ever replaced by one that touches no dearer cell, and that does not
spend the length it saves on running nearer to obstacles.
"""

import cython
from cython.cimports.astar_planner.planning.polyline import Vertex, edge, part_of
from cython.cimports.astar_planner.search.terrain import Terrain
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdlib import getenv, atof

PASSES = cython.declare(cython.int, 3)
LOOKAHEAD = cython.declare(cython.int, 64)  # Vertices; keeps a pass linear in the path's length.
ALLOWANCE = cython.declare(cython.double, 1.003)  # On a stretch's cost, for cell-sized noise.
KEPT = cython.declare(cython.double, 0.5)  # Share of the saved length that must stay saved.
PRECISION = cython.declare(cython.double, 1.0)


def tune(a, b, c, d, e):
    global PASSES, LOOKAHEAD, ALLOWANCE, KEPT, PRECISION
    PASSES, LOOKAHEAD, ALLOWANCE, KEPT, PRECISION = a, b, c, d, e


@cython.cfunc
@cython.inline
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


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def improves(terrain: Terrain, new: Vertex, old: Vertex) -> cython.bint:
    saved: cython.double = (old.length - new.length) * terrain.least_weight
    return new.cost <= old.cost * ALLOWANCE - KEPT * saved


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def pull(
    terrain: Terrain,
    path: cython.pointer(Vertex),
    count: cython.int,
    pulled: cython.pointer(Vertex),
    ceiling: cython.double,
) -> cython.int:
    """From each new vertex, go straight to the furthest point of the path that improves on it."""
    stretches = cython.declare(Vertex[256])
    anchor: cython.pointer(Vertex) = pulled
    anchor[0] = path[0]
    ahead: cython.int = 1  # The first vertex beyond the anchor.
    whole: cython.bint = True
    trial: Vertex
    while ahead < count:
        reach: cython.int = min(count - ahead, LOOKAHEAD)
        stretches[0] = path[ahead] if whole else part_of(terrain, anchor, path + ahead, 1)
        index: cython.int
        for index in range(1, reach):
            stretches[index] = joined(stretches[index - 1], path[ahead + index])

        best: Vertex = stretches[0]
        low: cython.int = 0
        high: cython.int = reach
        index = reach - 1
        while index > low:
            old: Vertex = stretches[index]
            trial = edge(terrain, anchor, old.x, old.y, old.peak, ceiling)
            if improves(terrain, trial, old):
                best, low = trial, index
            else:
                high = index
            index = (low + high) >> 1
        ahead += low + 1

        near: cython.double = 0
        far: cython.double = 1
        while low + 1 < reach and (far - near) * path[ahead].length > PRECISION:
            share: cython.double = (near + far) / 2
            old = joined(stretches[low], part_of(terrain, path + ahead - 1, path + ahead, share))
            trial = edge(terrain, anchor, old.x, old.y, old.peak, ceiling)
            if improves(terrain, trial, old):
                best, near = trial, share
            else:
                far = share
        whole = near == 0
        anchor += 1
        anchor[0] = best
    return anchor - pulled + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def reverse(
    path: cython.pointer(Vertex), count: cython.int, into: cython.pointer(Vertex)
) -> cython.void:
    index: cython.int
    for index in range(count):
        into[index] = path[min(count - index, count - 1)]
        into[index].x, into[index].y = path[count - 1 - index].x, path[count - 1 - index].y


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def pull_taut(
    terrain: Terrain,
    path: cython.pointer(Vertex),
    count: cython.int,
    spare: cython.pointer(Vertex),
    ceiling: cython.double,
) -> cython.int:
    """Shorten the path in place, pulling from each end in turn, and count its vertices."""
    done: cython.int = 0
    while done & 1 or (done < PASSES and count > 2):
        if done < PASSES:
            count = pull(terrain, path, count, spare, ceiling)
        else:
            for index in range(count):
                spare[index] = path[index]
        reverse(spare, count, path)
        done += 1
    return count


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
    free: cython.double = path[1].length  # What earlier curves have left of the arriving edge.
    index: cython.int
    for index in range(1, count - 1):
        corner: cython.pointer(Vertex) = path + index
        back: Vertex = corner[0]
        back.x, back.y = path[index - 1].x, path[index - 1].y
        onward: cython.pointer(Vertex) = corner + 1
        before: cython.double = min(free * (0.5 if index == 1 else 1), reach)
        after: cython.double = min(onward.length / 2, reach)
        width: cython.double = max(before, after)
        added: cython.int = 0
        while not added and width >= 1:
            before, after = min(before, width), min(after, width)
            entry: Vertex = part_of(terrain, corner, cython.address(back), before / back.length)
            old: Vertex = joined(entry, part_of(terrain, corner, onward, after / onward.length))
            curved[size] = entry
            added = bend(terrain, curved + size, corner, old, ceiling)
            width *= 0.6
        if not added:
            curved[size] = corner[0]
        free = onward.length - (after if added else 0)
        size += added + 1
    curved[size] = path[count - 1]
    return size + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bend(
    terrain: Terrain,
    curve: cython.pointer(Vertex),
    corner: cython.pointer(Vertex),
    old: Vertex,
    ceiling: cython.double,
) -> cython.int:
    """Extend `curve[0]` round the corner to the end of `old`; count the chords, 0 if it fails."""
    chords: cython.int = min(cython.cast(cython.int, old.length / 1.5) + 2, 15)
    new: Vertex = Vertex(0, 0, 0, 0, 0)
    index: cython.int
    for index in range(1, chords + 1):
        t: cython.double = cython.cast(cython.double, index) / chords
        x: cython.double = (1 - t) * ((1 - t) * curve.x + 2 * t * corner.x) + t * t * old.x
        y: cython.double = (1 - t) * ((1 - t) * curve.y + 2 * t * corner.y) + t * t * old.y
        curve[index] = edge(terrain, curve + index - 1, x, y, old.peak, ceiling)
        new = joined(new, curve[index])
        if new.cost == INFINITY:
            return 0
    return chords if improves(terrain, new, old) else 0
