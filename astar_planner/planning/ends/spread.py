# cython: annotation_typing=True
"""Dijkstra's search across cells that routes avoid, to where it comes out on passable ones.

Escapes and partial paths both ask this. The grid kernel cannot answer: it has a single target, and
a step's cost there cannot depend on clearance. Arrays cover only a window round the source, and
take no time until they are touched.
"""

from collections.abc import Iterator

import cython
import numpy as np
from cython.cimports.astar_planner.planning.ends.surroundings import Surroundings
from cython.cimports.astar_planner.search.frontier import Entry, Frontier
from cython.cimports.cpython.exc import PyErr_CheckSignals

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
    spent: cython.longlong[:, ::1]  # One more than the way's cost; 0 where there is none yet.
    arrivals: cython.uchar[:, ::1]  # The direction of the way's last step.
    clearances: cython.longlong[:, ::1]  # Squared; 0 until measured.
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
        shape = rows.stop - rows.start, cols.stop - cols.start
        self.spent, self.arrivals = np.zeros(shape, np.longlong), np.empty(shape, np.uint8)
        if keeps_clearance or wanted_clearance:
            self.clearances = np.zeros(shape, np.longlong)
        self.surroundings, self.weights, self.passable = surroundings, weights, passable
        self.keeps_clearance, self.wanted_clearance = keeps_clearance, wanted_clearance
        self.directions, self.limit = connectivity, BARRED
        self.frontier = Frontier()
        self.frontier.reset(0, BUCKET_BITS, True)
        self._reach(source[0] - self.top, source[1] - self.left, 1, 0)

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
        while self.spent[row, col] > 1:
            direction: cython.int = self.arrivals[row, col]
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
            if spent != self.spent[row, col]:
                continue
            direction: cython.int = self.arrivals[row, col]
            is_exit: cython.bint = (
                spent > 1
                and self.passable[self._cost(row, col)]
                and not self.passable[
                    self._cost(row - STEP_ROW[direction], col - STEP_COL[direction])
                ]
            )
            if not (is_exit and self.keeps_clearance):
                self._expand(row, col, spent)
            if is_exit:
                found.append(((spent - 1) / UNIT, (row + self.top, col + self.left)))
                break
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def _expand(self, row: cython.int, col: cython.int, spent: cython.longlong) -> cython.void:
        here: cython.double = self.weights[self._cost(row, col)]
        direction: cython.int
        for direction in range(self.directions):
            down: cython.int = row + STEP_ROW[direction]
            right: cython.int = col + STEP_COL[direction]
            if not (0 <= down < self.spent.shape[0] and 0 <= right < self.spent.shape[1]):
                continue
            weight: cython.double = self.weights[self._cost(down, right)]
            if weight == BARRED or 0 < self.spent[down, right] <= spent:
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
            if self.keeps_clearance and self._clearance(down, right) < self._clearance(row, col):
                continue
            if self.wanted_clearance:
                squeeze: cython.double = self.wanted_clearance**2 / self._clearance(down, right)
                weight *= min(max(squeeze * squeeze, 1), DEAREST_SQUEEZE)
            self._reach(down, right, spent + cython.cast(cython.longlong, weight * UNIT), direction)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _reach(
        self, row: cython.int, col: cython.int, spent: cython.longlong, direction: cython.int
    ) -> cython.void:
        if not 0 < self.spent[row, col] <= spent:
            self.spent[row, col], self.arrivals[row, col] = spent, direction
            self.frontier.push(spent, 0, col, row, 0)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _cost(self, row: cython.int, col: cython.int) -> cython.int:
        return self.surroundings.cost(row + self.top, col + self.left)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _clearance(self, row: cython.int, col: cython.int) -> cython.longlong:
        if not self.clearances[row, col]:
            self.clearances[row, col] = self.surroundings.squared_clearance(
                row + self.top, col + self.left
            )
        return self.clearances[row, col]
