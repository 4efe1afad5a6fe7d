"""The compiled grid kernel with its heuristics, and A* over any graph."""

from astar_planner.search.graph import ExpansionLimitReached, SearchResult, astar

__all__ = ["ExpansionLimitReached", "SearchResult", "astar"]
