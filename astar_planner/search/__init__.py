"""The compiled grid kernel with its heuristics, and A* over any graph."""

from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec

from astar_planner.search.graph import ExpansionLimitReached, SearchResult, astar

__all__ = ["ExpansionLimitReached", "SearchResult", "astar"]

if not str(getattr(find_spec(f"{__name__}.kernel"), "origin", "")).endswith(
    tuple(EXTENSION_SUFFIXES)
):
    raise ImportError(
        "astar_planner's search kernel is not compiled. Install the package (`pip install .` or "
        "`colcon build`) and run from outside the source folder, or run `make` there."
    )
