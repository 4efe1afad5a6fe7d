"""Builds landmark tables in the background, on a small share of one core."""

from __future__ import annotations

import threading
import time
from contextlib import suppress

from astar_planner.errors import PlannerCancelled
from astar_planner.planning.planner import Planner

_REST_PER_SECOND_OF_WORK = 9
_SETTLING_SECONDS = 0.1  # Lets the first plan on a new map have the processor to itself.


class BackgroundPreparer:
    """Keeps a planner prepared. However often its map changes, this works a tenth of the time."""

    def __init__(self) -> None:
        self._planner: Planner | None = None
        self._wanted = threading.Event()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="landmarks", daemon=True)
        self._thread.start()

    def request(self, planner: Planner) -> None:
        """Call after each update, or with the planner that replaces the last. Returns at once."""
        self._planner = planner
        self._wanted.set()

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self._thread.join()

    def _run(self) -> None:
        while self._wanted.wait() and not self._closed.wait(_SETTLING_SECONDS):
            self._wanted.clear()
            began = time.thread_time()
            self._prepare()
            if self._closed.wait(_REST_PER_SECOND_OF_WORK * (time.thread_time() - began)):
                return

    def _prepare(self) -> None:
        planner = self._planner
        assert planner
        costmap = planner.costmap

        def obsolete() -> bool:
            return (
                self._closed.is_set()
                or self._planner is not planner
                or not planner.costmap.same_geometry(costmap)
            )

        # Without tables, plans are slower but just as good.
        with suppress(PlannerCancelled, MemoryError):
            planner.prepare(obsolete)
