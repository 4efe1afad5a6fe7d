# cython: annotation_typing=True
"""What lies round a cell: the nearest obstacle, and whether obstacles shut it in.

Each answer reads only the cells that it needs, so its time does not depend on the map's size.

An *enclosure* is floor of under a square metre with obstacles all round: the inside of a box of
which a laser sees only the outline, or the space between a table's legs. It is part of an obstacle,
not a room. Its cells outside the inscribed band, if it has any, are a *pocket*.
"""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memchr

from astar_planner import maps
from astar_planner.maps.windows import around

ENCLOSURE_AREA = 1.0  # Square metres.
ENCLOSURE_REACH = 2.5  # Metres. Floor that stretches further from a cell is a passage.
_HORIZON = 2.0  # Metres. Clearance beyond this is all the same, unless the caller says otherwise.
_MOST_CELLS = 40_000  # Of clearance, so that its square fits 32 bits.

INSCRIBED = cython.declare(cython.int, maps.INSCRIBED)
LETHAL = cython.declare(cython.int, maps.LETHAL)
UNKNOWN = cython.declare(cython.int, maps.UNKNOWN)


class Surroundings:
    """Cells are (row, col) in `costs`, whose rows must be contiguous."""

    def __init__(self, costs: np.ndarray, resolution: cython.double, horizon: float = 0.0) -> None:
        view: cython.uchar[:, :] = costs
        self.costs, self.resolution = costs, resolution
        self.first_cell, self.stride = cython.address(view[0, 0]), view.strides[0]
        self.rows, self.cols = view.shape[0], view.shape[1]
        self.horizon = int(min(max(horizon, _HORIZON) / resolution, _MOST_CELLS)) + 2

    def clearance(self, cell: tuple) -> float:
        """Cells from this one's centre to that of the nearest lethal one."""
        return sqrt(self.squared_clearance(cell[0], cell[1], self.horizon))

    def in_pocket(self, cell: tuple, through_unknown: cython.bint = True) -> bool:
        """Whether the cell is in a pocket. Unknown cells count as floor, or else as its edge."""
        if INSCRIBED <= self.cost(cell[0], cell[1]) <= LETHAL:
            return False
        return self._is_small(cell[0], cell[1], through_unknown, 0)

    def in_enclosure(self, cell: tuple) -> bool:
        """Whether this cell, which is not lethal, is in an enclosure."""
        row: cython.int = cell[0]
        col: cython.int = cell[1]
        down: cython.int
        right: cython.int
        highest: cython.longlong = self.squared_clearance(row, col, self.horizon)
        # A cell of the band belongs to the floor that lies away from its obstacle.
        while self.cost(row, col) == INSCRIBED:
            from_row: cython.int = row
            from_col: cython.int = col
            for down in range(from_row - 1, from_row + 2):
                for right in range(from_col - 1, from_col + 2):
                    if (
                        self.holds(down, right)
                        and self.cost(down, from_col) != LETHAL
                        and self.cost(from_row, right) != LETHAL
                    ):
                        clearance: cython.longlong = self.squared_clearance(
                            down, right, self.horizon
                        )
                        if clearance > highest:
                            highest, row, col = clearance, down, right
            if row == from_row and col == from_col:
                # There is no pocket. Gaps of under half this place's width count as closed.
                return self._is_small(row, col, True, max(highest // 4, 1))
        return self._is_small(row, col, True, 0)

    def squared_clearance(
        self, row: cython.int, col: cython.int, most: cython.longlong
    ) -> cython.longlong:
        """The clearance in cells, but no more than `most` or the horizon, squared."""
        most = min(most, self.horizon)
        best: cython.longlong = most * most
        away: cython.longlong = 0
        # Rows are taken in the order 0, 1, -1, 2, -2, ..., each only as widely as could matter.
        while away * away < best:
            if 0 <= row + away < self.rows:
                middle: cython.p_uchar = self.first_cell + (row + away) * self.stride + col
                width: cython.int = cython.cast(cython.int, sqrt(best - away * away))
                left: cython.int = min(width, col)
                right: cython.int = min(width, self.cols - 1 - col)
                if memchr(middle - left, LETHAL, left + right + 1):
                    aside: cython.longlong = 0
                    while not (
                        (aside <= left and middle[-aside] == LETHAL)
                        or (aside <= right and middle[aside] == LETHAL)
                    ):
                        aside += 1
                    best = away * away + aside * aside
            away = -away if away > 0 else 1 - away
        return best

    def _is_small(
        self, row: cython.int, col: cython.int, through_unknown: cython.bint, least: cython.longlong
    ) -> cython.bint:
        """Flood the cells outside the band, or else those with a squared clearance of `least`."""
        most: cython.double = ENCLOSURE_AREA / self.resolution**2
        reach = min(int(ENCLOSURE_REACH / self.resolution), self.rows + self.cols) + 1
        rows, cols = around((row, col), reach, (self.rows, self.cols))
        top: cython.int = rows.start
        left: cython.int = cols.start
        seen: cython.uchar[:, ::1] = np.zeros((rows.stop - top, cols.stop - left), np.uint8)
        found: cython.int[:, ::1] = np.empty((int(min(most, seen.size)) + 4, 2), np.intc)
        found[0, 0], found[0, 1], seen[row - top, col - left] = row, col, True
        count: cython.Py_ssize_t = 1
        done: cython.Py_ssize_t = 0
        perimeter: cython.Py_ssize_t = 0
        edge_row: cython.int = row
        edge_col: cython.int = col
        side: cython.int
        while done < count:
            row, col = found[done, 0], found[done, 1]
            done += 1
            # What meets the map's edge may go on beyond it.
            if count >= most or not (
                0 < row - top < seen.shape[0] - 1 and 0 < col - left < seen.shape[1] - 1
            ):
                return False
            for side in range(4):
                down: cython.int = row + (side == 0) - (side == 1)
                right: cython.int = col + (side == 2) - (side == 3)
                if seen[down - top, right - left]:
                    continue
                cost: cython.int = self.cost(down, right)
                if (
                    self.squared_clearance(down, right, self.horizon) >= least
                    if least
                    else cost < INSCRIBED or (cost == UNKNOWN and through_unknown)
                ):
                    seen[down - top, right - left] = True
                    found[count, 0], found[count, 1] = down, right
                    count += 1
                else:
                    perimeter += 1
                    edge_row, edge_col = down, right
        # The floor goes on from the flood's edge to the obstacles, if those are what stopped it.
        margin: cython.double = sqrt(self.squared_clearance(edge_row, edge_col, self.horizon))
        if self.cost(edge_row, edge_col) == UNKNOWN or margin >= self.horizon:
            margin = 0
        return count + perimeter * margin < most
