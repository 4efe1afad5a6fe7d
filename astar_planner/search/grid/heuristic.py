# cython: annotation_typing=True
"""Guesses of the cost from a cell to the search's target, in the kernel's integer units.

Landmark bounds hold for routes that touch no cell cheaper than the tables assume. A route that does
touch such an *undercut* cell must first get to one, and at last get from one to the target. Those
two stretches are bounded through the range of the entries round the undercut cells, and the stretch
between them is taken as free. The guess is the lower of the two cases.

Cells that are only *strays* (see `floor`) are left out of that. What a route can gain at them is
the *slack*, which a caller takes off the guess or allows for in when it stops.
"""

import math

import cython
import numpy as np
from cython.cimports.astar_planner.search.bits import prefetch
from cython.cimports.astar_planner.search.frontier import Entry
from cython.cimports.astar_planner.search.grid.table import (
    LARGEST_ENTRY,
    Stray,
    row_of,
)
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.stdlib import abs as absolute
from cython.cimports.libc.string import memcpy


class Heuristic:
    """A distance at the least cell weight, raised by landmark tables if there are any."""

    def __init__(self, name: str, terrain: Terrain, landmarks=None) -> None:
        if name == "auto":
            name = "octile" if terrain.connectivity == 8 else "manhattan"
        self.per_longer = 0 if name == "zero" else terrain.least_straight
        if name == "octile":
            self.per_shorter = terrain.least_diagonal - terrain.least_straight
        elif name == "manhattan":
            self.per_shorter = terrain.least_straight
        self.euclidean = name == "euclidean"
        self.overestimate = math.sqrt(2) if name == "manhattan" and terrain.connectivity == 8 else 1
        self.landmarks = landmarks
        if landmarks is not None:
            self.table, self.slack, self.strays, undercut, (self.shift_y, self.shift_x) = landmarks
            self.quantum = self.table.quantum
            self.undercut = undercut is not None
            if self.undercut:
                ranges: cython.p_char = undercut
                memcpy(self.low, ranges, cython.sizeof(self.low))
                memcpy(self.high, ranges + cython.sizeof(self.low), cython.sizeof(self.high))

    def towards(self, target: tuple[int, int], cells: np.ndarray) -> np.ndarray:
        """The guess for each (row, col) of `cells`."""
        found = np.empty(len(cells), np.int64)
        guesses: cython.longlong[::1] = found
        places: cython.int[:, ::1] = np.ascontiguousarray(cells, np.intc)
        self.set_target(target[1] + 1, target[0] + 1)
        index: cython.Py_ssize_t
        for index in range(places.shape[0]):
            guesses[index] = self.at(places[index, 1] + 1, places[index, 0] + 1, self.slack)
        return found

    def between(self, a: tuple[int, int], b: tuple[int, int]) -> int:
        """How well a search between two (row, col) cells is guided: the guess, before slack."""
        self.set_target(b[1] + 1, b[0] + 1)
        return self.at(a[1] + 1, a[0] + 1, 0)

    def preference(self, a: tuple[int, int], b: tuple[int, int]) -> float:
        """Up to 1 if a search had better run from b to a, and down to -1 if from a to b.

        The landmark that knows most about the pair lies beyond one of them. Searching towards it,
        every detour raises f; searching away from it, detours go unpunished. But a guess is poor
        until the search has passed the undercut cells, so it is better to begin near those.
        """
        if self.table is None:
            return 0
        at_a: cython.p_short = (
            self.table.entries + _row(self, a[1] + 1, a[0] + 1) * self.table.count
        )
        at_b: cython.p_short = (
            self.table.entries + _row(self, b[1] + 1, b[0] + 1) * self.table.count
        )
        if not (at_a[0] and at_b[0]):
            return (at_a[0] > 0) - (at_b[0] > 0)
        lag: cython.int = 0
        lead: cython.int = 0
        index: cython.int
        for index in range(self.table.count):
            lead = max(lead, at_b[index] - at_a[index])
            lag = max(lag, at_a[index] - at_b[index])
        if self.undercut:
            from_a: cython.int = _outside(at_a, self.low, self.high, self.table.count)
            from_b: cython.int = _outside(at_b, self.low, self.high, self.table.count)
            if from_a + from_b < 0.85 * max(lead, lag):
                return 1 if from_a > from_b else -1
        return (lead - lag) / max(lead, lag, 1.0)

    def set_target(self, x: cython.int, y: cython.int) -> cython.void:
        self.x, self.y = x, y
        if self.table is None:
            return
        row: cython.Py_ssize_t = _row(self, x, y)
        count: cython.int = self.table.count
        memcpy(self.target, self.table.entries + row * count, count * cython.sizeof(cython.short))
        self.count = count if self.target[0] else 0
        self.onwards = max(_outside(self.target, self.low, self.high, count) - 1, 0)

    def at(self, x: cython.int, y: cython.int, slack: cython.longlong) -> cython.longlong:
        """A lower bound for the routes that gain at most `slack` at stray cells."""
        guess: cython.longlong = _distance(self, x, y)
        if not self.count:
            return guess
        return max(guess, _from_table(self, _row(self, x, y), self.count) - slack)

    def slack_for(self, x: cython.int, y: cython.int, cost: cython.longlong) -> cython.longlong:
        """The most that a route from here to the target can gain at strays, if it beats `cost`.

        Such a route visits no stray that is too far out of the way. Leaving those out lowers what
        it can gain, which may put more of them out of reach.
        """
        if not (self.slack and self.count):
            return 0
        strays = cython.cast(cython.pointer(Stray), cython.cast(cython.p_char, self.strays))
        count: cython.int = len(self.strays) // cython.sizeof(Stray)
        by_way_of: cython.p_longlong = self.by_way_of
        target_x: cython.int = self.x
        target_y: cython.int = self.y
        index: cython.int
        for index in range(count):
            by_way_of[index] = self.at(
                strays[index].x - self.shift_x, strays[index].y - self.shift_y, 0
            )
        self.set_target(x, y)
        for index in range(count):
            by_way_of[index] += self.at(
                strays[index].x - self.shift_x, strays[index].y - self.shift_y, 0
            )
        self.set_target(target_x, target_y)
        slack: cython.longlong = self.slack
        while True:
            within_reach: cython.longlong = 0
            for index in range(count):
                within_reach += strays[index].gain * (by_way_of[index] - slack < cost)
            if within_reach == slack:
                return slack
            slack = within_reach

    def most_fall(self, x: cython.int, y: cython.int) -> cython.longlong:
        """The most by which any guess can fall if the target moves to this cell."""
        quanta: cython.int = 0
        if self.count:
            row: cython.Py_ssize_t = _row(self, x, y)
            entries: cython.p_short = self.table.entries + row * self.count
            quanta = _outside(entries, self.target, self.target, self.count)
            quanta = quanta if entries[0] else LARGEST_ENTRY
        return max(_distance(self, x, y) + 1, quanta * self.quantum)

    def add_to_keys(
        self, entries: cython.pointer(Entry), count: cython.int, slack: cython.longlong
    ) -> cython.void:
        index: cython.int
        if self.per_longer and not self.count:
            for index in range(count):
                entries[index].key += _distance(self, entries[index].x, entries[index].y)
        for index in range(count if self.count else 0):
            entry: cython.pointer(Entry) = entries + index
            row: cython.Py_ssize_t = _row(self, entry.x, entry.y)
            # The neighbours' rows are wanted next.
            here: cython.p_short = self.table.entries + row * self.count
            prefetch(here + 8 * self.count)
            prefetch(here - 8 * self.count)
            prefetch(here + 32)
            prefetch(here - 32)
            bound: cython.longlong = _from_table(self, row, self.count) - slack
            entry.key += max(_distance(self, entry.x, entry.y), bound)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _distance(guide: Heuristic, x: cython.int, y: cython.int) -> cython.longlong:
    across: cython.longlong = absolute(x - guide.x)
    along: cython.longlong = absolute(y - guide.y)
    if guide.euclidean:
        distance: cython.double = sqrt(across * across + along * along)
        return cython.cast(cython.longlong, guide.per_longer * distance)
    return max(across, along) * guide.per_longer + min(across, along) * guide.per_shorter


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _from_table(guide: Heuristic, row: cython.Py_ssize_t, count: cython.int) -> cython.longlong:
    here: cython.p_short = guide.table.entries + row * count
    # Both costs were rounded down, so their gap may be up to one quantum too wide.
    quanta: cython.int = _outside(here, guide.target, guide.target, count) - 1
    if guide.undercut:
        # A cell with no entries can be left only by way of an undercut one.
        to_undercut: cython.int = max(_outside(here, guide.low, guide.high, count) - 1, 0)
        quanta = min(quanta, to_undercut + guide.onwards) if here[0] else guide.onwards
    return quanta * guide.quantum


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _outside(
    entries: cython.p_short, low: cython.p_short, high: cython.p_short, count: cython.int
) -> cython.short:
    """The furthest that any entry lies outside its range."""
    widest: cython.short = 0
    index: cython.Py_ssize_t
    for index in range(count):
        below: cython.short = low[index] - entries[index]
        above: cython.short = entries[index] - high[index]
        below = below if below > above else above
        widest = below if below > widest else widest
    return widest


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _row(guide: Heuristic, x: cython.int, y: cython.int) -> cython.Py_ssize_t:
    return row_of(guide.table, x + guide.shift_x, y + guide.shift_y)
