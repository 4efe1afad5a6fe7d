# cython: annotation_typing=True
"""What the search and the smoother read beside a grid's costs, worked out a block at a time.

Bit planes, in rows of 64-bit words, mark the cells that are `known` to be passable, `unknown`, and
not flat (`stops`). A cell is *flat* if its eight neighbours share its cost. `openness` gives each
8 x 8 tile the number of king's moves to the nearest tile that is not all flat, up to a limit.

The loops over a block's 64 columns are written so that the C compiler can vectorise them.
"""

import cython
from cython.cimports.libc.string import memcpy


def derive_block(planes, row, word):
    """Work out one block's bits and extremes, and which of its eight tiles are flat."""
    columns: cython.Py_ssize_t = min(BLOCK_COLS, planes.width - word * BLOCK_COLS)
    # The block's rows, and one on either side. The border stands in for rows beyond it.
    near = cython.declare(cython.uchar[640])
    uneven = cython.declare(cython.uchar[640])  # Not 0 where a cell differs from one beside it.
    x: cython.Py_ssize_t
    y: cython.Py_ssize_t
    for y in range(10):
        source: cython.Py_ssize_t = min(max(8 * row + y - 1, 0), planes.height - 1) * planes.width
        cells: cython.p_uchar = planes.cells + source + word * BLOCK_COLS
        for x in range(BLOCK_COLS):
            near[64 * y + x] = cells[x]
            uneven[64 * y + x] = (cells[x] ^ cells[x - 1]) | (cells[x] ^ cells[x + 1])
    # For each column, a bit for each of the block's rows.
    stops = cython.declare(cython.uchar[64])
    known = cython.declare(cython.uchar[64])
    unknown = cython.declare(cython.uchar[64])
    least = cython.declare(cython.uchar[64])
    # The grid's top and bottom rows, and any beyond them, always count as stops.
    inner: cython.uchar = (1 << min(planes.height - 1 - 8 * row, 8)) - 1 - (row == 0)
    for x in range(BLOCK_COLS):
        flat: cython.uchar = 0
        passable: cython.uchar = 0
        unseen: cython.uchar = 0
        lowest: cython.uchar = 255
        for y in range(8):
            at: cython.Py_ssize_t = 64 * (y + 1) + x
            cost: cython.uchar = near[at]
            rough: cython.uchar = uneven[at - 64] | uneven[at] | uneven[at + 64]
            rough |= (cost ^ near[at - 64]) | (cost ^ near[at + 64])
            bit: cython.uchar = 1 << y
            flat |= bit & -(rough == 0)
            passable |= bit & -(cost < 253)
            unseen |= bit & -(cost == 255)
            lowest = min(lowest, cost)
        stops[x], known[x], unknown[x], least[x] = ~(flat & inner), passable, unseen, lowest
    for x in range(columns, BLOCK_COLS):
        stops[x], known[x], unknown[x], least[x] = 255, 0, 0, 255

    block: cython.Py_ssize_t = row * planes.row_words + word
    lowest = 255
    any_unknown: cython.uchar = 0
    for x in range(BLOCK_COLS):
        lowest, any_unknown = min(lowest, least[x]), any_unknown | unknown[x]
    planes.extremes[block] = lowest
    planes.extremes[planes.block_rows * planes.row_words + block] = any_unknown
    stride: cython.Py_ssize_t = 8 * planes.col_words
    by_col = cython.cast(cython.p_uchar, planes.stops_by_col) + word * BLOCK_COLS * stride + row
    for x in range(columns):
        by_col[x * stride] = stops[x]
    tiles = cython.declare(cython.ulonglong[8])
    memcpy(tiles, stops, 64)
    for x in range(8):
        planes.openness[8 * block + x] = tiles[x] == 0
    _store_by_row(planes, planes.stops_by_row, row, word, stops)
    _store_by_row(planes, planes.known, row, word, known)
    _store_by_row(planes, planes.unknown, row, word, unknown)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _store_by_row(
    planes: cython.pointer(Planes),
    plane: cython.p_ulonglong,
    row: cython.Py_ssize_t,
    word: cython.Py_ssize_t,
    by_column: cython.p_uchar,
) -> cython.void:
    """Turn a byte for each column into a word for each row, by transposing each 8 x 8 tile."""
    tiles = cython.declare(cython.ulonglong[8])
    memcpy(tiles, by_column, 64)
    words = cython.declare(cython.ulonglong[8])
    index: cython.int
    mixed: cython.ulonglong = tiles[0] ^ (tiles[0] >> 8 | tiles[0] << 56)
    for index in range(8):
        mixed |= tiles[index] ^ tiles[0]
    if mixed:
        for index in range(8):
            bits: cython.ulonglong = _swapped(tiles[index], 7, 0x00AA00AA, 0x00AA00AA)
            words[index] = _swapped(_swapped(bits, 14, 0xCCCC, 0xCCCC), 28, 0, 0xF0F0F0F0)
        _swap_bytes(words, 1, 0x00FF00FF, 0x00FF00FF)
        _swap_bytes(words, 2, 0xFFFF, 0xFFFF)
        _swap_bytes(words, 4, 0, 0xFFFFFFFF)
    else:
        for index in range(8):
            words[index] = -(tiles[0] >> index & 1)
    for index in range(min(8, planes.height - 8 * row)):
        plane[(8 * row + index) * planes.row_words + word] = words[index]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _swapped(
    bits: cython.ulonglong, apart: cython.int, high: cython.ulonglong, low: cython.ulonglong
) -> cython.ulonglong:
    """Swap each bit of the mask, given as its two halves, with the one that far above it."""
    flipped: cython.ulonglong = (bits ^ bits >> apart) & (high << 32 | low)
    return bits ^ flipped ^ flipped << apart


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _swap_bytes(
    words: cython.p_ulonglong, apart: cython.int, high: cython.ulonglong, low: cython.ulonglong
) -> cython.void:
    """The same for bytes, between words that are that far apart."""
    index: cython.int
    for index in range(8):
        if not index & apart:
            flipped: cython.ulonglong = words[index] >> 8 * apart ^ words[index + apart]
            flipped &= high << 32 | low
            words[index] ^= flipped << 8 * apart
            words[index + apart] ^= flipped


def measure_openness(planes, top, bottom, left, right):
    """Redo the openness round a box of tiles, by one sweep up and one down."""
    width: cython.Py_ssize_t = 8 * planes.row_words
    # The outermost tiles touch the grid's border, and keep the 0 or 1 that they were given.
    top, bottom = max(top - MOST_OPENNESS, 1), min(bottom + MOST_OPENNESS, planes.block_rows - 1)
    left, right = max(left - MOST_OPENNESS, 1), min(right + MOST_OPENNESS, width - 1)
    row: cython.Py_ssize_t
    x: cython.Py_ssize_t
    nearest: cython.uchar
    for row in range(top, bottom):
        here: cython.p_uchar = planes.openness + row * width
        other: cython.p_uchar = here - width
        for x in range(left, right):
            nearest = min(min(other[x - 1], other[x]), other[x + 1]) + 1
            here[x] = min(nearest, cython.cast(cython.uchar, MOST_OPENNESS)) if here[x] else 0
        for x in range(left, right):
            here[x] = min(here[x], here[x - 1] + 1)
    for row in range(bottom - 1, top - 1, -1):
        here = planes.openness + row * width
        other = here + width
        for x in range(left, right):
            nearest = min(min(other[x - 1], other[x]), other[x + 1]) + 1
            here[x] = min(here[x], nearest)
        for x in range(right - 1, left - 1, -1):
            here[x] = min(here[x], here[x + 1] + 1)
