# cython: annotation_typing=True
"""Which passable cells are connected.

Each band of 32 rows is labelled alone, as *pieces* made of runs of cells, and then the pieces are
joined where the bands meet. After an update, only the bands that changed are labelled again. No
step cuts a corner, so 4 and 8 neighbours connect the same cells.
"""

import cython
import numpy as np
from cython.cimports.astar_planner.search.bits import trailing_zeros
from cython.cimports.astar_planner.search.grid.layout import Layout
from cython.cimports.astar_planner.search.grid.planes import BLOCK_ROWS, Planes
from cython.cimports.libc.stdlib import free, realloc

BAND_ROWS = cython.declare(cython.int, 32)
Run = cython.struct(begin=cython.int, end=cython.int, piece=cython.int)


@cython.final
@cython.cclass
class Regions:
    bands: list
    first_pieces: cython.int[::1]  # Where each band's pieces begin among `labels`.
    labels: cython.int[::1]

    def __init__(self, grid: object, crosses_unknown: cython.bint) -> None:
        layout: Layout = grid.layout
        count: cython.int = (layout.planes.height + BAND_ROWS - 1) // BAND_ROWS
        earlier: list = grid.bands.get(crosses_unknown, [])
        self.bands = list(earlier) if len(earlier) == count else [None] * count
        self.first_pieces = np.zeros(count + 1, np.intc)
        band: _Band
        index: cython.int
        for index in range(count):
            band = self.bands[index]
            stamp: cython.longlong = _latest_stamp(layout, index)
            if band is None or band.stamp != stamp:
                band = self.bands[index] = _Band.__new__(_Band)
                band.stamp = stamp
                band.find_runs(cython.address(layout.planes), index * BAND_ROWS, crosses_unknown)
                band.number_pieces()
            self.first_pieces[index + 1] = self.first_pieces[index] + band.pieces
        grid.bands[crosses_unknown] = self.bands

        self.labels = np.arange(self.first_pieces[count] + 1, dtype=np.intc)
        parents: cython.p_int = cython.address(self.labels[0])
        for index in range(1, count):
            lower: _Band = self.bands[index - 1]
            band = self.bands[index]
            _join(
                parents,
                lower.runs + lower.first[BAND_ROWS - 1],
                lower.runs + lower.first[BAND_ROWS],
                self.first_pieces[index - 1],
                band.runs,
                band.runs + band.first[1],
                self.first_pieces[index],
            )
        for index in range(self.labels.shape[0]):
            parents[index] = parents[parents[index]]

    def label(self, row: cython.int, col: cython.int) -> int:
        """A number shared by connected cells alone, or -1 for a blocked cell."""
        index: cython.int = (row + 1) // BAND_ROWS
        band: _Band = self.bands[index]
        low: cython.int = band.first[(row + 1) % BAND_ROWS]
        high: cython.int = band.first[(row + 1) % BAND_ROWS + 1]
        while low < high:
            middle: cython.int = (low + high) >> 1
            if col + 1 < band.runs[middle].begin:
                high = middle
            elif col + 1 >= band.runs[middle].end:
                low = middle + 1
            else:
                return self.labels[self.first_pieces[index] + band.runs[middle].piece]
        return -1

    def by_size(self) -> tuple:
        """The regions' sizes in cells, largest first, and a (row, col) in each."""
        found = np.zeros((self.labels.shape[0], 3), np.intc)
        regions: cython.int[:, ::1] = found
        band: _Band
        index: cython.int
        y: cython.int
        run: cython.int
        for index in range(len(self.bands)):
            band = self.bands[index]
            for y in range(BAND_ROWS):
                for run in range(band.first[y], band.first[y + 1]):
                    label: cython.int = self.labels[self.first_pieces[index] + band.runs[run].piece]
                    if not regions[label, 0]:
                        regions[label, 1] = index * BAND_ROWS + y - 1
                        regions[label, 2] = band.runs[run].begin - 1
                    regions[label, 0] += band.runs[run].end - band.runs[run].begin
        found = found[found[:, 0] > 0]
        found = found[np.argsort(-found[:, 0], kind="stable")]
        return found[:, 0].astype(np.int64), found[:, 1:]


@cython.final
@cython.cclass
class _Band:
    """Row y's runs are those from `first[y]` to `first[y + 1]`. A run's `end` is not in it."""

    stamp: cython.longlong
    pieces: cython.int
    first: cython.int[33]
    runs: cython.pointer(Run)

    def __dealloc__(self) -> None:
        free(self.runs)

    @cython.cfunc
    def find_runs(
        self, planes: cython.pointer(Planes), top: cython.int, crosses_unknown: cython.bint
    ) -> cython.int:
        also: cython.p_ulonglong = planes.unknown if crosses_unknown else planes.known
        count: cython.int = 0
        capacity: cython.Py_ssize_t = 0
        y: cython.int
        word: cython.Py_ssize_t
        for y in range(BAND_ROWS):
            inside: cython.ulonglong = 0
            start: cython.Py_ssize_t = (top + y) * planes.row_words
            for word in range(planes.row_words if top + y < planes.height else 0):
                edges: cython.ulonglong = planes.known[start + word] | also[start + word]
                edges ^= edges << 1 | inside
                if edges and count + 33 > capacity:
                    capacity = 2 * capacity + 256
                    grown: cython.p_void = realloc(self.runs, capacity * cython.sizeof(Run))
                    if not grown:
                        raise MemoryError("no memory left to label the map's regions")
                    self.runs = cython.cast(cython.pointer(Run), grown)
                while edges:
                    x: cython.int = 64 * word + trailing_zeros(edges)
                    edges &= edges - 1
                    if inside:
                        self.runs[count].end, self.runs[count].piece = x, count
                        count += 1
                    else:
                        self.runs[count].begin = x
                    inside ^= 1
            self.first[y + 1] = count
        return count

    @cython.cfunc
    def number_pieces(self) -> cython.int:
        """Give the same `piece`, counting from 0, to runs that are connected within the band."""
        runs: cython.pointer(Run) = self.runs
        count: cython.int = self.first[BAND_ROWS]
        parents = cython.cast(
            cython.p_int, realloc(cython.NULL, (count + 1) * cython.sizeof(cython.int))
        )
        if not parents:
            raise MemoryError("no memory left to label the map's regions")
        index: cython.int
        for index in range(count):
            parents[index] = index
        for index in range(1, BAND_ROWS):
            row: cython.pointer(Run) = runs + self.first[index]
            _join(
                parents, runs + self.first[index - 1], row, 0, row, runs + self.first[index + 1], 0
            )
        # A run's parent always comes before it.
        for index in range(count):
            runs[index].piece = (
                self.pieces if parents[index] == index else runs[parents[index]].piece
            )
            self.pieces += parents[index] == index
        free(parents)
        return self.pieces


@cython.cfunc
@cython.exceptval(check=False)
def _latest_stamp(layout: Layout, band: cython.Py_ssize_t) -> cython.longlong:
    """The last update that changed the band, which therefore settles all that is in it."""
    words: cython.Py_ssize_t = layout.planes.row_words
    first: cython.Py_ssize_t = band * (BAND_ROWS // BLOCK_ROWS)
    last: cython.Py_ssize_t = min(first + BAND_ROWS // BLOCK_ROWS, layout.planes.block_rows)
    latest: cython.longlong = 0
    block: cython.Py_ssize_t
    for block in range(first * words, last * words):
        latest = max(latest, layout.block_stamps[block])
    return latest


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _join(
    parents: cython.p_int,
    lower: cython.pointer(Run),
    lower_end: cython.pointer(Run),
    lower_offset: cython.int,
    upper: cython.pointer(Run),
    upper_end: cython.pointer(Run),
    upper_offset: cython.int,
) -> cython.void:
    """Unite the pieces of the runs that touch, in two neighbouring rows."""
    while lower < lower_end and upper < upper_end:
        if lower.begin < upper.end and upper.begin < lower.end:
            a: cython.int = _root_of(parents, lower_offset + lower.piece)
            b: cython.int = _root_of(parents, upper_offset + upper.piece)
            parents[max(a, b)] = min(a, b)
        lead: cython.int = lower.end - upper.end
        lower += lead <= 0
        upper += lead >= 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _root_of(parents: cython.p_int, piece: cython.int) -> cython.int:
    while parents[piece] != piece:
        parents[piece] = parents[parents[piece]]
        piece = parents[piece]
    return piece
