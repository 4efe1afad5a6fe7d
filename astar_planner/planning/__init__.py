"""A request becomes a plan: endpoints, search, smoothing, replanning and tours."""

from astar_planner.planning.keeper import RouteKeeper
from astar_planner.planning.plan import Plan, Trace
from astar_planner.planning.planner import Planner
from astar_planner.planning.preparer import BackgroundPreparer

__all__ = ["BackgroundPreparer", "Plan", "Planner", "RouteKeeper", "Trace"]
