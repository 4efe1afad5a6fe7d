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
        "What to plan on: an occupancy map, a costmap scaled to 0-100, or Nav2's exact costmap",
        choices=("occupancy", "scaled", "nav2"),
    )
    costmap_namespace: str = option("global_costmap", "Namespace of Nav2's costmap")
    listen_to_goal_pose: bool = option(True, "Plan to the goals on goal_pose")


@dataclass(frozen=True)
class NodeOptions(OptionGroup):
    """How the node finds the robot and the map, and serves its clients."""

    keepout_file: str = option("", "Map file whose walls are keepout zones; empty for none")
    map_timeout: float = option(
        2.0, "How long a request waits for a current map", unit="s", range=(0, 60)
    )
    always_fetch_costmap: bool = option(False, "Ask Nav2 for its costmap before every plan")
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
