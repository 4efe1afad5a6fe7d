"""A request becomes a plan: endpoints, search, smoothing, replanning and tours."""

from astar_planner.planning.cache.preparer import BackgroundPreparer
from astar_planner.planning.keeper import RouteKeeper
from astar_planner.planning.live import LivePlanner
from astar_planner.planning.plan import Plan, Trace
from astar_planner.planning.planner import Planner

__all__ = ["BackgroundPreparer", "LivePlanner", "Plan", "Planner", "RouteKeeper", "Trace"]
