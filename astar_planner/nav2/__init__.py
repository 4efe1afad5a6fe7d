"""The Python side of the Nav2 plugin. It runs inside planner_server, and imports no ROS."""

from astar_planner.nav2.failures import explain
from astar_planner.nav2.planner import PluginPlanner

__all__ = ["PluginPlanner", "explain"]
