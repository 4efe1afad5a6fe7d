"""Small maps for the tests of explain/ and cli/."""

import numpy as np

from astar_planner.maps import LETHAL, Costmap

START, GOAL = (0.55, 0.55), (5.45, 0.95)


def walled_room(floor=0, origin=(0.0, 0.0, 0.0)):
    """6 by 4 m, with a wall from the bottom edge between START and GOAL, and a costly patch."""
    costs = np.full((40, 60), floor, np.uint8)
    costs[:28, 30] = LETHAL
    costs[15:35, 36:44] = 200
    return Costmap(costs, 0.1, origin)
