# cython: annotation_typing=True
"""Dijkstra's search across cells that routes avoid, to where it comes out on passable ones.

Escapes and partial paths both ask this. The grid kernel cannot answer: it has a single target, and
a step's cost there cannot depend on clearance. Its memory covers only a window round the source,
and takes no time until it is touched.
"""

from collections.abc import Iterator

import cython
import numpy as np
from cython.cimports.astar_planner.planning.ends.surroundings import Surroundings
from cython.cimports.astar_planner.search.frontier import Entry, Frontier
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.stdlib import calloc, free

from astar_planner import maps
from astar_planner.maps.windows import around
from astar_planner.search.polling import Poll

INSCRIBED = cython.declare(cython.int, maps.INSCRIBED)
UNKNOWN = cython.declare(cython.int, maps.UNKNOWN)
UNIT = cython.declare(cython.double, 1 << 12)  # The integer cost of a straight step at weight 1.
BUCKET_BITS = cython.declare(cython.int, 6)
SLICE = cython.declare(cython.int, 256)  # Cells between polls. Each may measure eight clearances.
BARRED = cython.declare(cython.double, float("inf"))
DEAREST_SQUEEZE = cython.declare(cython.double, 1e6)
# The straight directions come first.
STEP_ROW = cython.declare(cython.int[8], [0, 1, 0, -1, 1, 1, -1, -1])
STEP_COL = cython.declare(cython.int[8], [1, 0, -1, 0, 1, -1, 1, -1])

# `spent` is one more than the way's cost, and `clearance` is squared. Both are 0 until known.
# `arrival` is the direction of the way's last step.
Visit = cython.struct(spent=cython.longlong, clearance=cython.int, arrival=cython.int)


@cython.final
@cython.cclass
class Spread:
    """Cells are (row, col). `weights` and `passable` have an entry for each of the 256 costs.

    With `keeps_clearance`, no step nears an obstacle, and a way ends on its first passable cell.
    With `wanted_clearance`, in cells, a cell with less weighs far more, so ways take wide gaps.
    """

    limit = cython.declare(cython.double, visibility="public")  # No dearer way is followed.
    surroundings: Surroundings
    frontier: Frontier
    weights: cython.double[::1]
    passable: cython.uchar[::1]
    visits: cython.pointer(Visit)
    rows: cython.int
    cols: cython.int
    top: cython.int
    left: cython.int
    directions: cython.int
    keeps_clearance: cython.bint
    wanted_clearance: cython.double

    def __init__(
        self,
        surroundings: Surroundings,
        source: tuple,
        reach: int,
        weights: np.ndarray,
        passable: np.ndarray,
        connectivity: cython.int,
        keeps_clearance: cython.bint = False,
        wanted_clearance: cython.double = 0,
    ) -> None:
        rows, cols = around(source, reach, (surroundings.rows, surroundings.cols))
        self.top, self.left = rows.start, cols.start
        self.rows, self.cols = rows.stop - rows.start, cols.stop - cols.start
        # NumPy would ask for huge pages, and clearing one takes longer than most escapes.
        memory = calloc(cython.cast(cython.size_t, self.rows) * self.cols, cython.sizeof(Visit))
        if not memory:
            raise MemoryError("no memory left for the search's cells")
        self.visits = cython.cast(cython.pointer(Visit), memory)
        self.surroundings, self.weights, self.passable = surroundings, weights, passable
        self.keeps_clearance, self.wanted_clearance = keeps_clearance, wanted_clearance
        self.directions, self.limit = connectivity, BARRED
        self.frontier = Frontier()
        self.frontier.reset(0, BUCKET_BITS, True)
        self._reach(source[0] - self.top, source[1] - self.left, 1, 0)
        if keeps_clearance or wanted_clearance:
            first = self._visit(source[0] - self.top, source[1] - self.left)
            first.clearance = surroundings.squared_clearance(
                source[0], source[1], surroundings.horizon
            )

    def __dealloc__(self) -> None:
        free(self.visits)

    def exits(self, poll: Poll | None) -> Iterator[tuple]:
        """(cost, cell) for each passable cell that a way reaches from a blocked one, in order."""
        while True:
            PyErr_CheckSignals()
            if poll is not None:
                poll()
            found: list = []
            going: cython.bint = self._expand_some(found)
            if self.frontier.exhausted:
                raise MemoryError("no memory left for the search's open list")
            yield from found
            if not going:
                return

    def way_to(self, cell: tuple) -> np.ndarray:
        """The cells from the source to this one, both included."""
        row: cython.int = cell[0] - self.top
        col: cython.int = cell[1] - self.left
        way: list = [cell]
        while self._visit(row, col).spent > 1:
            direction: cython.int = self._visit(row, col).arrival
            to_row: cython.int = row
            to_col: cython.int = col
            row, col = row - STEP_ROW[direction], col - STEP_COL[direction]
            if self.weights[self._cost(row, to_col)] == BARRED:
                way.append((to_row + self.top, col + self.left))
            elif self.weights[self._cost(to_row, col)] == BARRED:
                way.append((row + self.top, to_col + self.left))
            way.append((row + self.top, col + self.left))
        return np.array(way[::-1], np.intc)

    @cython.cfunc
    def _expand_some(self, found: list) -> cython.bint:
        """Go on for a slice or up to an exit, and say whether there is more to do."""
        limit: cython.longlong = cython.cast(cython.longlong, min(self.limit * UNIT + 2, 1e18))
        _: cython.int
        for _ in range(SLICE):
            entry: cython.pointer(Entry) = self.frontier.pop(limit)
            if not entry:
                return False
            row: cython.int = entry.y
            col: cython.int = entry.x
            spent: cython.longlong = entry.key
            if spent != self._visit(row, col).spent:
                continue
            is_exit: cython.bint = spent > 1 and self._is_exit(row, col)
            if not (is_exit and self.keeps_clearance):
                self._expand(row, col, spent)
            if is_exit:
                found.append(((spent - 1) / UNIT, (row + self.top, col + self.left)))
                break
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_exit(self, row: cython.int, col: cython.int) -> cython.bint:
        """Whether the cell is passable, but no route could take the step that reached it."""
        direction: cython.int = self._visit(row, col).arrival
        from_row: cython.int = row - STEP_ROW[direction]
        from_col: cython.int = col - STEP_COL[direction]
        return self.passable[self._cost(row, col)] and not (
            self.passable[self._cost(from_row, from_col)]
            and self.passable[self._cost(from_row, col)]
            and self.passable[self._cost(row, from_col)]
        )

    @cython.cfunc
    @cython.exceptval(check=False)
    def _expand(self, row: cython.int, col: cython.int, spent: cython.longlong) -> cython.void:
        here: cython.double = self.weights[self._cost(row, col)]
        clearance: cython.longlong = self._visit(row, col).clearance
        direction: cython.int
        for direction in range(self.directions):
            down: cython.int = row + STEP_ROW[direction]
            right: cython.int = col + STEP_COL[direction]
            if not (0 <= down < self.rows and 0 <= right < self.cols):
                continue
            weight: cython.double = self.weights[self._cost(down, right)]
            if weight == BARRED or 0 < self._visit(down, right).spent <= spent:
                continue
            if direction >= 4:
                # A diagonal step brushes two more cells, and must not slip past dearer ones.
                one: cython.int = self._cost(down, col)
                other: cython.int = self._cost(row, right)
                if max(self.weights[one], self.weights[other]) <= max(here, weight):
                    weight *= 1.4142135623730951
                elif self.keeps_clearance and (
                    min(one, other) == INSCRIBED and max(one, other) == UNKNOWN
                ):
                    weight *= 2  # It goes round the unknown cell's corner, by the other cell.
                else:
                    continue
            visit = self._visit(down, right)
            if clearance and not visit.clearance:
                # One step adds less than two cells of clearance, which limits where to look.
                visit.clearance = self.surroundings.squared_clearance(
                    down + self.top, right + self.left, cython.cast(cython.int, sqrt(clearance)) + 3
                )
            if self.keeps_clearance and visit.clearance < clearance:
                continue
            if self.wanted_clearance:
                squeeze: cython.double = self.wanted_clearance**2 / visit.clearance
                weight *= min(max(squeeze * squeeze, 1), DEAREST_SQUEEZE)
            self._reach(down, right, spent + cython.cast(cython.longlong, weight * UNIT), direction)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _reach(
        self, row: cython.int, col: cython.int, spent: cython.longlong, direction: cython.int
    ) -> cython.void:
        visit = self._visit(row, col)
        if not 0 < visit.spent <= spent:
            visit.spent, visit.arrival = spent, direction
            self.frontier.push(spent, 0, col, row, 0)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _cost(self, row: cython.int, col: cython.int) -> cython.int:
        return self.surroundings.cost(row + self.top, col + self.left)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _visit(self, row: cython.Py_ssize_t, col: cython.Py_ssize_t) -> cython.pointer(Visit):
        return self.visits + row * self.cols + col
