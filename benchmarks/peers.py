"""Other grid searches from PyPI, each set up beforehand to run at its best."""

import dijkstra3d
import numpy as np
import pyastar2d
import tcod.path

from astar_planner.maps import INSCRIBED, MAX_PASSABLE


def peer_searches(costmap):
    """Each peer's bare search between two (row, col) cells. It raises if it finds no path."""
    blocked = costmap.costs >= INSCRIBED
    weights = _weights(costmap)
    by_column = np.asfortranarray(weights)
    finder = tcod.path.AStar(np.where(blocked, np.float32(0), weights), diagonal=2**0.5)
    searches = {
        "pyastar2d": pyastar2d_search(costmap),
        "dijkstra3d": lambda a, b: dijkstra3d.dijkstra(
            by_column, a, b, connectivity=8, compass=True, compass_norm=1.0
        ),
        "tcod": lambda a, b: finder.get_path(*a, *b),
    }
    return {name: _raising(search) for name, search in searches.items()}


def pyastar2d_search(costmap):
    weights = _weights(costmap)
    return lambda a, b: pyastar2d.astar_path(weights, a, b, allow_diagonal=True)


def _weights(costmap):
    costs = np.arange(256)
    weights = np.where(costs >= INSCRIBED, np.inf, 1 + 2 * costs / MAX_PASSABLE)
    return weights.astype(np.float32)[costmap.costs]


def _raising(search):
    def checked(start, goal):
        path = search(start, goal)
        if start != goal and (path is None or not len(path)):
            raise LookupError("no path")
        return path

    return checked
