"""How long work is stopped: it calls a poll every few milliseconds, and the poll may raise."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from astar_planner.errors import PlannerCancelled, PlannerTimedOut

Cancel = Callable[[], bool]
"""The caller's side: returns true to withdraw the request."""
Poll = Callable[[], None]


def poller(cancel: Cancel | None, seconds: float) -> Poll | None:
    """A poll that raises once the request is cancelled or has taken `seconds` (0 is no limit)."""
    if cancel is None and not seconds:
        return None
    deadline = time.monotonic() + (seconds or math.inf)

    def poll() -> None:
        if cancel is not None and cancel():
            raise PlannerCancelled("the request was cancelled")
        if time.monotonic() > deadline:
            raise PlannerTimedOut(f"no plan within max_planning_time ({seconds:g} s)")

    return poll
