"""A live map: the latest grid, its patches, inflation and a keepout mask, as one costmap."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.errors import MapError
from astar_planner.maps.costmap import Costmap
from astar_planner.maps.costs import Grid, checked_grid
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.inflation import Inflation
from astar_planner.maps.windows import Window, changed_window, grown, patch_window
from astar_planner.options import InflationOptions


class LayeredMap:
    """Keeps `costmap` up to date, re-inflating only what changed. Use it from one thread.

    `costmap` is None before the first map, and stays the same object until something changes.
    With `inflate` false the map is taken as it comes, and only keepout zones are inflated.
    A call that raises MapError changes nothing.
    """

    def __init__(self, inflation: InflationOptions, inflate: bool) -> None:
        self._options, self._inflate = inflation, inflate
        self._mask: Costmap | None = None
        self._layers: _Layers | None = None

    @property
    def costmap(self) -> Costmap | None:
        return self._layers.costmap if self._layers else None

    def set_map(self, costmap: Costmap) -> None:
        """Replace the map, and with it all earlier patches."""
        if self._layers and self._layers.costmap.same_geometry(costmap):
            self._layers.replace(costmap.costs)
        else:
            self._layers = _Layers(costmap, costmap.costs, self._options, self._inflate, self._mask)

    def patch(self, row: int, col: int, costs: ArrayLike) -> None:
        """Replace the rectangle of the map's cells whose lowest corner is (row, col)."""
        if self._layers is None:
            raise MapError("a patch needs a map, and there is none yet")
        self._layers.patch(row, col, checked_grid(costs))

    def set_keepout(self, mask: Costmap | None) -> None:
        """Replace the keepout mask, which outlives the map."""
        self._rebuild(self._options, mask)

    def configure(self, inflation: InflationOptions) -> None:
        """Inflate the current map afresh if the settings differ."""
        self._rebuild(inflation, self._mask)

    def _rebuild(self, options: InflationOptions, mask: Costmap | None) -> None:
        if (options, mask) == (self._options, self._mask):
            return
        if self._layers:
            self._layers = _Layers(
                self._layers.costmap, self._layers.cells, options, self._inflate, mask
            )
        self._options, self._mask = options, mask


class _Layers:
    """The grids for one geometry, one mask and one set of options."""

    def __init__(
        self,
        geometry: Geometry,
        cells: Grid,
        options: InflationOptions,
        inflate: bool,
        mask: Costmap | None,
    ) -> None:
        inflation = Inflation(options, geometry)
        self.cells = cells
        self._inflation = inflation if inflate else None
        self._zones = mask._zones_on(geometry, inflation) if mask else None
        self._publish(geometry, inflation.of(cells) if inflate else cells)

    def replace(self, cells: Grid) -> None:
        changed = changed_window(self.cells, cells)
        if changed:
            self.cells = cells
            self._refresh(changed)

    def patch(self, row: int, col: int, patch: Grid) -> None:
        window = patch_window(row, col, patch, self.cells.shape)
        if np.array_equal(self.cells[window], patch):
            return
        if not self.cells.flags.writeable:  # A Costmap shares them.
            self.cells = self.cells.copy()
        self.cells[window] = patch
        self._refresh(window)

    def _refresh(self, changed: Window) -> None:
        costs, earlier = self.cells, self.costmap
        if self._inflation:
            beneath = self.costmap.without_keepout or self.costmap
            costs = self._inflation.refreshed(beneath.costs, costs, changed)
            changed = grown(changed, self._inflation.reach, costs.shape)
        self._publish(earlier, costs)
        self.costmap._follows(earlier, changed)

    def _publish(self, geometry: Geometry, costs: Grid) -> None:
        beneath = Costmap._owning(costs, geometry.resolution, geometry.origin)
        self.costmap: Costmap = beneath if self._zones is None else beneath._under(self._zones)
