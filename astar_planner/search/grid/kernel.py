# cython: annotation_typing=True
"""The grid search: A* from a root to a target, resumable for another target.

Each cell has one 64-bit state: `(base - g) << 4 | closed << 3 | direction of arrival`. Every search
raises `base` past all earlier states, so nothing is cleared and a larger state is a better one.

A straight move into flat cells runs on to the first cell that is not flat, storing nothing on the
way. Open space therefore costs its perimeter instead of its area.
"""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.astar_planner.search.bits import prefetch, trailing_zeros
from cython.cimports.astar_planner.search.frontier import Entry, Frontier
from cython.cimports.astar_planner.search.grid.heuristic import Heuristic
from cython.cimports.astar_planner.search.grid.moves import legal_moves, run_length, useful_moves
from cython.cimports.astar_planner.search.grid.terrain import UNIT_BITS, Terrain
from cython.cimports.cpython.exc import PyErr_CheckSignals

from astar_planner.search.polling import Poll

Log = Callable[[np.ndarray], object]
"""Takes batches of expansions, each a row of (row, col, g). A true result ends the search."""

SLICE = cython.declare(cython.int, 1 << 16)  # Expansions between polls: a millisecond or two.
# Most searches end within this many, sooner than a busy thread would hand back the GIL.
FIRST_SLICE = cython.declare(cython.int, 1 << 13)
CLOSED = cython.declare(cython.int, 8)
NEVER = cython.declare(cython.longlong, 1 << 61)
STEP_X = cython.declare(cython.int[8], [1, 1, 0, -1, -1, -1, 0, 1])
STEP_Y = cython.declare(cython.int[8], [0, 1, 1, 1, 0, -1, -1, -1])


@cython.final
@cython.cclass
class Search:
    """Working memory for one search at a time. Cells are (row, col), and must be passable."""

    terrain = cython.declare(Terrain, visibility="readonly")
    expanded = cython.declare(cython.longlong, visibility="readonly")
    heuristic: Heuristic
    frontier: Frontier
    memory: cython.longlong[::1]
    states: cython.p_longlong
    around: cython.Py_ssize_t[16]
    base: cython.longlong
    stale: cython.longlong  # No state of an earlier search is above this.
    g_share: cython.double
    exact: cython.bint
    prunes: cython.bint
    runs: cython.int  # The directions that run on through flat cells.
    longest_run: cython.int
    opened: cython.p_longlong  # Where the next opening is logged, or NULL.
    target_x: cython.int
    target_y: cython.int
    target_number: cython.int  # Counts targets, to tell keys made for an earlier one.
    key_offset: cython.longlong  # Added to new keys, so that older ones remain lower bounds.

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
    ) -> None:
        """Start a search whose answer costs at most `weight * heuristic.overestimate` optima."""
        self._reset(terrain, heuristic)
        self.g_share = 1 / weight
        self.exact = weight == 1 and heuristic.overestimate == 1
        self.prunes = jump
        self.runs = 0 if not jump else 0x55 if terrain.connectivity == 8 else 0x11
        self.target_x, self.target_y = target[1] + 1, target[0] + 1
        # A short trip should not touch the far side of a large map.
        self.longest_run = 32 + max(abs(root[0] - target[0]), abs(root[1] - target[1]))
        heuristic.set_target(self.target_x, self.target_y)
        # In wider buckets than 1/64 of a step, so many cells come out of order that it costs time.
        self._open(root[1] + 1, root[0] + 1, UNIT_BITS - 6)

    def add_root(self, root: tuple) -> None:
        """Before `finish`, let routes begin here too. The first root must have the least guess."""
        self._relax(root[1] + 1, root[0] + 1, 0, 0)

    def retarget(self, target: tuple) -> None:
        """Turn an exact search towards another target, keeping all that it has found.

        This is D* Lite's key offset. Moving the target lowers no guess by more than the guess
        between the two targets. Adding that much to all later keys leaves the queued ones too low
        at worst, so each is simply made afresh when it comes up.
        """
        x: cython.int = target[1] + 1
        y: cython.int = target[0] + 1
        self.expanded = 0
        if x == self.target_x and y == self.target_y:
            return
        self.key_offset += self.heuristic.at(x, y) + self.heuristic.quantum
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
            if quota == FIRST_SLICE:
                count = self._expand_some(quota, rows)
            else:
                with cython.nogil:
                    count = self._expand_some(quota, rows)
            if openings is not None:
                logged: cython.Py_ssize_t = (self.opened - cython.address(opened[0, 0])) // 4
                self.opened = cython.NULL
                openings.append(np.array(opened[:logged]))
            if self.frontier.exhausted:
                raise MemoryError("no memory left for the search's open list")
            if (log is not None and count and log(np.asarray(record[:count]))) or count < quota:
                return
            quota = SLICE

    def release(self) -> None:
        """Let go of the last search's grid and tables."""
        self.terrain = self.heuristic = None

    def route(self, from_root: cython.bint) -> np.ndarray:
        """The cells between the target and the root, both included."""
        count: cython.Py_ssize_t = self._walk(cython.NULL, 0)
        route = np.empty((count, 2), np.intc)
        cells: cython.int[:, ::1] = route
        self._walk(cython.address(cells[count - 1 if from_root else 0, 0]), -2 if from_root else 2)
        return route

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
        self.target_x = self.target_y = 0  # The border, which is never reached.
        # No step is shorter than a bucket is wide, so no cell is expanded twice.
        self._open(root[1] + 1, root[0] + 1, UNIT_BITS)
        self.finish(poll, log)

    @cython.cfunc
    def _reset(self, terrain: Terrain, heuristic: Heuristic) -> cython.void:
        size: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, terrain.width) * terrain.height
        if (
            not size <= self.memory.shape[0] <= 4 * size
            or self.base + terrain.dearest_route >= NEVER >> 2
        ):
            # Zeroed pages take no time or memory until a search touches them.
            self.memory = np.zeros(size, np.longlong)
            self.base = 0
        self.states = cython.address(self.memory[0])
        self.stale = self.base << 4 | 15
        self.base += terrain.dearest_route + 1
        self.terrain, self.heuristic = terrain, heuristic
        self.expanded = self.key_offset = self.target_number = 0
        direction: cython.int
        for direction in range(16):
            self.around[direction] = STEP_Y[direction & 7] * terrain.width + STEP_X[direction & 7]

    @cython.cfunc
    def _open(self, x: cython.int, y: cython.int, shift: cython.int) -> cython.void:
        self.frontier.reset(self.heuristic.at(x, y), shift, self.exact)
        self._relax(x, y, 0, 0)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _state(self, x: cython.Py_ssize_t, y: cython.Py_ssize_t) -> cython.p_longlong:
        return self.states + y * self.terrain.width + x

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _halves(self, direction: cython.int) -> cython.p_longlong:
        if direction & 1:
            return self.terrain.diagonal
        return self.terrain.straight

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _relax(
        self, x: cython.int, y: cython.int, g: cython.longlong, direction: cython.int
    ) -> cython.void:
        stored: cython.p_longlong = self._state(x, y)
        state: cython.longlong = (self.base - g) << 4
        if state <= stored[0]:
            return
        # The search waits mostly for memory, and this cell's successors lie ahead of it.
        prefetch(stored + 2 * self.around[direction])
        prefetch(self.terrain.cells + (stored - self.states) + 2 * self.around[direction])
        state |= direction
        key: cython.longlong = g + self.key_offset
        if not self.exact:
            if stored[0] > self.stale and stored[0] & CLOSED:
                # Reopening is put off as long as the bound allows: mostly it is never needed.
                state |= CLOSED
                key = cython.cast(cython.longlong, g * self.heuristic.overestimate)
            else:
                key = cython.cast(cython.longlong, g * self.g_share)
        stored[0] = state
        if self.opened:
            self.opened[0], self.opened[1], self.opened[2] = y - 1, x - 1, g
            self.opened[3] = self.expanded
            self.opened += 4
        self.frontier.push(key + self.heuristic.at(x, y), state, x, y, self.target_number)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _limit(self) -> cython.longlong:
        """The key from which no cell can improve the answer enough to matter."""
        state: cython.longlong = self._state(self.target_x, self.target_y)[0]
        if state <= self.stale:
            return NEVER
        g: cython.longlong = self.base - (state >> 4)
        return g + self.key_offset if self.exact else cython.cast(cython.longlong, g * self.g_share)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _expand_some(self, quota: cython.int, log: cython.p_longlong) -> cython.int:
        count: cython.int = 0
        while count < quota:
            entry: cython.pointer(Entry) = self.frontier.pop(self._limit())
            if not entry:
                break
            x: cython.int = entry.x
            y: cython.int = entry.y
            state: cython.longlong = entry.state
            stored: cython.p_longlong = self._state(x, y)
            if stored[0] != state:
                continue
            g: cython.longlong = self.base - (state >> 4)
            if entry.target_number != self.target_number:
                self.frontier.push(
                    g + self.key_offset + self.heuristic.at(x, y), state, x, y, self.target_number
                )
                continue
            if not self.exact:
                stored[0] |= CLOSED
            if log:
                log[3 * count], log[3 * count + 1], log[3 * count + 2] = y - 1, x - 1, g
            count += 1
            self.expanded += 1
            if g < self.terrain.dearest_route:
                self._expand(x, y, g, state & 7)
        return count

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _expand(
        self, x: cython.int, y: cython.int, g: cython.longlong, arrival: cython.int
    ) -> cython.void:
        cell = self.terrain.cells + (self._state(x, y) - self.states)
        moves: cython.int
        if g and self.prunes:
            moves = useful_moves(self.terrain, cell, self.around, arrival)
        else:
            moves = legal_moves(self.terrain, cell, self.around)
        while moves:
            direction: cython.int = trailing_zeros(moves)
            moves &= moves - 1
            halves: cython.p_longlong = self._halves(direction)
            step: cython.longlong = halves[cell[0]] + halves[cell[self.around[direction]]]
            steps: cython.int = 1
            if self.runs >> direction & 1:
                steps = min(run_length(self.terrain, x, y, direction), self.longest_run)
                east: cython.int = self.target_x - x
                north: cython.int = self.target_y - y
                if (east if direction & 2 else north) == 0:
                    ahead: cython.int = east * STEP_X[direction] + north * STEP_Y[direction]
                    steps = ahead if 0 < ahead < steps else steps
            self._relax(
                x + steps * STEP_X[direction],
                y + steps * STEP_Y[direction],
                g + steps * step,
                direction,
            )

    @cython.cfunc
    def _catch_runs(self, x: cython.int, y: cython.int) -> cython.void:
        """Give a new target the cost of any run that has already passed over it."""
        if self.terrain.stops_by_row[y * self.terrain.row_words + (x >> 6)] >> (x & 63) & 1:
            return
        stored: cython.p_longlong = self._state(x, y)
        cell = self.terrain.cells + (stored - self.states)
        back: cython.int
        for back in range(0, 8, 2):
            best: cython.longlong = NEVER
            steps: cython.int
            for steps in range(1, run_length(self.terrain, x, y, back) + 1):
                state: cython.longlong = stored[steps * self.around[back]]
                if state > self.stale:
                    best = min(
                        best, self.base - (state >> 4) + 2 * steps * self.terrain.straight[cell[0]]
                    )
            if best < NEVER:
                self._relax(x, y, best, back ^ 4)

    @cython.cfunc
    def _walk(self, cells: cython.p_int, stride: cython.int) -> cython.Py_ssize_t:
        """Follow directions back from the target, writing the cells if asked, and count them."""
        x: cython.int = self.target_x
        y: cython.int = self.target_y
        place: cython.Py_ssize_t = self._state(x, y) - self.states
        state: cython.longlong = self.states[place]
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
            halves: cython.p_longlong = self._halves(direction)
            state += halves[self.terrain.cells[place]] << 4
            place -= self.around[direction]
            state += halves[self.terrain.cells[place]] << 4
            x -= STEP_X[direction]
            y -= STEP_Y[direction]
            # Inside a run the stored state is worse or stale, and the direction holds.
            if self.states[place] >= state & ~15:
                state = self.states[place]
