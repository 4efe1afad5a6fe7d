"""Small occupancy maps at 0.05 m a cell, and the trips that the tests make on them."""

import numpy as np

from astar_planner import Costmap
from astar_planner.maps import costs_from_occupancy

WEST, EAST = (1.0, 3.0), (9.0, 3.0)


def room():
    """10 x 6 m and empty."""
    return np.zeros((120, 200), np.int8)


def divided(value=100, gap=slice(90, 120)):
    """The room with a wall at x = 5 m, open at `gap`: by default, north of y = 4.5 m."""
    cells = room()
    cells[:, 98:102] = value
    cells[gap, 98:102] = 0
    return cells


def sealed():
    return divided(gap=slice(0))


def pillar():
    """The room with a pillar at its very centre, so that both ways round cost the same."""
    cells = room()
    cells[50:70, 90:110] = 100
    return cells


def rough(side=1500):
    """Uneven ground, with SLOW's options a search of every cell from one corner to the other."""
    return np.random.default_rng(0).integers(0, 60, (side, side), np.int8)


SLOW = {"heuristic": "zero", "jump": False, "landmark_memory": 0}
FAR = (74.0, 74.0)


def inflated(cells, **options):
    return Costmap(costs_from_occupancy(cells)).inflated(**options)


def is_straight(poses):
    """Whether a trip from WEST to EAST found nothing in its way."""
    return len(poses) > 0 and np.abs(poses[:, 1] - 3).max() < 0.05


def goes_north(poses):
    return len(poses) > 0 and poses[:, 1].max() > 4.5
