"""Our exceptions in Nav2's terms."""

from __future__ import annotations

import traceback
from types import TracebackType

from astar_planner import errors

_NAV2_EXCEPTIONS = {
    errors.StartOutsideMap: "StartOutsideMapBounds",
    errors.GoalOutsideMap: "GoalOutsideMapBounds",
    errors.StartOccupied: "StartOccupied",
    errors.GoalOccupied: "GoalOccupied",
    errors.NoValidPath: "NoValidPathCouldBeFound",
    errors.PlannerTimedOut: "PlannerTimedOut",
    errors.PlannerCancelled: "PlannerCancelled",
}


def explain(error: BaseException, trace: TracebackType | None) -> tuple[str, str]:
    """The name of Nav2's exception for `error`, or "" if it has none, and the message to log."""
    kind = next((name for ours, name in _NAV2_EXCEPTIONS.items() if isinstance(error, ours)), "")
    if isinstance(error, errors.PlanningError | errors.MapError | errors.OptionError):
        return kind, str(error)
    return kind, "".join(traceback.format_exception(type(error), error, trace))
