# cython: annotation_typing=True
"""From a staircase to straight runs. No shortcut touches a dearer cell than what it replaces."""

import cython
from cython.cimports.astar_planner.planning.smoothing.polyline import Vertex, edge, joined, part_of
from cython.cimports.astar_planner.search.grid.terrain import Terrain

ALLOWANCE = cython.declare(cython.double, 1.003)  # On a stretch's cost, for cell-sized noise.
KEPT = cython.declare(cython.double, 0.5)  # Share of the saved length that must stay saved.
PRECISION = cython.declare(cython.double, 2)  # Cells, in placing a vertex along an edge.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def improves(terrain: Terrain, new: Vertex, old: Vertex) -> cython.bint:
    """Whether `new` is cheap enough, without spending its shortness on nearing obstacles."""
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
    first: cython.bint,
) -> cython.int:
    """From each new vertex, go straight to the furthest point of the path that improves on it."""
    stretches = cython.declare(Vertex[48])  # A limited look ahead keeps a pull linear.
    anchor: cython.pointer(Vertex) = pulled
    anchor[0] = path[0]
    ahead: cython.int = 1  # The first vertex beyond the anchor.
    whole: cython.bint = True
    trial: Vertex
    while ahead < count:
        reach: cython.int = min(count - ahead, 48)
        stretches[0] = path[ahead] if whole else part_of(terrain, anchor, path + ahead, 1)
        index: cython.int
        for index in range(1, reach):
            stretches[index] = joined(stretches[index - 1], path[ahead + index])

        best: Vertex = stretches[0]
        low: cython.int = 0
        high: cython.int = reach
        index = reach - 1 if first else min(reach - 1, 1)
        while index > low:
            old: Vertex = stretches[index]
            trial = edge(terrain, anchor, old.x, old.y, old.peak, ceiling)
            if improves(terrain, trial, old):
                best, low = trial, index
            else:
                high = index
            index = (low + high) >> 1 if first else min((low + high) >> 1, 2 * low + 1)
        ahead += low + 1

        near: cython.double = 0
        far: cython.double = 1
        while low + 1 < reach and (far - near) * path[ahead].length > PRECISION * (1 + 2 * first):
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
    # The first pull overshoots each corner, and the second draws it back.
    turn: cython.int
    for turn in range(2):
        count = pull(terrain, path, count, spare, ceiling, turn == 0)
        reverse(spare, count, path)
    return count
