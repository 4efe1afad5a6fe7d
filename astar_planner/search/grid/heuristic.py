# cython: annotation_typing=True
"""Guesses of the cost from a cell to the search's target, in the kernel's integer units."""

import math

import cython
import numpy as np
from cython.cimports.astar_planner.search.bits import prefetch
from cython.cimports.astar_planner.search.grid.terrain import Terrain
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.stdlib import abs as absolute
from cython.cimports.libc.string import memcpy


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def widest_gap(a: cython.p_short, b: cython.p_short, count: cython.int) -> cython.short:
    widest: cython.short = 0
    index: cython.int
    for index in range(count):
        gap: cython.short = a[index] - b[index]
        opposite: cython.short = b[index] - a[index]
        gap = gap if gap > opposite else opposite
        widest = gap if gap > widest else widest
    return widest


class Heuristic:
    """A distance at the least cell weight, raised by landmark tables if there are any."""

    def __init__(self, name: str, terrain: Terrain, landmarks: object = None) -> None:
        if name == "auto":
            name = "octile" if terrain.connectivity == 8 else "manhattan"
        straight = terrain.least_straight
        self.per_longer, self.per_shorter = {
            "octile": (straight, terrain.least_diagonal - straight),
            "manhattan": (straight, straight),
            "euclidean": (straight, 0),
            "zero": (0, 0),
        }[name]
        self.euclidean = name == "euclidean"
        self.overestimate = math.sqrt(2) if (name, terrain.connectivity) == ("manhattan", 8) else 1
        self.landmarks = landmarks
        if landmarks is not None:
            tiles: cython.int[:, ::1] = landmarks.tiles
            table: cython.short[:, ::1] = landmarks.table
            self.tiles, self.tiles_per_row = cython.address(tiles[0, 0]), tiles.shape[1]
            self.table, self.count = cython.address(table[0, 0]), table.shape[1]
            self.quantum = landmarks.quantum

    def towards(self, target: tuple[int, int], cells: np.ndarray) -> np.ndarray:
        """The guess for each (row, col) of `cells`."""
        found = np.empty(len(cells), np.int64)
        guesses: cython.longlong[::1] = found
        places: cython.int[:, ::1] = np.ascontiguousarray(cells, np.intc)
        self.set_target(target[1] + 1, target[0] + 1)
        index: cython.Py_ssize_t
        for index in range(places.shape[0]):
            guesses[index] = self.at(places[index, 1] + 1, places[index, 0] + 1)
        return found

    def guides_better_to(self, a: tuple[int, int], b: tuple[int, int]) -> bool:
        """Whether a search should run from b to a rather than from a to b.

        The landmark that knows most about the pair lies beyond one of them. Searching towards it,
        every detour raises f; searching away from it, detours go unpunished.
        """
        lag: cython.int = 0
        lead: cython.int = 0
        index: cython.int
        if self.count:
            at_a: cython.p_short = self.distances(a[1] + 1, a[0] + 1)
            at_b: cython.p_short = self.distances(b[1] + 1, b[0] + 1)
            for index in range(self.count):
                lead = max(lead, at_b[index] - at_a[index])
                lag = max(lag, at_a[index] - at_b[index])
        return lead >= lag

    def set_target(self, x: cython.int, y: cython.int) -> cython.void:
        self.x, self.y = x, y
        if self.count:
            memcpy(self.target, self.distances(x, y), self.count * cython.sizeof(cython.short))

    def at(self, x: cython.int, y: cython.int) -> cython.longlong:
        across: cython.longlong = absolute(x - self.x)
        along: cython.longlong = absolute(y - self.y)
        if self.euclidean:
            distance: cython.double = sqrt(across * across + along * along)
            return cython.cast(cython.longlong, self.per_longer * distance)
        guess: cython.longlong = (
            max(across, along) * self.per_longer + min(across, along) * self.per_shorter
        )
        if not self.count:
            return guess
        here: cython.p_short = self.distances(x, y)
        # The neighbours' rows are wanted next.
        prefetch(here + (self.count << TILE_BITS))
        prefetch(here - (self.count << TILE_BITS))
        prefetch(here + 32)
        prefetch(here - 32)
        # A constant count lets the C compiler turn each case into a few vector instructions.
        gap: cython.short
        if self.count == 8:
            gap = widest_gap(here, self.target, 8)
        elif self.count == 16:
            gap = widest_gap(here, self.target, 16)
        else:
            gap = widest_gap(here, self.target, MOST_LANDMARKS)
        # Both distances were rounded down, so their gap may be up to one quantum too wide.
        return max(guess, (gap - 1) * self.quantum)

    def distances(self, x: cython.int, y: cython.int) -> cython.p_short:
        inside: cython.int = (1 << TILE_BITS) - 1
        tile: cython.Py_ssize_t = self.tiles[
            (y >> TILE_BITS) * self.tiles_per_row + (x >> TILE_BITS)
        ]
        cell: cython.Py_ssize_t = ((tile << TILE_BITS) + (y & inside) << TILE_BITS) + (x & inside)
        return self.table + cell * self.count
