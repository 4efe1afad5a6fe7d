"""A costmap's cells, laid out for the kernel.

The grid has a border of lethal cells, so neighbours need no bounds checks: cell (row, col) is at
x = col + 1, y = row + 1.

A grid never changes, so whoever holds it sees one consistent map. Once nobody holds it or a view of
its cells, its memory goes to a later version of the map, which rewrites only what differs.
"""

from __future__ import annotations

import itertools
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.costs import Grid
from astar_planner.maps.windows import Window, whole
from astar_planner.search.grid.layout import Layout

_STAMPS = itertools.count(1)
_MOST_SPARES = 2  # Beside the current grid, the last search may hold one and an update need one.


class PaddedGrid:
    def __init__(
        self,
        costs: Grid,
        earlier: PaddedGrid | None = None,
        stamps: NDArray[np.longlong] | None = None,
        stamp: int = 0,
    ) -> None:
        """Lay out `costs`, in memory that `earlier`'s forerunners are done with if there is any."""
        self._spares: deque[Layout] = earlier._spares if earlier else deque(maxlen=_MOST_SPARES)
        self.bands: dict[bool, list[Any]] = earlier.bands if earlier else {}
        """For `Regions`: the last labels of each band of rows, shared by the map's versions."""
        self.layout = layout = self._spare_layout(costs.shape)
        self.stamp = stamp or next(_STAMPS)
        """That of the blocks which are new in this grid. All others have lower ones."""
        if stamps is None:
            stamps = np.full(layout.stamps.shape, self.stamp, np.longlong)
        layout.refresh(np.ascontiguousarray(costs), stamps)
        self.has_unknown: bool = layout.has_unknown
        cells = layout.padded_cells()
        weakref.finalize(cells, self._spares.append, layout)
        self.cells: Grid = cells.reshape(costs.shape[0] + 2, -1)
        self.costs: Grid = self.cells[1:-1, 1:-1]

    def updated(
        self, costs: Grid, changed: Window | None, unknown_level: int
    ) -> tuple[PaddedGrid, list[Window]]:
        """The grid for costs of the same shape, and boxes round the cells that have become cheaper.

        `changed`, if known, holds every cell that differs. If none does, the grid is this one.
        """
        costs = np.ascontiguousarray(costs)
        stamps, stamp = self.layout.stamps.copy(), next(_STAMPS)
        window = changed or whole(costs.shape)
        cheaper = self.layout.compare(costs, window, stamps, stamp, unknown_level)
        return (self, []) if cheaper is None else (PaddedGrid(costs, self, stamps, stamp), cheaper)

    def lay_out_spare(self, costs: Grid) -> None:
        """Lay out this grid's `costs` again, so that the next update finds its memory ready."""
        PaddedGrid(costs, self, self.layout.stamps, self.stamp)  # Nobody holds it.

    def _spare_layout(self, shape: tuple[int, ...]) -> Any:
        try:
            spare = self._spares.pop()
        except IndexError:
            return Layout(shape)
        return spare if spare.shape == shape else Layout(shape, spare.memory)
