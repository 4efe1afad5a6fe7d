# cython: infer_types=True
"""Finds the obstacles in a box, without any work on the rest of the map.

The costs are read on demand into tiles of 64 x 32 cells, with one bit for a cell in each plane:

- LETHAL_CELLS, which no part of the body may overlap.
- LETHAL_RIM: those with a side in the open. Whatever comes from outside meets these first.
- LETHAL_CORNERS: the cells whose lowest corner is a point where an obstacle juts out.
- BARRED_RIM: the rim of the cells that the robot's centre may not enter, the border included.

Cell (x, y) covers x to x + 1 and y to y + 1. `work` counts effort in a way that repeats exactly.
"""

import cython
from cython.cimports.astar_planner.robot.motion import allocated, trailing_zeros
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

Word = cython.typedef(cython.ulonglong)
ONES = cython.declare(cython.ulonglong, 0x0101010101010101)
GATHER = cython.declare(cython.ulonglong, 0x0102040810204080)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def at_least(costs: Word, lowest: cython.int) -> Word:
    """One bit for each of eight packed costs, set if it is `lowest` (over 128) or more."""
    carries: Word = ((costs & ONES * 127) + ONES * (256 - lowest)) & costs
    return (carries >> 7 & ONES) * GATHER >> 56


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def rim(row: cython.pointer(Row)) -> Word:
    return row.middle & ~(row.west & row.east & (row - 1).middle & (row + 1).middle)


def segment_enters(stroke, x, y, half):
    """Whether a straight stroke enters the square that reaches `half` from (x, y)."""
    run, rise = stroke.x1 - stroke.x0, stroke.y1 - stroke.y0
    x -= stroke.x0 + run / 2
    y -= stroke.y0 + rise / 2
    return (
        abs(x) < half + abs(run) / 2
        and abs(y) < half + abs(rise) / 2
        and abs(x * rise - y * run) <= half * (abs(run) + abs(rise))
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def arc_enters(
    stroke: cython.pointer(Stroke), x: cython.double, y: cython.double, half: cython.double
) -> cython.bint:
    """The same for a curved stroke that begins outside the square."""
    x -= stroke.pivot_x
    y -= stroke.pivot_y
    squared = (stroke.x0 - stroke.pivot_x) ** 2 + (stroke.y0 - stroke.pivot_y) ** 2
    nearest = max(abs(x) - half, 0.0) ** 2 + max(abs(y) - half, 0.0) ** 2
    if not nearest < squared < (abs(x) + half) ** 2 + (abs(y) + half) ** 2:
        return False
    side: cython.int
    for side in range(4):
        level = (x if side & 1 else y) + (half if side & 2 else -half)
        middle = y if side & 1 else x
        if level * level < squared:
            along = sqrt(squared - level * level)
            for _ in range(2):
                along = -along
                if abs(along - middle) <= half and (
                    on_arc(stroke, level, along) if side & 1 else on_arc(stroke, along, level)
                ):
                    return True
    return False


class Obstacles:
    def __init__(self, padded_costs, unknown_barred: bool, walled: bool, span: float) -> None:
        """`padded_costs` has a border of one lethal cell. Unless `walled`, a body may cross it.

        No box that is gathered may be more than `span` cells across.
        """
        self.grid = padded_costs
        self.cells = cython.address(self.grid[0, 0])
        self.height, self.width = self.grid.shape[0], self.grid.shape[1]
        self.unknown_barred, self.walled = unknown_barred, walled
        self.tiles_per_row = (self.width + 63) // 64
        count: cython.size_t = self.tiles_per_row * (self.height // TILE_ROWS + 1)
        self.directory = cython.cast(
            cython.pointer(cython.pointer(Tile)),
            allocated(count * cython.sizeof(cython.p_void), True),
        )
        self.tiles = cython.cast(
            cython.pointer(Tile), allocated(count * cython.sizeof(Tile), False)
        )
        count = int(min(span + 2, self.width) * min(span + 2, self.height))
        self.found = cython.cast(
            cython.pointer(Spot), allocated(count * cython.sizeof(Spot), False)
        )

    def __dealloc__(self) -> None:
        free(self.directory)
        free(self.tiles)
        free(self.found)

    def charge(self, work):
        self.work += work

    def touches(self, plane, box):
        return self._scan(plane, box, False)

    def gather(self, plane, box):
        """List the plane's cells that touch the box in `found`, and count them."""
        return self._scan(plane, box, True)

    def stops(self, plane, stroke, margin):
        """Whether a point that starts clear comes within `margin` of the plane's cells."""
        half = 0.5 + margin
        for index in range(self.gather(plane, box_of(stroke, margin))):
            x, y = self.found[index].x + 0.5, self.found[index].y + 0.5
            if stroke.turn == 0:
                if segment_enters(stroke, x, y, half):
                    return True
            elif arc_enters(stroke, x, y, half):
                return True
        return False

    def _scan(self, plane, box, listing):
        self.met_edge |= (
            min(box.left, box.bottom, self.width - box.right, self.height - box.top) < 1
        )
        if box.right < 0 or box.top < 0 or box.left >= self.width or box.bottom >= self.height:
            return 0
        left = cython.cast(cython.int, max(box.left, 0.0))
        right = cython.cast(cython.int, min(box.right, self.width - 1.0))
        bottom = cython.cast(cython.int, max(box.bottom, 0.0))
        top = cython.cast(cython.int, min(box.top, self.height - 1.0))
        everything: Word = ~cython.cast(Word, 0)
        count: cython.int = 0
        band: cython.int
        column: cython.int
        row: cython.int
        for band in range(bottom // TILE_ROWS, top // TILE_ROWS + 1):
            base: cython.int = band * TILE_ROWS
            first: cython.int = max(bottom - base, 0)
            stop: cython.int = min(top - base + 1, TILE_ROWS)
            for column in range(left >> 6, (right >> 6) + 1):
                tile = self.directory[band * self.tiles_per_row + column]
                if not tile:
                    tile = self._read(column, band)
                self.work += 4
                if not tile.filled[plane]:
                    continue
                self.work += (stop - first) >> 1
                wanted: Word = everything << max(left - 64 * column, 0)
                wanted &= everything >> max(64 * column + 63 - right, 0)
                for row in range(first, stop):
                    bits: Word = tile.planes[plane][row] & wanted
                    if bits and not listing:
                        return 1
                    while bits:
                        self.found[count] = Spot(64 * column + trailing_zeros(bits), base + row)
                        count += 1
                        bits &= bits - 1
        self.work += 4 * count
        return count

    def _read(self, column, band):
        tile = self.tiles + self.used
        self.used += 1
        self.directory[band * self.tiles_per_row + column] = tile
        lethal = cython.declare(Row[34])  # The tile's rows, and one more on each side.
        barred = cython.declare(Row[34])
        row: cython.int
        plane: cython.int
        for row in range(TILE_ROWS + 2):
            self._read_row(64 * column, band * TILE_ROWS + row - 1, lethal + row, barred + row)
        for row in range(TILE_ROWS):
            here, below = lethal + row + 1, lethal + row
            # Exactly one of the four cells round the point is lethal.
            odd: Word = here.middle ^ here.west ^ below.middle ^ below.west
            paired: Word = here.middle & here.west | below.middle & below.west
            tile.planes[LETHAL_CORNERS][row] = odd & ~paired
            tile.planes[LETHAL_CELLS][row] = here.middle
            tile.planes[LETHAL_RIM][row] = rim(here)
            tile.planes[BARRED_RIM][row] = rim(barred + row + 1)
        for plane in range(4):
            merged: Word = 0
            for row in range(TILE_ROWS):
                merged |= tile.planes[plane][row]
            tile.filled[plane] = merged != 0
        return tile

    def _read_row(self, left, y, lethal, barred):
        lethal[0] = barred[0] = Row(0, 0, 0)
        if not 0 <= y < self.height:
            return
        # The 64 costs lie in words 1 to 8, between their two neighbours.
        words = cython.declare(cython.ulonglong[10])
        costs = cython.cast(cython.p_uchar, words) + 8
        west = costs - 1
        source = self.cells + cython.cast(cython.Py_ssize_t, y) * self.width + left
        if left and left + 65 <= self.width:
            words[0] = words[9] = 0
            memcpy(costs, source, 64)
            west[0], costs[64] = (source - 1)[0], source[64]
        else:
            memset(words, 0, cython.sizeof(words))
            memcpy(costs, source, min(self.width - left, 65))
            west[0] = (source - 1)[0] if left else 0
        high: Word = 0
        index: cython.int
        for index in range(10):
            high |= ((words[index] & ONES * 127) + ONES * 3) & words[index]
        if not high & ONES * 128:
            return
        for index in range(8):
            unknown: Word = at_least(words[index + 1], 255)
            lethal.middle |= (at_least(words[index + 1], 254) & ~unknown) << 8 * index
            allowed: Word = 0 if self.unknown_barred else unknown
            barred.middle |= (at_least(words[index + 1], 253) & ~allowed) << 8 * index
        highest: cython.int = 255 if self.unknown_barred else 254
        barred.west = barred.middle << 1 | (253 <= west[0] <= highest)
        barred.east = barred.middle >> 1 | cython.cast(Word, 253 <= costs[64] <= highest) << 63
        lethal_east: cython.bint = costs[64] == 254
        if not self.walled:
            if y == 0 or y == self.height - 1:
                lethal.middle = 0
                return
            border: cython.int = self.width - 1 - left
            lethal_east &= border > 64
            if left == 0:
                lethal.middle &= ~cython.cast(Word, 1)
            if border < 64:
                lethal.middle &= ~(cython.cast(Word, 1) << border)
        lethal.west = lethal.middle << 1 | (west[0] == 254)
        lethal.east = lethal.middle >> 1 | cython.cast(Word, lethal_east) << 63
