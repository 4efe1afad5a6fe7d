# cython: annotation_typing=True
"""The passable cells that a blocked goal can move to without going through a separate wall.

Cells are of three kinds, from worst to best: walls, other blocked cells, and passable ones. Along
the straight line from the goal they may only get better: the line leaves the goal's own obstacle
and the band round it, and enters nothing else. From inside an enclosure they may first get worse,
since its outline is part of the same obstacle.
"""

from collections.abc import Callable

import cython
from cython.cimports.astar_planner.planning.ends.surroundings import Surroundings
from cython.cimports.libc.math import fabs, hypot

from astar_planner import maps
from astar_planner.search.polling import Poll

LETHAL = cython.declare(cython.int, maps.LETHAL)
WALL = cython.declare(cython.int, 2)
RINGS_PER_POLL = cython.declare(cython.int, 16)


@cython.final
@cython.cclass
class Sight:
    """Cells are (row, col), the goal is a continuous (column, row), and lengths are in cells.

    Of the cells in sight, those matter that are at most `slack` further away than the nearest.
    """

    surroundings: Surroundings
    passable: cython.uchar[::1]
    u: cython.double
    v: cython.double
    slack: cython.double
    enclosed: dict

    def __init__(
        self, surroundings: Surroundings, passable: object, goal: tuple, slack: cython.double
    ) -> None:
        self.surroundings, self.passable, self.slack = surroundings, passable, slack
        self.u, self.v = goal
        self.enclosed = {}

    def nearest(
        self, label: Callable, region: int, reach: cython.double, poll: Poll | None
    ) -> list:
        """(distance, cell) for the cells that matter on the edge of a region, nearest first."""
        goal_row: cython.int = cython.cast(cython.int, self.v)
        goal_col: cython.int = cython.cast(cython.int, self.u)
        rows: cython.int = self.surroundings.rows
        cols: cython.int = self.surroundings.cols
        found: list = []
        ring: cython.int = 0
        row: cython.int
        while ring - 0.5 <= reach and ring < max(rows, cols):
            ring += 1
            if poll is not None and ring % RINGS_PER_POLL == 0:
                poll()
            for row in range(max(goal_row - ring, 0), min(goal_row + ring + 1, rows)):
                step: cython.int = 1 if abs(row - goal_row) == ring else 2 * ring
                col: cython.int = goal_col - ring - step
                while col < goal_col + ring:
                    col += step
                    if not self._is_on_edge(row, col):
                        continue
                    distance: cython.double = hypot(col + 0.5 - self.u, row + 0.5 - self.v)
                    if distance <= reach and self._sees(row, col) and label(row, col) == region:
                        found.append((distance, (row, col)))
                        reach = min(reach, distance + self.slack)
        found.sort()
        while found and found[len(found) - 1][0] > reach:
            found.pop()
        return found

    def sees(self, cell: tuple) -> bool:
        return self._sees(cell[0], cell[1])

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _kind(self, row: cython.int, col: cython.int) -> cython.int:
        cost: cython.int = self.surroundings.cost(row, col)
        return WALL if cost == LETHAL else not self.passable[cost]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_on_edge(self, row: cython.int, col: cython.int) -> cython.bint:
        """Whether the cell is passable, with a blocked neighbour."""
        down: cython.int
        right: cython.int
        if not self.surroundings.holds(row, col) or self._kind(row, col):
            return False
        for down in range(row - 1, row + 2):
            for right in range(col - 1, col + 2):
                if self.surroundings.holds(down, right) and self._kind(down, right):
                    return True
        return False

    @cython.cfunc
    @cython.exceptval(-1)
    def _sees(self, to_row: cython.int, to_col: cython.int) -> cython.bint:
        """Walk the line to the cell's centre, by cells that each share a side with the last."""
        row: cython.int = cython.cast(cython.int, self.v)
        col: cython.int = cython.cast(cython.int, self.u)
        height: cython.double = to_row + 0.5 - self.v
        width: cython.double = to_col + 0.5 - self.u
        kind: cython.int = self._kind(row, col)
        floor_row: cython.int = -1  # The line's first cell that is not a wall.
        floor_col: cython.int = -1
        has_risen: cython.bint = False
        is_out: cython.bint = False
        while row != to_row or col != to_col:
            if floor_row < 0 and kind != WALL:
                floor_row, floor_col = row, col
            # Far from its end, a passable cell is either much nearer or in another room.
            if (
                not kind
                and abs(to_row - row) + abs(to_col - col) > 2 * self.slack + 2
                and (has_risen or not self._is_enclosed(floor_row, floor_col))
            ):
                return False
            if col == to_col or (
                row != to_row
                and fabs((row + (height > 0) - self.v) * width)
                <= fabs((col + (width > 0) - self.u) * height)
            ):
                row += 1 if height > 0 else -1
            else:
                col += 1 if width > 0 else -1
            before: cython.int = kind
            kind = self._kind(row, col)
            if kind > before:
                if is_out or not self._is_enclosed(floor_row, floor_col):
                    return False
                has_risen = True
            is_out = is_out or (has_risen and kind < before)
        return True

    @cython.cfunc
    @cython.exceptval(-1)
    def _is_enclosed(self, row: cython.int, col: cython.int) -> cython.bint:
        cell = row, col
        if cell not in self.enclosed:
            self.enclosed[cell] = self.surroundings.in_enclosure(cell)
        return self.enclosed[cell]
