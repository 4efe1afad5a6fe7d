"""Poses, paths and costmaps, to and from messages."""

from __future__ import annotations

import array
import math
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from astar_planner.maps import Costmap, occupancy_from_costs

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
DEFAULT_FRAME = "map"
Poses = NDArray[np.float64]
NO_POSES: Poses = np.empty((0, 3))


def nanoseconds(stamp: Time) -> int:
    return stamp.sec * 1_000_000_000 + stamp.nanosec


def frame_of(header: Header) -> str:
    """The frame's name, without the leading slash that was usual in ROS 1."""
    return header.frame_id.lstrip("/")


def yaw_of(rotation: Quaternion) -> float:
    """The heading of a quaternion of any length; an all-zero one, left unset, gives 0."""
    x, y, z, w = rotation.x, rotation.y, rotation.z, rotation.w
    if not math.isfinite(x + y + z + w):
        return math.nan
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def pose_values(pose: Pose) -> tuple[float, float, float]:
    """x, y, yaw."""
    return pose.position.x, pose.position.y, yaw_of(pose.orientation)


def pose_message(values: Sequence[float]) -> Pose:
    """The pose at x, y, yaw."""
    x, y, yaw = map(float, values)
    pose = Pose(orientation=Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2)))
    pose.position.x, pose.position.y = x, y
    return pose


def path_poses(path: Path) -> Poses:
    """(N, 3) x, y, yaw."""
    return np.array([pose_values(each.pose) for each in path.poses]).reshape(-1, 3)


def occupancy_message(costmap: Costmap, header: Header) -> OccupancyGrid:
    """The costmap as Nav2 would publish it: walls are 100, and unknown cells -1."""
    message = OccupancyGrid(header=header)
    message.info.map_load_time = header.stamp
    message.info.resolution = costmap.resolution
    message.info.height, message.info.width = costmap.shape
    message.info.origin = pose_message(costmap.origin)
    message.data = array.array("b")
    message.data.frombytes(occupancy_from_costs(costmap.costs).data.cast("B"))
    return message
