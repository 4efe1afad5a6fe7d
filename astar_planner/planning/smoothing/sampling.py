# cython: annotation_typing=True
"""Evenly spaced points along a polyline."""

import cython
from cython.cimports.astar_planner.planning.smoothing.polyline import Vertex, edge, edge_within
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY, ceil, sqrt

# Under twice the margin that edges keep, so a chord between samples touches nothing new.
SPACING = cython.declare(cython.double, 0.98)
HAIR = cython.declare(cython.double, 1e-3)  # Cells.
FINITE = cython.declare(cython.double, 1e9)  # Above the weight of any passable cell.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def resample(
    path: cython.pointer(Vertex),
    count: cython.int,
    samples: cython.pointer(Vertex),
    keep_second: cython.bint,
    keep_last_but_one: cython.bint,
    keep_all: cython.bint,
) -> cython.int:
    """Write the points and count them. Chords cut every corner but those that are to be kept."""
    samples[0] = path[0]
    size: cython.int = 1
    begin: cython.int = 0
    index: cython.int
    for index in range(1, count):
        kept: cython.bint = (
            keep_all or (keep_second and index == 1) or (keep_last_but_one and index == count - 2)
        )
        if index == count - 1 or (kept and distance(path + begin, path + index) > 1e-6):
            size += sample(path + begin, index - begin, samples + size)
            begin = index
    return size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def unhook(
    terrain: Terrain,
    end: cython.pointer(Vertex),
    count: cython.int,
    inward: cython.int,
    ceiling: cython.double,
) -> cython.int:
    """Straighten the first few samples from an `end` that lies close by a blocked cell.

    Keeping the usual margin there means a detour to the middle of the cell, and then a hook.
    Samples run from `end` in steps of `inward`. Returns how many were dropped at that end.
    """
    reach: cython.int
    for reach in range(min(count - 1, 4), 1, -1):
        far: cython.pointer(Vertex) = end + reach * inward
        direct: Vertex = edge_within(terrain, end, far.x, far.y, FINITE, ceiling, HAIR)
        if direct.cost <= cost_of(terrain, end if inward > 0 else far, reach + 1) - HAIR:
            steps: cython.int = min(cython.cast(cython.int, direct.length / SPACING) + 1, reach)
            x: cython.double = end.x
            y: cython.double = end.y
            step: cython.int
            for step in range(steps):
                point: cython.pointer(Vertex) = far - (steps - step) * inward
                point.x, point.y = x + (far.x - x) * step / steps, y + (far.y - y) * step / steps
            return reach - steps
    # The corner itself is in the way, so only flatten the turn round it.
    for reach in range(3 if count > 2 else 0, 0, -1):
        point, far = end + inward, end + 2 * inward
        x = point.x + ((end.x + far.x) / 2 - point.x) * reach / 4
        y = point.y + ((end.y + far.y) / 2 - point.y) * reach / 4
        cost: cython.double = edge_within(terrain, end, x, y, FINITE, ceiling, HAIR).cost
        cost += edge_within(terrain, far, x, y, FINITE, ceiling, HAIR).cost
        if cost <= cost_of(terrain, end if inward > 0 else far, 3) - HAIR:
            point.x, point.y = x, y
            break
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def cost_of(terrain: Terrain, samples: cython.pointer(Vertex), count: cython.int) -> cython.double:
    cost: cython.double = 0
    _: cython.int
    for _ in range(count - 1):
        after: cython.pointer(Vertex) = samples + 1
        x: cython.int = int(samples.x)
        y: cython.Py_ssize_t = int(samples.y)
        if terrain.stops_by_row[y * terrain.row_words + (x >> 6)] >> (x & 63) & 1:
            cost += edge(terrain, samples, after.x, after.y, INFINITY, INFINITY).cost
        else:
            cost += distance(samples, after) * terrain.weight[terrain.cells[y * terrain.width + x]]
        samples = after
    return cost


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def distance(a: cython.pointer(Vertex), b: cython.pointer(Vertex)) -> cython.double:
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sample(
    path: cython.pointer(Vertex), edges: cython.int, samples: cython.pointer(Vertex)
) -> cython.int:
    """Write evenly spaced points along the edges, all but the first, and count them."""
    total: cython.double = 0
    index: cython.int
    for index in range(1, edges + 1):
        path[index].length = distance(path + index - 1, path + index)
        total += path[index].length
    count: cython.int = max(cython.cast(cython.int, ceil(total / SPACING)), 1)
    spacing: cython.double = total / count
    along: cython.double = 0
    samples[count - 1] = path[edges]
    for index in range(count - 1):
        along += spacing
        while along > path[1].length:
            along -= path[1].length
            path += 1
        share: cython.double = along / path[1].length
        samples[index].x = path.x + share * (path[1].x - path.x)
        samples[index].y = path.y + share * (path[1].y - path.y)
    return count
