"""Maps, patches, masks and parameters in, as they arrive; immutable inputs to plan on out."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from rclpy.node import Node
from rclpy.task import Future

from astar_planner.errors import MapError, PlannerTimedOut, PlanningError
from astar_planner.maps import Costmap, LayeredMap, costs_from_occupancy, costs_from_scaled
from astar_planner.maps.costs import Grid
from astar_planner.maps.windows import patch_window
from astar_planner.options import InflationOptions, OccupancyOptions, PlannerOptions, RouteOptions
from astar_planner.ros.inputs.frames import Frames
from astar_planner.ros.inputs.grids import ReceivedGrid, ReceivedPatch
from astar_planner.ros.inputs.keepout import KeepoutMask, MaskNotPlaced
from astar_planner.ros.messages import DEFAULT_FRAME
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.settings import NodeOptions, WiringOptions


class NoCurrentMap(PlannerTimedOut):
    """No map arrived within `map_timeout`."""


class PlanningInputs(NamedTuple):
    """Everything that a plan depends on, apart from its poses."""

    costmap: Costmap
    frame: str
    options: PlannerOptions
    route: RouteOptions


class LiveMap:
    """Only the executor's thread changes it. Any thread may read `state` or call `current`."""

    def __init__(self, node: Node, parameters: Parameters, frames: Frames) -> None:
        self._logger, self._parameters, self._frames = node.get_logger(), parameters, frames
        self.state: PlanningInputs | PlanningError = NoCurrentMap(
            f"still waiting for a map on {node.resolve_topic_name('map')}"
        )
        """What to plan on, or why there is nothing. A new object whenever an answer may change."""
        self.on_change: Callable[[], None] = lambda: None
        self._is_scaled = parameters[WiringOptions].map_source == "scaled"
        self._layers = LayeredMap(self._inflation(), inflate=not self._is_scaled)
        self._grid: ReceivedGrid | None = None
        self._mask = self._mask_from_file()
        self._heard_at: float | None = None
        self._next_refresh = Future()

    @property
    def has_map(self) -> bool:
        return self._grid is not None

    @property
    def frame(self) -> str:
        return (self._grid and self._grid.frame) or DEFAULT_FRAME

    @property
    def age(self) -> float | None:
        """Seconds since the last good map or patch arrived."""
        return None if self._heard_at is None else time.monotonic() - self._heard_at

    def current(self) -> PlanningInputs:
        """What to plan on, or raise NoCurrentMap or MaskNotPlaced."""
        state = self.state
        if isinstance(state, PlanningError):
            raise type(state)(*state.args)
        return state

    async def first_map(self) -> None:
        """Wait up to `map_timeout` for there to be a map."""
        deadline = time.monotonic() + self._parameters[NodeOptions].map_timeout
        while not self.has_map and time.monotonic() < deadline:
            await self._next_refresh

    def set_map(self, grid: ReceivedGrid) -> None:
        self._layers.set_map(grid.holding(self._costs(grid.values)))
        before, self._grid, self._heard_at = self._grid, grid, time.monotonic()
        self.refresh()
        if not (before and before.geometry.same_geometry(grid.geometry)):
            rows, cols = grid.values.shape
            self._logger.info(
                f"Planning on {cols} x {rows} cells of {grid.geometry.resolution:g} m"
                f" in {self.frame!r}",
                throttle_duration_sec=5,
            )

    def patch(self, patch: ReceivedPatch) -> None:
        if self._grid is None:
            raise MapError("there is no map to patch yet")
        if patch.frame not in ("", self.frame):
            raise MapError(f"its frame {patch.frame!r} is not the map's")
        if 0 < patch.stamp < self._grid.stamp:
            raise MapError("it is older than the map")
        window = patch_window(patch.row, patch.col, patch.values, self._grid.values.shape)
        self._layers.patch(patch.row, patch.col, self._costs(patch.values))
        self._grid.values[window] = patch.values  # For when occupied_threshold changes
        self._heard_at = time.monotonic()
        self.refresh()

    def set_keepout(self, mask: Costmap, frame: str) -> None:
        self._mask = KeepoutMask(mask, frame)
        self.refresh()

    def configure(self, names: set[str]) -> None:
        """Apply the parameters with these names, or raise MapError."""
        mask = self._mask_from_file() if "keepout_file" in names else self._mask
        self._layers.configure(self._inflation())
        if self._grid and "occupied_threshold" in names:
            self._layers.set_map(self._grid.holding(self._costs(self._grid.values)))
        self._mask = mask
        self.refresh()

    def refresh(self) -> None:
        """Bring `state` up to date. Call it regularly, since the mask's frame may move."""
        self._next_refresh.set_result(None)
        self._next_refresh = Future()
        if self._grid is None:
            return
        before, frame, cell_size = self.state, self.frame, self._grid.geometry.resolution
        try:
            mask = self._mask.placed(self._frames, frame, cell_size) if self._mask else None
        except MaskNotPlaced as error:
            if isinstance(before, MaskNotPlaced):
                before.args = error.args
                return
            self.state = error.with_traceback(None)
        else:
            self._layers.set_keepout(mask)
            assert self._layers.costmap
            options, route = self._parameters[PlannerOptions], self._parameters[RouteOptions]
            inputs = PlanningInputs(self._layers.costmap, frame, options, route)
            if inputs == before:
                return
            self.state = inputs
        self.on_change()

    def _inflation(self) -> InflationOptions:
        footprint = self._parameters[PlannerOptions].footprint
        return self._parameters[InflationOptions].fitted_to(footprint)

    def _mask_from_file(self) -> KeepoutMask | None:
        path = self._parameters[NodeOptions].keepout_file
        return KeepoutMask.load(path) if path else None

    def _costs(self, values: Grid) -> Grid:
        if self._is_scaled:
            return costs_from_scaled(values)
        return costs_from_occupancy(values, self._parameters[OccupancyOptions].occupied_threshold)
