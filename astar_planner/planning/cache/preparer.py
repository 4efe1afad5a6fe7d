"""Builds landmark tables in the background, on a small share of one core."""

from __future__ import annotations

import math
import threading
import time
from contextlib import suppress

from astar_planner.errors import PlannerCancelled
from astar_planner.planning.planner import Planner

_REST_PER_SECOND_OF_WORK = 9
_TICK_SECONDS = 0.25  # Also lets the first plan on a new map have the processor to itself.
_TICKS_BEFORE_SLEEP = 40
_WEAR_CHECK_SECONDS = 2.0  # That check reads the whole map, so it does not follow every update.


class BackgroundPreparer:
    """Keeps a planner prepared. However often its map changes, this works a tenth of the time.

    While updates keep coming, its thread looks for work on its own clock. Being woken by an update
    would make it compete with the plan that follows.
    """

    def __init__(self) -> None:
        self._planner: Planner | None = None
        self._requested = False
        self._awake = threading.Event()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="landmarks", daemon=True)
        self._thread.start()

    def request(self, planner: Planner) -> None:
        """Call after each update, or with the planner that replaces the last. Returns at once."""
        self._planner, self._requested = planner, True
        if not self._awake.is_set():
            self._awake.set()

    def close(self) -> None:
        self._closed.set()
        self._awake.set()
        self._thread.join()

    def _run(self) -> None:
        idle_ticks, last_prepared = 0, -math.inf
        while not self._closed.is_set() and self._awake.wait():
            if self._closed.wait(_TICK_SECONDS):
                return
            idle_ticks = 0 if self._requested else idle_ticks + 1
            if idle_ticks > _TICKS_BEFORE_SLEEP:
                self._awake.clear()
                if self._requested:
                    self._awake.set()
            elif self._requested and self._is_due(time.monotonic() - last_prepared):
                self._requested = False
                began = time.thread_time()
                self._prepare()
                last_prepared = time.monotonic()
                self._closed.wait(_REST_PER_SECOND_OF_WORK * (time.thread_time() - began))

    def _is_due(self, seconds_since_last: float) -> bool:
        assert self._planner
        return seconds_since_last > _WEAR_CHECK_SECONDS or not self._planner._cache.in_order

    def _prepare(self) -> None:
        planner = self._planner
        assert planner
        resolution, cells = planner.costmap.resolution, math.prod(planner.costmap.shape)

        def obsolete() -> bool:
            # Tables still serve a map that has moved, or grown a little.
            costmap = planner.costmap
            return (
                self._closed.is_set()
                or self._planner is not planner
                or costmap.resolution != resolution
                or not cells / 2 < math.prod(costmap.shape) < cells * 2
            )

        # Without tables, plans are slower but just as good.
        with suppress(PlannerCancelled, MemoryError):
            planner.prepare(obsolete)
