"""Comparisons, replays and audits look at the search over cells, which plans for a disc."""

from __future__ import annotations

from typing import Any

from astar_planner.errors import OptionError
from astar_planner.maps import Costmap
from astar_planner.planning import Planner

HEADING_OPTIONS = (
    "footprint",
    "minimum_turning_radius",
    "allow_reversing",
    "reverse_penalty",
    "goal_heading",
)


def disc_planner(costmap: Costmap, **options: Any) -> Planner:
    """A Planner with these options, or an OptionError if they give the robot a heading."""
    planner = Planner(costmap, **options)
    if planner.options.has_heading:
        raise OptionError(
            "only the grid search for a disc can be compared, replayed or audited; "
            "leave out footprint and minimum_turning_radius, and give a robot_radius"
        )
    return planner
