"""The planner node's parameters: the library's options, and those that only a node needs."""

from __future__ import annotations

from dataclasses import dataclass

from astar_planner.options import (
    InflationOptions,
    OccupancyOptions,
    OptionGroup,
    PlannerOptions,
    RouteOptions,
    option,
)


@dataclass(frozen=True)
class WiringOptions(OptionGroup):
    """What the node subscribes to. Fixed at start-up."""

    map_source: str = option(
        "occupancy",
        "What the map topic holds: an occupancy map, or a costmap scaled to 0-100",
        choices=("occupancy", "scaled"),
    )
    listen_to_goal_pose: bool = option(True, "Plan to the goals on goal_pose")


@dataclass(frozen=True)
class NodeOptions(OptionGroup):
    """How the node finds the robot and the map, and serves its clients."""

    keepout_file: str = option("", "Map file to use as the keepout mask; empty for none")
    map_timeout: float = option(
        2.0, "How long a request waits for a current map", unit="s", range=(0, 60)
    )
    robot_base_frame: str = option("base_link", "The robot's frame in TF")
    transform_tolerance: float = option(
        0.3, "How long a request waits for a transform or a pose", unit="s", range=(0, 60)
    )
    max_pose_age: float = option(
        2.0, "Age at which a TF or odometry pose is refused", unit="s", range=(0, 86400)
    )
    goal_reached_distance: float = option(
        0.25, "Distance from a goal at which replanning to it ends", unit="m", range=(0, 100)
    )
    planner_id: str = option("GridBased", "The planner_id that action goals may name")


FIXED_GROUPS = (WiringOptions,)
LIVE_GROUPS = (InflationOptions, OccupancyOptions, PlannerOptions, RouteOptions, NodeOptions)

_USE_THE_PLUGIN = (
    'Inside Nav2, set plugin: "astar_planner::AStarPlanner" in planner_server\'s GridBased block,'
    " and put the planner's parameters there; see docs/nav2.md"
)
ADVICE = dict.fromkeys(("map_source", "costmap_namespace", "always_fetch_costmap"), _USE_THE_PLUGIN)
"""What to add to the refusal of a parameter that once made the node read Nav2's costmap."""
