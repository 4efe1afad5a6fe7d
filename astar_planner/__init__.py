"""A fast, optimal global planner for occupancy grids and Nav2 costmaps."""

from astar_planner import _build_check  # noqa: F401
from astar_planner.errors import (
    GoalOccupied,
    GoalOutsideMap,
    InvalidRequest,
    MapError,
    MapWarning,
    NoValidPath,
    NoViapointsGiven,
    OptionError,
    PlannerCancelled,
    PlannerTimedOut,
    PlanningError,
    SearchGaveUp,
    StartOccupied,
    StartOutsideMap,
)
from astar_planner.maps import Costmap
from astar_planner.planning import Plan, Planner

__all__ = [
    "Costmap",
    "GoalOccupied",
    "GoalOutsideMap",
    "InvalidRequest",
    "MapError",
    "MapWarning",
    "NoValidPath",
    "NoViapointsGiven",
    "OptionError",
    "Plan",
    "Planner",
    "PlannerCancelled",
    "PlannerTimedOut",
    "PlanningError",
    "SearchGaveUp",
    "StartOccupied",
    "StartOutsideMap",
]
