"""The cost model: what a cell of each cost weighs."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, MAX_PASSABLE, UNKNOWN

LAST_RESORT_FACTOR = 20
"""How many of the dearest known cells one unknown cell is worth, once there is no other way."""


def cell_weights(cost_weight: float, unknown_factor: float = np.inf) -> NDArray[np.float64]:
    """The weight for each of the 256 costs, infinite where blocked.

    An unknown cell weighs `unknown_factor` times as much as one of cost 252.
    """
    weights = 1 + cost_weight * np.arange(256) / MAX_PASSABLE
    weights[INSCRIBED:] = np.inf
    weights[UNKNOWN] = unknown_factor * weights[MAX_PASSABLE]
    return weights
