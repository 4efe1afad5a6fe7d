"""Grids, patches, masks and options in, as they arrive; immutable snapshots to plan on out."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from astar_planner.errors import MapError
from astar_planner.maps import Costmap, LayeredMap, costs_from_occupancy, costs_from_scaled
from astar_planner.options import InflationOptions, OccupancyOptions, PlannerOptions
from astar_planner.planning import BackgroundPreparer, Planner
from astar_planner.ros.grids import DEFAULT_FRAME, Grid, Patch, Values
from astar_planner.ros.threads import Worker


class MapSettings(NamedTuple):
    inflation: InflationOptions
    occupancy: OccupancyOptions
    planner: PlannerOptions
    keepout: Grid | Costmap | None = None
    """The mask: occupancy values from the topic, or costs from a file."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A new one is made whenever the answer to a request may have changed."""

    planner: Planner
    costmap: Costmap
    frame: str


@dataclass
class _Changes:
    grid: Grid | None = None
    patches: list[Patch] = field(default_factory=list)


class LiveMap:
    """Takes changes from any thread, and applies them on `worker`, skipping outdated ones."""

    def __init__(self, source: str, settings: MapSettings, worker: Worker, logger: Any) -> None:
        self.snapshot: Snapshot | None = None
        self.on_change: Callable[[], None] = lambda: None
        self.trusted = threading.Event()
        """Set while there is a map, and no reason to think it outdated."""
        self.settings = self._applied = settings
        self._source, self._worker, self._logger = source, worker, logger
        self._lock = threading.Lock()
        self._changes: _Changes | None = None
        self._caught_up = threading.Event()
        self._received: Grid | None = None
        self._heard_at: float | None = None
        self._grid: Grid | None = None
        self._masked: tuple[object, ...] = ()
        self._layers = LayeredMap(settings.inflation, inflate=source == "occupancy")
        self._preparer = BackgroundPreparer()

    @property
    def frame(self) -> str:
        return (self._received and self._received.frame) or DEFAULT_FRAME

    @property
    def age(self) -> float | None:
        """Seconds since the last good grid or patch arrived."""
        return None if self._heard_at is None else time.monotonic() - self._heard_at

    def current(self, patience: float) -> Snapshot | None:
        """The snapshot once it has every change received, or None after `patience` seconds."""
        deadline = time.monotonic() + patience
        ready = self.trusted.wait(patience) and self._caught_up.wait(deadline - time.monotonic())
        return self.snapshot if ready else None

    def holds(self, grid: Grid) -> bool:
        """Whether the map, with its patches, is this grid."""
        return self._changes is None and self._grid is not None and self._grid.same_cells(grid)

    def set_grid(self, grid: Grid) -> None:
        with self._lock:
            changes = self._pending()
            changes.grid, changes.patches = grid, []
            self._received, self._heard_at = grid, time.monotonic()

    def patch(self, patch: Patch) -> None:
        with self._lock:
            if self._received is None:
                raise MapError("there is no map to patch yet")
            patch.check_fits(self._received)
            self._pending().patches.append(patch)
            self._heard_at = time.monotonic()

    def configure(self, **settings: Any) -> None:
        """Replace the named fields of `settings`."""
        with self._lock:
            self.settings = self.settings._replace(**settings)
            self._pending()

    def refresh(self) -> None:
        """Bring `snapshot` up to date. Only the worker may call this."""
        if self._changes is None:
            return
        with self._lock:
            changes, settings, self._changes = self._changes, self.settings, None
        try:
            self._update_layers(changes, settings)
            self._update_planner(settings.planner)
        except (MapError, MemoryError) as error:
            self._logger.error(f"Refused a map: {error or 'out of memory'}")
        with self._lock:
            if self._changes is None:
                self._caught_up.set()

    def close(self) -> None:
        self._preparer.close()

    def _pending(self) -> _Changes:
        if self._changes is None:
            self._changes = _Changes()
            self._caught_up.clear()
            self._worker.submit(self.refresh)
        return self._changes

    def _update_layers(self, changes: _Changes, settings: MapSettings) -> None:
        before, self._applied = self._applied, settings
        if settings.inflation != before.inflation:
            self._layers.configure(settings.inflation)
        grid = changes.grid or self._grid
        if grid is None:
            return
        if changes.patches:
            grid, window = _patched(grid, changes.patches)
        if changes.grid or settings.occupancy != before.occupancy:
            self._layers.set_map(Costmap(self._costs(grid.values), grid.resolution, grid.origin))
        elif changes.patches:
            rows, cols = window
            self._layers.patch(rows.start, cols.start, self._costs(grid.values[window]))
        self._grid = grid
        self._update_keepout(settings.keepout, grid.frame or DEFAULT_FRAME)

    def _update_keepout(self, mask: Grid | Costmap | None, frame: str) -> None:
        before, self._masked = self._masked, (mask, frame, self._applied.occupancy)
        if before == self._masked:
            return
        if not isinstance(mask, Grid):
            self._layers.set_keepout(mask)
        elif mask.frame in ("", frame):
            costs = costs_from_occupancy(mask.values, self._applied.occupancy.occupied_threshold)
            self._layers.set_keepout(Costmap(costs, mask.resolution, mask.origin))
        else:
            self._logger.error(
                f"Refused the keepout mask: its frame {mask.frame!r} is not the map's, {frame!r}"
            )

    def _costs(self, values: Values) -> Values:
        if self._source == "occupancy":
            return costs_from_occupancy(values, self._applied.occupancy.occupied_threshold)
        return costs_from_scaled(values) if self._source == "scaled" else values

    def _update_planner(self, options: PlannerOptions) -> None:
        costmap, before = self._layers.costmap, self.snapshot
        if costmap is None or self._grid is None:
            return
        frame = self._grid.frame or DEFAULT_FRAME
        planner = before.planner if before else Planner(costmap, **asdict(options))
        if options != planner.options:
            planner = planner.with_options(**asdict(options))
        if costmap is not planner.costmap:
            planner.update(costmap)
        if before and (planner, costmap, frame) == (before.planner, before.costmap, before.frame):
            return
        self.snapshot = Snapshot(planner, costmap, frame)
        self.on_change()
        # Queued, so that a replan which this change has asked for goes first.
        self._worker.submit(lambda: self._preparer.request(planner))
        if before is None or not costmap.same_geometry(before.costmap):
            rows, cols = costmap.shape
            self._logger.info(
                f"Planning on {cols} x {rows} cells of {costmap.resolution:g} m in {frame!r}",
                throttle_duration_sec=5,
            )


def _patched(grid: Grid, patches: list[Patch]) -> tuple[Grid, tuple[slice, slice]]:
    """The grid with the patches written in, and the window that holds them all."""
    if not grid.values.flags.writeable:
        grid = replace(grid, values=grid.values.copy())
    for patch in patches:
        grid.values[patch.window] = patch.values
    rows, cols = (
        slice(min(span.start for span in spans), max(span.stop for span in spans))
        for spans in zip(*(patch.window for patch in patches), strict=True)
    )
    return grid, (rows, cols)
