# cython: annotation_typing=True
"""The grid search: A* from a root to a target, resumable for another target.

This is the part that callers see. `expansion` has the inner loop, and explains the cells' states.
"""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.astar_planner.search.frontier import Frontier
from cython.cimports.astar_planner.search.grid.expansion import MOST_AT_ONCE, Expander, run_length
from cython.cimports.astar_planner.search.grid.heuristic import Heuristic
from cython.cimports.astar_planner.search.grid.moves import set_board
from cython.cimports.astar_planner.search.grid.terrain import UNIT_BITS, Terrain
from cython.cimports.cpython.exc import PyErr_CheckSignals

from astar_planner.search.grid.layout import room_for
from astar_planner.search.polling import Poll

Log = Callable[[np.ndarray], object]
"""Takes batches of expansions, each a row of (row, col, g). A true result ends the search."""

SLICE = cython.declare(cython.int, 1 << 16)  # Expansions between polls: a millisecond or two.
# Most searches end within this many, sooner than a busy thread would hand back the GIL.
FIRST_SLICE = cython.declare(cython.int, 1 << 13)
NEVER = cython.declare(cython.longlong, 1 << 61)
HIGHEST_BASE = cython.declare(cython.longlong, (1 << 56) - 1)  # Keeps states below a blocked step.


@cython.final
@cython.cclass
class Search(Expander):
    """Working memory for one search at a time. Cells are (row, col), and must be passable."""

    memory: cython.longlong[::1]
    root_x: cython.int
    root_y: cython.int

    def __init__(self) -> None:
        self.frontier = Frontier()
        self.memory = np.zeros(1, np.longlong)

    def begin(
        self,
        terrain: Terrain,
        heuristic: Heuristic,
        root: tuple,
        target: tuple,
        weight: cython.double = 1.0,
        jump: cython.bint = True,
        in_order: cython.bint = False,
    ) -> None:
        """Start a search whose answer costs at most `weight * heuristic.overestimate` optima.

        With `in_order`, or without `jump`, cells are expanded one at a time as in a textbook.
        """
        self._reset(terrain, heuristic)
        self.g_share = 1 / weight
        self.exact = weight == 1 and heuristic.overestimate == 1
        self.key_slack = 0 if self.exact else heuristic.slack
        self.prunes = jump
        self.at_once = MOST_AT_ONCE if jump and not in_order else 1
        self.runs = 0 if not jump else 0x55 if terrain.connectivity == 8 else 0x11
        self.target_x, self.target_y = target[1] + 1, target[0] + 1
        # A short trip should not touch the far side of a large map.
        self.longest_run = 32 + max(abs(root[0] - target[0]), abs(root[1] - target[1]))
        heuristic.set_target(self.target_x, self.target_y)
        # Wide buckets make large batches. But with tables, many cells on the way to the target have
        # nearly the same f, and would be expanded again and again.
        halvings: cython.int = 6 if self.at_once == 1 else 4 if heuristic.count else 1
        self._open(root[1] + 1, root[0] + 1, UNIT_BITS - halvings)

    def add_root(self, root: tuple) -> None:
        """Before `finish`, let routes begin here too. The first root must have the least guess."""
        self.root_x = 0  # With several roots, every stray counts.
        self.reach(root[1] + 1, root[0] + 1, 0, 0)

    def retarget(self, target: tuple) -> None:
        """Turn an exact search towards another target, keeping all that it has found.

        This is D* Lite's key offset. Moving the target lowers no guess by more than the guess
        between the two targets. Adding that much to all later keys leaves the queued ones too low
        at worst, so each is simply made afresh when it comes up.
        """
        x: cython.int = target[1] + 1
        y: cython.int = target[0] + 1
        self.expanded = self.overrun = 0
        # The heuristic may have been asked about other cells since.
        self.heuristic.set_target(self.target_x, self.target_y)
        if x == self.target_x and y == self.target_y:
            return
        self.key_offset += self.heuristic.most_fall(x, y)
        self.target_number += 1
        self.target_x, self.target_y = x, y
        self.heuristic.set_target(x, y)
        self._catch_runs(x, y)

    def finish(
        self, poll: Poll | None = None, log: Log | None = None, openings: list | None = None
    ) -> None:
        """Search until the target's cost is proved. `poll` may raise to stop it.

        `openings` gains batches of the cells that were reached more cheaply than before, each a
        row of (row, col, g, the 1-based expansion that reached it).
        """
        record: cython.longlong[:, ::1]
        opened: cython.longlong[:, ::1]
        rows: cython.p_longlong = cython.NULL
        quota: cython.int = FIRST_SLICE
        count: cython.int
        while True:
            PyErr_CheckSignals()
            if poll is not None:
                poll()
            if log is not None:
                record = np.empty((quota, 3), np.longlong)
                rows = cython.address(record[0, 0])
            if openings is not None:
                opened = np.empty((8 * quota, 4), np.longlong)
                self.opened = cython.address(opened[0, 0])
            if quota == FIRST_SLICE and self.target_x:  # A flood is mostly long.
                count = self.expand_some(quota, rows)
            else:
                with cython.nogil:
                    count = self.expand_some(quota, rows)
            if openings is not None:
                logged: cython.Py_ssize_t = (self.opened - cython.address(opened[0, 0])) // 4
                self.opened = cython.NULL
                openings.append(np.array(opened[:logged]))
            if self.frontier.exhausted:
                raise MemoryError("no memory left for the search's open list")
            if log is not None and count and log(np.asarray(record[:count])):
                return
            if count == quota:
                quota = SLICE
            elif not self._overruns():
                return

    def release(self) -> None:
        """Let go of the last search's grid and tables."""
        self.terrain = self.heuristic = None

    def route(self, from_root: cython.bint) -> np.ndarray:
        """The cells between the target and the root, both included."""
        count: cython.Py_ssize_t = self._walk(cython.NULL, 0)
        route = np.empty((count, 2), np.intc)
        cells: cython.int[:, ::1] = route
        self._walk(cython.address(cells[count - 1 if from_root else 0, 0]), -2 if from_root else 2)
        return route if self.exact else _without_loops(route)

    def cheapest(
        self, terrain: Terrain, start: tuple, goal: tuple, poll: Poll | None = None
    ) -> np.ndarray:
        """The optimal route between two connected cells, by a fresh search with no tables."""
        self.begin(terrain, Heuristic("auto", terrain), start, goal)
        self.finish(poll)
        return self.route(True)

    def flood(self, terrain: Terrain, root: tuple, log: Log, poll: Poll | None = None) -> None:
        """Log every cell connected to the root once, with its true cost, nearest first."""
        self._reset(terrain, Heuristic("zero", terrain))
        self.g_share, self.exact, self.prunes, self.runs = 1, True, True, 0
        self.at_once = MOST_AT_ONCE
        self.target_x = self.target_y = 0  # The border, which is never reached.
        # No step is shorter than a bucket is wide, so no cell is expanded twice.
        self._open(root[1] + 1, root[0] + 1, UNIT_BITS)
        self.finish(poll, log)

    @cython.cfunc
    def _reset(self, terrain: Terrain, heuristic: Heuristic) -> cython.void:
        size: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, terrain.width) * terrain.height
        held: cython.Py_ssize_t = self.memory.shape[0]
        dearest: cython.longlong = min(terrain.dearest_route, HIGHEST_BASE - 1)
        if not size <= held <= 4 * size + (1 << 23) or self.base + dearest >= HIGHEST_BASE:
            # Zeroed pages take no time or memory until they are touched.
            self.memory = np.zeros(room_for(size) if 1 < held < size else size, np.longlong)
            self.base = 0
        if terrain is not self.terrain or self.board.states != cython.address(self.memory[0]):
            set_board(cython.address(self.board), terrain, cython.address(self.memory[0]))
        self.stale = self.base << 4 | 15
        self.base += dearest + 1
        self.terrain, self.heuristic = terrain, heuristic
        self.expanded = self.key_offset = self.key_slack = self.overrun = self.target_number = 0

    @cython.cfunc
    def _open(self, x: cython.int, y: cython.int, shift: cython.int) -> cython.void:
        self.root_x, self.root_y = x, y
        self.frontier.reset(self.heuristic.at(x, y, self.key_slack), shift, True)
        self.frontier.rewinds = not self.exact
        self.reach(x, y, 0, 0)

    @cython.cfunc
    def _overruns(self) -> cython.bint:
        """Whether to go on, as a route by way of stray cells may have a key above its cost."""
        if self.overrun or not (self.exact and self.heuristic.slack):
            return False
        self.overrun = self.heuristic.slack
        state: cython.longlong = self.board.states[self.target_y * self.board.width + self.target_x]
        if self.root_x and state > self.stale:
            cost: cython.longlong = self.base - (state >> 4)
            self.overrun = self.heuristic.slack_for(self.root_x, self.root_y, cost)
        return self.overrun > 0

    @cython.cfunc
    def _catch_runs(self, x: cython.int, y: cython.int) -> cython.void:
        """Give a new target the cost of any run that has already passed over it."""
        if self.terrain.stops_by_row[y * self.terrain.row_words + (x >> 6)] >> (x & 63) & 1:
            return
        stored: cython.p_longlong = self.board.states + y * self.board.width + x
        cell = self.terrain.cells + (stored - self.board.states)
        back: cython.int
        for back in range(0, 8, 2):
            best: cython.longlong = NEVER
            steps: cython.int
            for steps in range(1, run_length(self.terrain, x, y, back) + 1):
                state: cython.longlong = stored[steps * self.board.around[back]]
                if state > self.stale:
                    best = min(
                        best, self.base - (state >> 4) + 2 * steps * self.terrain.straight[cell[0]]
                    )
            if best < NEVER:
                self.reach(x, y, best, back ^ 4)

    @cython.cfunc
    def _walk(self, cells: cython.p_int, stride: cython.int) -> cython.Py_ssize_t:
        """Follow directions back from the target, writing the cells if asked, and count them."""
        x: cython.int = self.target_x
        y: cython.int = self.target_y
        place: cython.Py_ssize_t = y * self.board.width + x
        state: cython.longlong = self.board.states[place]
        if state <= self.stale:
            raise LookupError("the search has not reached its target")
        count: cython.Py_ssize_t = 0
        while True:
            if cells:
                cells[count * stride], cells[count * stride + 1] = y - 1, x - 1
            count += 1
            if state >> 4 >= self.base:
                return count
            direction: cython.int = state & 7
            halves: cython.p_longlong = self.board.straight
            if direction & 1:
                halves = self.board.diagonal
            state += halves[self.terrain.cells[place]]
            place -= self.board.around[direction]
            state += halves[self.terrain.cells[place]]
            x -= self.board.step_x[direction]
            y -= self.board.step_y[direction]
            # Inside a run the stored state is worse or stale, and the direction holds.
            if self.board.states[place] >= state & ~15:
                state = self.board.states[place]


def _without_loops(route: np.ndarray) -> np.ndarray:
    """A weighted search may come back to a cell that one of its runs has passed over."""
    names = route.view(np.int64).ravel().tolist()
    last_visits = {name: index for index, name in enumerate(names)}
    if len(last_visits) == len(names):
        return route
    kept, index = [], 0
    while index < len(names):
        kept.append(index)
        index = last_visits[names[index]] + 1
    return route[kept]
