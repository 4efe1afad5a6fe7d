"""A live map: the latest grid, its patches, inflation and a keepout mask, as one costmap."""

from __future__ import annotations

from dataclasses import asdict

from numpy.typing import ArrayLike

from astar_planner.errors import MapError
from astar_planner.maps.costmap import Costmap
from astar_planner.options import InflationOptions


class LayeredMap:
    def __init__(self, inflation: InflationOptions, inflate: bool) -> None:
        self.costmap: Costmap | None = None
        self._map: Costmap | None = None
        self._mask: Costmap | None = None
        self.configure(inflation, inflate)

    def configure(self, inflation: InflationOptions, inflate: bool) -> None:
        self._options, self._inflate = asdict(inflation), inflate
        self._rebuild()

    def set_map(self, costmap: Costmap) -> None:
        self._map = costmap
        self._rebuild()

    def patch(self, row: int, col: int, costs: ArrayLike) -> None:
        if self._map is None:
            raise MapError("a patch needs a map, and there is none yet")
        self.set_map(self._map.patched(row, col, costs))

    def set_keepout(self, mask: Costmap | None) -> None:
        self._mask = mask
        self._rebuild()

    def _rebuild(self) -> None:
        if self._map is None:
            return
        self.costmap = self._map.inflated(**self._options) if self._inflate else self._map
        if self._mask is not None:
            self.costmap = self.costmap.with_keepout(self._mask, **self._options)
