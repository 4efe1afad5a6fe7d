# cython: annotation_typing=True
"""What the search and the smoother read beside a grid's costs, worked out a block at a time.

Bit planes, in rows of 64-bit words, mark the cells that are `known` to be passable, `unknown`, and
not flat (`stops`). A cell is *flat* if its eight neighbours share its cost. `openness` gives each
8 x 8 tile the number of king's moves to the nearest tile that is not all flat, up to a limit.

The loops over a block's 64 columns are written so that the C compiler can vectorise them.
"""

import cython
from cython.cimports.libc.string import memcmp, memcpy, memset


def derive_block(planes, row, word):
    """Work out one block's bits and extremes, and which of its eight tiles are flat."""
    width: cython.Py_ssize_t = planes.width
    columns: cython.Py_ssize_t = min(BLOCK_COLS, width - word * BLOCK_COLS)
    # For each column, a bit for each of the block's rows. Cells off the grid count as stops.
    stops = cython.declare(cython.uchar[64])
    known = cython.declare(cython.uchar[64])
    unknown = cython.declare(cython.uchar[64])
    least = cython.declare(cython.uchar[64])
    memset(stops, 255, 64)
    memset(least, 255, 64)
    memset(known, 0, 64)
    memset(unknown, 0, 64)
    x: cython.Py_ssize_t
    y: cython.Py_ssize_t
    first: cython.Py_ssize_t = max(8 * row, 1)
    last: cython.Py_ssize_t = min(8 * row + 8, planes.height - 1)
    # Where all eight rows are alike, as on open floor, one stands for them all.
    alike: cython.bint = last - first == 8 and _rows_are_alike(planes, row, word)
    for y in range(first, first + 1 if alike else last):
        here: cython.p_uchar = planes.cells + y * width + word * BLOCK_COLS
        below: cython.p_uchar = here - width
        above: cython.p_uchar = here + width
        bit: cython.uchar = 255 if alike else 1 << (y & 7)
        for x in range(BLOCK_COLS):
            cost: cython.uchar = here[x]
            rough: cython.uchar = (cost ^ here[x - 1]) | (cost ^ here[x + 1])
            rough |= (cost ^ below[x - 1]) | (cost ^ below[x]) | (cost ^ below[x + 1])
            rough |= (cost ^ above[x - 1]) | (cost ^ above[x]) | (cost ^ above[x + 1])
            stops[x] ^= bit & -(rough == 0)
        for x in range(BLOCK_COLS):
            cost = here[x]
            known[x] |= bit & -(cost < 253)
            unknown[x] |= bit & -(cost == 255)
            least[x] = min(least[x], cost)
    memset(stops + columns, 255, 64 - columns)
    memset(least + columns, 255, 64 - columns)
    memset(known + columns, 0, 64 - columns)
    memset(unknown + columns, 0, 64 - columns)

    block: cython.Py_ssize_t = row * planes.row_words + word
    lowest: cython.uchar = 255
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
def _rows_are_alike(
    planes: cython.pointer(Planes), row: cython.Py_ssize_t, word: cython.Py_ssize_t
) -> cython.bint:
    """Whether the block and the cells round it have the same costs in every row."""
    first: cython.p_uchar = planes.cells + (8 * row - 1) * planes.width + word * BLOCK_COLS - 1
    y: cython.Py_ssize_t = 9
    while y and not memcmp(first, first + y * planes.width, BLOCK_COLS + 2):
        y -= 1
    return y == 0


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
