# cython: annotation_typing=True
"""Whether two routes to one goal pass some obstacle on different sides.

Joined at their ends, the two routes make a loop. They pass an obstacle on different sides if the
loop goes round it. On each row, the cells inside the loop lie between its first crossing and its
second, its third and its fourth, and so on. Routes are arrays of (row, col).
"""

import cython
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdlib import calloc, free, malloc

from astar_planner import maps

INSCRIBED = cython.declare(cython.int, maps.INSCRIBED)
UNKNOWN = cython.declare(cython.int, maps.UNKNOWN)


def other_way(
    terrain: Terrain, earlier: cython.int[:, ::1], best: cython.int[:, ::1], reach: cython.double
) -> tuple:
    """Where `earlier` goes another way than `best`, as (first, shared); or None if it does not.

    `first` is the index of its cell that is nearest to the start of `best`, which must be within
    `reach` cells. From there on, the two routes have their last `shared` cells in common.
    """
    first: cython.Py_ssize_t = 0
    nearest: cython.double = INFINITY
    index: cython.Py_ssize_t
    for index in range(earlier.shape[0]):
        rows: cython.double = earlier[index, 0] - best[0, 0]
        cols: cython.double = earlier[index, 1] - best[0, 1]
        if rows * rows + cols * cols < nearest:
            first, nearest = index, rows * rows + cols * cols
    if nearest > reach * reach:
        return None

    end: cython.Py_ssize_t = earlier.shape[0]
    best_end: cython.Py_ssize_t = best.shape[0]
    while (
        end > first
        and best_end > 0
        and earlier[end - 1, 0] == best[best_end - 1, 0]
        and earlier[end - 1, 1] == best[best_end - 1, 1]
    ):
        end, best_end = end - 1, best_end - 1
    shared: cython.Py_ssize_t = best.shape[0] - best_end
    if end == first or best_end == 0:
        return None

    loop: Loop = Loop(earlier[first : end + (shared > 0)], best[:best_end])
    return (first, shared) if loop.holds_obstacle(terrain) else None


@cython.final
@cython.cclass
class Loop:
    """Out along one route and back along the other, as the columns where it crosses each row."""

    out: cython.int[:, ::1]
    back: cython.int[:, ::1]
    lowest: cython.int
    rows: cython.int
    bounds: cython.p_int  # Row `lowest + r` has its crossings from `bounds[r]` to `bounds[r + 1]`.
    crossings: cython.p_int

    def __init__(self, out: cython.int[:, ::1], back: cython.int[:, ::1]) -> None:
        self.out, self.back = out, back
        lowest: cython.int = out[0, 0]
        highest: cython.int = lowest
        index: cython.Py_ssize_t
        for index in range(out.shape[0] + back.shape[0]):
            lowest, highest = min(lowest, self.cell(index)[0]), max(highest, self.cell(index)[0])
        self.lowest, self.rows = lowest, highest - lowest
        self.bounds = cython.cast(cython.p_int, calloc(self.rows + 1, cython.sizeof(cython.int)))
        if not self.bounds:
            raise MemoryError("no memory left to compare routes")
        # A counting sort: count each row's crossings, then fill its places from the last down.
        self.trace()
        for index in range(self.rows):
            self.bounds[index + 1] += self.bounds[index]
        size: cython.Py_ssize_t = self.bounds[self.rows] + 1
        self.crossings = cython.cast(cython.p_int, malloc(size * cython.sizeof(cython.int)))
        if not self.crossings:
            raise MemoryError("no memory left to compare routes")
        self.trace()

    def __dealloc__(self):
        free(self.bounds)
        free(self.crossings)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def cell(self, index: cython.Py_ssize_t) -> cython.p_int:
        if index < self.out.shape[0]:
            return cython.address(self.out[index, 0])
        return cython.address(self.back[self.out.shape[0] + self.back.shape[0] - 1 - index, 0])

    @cython.cfunc
    @cython.exceptval(check=False)
    def trace(self) -> cython.void:
        """Count the crossings, or write them once they have their memory."""
        count: cython.Py_ssize_t = self.out.shape[0] + self.back.shape[0]
        before: cython.p_int = self.cell(count - 1)
        index: cython.Py_ssize_t
        row: cython.int
        for index in range(count):
            cell: cython.p_int = self.cell(index)
            # An edge crosses the row of its lower end, but not that of its upper end.
            low: cython.p_int = cell if cell[0] < before[0] else before
            high: cython.p_int = before if cell[0] < before[0] else cell
            for row in range(low[0], high[0]):
                bound: cython.p_int = self.bounds + row - self.lowest
                if not self.crossings:
                    bound[0] += 1
                    continue
                bound[0] -= 1
                self.crossings[bound[0]] = low[1]
                if row > low[0]:
                    share: cython.double = (row - low[0]) / (1.0 * high[0] - low[0])
                    self.crossings[bound[0]] += cython.cast(cython.int, share * (high[1] - low[1]))
            before = cell

    @cython.cfunc
    @cython.exceptval(check=False)
    def holds_obstacle(self, terrain: Terrain) -> cython.bint:
        # The costs that are blocked are this many, from INSCRIBED up.
        blocked: cython.uchar = 3 if terrain.weight[UNKNOWN] == INFINITY else 2
        inscribed: cython.uchar = INSCRIBED
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        col: cython.Py_ssize_t
        for row in range(self.rows):
            cols: cython.p_int = self.crossings + self.bounds[row]
            count: cython.int = self.bounds[row + 1] - self.bounds[row]
            sort(cols, count)
            cells: cython.p_uchar = terrain.cells + (self.lowest + row + 1) * terrain.width + 1
            found: cython.uchar = 0
            for index in range(count // 2):
                for col in range(cols[2 * index], cols[2 * index + 1] + 1):
                    found |= cython.cast(cython.uchar, cells[col] - inscribed) < blocked
            if found:
                return True
        return False


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def sort(values: cython.p_int, count: cython.int) -> cython.void:
    """By insertion, since most rows have two crossings."""
    index: cython.int
    for index in range(1, count):
        place: cython.int = index
        while place and values[place - 1] > values[place]:
            values[place - 1], values[place] = values[place], values[place - 1]
            place -= 1
