# cython: annotation_typing=True
"""From a grid route to the poses that a robot drives."""

import cython
import numpy as np
from cython.cimports.astar_planner.planning.smoothing.curves import make_room, round_corners
from cython.cimports.astar_planner.planning.smoothing.polyline import Vertex, edge, joined, nudge
from cython.cimports.astar_planner.planning.smoothing.sampling import cost_of, resample, unhook
from cython.cimports.astar_planner.planning.smoothing.shortcuts import pull_taut
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY, M_SQRT2, atan2, cos, floor, sin, sqrt
from cython.cimports.libc.stdlib import free, malloc

DEAREST = cython.declare(cython.double, 1.018)  # Times the route's cost, for cutting corners.
LONG_ROUTE = cython.declare(cython.int, 10_000)  # Cells; shorter ones are not worth the GIL.
CURVE_METRES = cython.declare(cython.double, 1.5)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def step(terrain: Terrain, before: cython.p_int, cell: cython.p_int) -> Vertex:
    """The edge between two neighbouring (row, col) cells."""
    width: cython.Py_ssize_t = terrain.width
    here = terrain.cells + (cell[0] + 1) * width + cell[1] + 1
    down: cython.Py_ssize_t = (before[0] - cell[0]) * width
    left: cython.Py_ssize_t = before[1] - cell[1]
    mean: cython.double = (terrain.weight[here[0]] + terrain.weight[here[down + left]]) / 2
    peak: cython.double = max(terrain.weight[here[down]], terrain.weight[here[left]])
    length: cython.double = 1
    if down and left:
        length = M_SQRT2
        peak = max(peak, terrain.weight[here[0]], terrain.weight[here[down + left]])
    cost: cython.double = length * mean if peak < INFINITY else INFINITY
    return Vertex(cell[1] + 1.5, cell[0] + 1.5, length, cost, peak)


def route_poses(
    terrain: Terrain,
    route: cython.int[:, ::1],
    start: tuple,
    goal: tuple,
    smooth: cython.bint,
    resolution: cython.double,
    origin: tuple,
) -> tuple:
    """The (N, 3) poses along the route and their length in metres, each facing the next.

    `start` and `goal` are continuous (column, row) positions in the route's first and last cells.
    """
    cells: cython.int = route.shape[0]
    count: cython.int = max(cells, 2)
    path: cython.pointer(Vertex) = allocate(2 * count)
    spare: cython.pointer(Vertex) = cython.NULL
    try:
        if not path:
            raise MemoryError("no memory left for the path")
        path[0], path[count - 1] = within(start[0], start[1]), within(goal[0], goal[1])
        points: cython.pointer(Vertex) = path
        index: cython.int
        reach: cython.double = CURVE_METRES / resolution
        if not smooth:
            for index in range(1, cells - 1):
                path[index].x, path[index].y = route[index, 1] + 1.5, route[index, 0] + 1.5
        elif cells < LONG_ROUTE:
            points = shape(
                terrain, route, path, reach, cython.address(spare), cython.address(count)
            )
        else:
            with cython.nogil:
                points = shape(
                    terrain, route, path, reach, cython.address(spare), cython.address(count)
                )
        if not points:
            raise MemoryError("no memory left for the path")
        return face(points, count, resolution, origin)
    finally:
        free(path)
        free(spare)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def shape(
    terrain: Terrain,
    route: cython.int[:, ::1],
    path: cython.pointer(Vertex),
    reach: cython.double,
    memory: cython.pointer(cython.pointer(Vertex)),
    size: cython.p_int,
) -> cython.pointer(Vertex):
    """The smoothed samples between the ends in `path`, and their number in `size`.

    They lie in new `memory`, which the caller frees.
    """
    first: Vertex = path[0]
    last: Vertex = path[size[0] - 1]
    head: cython.bint = nudge(terrain, path)
    tail: cython.bint = nudge(terrain, path + size[0] - 1)
    ceiling: cython.double = 0
    count: cython.int = outline(terrain, route, path, cython.address(ceiling))
    budget: cython.double = whole(path, count).cost
    count = pull_taut(terrain, path, count, path + count, ceiling)
    make_room(terrain, path, count, ceiling, budget)

    # Each corner may become 16 vertices, and each of those may end a run of samples.
    curved: cython.pointer(Vertex) = allocate(
        cython.cast(cython.Py_ssize_t, 32.0 * count + 1.1 * whole(path, count).length)
    )
    memory[0] = curved
    if not curved:
        return cython.NULL
    count = round_corners(terrain, path, count, curved, ceiling, reach)
    curved[0], curved[count - 1] = first, last

    samples: cython.pointer(Vertex) = curved + count
    # An edge to a nudged end has used up its margin, so no chord may cut its corner.
    size[0] = resample(curved, count, samples, head, tail, False)
    if cost_of(terrain, samples, size[0]) > DEAREST * budget:
        size[0] = resample(curved, count, samples, head, tail, True)
    if tail:
        size[0] -= unhook(terrain, samples + size[0] - 1, size[0], -1, ceiling)
    dropped: cython.int = unhook(terrain, samples, size[0], 1, ceiling) if head else 0
    size[0] -= dropped
    return samples + dropped


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def whole(path: cython.pointer(Vertex), count: cython.int) -> Vertex:
    stretch: Vertex = path[1]
    index: cython.int
    for index in range(2, count):
        stretch = joined(stretch, path[index])
    return stretch


@cython.cfunc
@cython.exceptval(check=False)
def within(u: cython.double, v: cython.double) -> Vertex:
    """The position on the padded grid, which rounding must not carry into the next cell."""
    return Vertex(min(u + 1, floor(u) + 1.9999999), min(v + 1, floor(v) + 1.9999999), 0, 0, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def allocate(count: cython.Py_ssize_t) -> cython.pointer(Vertex):
    return cython.cast(cython.pointer(Vertex), malloc(count * cython.sizeof(Vertex)))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def outline(
    terrain: Terrain,
    route: cython.int[:, ::1],
    path: cython.pointer(Vertex),
    ceiling: cython.p_double,
) -> cython.int:
    """Put the route's turns between the path's two ends; find its dearest cell's weight."""
    cells: cython.int = route.shape[0]
    last: Vertex = path[max(cells, 2) - 1]
    count: cython.int = 1
    index: cython.int
    for index in range(cells):
        cell: cython.p_int = cython.address(route[index, 0])
        place: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, cell[0] + 1) * terrain.width
        ceiling[0] = max(ceiling[0], terrain.weight[terrain.cells[place + cell[1] + 1]])
        if index == 1 and cells > 2:
            path[1] = edge(terrain, path, cell[1] + 1.5, cell[0] + 1.5, INFINITY, INFINITY)
            count = 2
        elif 1 < index < cells - 1:
            new: Vertex = step(terrain, cell - 2, cell)
            if (
                index > 2
                and cell[0] + route[index - 2, 0] == 2 * route[index - 1, 0]
                and cell[1] + route[index - 2, 1] == 2 * route[index - 1, 1]
            ):
                count -= 1
                new.length += path[count].length
                new.cost += path[count].cost
                new.peak = max(new.peak, path[count].peak)
            path[count] = new
            count += 1
    path[count] = edge(terrain, path + count - 1, last.x, last.y, INFINITY, INFINITY)
    return count + 1


@cython.cfunc
def face(
    points: cython.pointer(Vertex), count: cython.int, resolution: cython.double, origin: tuple
) -> tuple:
    """The points as poses in the world, and their length."""
    x: cython.double = origin[0]
    y: cython.double = origin[1]
    across: cython.double = resolution * cos(origin[2])
    up: cython.double = resolution * sin(origin[2])
    result = np.empty((count, 3))
    poses: cython.double[:, ::1] = result
    length: cython.double = 0
    heading: cython.double = 0
    size: cython.double = 0
    du: cython.double = 0
    dv: cython.double = 0
    index: cython.int
    for index in range(count):
        u: cython.double = points[index].x
        v: cython.double = points[index].y
        if index + 1 < count:
            new_du: cython.double = points[index + 1].x - u
            new_dv: cython.double = points[index + 1].y - v
            # Most steps repeat the last, and atan2 would dominate the cost.
            if (new_du - du) * (new_du - du) + (new_dv - dv) * (new_dv - dv) > 1e-20:
                du, dv = new_du, new_dv
                size = sqrt(du * du + dv * dv)
                heading = atan2(up * du + across * dv, across * du - up * dv)
            length += size
        poses[index, 0] = x + across * (u - 1) - up * (v - 1)
        poses[index, 1] = y + up * (u - 1) + across * (v - 1)
        poses[index, 2] = heading
    return result, length * resolution
