"""The costmap value: its geometry, its files, and the layers that add costs to it."""

from astar_planner.maps.costmap import Costmap
from astar_planner.maps.costs import (
    FREE,
    INSCRIBED,
    LETHAL,
    MAX_CELLS,
    MAX_PASSABLE,
    UNKNOWN,
    check_size,
    costs_from_mask,
    costs_from_occupancy,
    costs_from_scaled,
    occupancy_from_costs,
)
from astar_planner.maps.files import image_path
from astar_planner.maps.layered import LayeredMap
from astar_planner.maps.windows import changed_window

__all__ = [
    "FREE",
    "INSCRIBED",
    "LETHAL",
    "MAX_CELLS",
    "MAX_PASSABLE",
    "UNKNOWN",
    "Costmap",
    "LayeredMap",
    "changed_window",
    "check_size",
    "costs_from_mask",
    "costs_from_occupancy",
    "costs_from_scaled",
    "image_path",
    "occupancy_from_costs",
]
