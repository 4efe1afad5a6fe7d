# cython: annotation_typing=True
"""Keeps a landmark table true while cells fall below the *floor* of costs that it was built on.

Such cells are accounted for in one of two ways, and the floor is then lowered to match:

- *Strays*, which fall little in all, are listed with what a route can gain by visiting each.
- Any others are *undercut*: the entries round them widen a range, which `Heuristic` bounds through.

Both only ever grow, so what holds for one map also holds for all that came before it.
"""

from typing import Any, NamedTuple

import cython
import numpy as np
from cython.cimports.astar_planner.search.bits import prefetch
from cython.cimports.astar_planner.search.grid.layout import Layout, level_of
from cython.cimports.astar_planner.search.grid.planes import BLOCK_COLS, BLOCK_ROWS
from cython.cimports.astar_planner.search.grid.table import (
    LARGEST_ENTRY,
    MOST_LANDMARKS,
    MOST_STRAYS,
    Stray,
    Table,
    row_of,
)
from cython.cimports.astar_planner.search.grid.terrain import UNIT_BITS, Terrain
from cython.cimports.libc.string import memcpy, memset

BLOCKED = cython.declare(cython.uchar, 253)
SLIGHT_FALL = cython.declare(cython.int, 400)  # The sum of the falls in cost, over one block.
MOST_SLACK = cython.declare(cython.longlong, 128 << UNIT_BITS)


class Landmarks(NamedTuple):
    """A table, and what keeps its bounds true for one map."""

    table: Any
    slack: int = 0
    """The sum of the strays' gains."""
    strays: bytes = b""
    """An array of `Stray`."""
    undercut: Any = None
    """The least and then the greatest entries round the undercut cells, as bytes; or None."""
    shift: tuple = (0, 0)
    """What to add to a (row, col) of the map to find it in the table."""


@cython.final
@cython.cclass
class Floor:
    """Not for two threads at once."""

    table = cython.declare(Table, visibility="readonly")
    levels = cython.declare(object, visibility="readonly")
    """The padded costs, as `level_of` gives them."""
    slack = cython.declare(cython.longlong, visibility="readonly")
    undercut_tiles = cython.declare(cython.Py_ssize_t, visibility="readonly")
    cells: cython.uchar[:, ::1]
    counted: cython.uchar[:, ::1]  # For each 8 x 8 cells, whether the range holds their entries.
    strays: bytes
    low: cython.short[32]
    high: cython.short[32]

    def __init__(self, table: Table, levels: np.ndarray) -> None:
        self.table, self.levels, self.cells = table, levels, levels
        self.strays = b""
        self.counted = np.zeros(np.add(levels.shape, 7) // 8, np.uint8)
        index: cython.int
        for index in range(MOST_LANDMARKS):
            self.low[index] = LARGEST_ENTRY

    def cover(
        self, terrain: Terrain, shift: tuple, since: cython.longlong, most_blocks: cython.Py_ssize_t
    ) -> Any:
        """The `Landmarks` for this terrain, whose blocks stamped up to `since` are covered.

        If over `most_blocks` others have cells below the floor, nothing changes: it gives None.
        So does a table that is spent.
        """
        if self._is_spent():
            return None
        layout: Layout = terrain.grid.layout
        unknown: cython.uchar = 252 if terrain.crosses_unknown else BLOCKED
        down: cython.Py_ssize_t = shift[0]
        across: cython.Py_ssize_t = shift[1]
        words: cython.Py_ssize_t = layout.planes.row_words
        below: list = []
        box = cython.declare(cython.Py_ssize_t[4])
        block: cython.Py_ssize_t
        for block in range(layout.planes.block_rows * words):
            if layout.block_stamps[block] <= since:
                continue
            passable: cython.bint = layout.planes.extremes[block] < BLOCKED or unknown < BLOCKED
            if passable and self._clip(terrain, block, down, across, box):
                if self._fall(terrain, box, down, across, unknown):
                    below.append(block)
                if len(below) > most_blocks:
                    return None
        # Strays come last, as those amid undercut cells are better left with them.
        few: list = []
        for block in below:
            self._clip(terrain, block, down, across, box)
            if self._fall(terrain, box, down, across, unknown) <= SLIGHT_FALL:
                few.append(block)
            else:
                self._lower(terrain, box, down, across, unknown, False)
        for block in few:
            self._clip(terrain, block, down, across, box)
            self._lower(terrain, box, down, across, unknown, True)
        undercut = None
        if self.undercut_tiles:
            size: cython.int = cython.sizeof(self.low)
            undercut = cython.cast(cython.p_char, self.low)[:size]
            undercut += cython.cast(cython.p_char, self.high)[:size]
        return Landmarks(self.table, self.slack, self.strays, undercut, shift)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_spent(self) -> cython.bint:
        """Whether the undercut cells span so much of the map that the table is no use any more."""
        spanned: cython.int = 0
        index: cython.int
        for index in range(self.table.count):
            spanned += self.high[index] - self.low[index]
        return 2 * spanned > self.table.count * LARGEST_ENTRY

    @cython.cfunc
    @cython.exceptval(check=False)
    def _clip(
        self,
        terrain: Terrain,
        block: cython.Py_ssize_t,
        down: cython.Py_ssize_t,
        across: cython.Py_ssize_t,
        box: cython.pointer(cython.Py_ssize_t),
    ) -> cython.bint:
        """Find the top, bottom, left and right of the block's part on the floor, if it has one.

        Cells beyond the floor can only be reached over its border, which is blocked.
        """
        top: cython.Py_ssize_t = block // terrain.row_words * BLOCK_ROWS
        left: cython.Py_ssize_t = block % terrain.row_words * BLOCK_COLS
        box[0], box[2] = max(top + down, 0), max(left + across, 0)
        box[1] = min(min(top + BLOCK_ROWS, terrain.height) + down, self.cells.shape[0])
        box[3] = min(min(left + BLOCK_COLS, terrain.width) + across, self.cells.shape[1])
        return box[0] < box[1] and box[2] < box[3]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _fall(
        self,
        terrain: Terrain,
        box: cython.pointer(cython.Py_ssize_t),
        down: cython.Py_ssize_t,
        across: cython.Py_ssize_t,
        unknown: cython.uchar,
    ) -> cython.int:
        in_column = cython.declare(cython.ushort[64])
        memset(in_column, 0, cython.sizeof(in_column))
        columns: cython.Py_ssize_t = box[3] - box[2]
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        for y in range(box[0], box[1]):
            costs: cython.p_uchar = terrain.cells + (y - down) * terrain.width + box[2] - across
            floor: cython.p_uchar = cython.address(self.cells[y, box[2]])
            prefetch(floor + BLOCK_ROWS * self.cells.shape[1])  # For the next row of blocks.
            for x in range(columns):
                fall: cython.uchar = floor[x] - min(level_of(costs[x], unknown), floor[x])
                in_column[x] += fall
        total: cython.int = 0
        for x in range(BLOCK_COLS):
            total += in_column[x]
        return total

    @cython.cfunc
    def _lower(
        self,
        terrain: Terrain,
        box: cython.pointer(cython.Py_ssize_t),
        down: cython.Py_ssize_t,
        across: cython.Py_ssize_t,
        unknown: cython.uchar,
        slight: cython.bint,
    ) -> cython.int:
        y: cython.Py_ssize_t
        x: cython.Py_ssize_t
        tile: cython.Py_ssize_t
        for y in range(box[0], box[1]):
            costs: cython.p_uchar = terrain.cells + (y - down) * terrain.width - across
            floor: cython.p_uchar = cython.address(self.cells[y, 0])
            for tile in range(box[2] >> 3, (box[3] + 7) >> 3):
                if self.counted[y >> 3, tile]:
                    continue
                for x in range(max(8 * tile, box[2]), min(8 * tile + 8, box[3])):
                    level: cython.uchar = level_of(costs[x], unknown)
                    if level >= floor[x]:
                        continue
                    # At best, a route enters and leaves the cell diagonally.
                    gain: cython.longlong = 2 * (
                        terrain.diagonal[floor[x]] - terrain.diagonal[level] + 1
                    )
                    if not (slight and self._takes_stray(Stray(x, y, gain))):
                        self._count_tile(y >> 3, tile)
                        break
            for x in range(box[2], box[3]):
                floor[x] = min(floor[x], level_of(costs[x], unknown))
        return 0

    @cython.cfunc
    def _takes_stray(self, stray: Stray) -> cython.bint:
        size: cython.Py_ssize_t = cython.sizeof(Stray)
        if (
            self.slack + stray.gain > MOST_SLACK
            or len(self.strays) == MOST_STRAYS * size
            or self._in_range(stray.x, stray.y)
        ):
            return False
        self.slack += stray.gain
        self.strays += cython.cast(cython.p_char, cython.address(stray))[:size]
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def _in_range(self, x: cython.int, y: cython.int) -> cython.bint:
        entries: cython.p_short = self.table.entries + row_of(self.table, x, y) * self.table.count
        index: cython.int
        for index in range(self.table.count):
            if not self.low[index] <= entries[index] <= self.high[index]:
                return False
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def _count_tile(self, tile_y: cython.int, tile_x: cython.int) -> cython.void:
        """Widen the range to the entries in the tile, and beside it, where a freed step may end."""
        self.counted[tile_y, tile_x] = True
        self.undercut_tiles += 1
        table: Table = self.table
        low = cython.declare(cython.short[32])
        high = cython.declare(cython.short[32])
        memcpy(low, self.low, cython.sizeof(low))
        memcpy(high, self.high, cython.sizeof(high))
        y: cython.int
        x: cython.int
        index: cython.int
        for y in range(8 * tile_y - 1, 8 * tile_y + 9):
            for x in range(8 * tile_x - 1, 8 * tile_x + 9):
                row: cython.Py_ssize_t = row_of(table, x, y)
                entries: cython.p_short = table.entries + row * table.count
                for index in range(table.count if entries[0] else 0):
                    low[index] = min(low[index], entries[index])
                    high[index] = max(high[index], entries[index])
        memcpy(self.low, low, cython.sizeof(low))
        memcpy(self.high, high, cython.sizeof(high))
