# cython: annotation_typing=True
"""The memory behind a padded grid, which is brought up to date a block at a time.

A block is 8 rows of 64 cells: one word wide in the planes that run by row, and one byte wide in
the plane that runs by column. Its *stamp* names the last update that changed a cell in or beside
it. No two updates share a stamp, so a block with the same stamp in two layouts is the same in both.
"""

import cython
import numpy as np
from cython.cimports.astar_planner.search.bits import prefetch
from cython.cimports.astar_planner.search.grid.planes import (
    BLOCK_COLS,
    BLOCK_ROWS,
    MOST_OPENNESS,
    Planes,
    derive_block,
    measure_openness,
)
from cython.cimports.libc.string import memcmp, memcpy, memset

from astar_planner.maps import LETHAL

LARGE_MAP = cython.declare(cython.int, 1 << 20)  # Laying out fewer cells is not worth the GIL.
MARGIN = 256  # Spare bytes round the cells, since whole blocks are read even where they overhang.


def room_for(size: int) -> int:
    """How much to ask for once a map has grown. Pages take no memory until they are touched."""
    return 2 * size + (1 << 22)


class Layout:
    def __init__(self, shape: tuple, spare: object = None) -> None:
        """Room for a costmap of this shape, in the `spare` memory if that is about large enough."""
        planes: cython.pointer(Planes) = cython.address(self.planes)
        planes.height, planes.width = shape[0] + 2, shape[1] + 2
        planes.row_words = (planes.width + BLOCK_COLS - 1) // BLOCK_COLS
        planes.col_words = (planes.height + 63) // 64
        planes.block_rows = (planes.height + BLOCK_ROWS - 1) // BLOCK_ROWS
        blocks: cython.Py_ssize_t = planes.block_rows * planes.row_words
        plane: cython.Py_ssize_t = planes.height * planes.row_words
        cells: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, planes.height) * planes.width
        margin: cython.Py_ssize_t = MARGIN // 2
        first_plane: cython.Py_ssize_t = (cells + 2 * MARGIN) // 64 * 64
        size = first_plane + 8 * (3 * plane + planes.width * planes.col_words) + 10 * blocks
        if spare is None or not size <= len(spare) <= 2 * room_for(size):
            spare = np.empty(size if spare is None else room_for(size), np.uint8)
        self.shape, self.memory = shape, spare
        self.stamps = np.zeros((planes.block_rows, planes.row_words), np.longlong)
        memory: cython.uchar[::1] = self.memory
        stamps: cython.longlong[:, ::1] = self.stamps
        self.block_stamps = cython.address(stamps[0, 0])
        planes.cells = cython.address(memory[margin])
        planes.known = cython.cast(cython.p_ulonglong, cython.address(memory[first_plane]))
        planes.unknown, planes.stops_by_row = planes.known + plane, planes.known + 2 * plane
        planes.stops_by_col = planes.known + 3 * plane
        planes.openness = cython.cast(
            cython.p_uchar, planes.stops_by_col + planes.width * planes.col_words
        )
        planes.extremes = planes.openness + 8 * blocks

        wall: cython.uchar = LETHAL
        memset(planes.cells, wall, planes.width + 1)
        y: cython.Py_ssize_t
        for y in range(2, planes.height):
            planes.cells[y * planes.width - 1] = planes.cells[y * planes.width] = wall
        memset(planes.cells + cells - planes.width, wall, planes.width)

    def padded_cells(self) -> np.ndarray:
        """The cells with their border, as an array that every view of it keeps alive."""
        planes: cython.pointer(Planes) = cython.address(self.planes)
        return np.frombuffer(self.memory.data, np.uint8, planes.height * planes.width, MARGIN // 2)

    def compare(self, costs, window, stamps, stamp, unknown_level):
        """Stamp the blocks in which `costs` differ, looking only inside the window.

        Returns None if there are none, or else a list of the box round the cells that are cheaper.
        """
        planes: cython.pointer(Planes) = cython.address(self.planes)
        first: cython.Py_ssize_t = window[1].start + 1
        last: cython.Py_ssize_t = window[1].stop + 1
        top: cython.Py_ssize_t = planes.height
        left: cython.Py_ssize_t = planes.width
        bottom: cython.Py_ssize_t = 0
        right: cython.Py_ssize_t = 0
        unknown: cython.uchar = unknown_level
        differs: cython.bint = False
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        begin: cython.Py_ssize_t = window[0].start + 1
        end: cython.Py_ssize_t = window[0].stop + 1
        for y in range(begin, end):
            old: cython.p_uchar = planes.cells + y * planes.width
            new = cython.cast(cython.p_uchar, cython.address(costs[y - 1, 0])) - 1
            if last - first < planes.width // 2 and y + 4 < end:
                # The processor does not foresee the short rows of a window.
                for x in range(first, last + 63, 64):
                    prefetch(old + 4 * planes.width + x)
                    prefetch(new + 4 * (planes.width - 2) + x)
            if first >= last or not memcmp(old + first, new + first, last - first):
                continue
            differs = True
            stop: cython.Py_ssize_t = first
            while stop < last:
                start: cython.Py_ssize_t = stop
                stop = min((start | BLOCK_COLS - 1) + 1, last)
                if not _differ(old + start, new + start, stop - start):
                    continue
                before: cython.Py_ssize_t = start - (old[start] != new[start])
                after: cython.Py_ssize_t = stop - (old[stop - 1] == new[stop - 1])
                for x in range(before // BLOCK_COLS, after // BLOCK_COLS + 1):
                    stamps[(y - 1) // BLOCK_ROWS, x] = stamps[(y + 1) // BLOCK_ROWS, x] = stamp
                if bottom > y and left <= start and stop <= right:
                    continue
                cheaper: cython.uchar = 0
                for x in range(start, stop):
                    cheaper |= level_of(new[x], unknown) < level_of(old[x], unknown)
                if cheaper:
                    top, bottom = min(top, y), y + 1
                    for x in range(start, min(stop, left)):
                        if level_of(new[x], unknown) < level_of(old[x], unknown):
                            left = min(left, x)
                    for x in range(max(start, right), stop):
                        if level_of(new[x], unknown) < level_of(old[x], unknown):
                            right = x + 1
        if not differs:
            return None
        return [(slice(top - 1, bottom - 1), slice(left - 1, right - 1))] if bottom else []

    def refresh(self, costs, stamps):
        """Take from `costs` each block whose stamp is not the one in `stamps`."""
        first = cython.cast(cython.p_uchar, cython.address(costs[0, 0]))
        if self.block_stamps[0] or costs.shape[0] * costs.shape[1] < LARGE_MAP:
            _refresh(self, first, cython.address(stamps[0, 0]))
        else:
            with cython.nogil:
                _refresh(self, first, cython.address(stamps[0, 0]))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _refresh(layout: Layout, costs: cython.p_uchar, stamps: cython.p_longlong) -> cython.void:
    planes: cython.pointer(Planes) = cython.address(layout.planes)
    words: cython.Py_ssize_t = planes.row_words
    row: cython.Py_ssize_t
    word: cython.Py_ssize_t
    y: cython.Py_ssize_t
    for row in range(planes.block_rows):
        word = 0
        while word < words:
            start: cython.Py_ssize_t = max(word * BLOCK_COLS, 1)
            while (
                word < words
                and layout.block_stamps[row * words + word] != stamps[row * words + word]
            ):
                word += 1
            stop: cython.Py_ssize_t = min(word * BLOCK_COLS, planes.width - 1)
            word += 1
            if start < stop:
                for y in range(max(8 * row, 1), min(8 * row + 8, planes.height - 1)):
                    source = costs + (y - 1) * (planes.width - 2) + start - 1
                    memcpy(planes.cells + y * planes.width + start, source, stop - start)

    # Changes far apart are treated apart, so that the ground between them costs nothing.
    top: cython.Py_ssize_t = 0
    bottom: cython.Py_ssize_t = 0
    left: cython.Py_ssize_t = words
    right: cython.Py_ssize_t = 0
    for row in range(planes.block_rows):
        for word in range(words):
            if layout.block_stamps[row * words + word] != stamps[row * words + word]:
                layout.block_stamps[row * words + word] = stamps[row * words + word]
                derive_block(planes, row, word)
                top = top if right else row
                bottom, left, right = row + 1, min(left, word), max(right, word + 1)
        if right and (row == planes.block_rows - 1 or row > bottom + 2 * MOST_OPENNESS):
            measure_openness(planes, top, bottom, 8 * left, 8 * right)
            left, right = words, 0

    blocks: cython.Py_ssize_t = planes.block_rows * words
    extremes: cython.p_uchar = planes.extremes
    least: cython.uchar = 255
    unknown: cython.uchar = 0
    for word in range(blocks):
        least, unknown = min(least, extremes[word]), unknown | extremes[blocks + word]
    layout.least, layout.has_unknown = least, unknown != 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _differ(a: cython.p_uchar, b: cython.p_uchar, count: cython.Py_ssize_t) -> cython.bint:
    if count < BLOCK_COLS:
        return memcmp(a, b, count) != 0
    one = cython.declare(cython.ulonglong[8])
    other = cython.declare(cython.ulonglong[8])
    memcpy(one, a, BLOCK_COLS)
    memcpy(other, b, BLOCK_COLS)
    different: cython.ulonglong = 0
    index: cython.int
    for index in range(8):
        different |= one[index] ^ other[index]
    return different != 0
