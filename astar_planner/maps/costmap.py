"""The immutable grid of costs that every plan is made on."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.errors import MapWarning
from astar_planner.maps.costs import Grid, checked_grid
from astar_planner.maps.files import map_file, read_map
from astar_planner.maps.geometry import Geometry
from astar_planner.maps.inflation import Inflation
from astar_planner.maps.keepout import Zones
from astar_planner.maps.windows import Window, joined, patch_window
from astar_planner.options import InflationOptions, OccupancyOptions

_REMEMBERED_CHANGES = 16


class Costmap(Geometry):
    """Nav2's costs in a uint8 array indexed [row, col], with row 0 at the lowest y."""

    _history: tuple[tuple[object, Window], ...] = ()
    """A token and a window for each of the last changes that led to this costmap, newest first."""

    def __init__(
        self,
        costs: ArrayLike,
        resolution: float = 0.05,
        origin: Sequence[float] = (0.0, 0.0, 0.0),
    ) -> None:
        self._adopt(checked_grid(costs).copy(), resolution, origin)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        occupied_threshold: int = OccupancyOptions.occupied_threshold,
    ) -> Costmap:
        """Read a map_server YAML file or a Moving AI .map file, uninflated, or raise MapError."""
        with map_file(path) as file:
            contents = read_map(file, occupied_threshold)
            costmap = cls._owning(contents.costs, contents.resolution, contents.origin)
        if contents.mask_costs is not None:
            costmap._mask_costs = contents.mask_costs
        if contents.warning:
            warnings.warn(f"{file}: {contents.warning}", MapWarning, stacklevel=2)
        return costmap

    @property
    def costs(self) -> Grid:
        """The cells, C-contiguous and read-only."""
        return self._costs

    @property
    def without_keepout(self) -> Costmap | None:
        """The costmap beneath the keepout zones, or None if there are none."""
        return self._keepout[0] if self._keepout else None

    def inflated(self, **options: Any) -> Costmap:
        """Grow the lethal cells as Nav2 does. The keywords are those of `InflationOptions`."""
        inflation = Inflation(InflationOptions.of(**options), self)
        if self._keepout:
            beneath, zones = self._keepout
            return beneath.inflated(**options)._under(zones.inflated(inflation))
        return self._holding(inflation.of(self._costs))

    def patched(self, row: int, col: int, costs: ArrayLike) -> Costmap:
        """Replace the rectangle of cells whose lowest corner is (row, col). Keepout zones stay."""
        if self._keepout:
            beneath, zones = self._keepout
            return beneath.patched(row, col, costs)._under(zones)
        patch = checked_grid(costs)
        window = patch_window(row, col, patch, self.shape)
        cells = self._costs.copy()
        cells[window] = patch
        return self._holding(cells)

    def with_keepout(self, mask: Costmap, **options: Any) -> Costmap:
        """Add a mask of any geometry, its lethal cells inflated like walls with these options.

        The mask's lower costs are added to those of the cells beneath them.
        """
        zones = mask._zones_on(self, Inflation(InflationOptions.of(**options), self))
        if self._keepout:
            beneath, earlier_zones = self._keepout
            return beneath._under(zones.joined(earlier_zones))
        return self._under(zones)

    def transformed(self, x: float, y: float, yaw: float) -> Costmap:
        """The same cells in another frame, given the pose there of this costmap's own frame."""
        own_x, own_y, own_yaw = self.origin
        frame = Geometry((1, 1), 1.0, (x, y, yaw))
        origin = *frame.to_world(own_x, own_y), math.remainder(own_yaw + yaw, math.tau)
        costmap = self._owning(self._costs, self.resolution, origin)
        costmap._mask_costs = self._mask_costs
        if self._keepout:
            beneath, zones = self._keepout
            costmap._keepout = beneath.transformed(x, y, yaw), zones
        return costmap

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<Costmap of {cols} x {rows} cells of {self.resolution:g} m at {self.origin}>"

    def _adopt(self, costs: Grid, resolution: float, origin: Sequence[float]) -> None:
        super().__init__(costs.shape, resolution, origin)
        costs.flags.writeable = False
        self._costs = costs
        # A file's graded cells read differently as a mask, where `occupied_threshold` has no say.
        self._mask_costs = costs
        self._keepout: tuple[Costmap, Zones] | None = None

    @classmethod
    def _owning(cls, costs: Grid, resolution: float, origin: Sequence[float]) -> Costmap:
        """Wrap an array that nobody else will write to, without copying it."""
        costmap = cls.__new__(cls)
        costmap._adopt(np.ascontiguousarray(costs), resolution, origin)
        return costmap

    def _follows(self, earlier: Costmap, changed: Window) -> None:
        """Note that only this window differs from `earlier`, which spares a planner the search."""
        self._history = ((object(), changed), *earlier._history[:_REMEMBERED_CHANGES])

    def _changed_since(self, earlier: Costmap) -> Window | None:
        """A window that holds every cell which differs from `earlier`'s, if one is known."""
        window = None
        for token, changed in self._history if earlier._history else ():
            if token is earlier._history[0][0]:
                return window
            window = joined(window, changed) if window else changed
        return None

    def _holding(self, costs: Grid) -> Costmap:
        return self._owning(costs, self.resolution, self.origin)

    def _zones_on(self, target: Geometry, inflation: Inflation) -> Zones:
        """What this costmap, as a mask, puts on the target's cells."""
        return Zones.of(self, self._mask_costs, target).inflated(inflation)

    def _under(self, zones: Zones) -> Costmap:
        costmap = self._holding(zones.over(self._costs))
        costmap._keepout = self, zones
        return costmap


class BorrowedCostmap(Costmap):
    """A costmap whose cells lie inside a larger array, and are copied out only if asked for."""

    def __init__(self, cells: Grid, geometry: Geometry) -> None:
        vars(self).update(vars(geometry), _cells=cells, _keepout=None)

    @cached_property
    def _costs(self) -> Grid:  # type: ignore[override]
        costs: Grid = vars(self)["_cells"].copy()
        costs.flags.writeable = False
        return costs

    @property
    def _mask_costs(self) -> Grid:  # type: ignore[override]
        return self._costs

    @classmethod
    def _owning(cls, costs: Grid, resolution: float, origin: Sequence[float]) -> Costmap:
        return Costmap._owning(costs, resolution, origin)
