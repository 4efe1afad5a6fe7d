"""Poses in any frame, brought into the map's through TF."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import Pose, Transform
from numpy.typing import NDArray
from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from astar_planner.errors import InvalidRequest, PlanningError
from astar_planner.ros.messages import frame_of, nanoseconds, yaw_of
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.settings import NodeOptions

try:
    import tf2_ros
except ImportError:  # The wheels on PyPI have no TF.
    tf2_ros = None

CLOCK_REWOUND = JumpThreshold(min_forward=None, min_backward=Duration(seconds=-0.001))
_LEVEL = math.cos(math.radians(3))


class TransformError(PlanningError):
    """A pose cannot be expressed in the map's frame."""


class TooOld(TransformError):
    """The latest transform or pose is stamped more than `max_pose_age` from now."""

    def __init__(self, what: str, age: float, stamp: int) -> None:
        fault = f"is too old: {age:.1f} s" if age > 0 else f"is {-age:.1f} s ahead of the clock"
        super().__init__(f"{what} {fault}, over max_pose_age (in a simulation, set use_sim_time)")
        self.stamp = stamp


class FramedPose(NamedTuple):
    """An empty frame is the map's, and a zero stamp is now."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    z: float = 0.0
    frame: str = ""
    stamp: int = 0

    @classmethod
    def of(cls, pose: Pose, header: Header, fallback: Header | None = None) -> FramedPose:
        """Read a message's pose; `fallback` supplies what its own header leaves out."""
        frame, stamp = frame_of(header), nanoseconds(header.stamp)
        if fallback is not None:
            frame, stamp = frame or frame_of(fallback), stamp or nanoseconds(fallback.stamp)
        position = pose.position
        return cls(position.x, position.y, yaw_of(pose.orientation), position.z, frame, stamp)


class Frames:
    """The node's view of TF. No method waits."""

    def __init__(self, node: Node, parameters: Parameters) -> None:
        self._clock, self._parameters = node.get_clock(), parameters
        self._buffer = None
        if tf2_ros:
            self._buffer = buffer = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(buffer, node)
            # After a simulation restarts, the last run's transforms would outrank the new ones.
            self._on_rewind = self._clock.create_jump_callback(
                CLOCK_REWOUND, post_callback=lambda _: buffer.clear()
            )

    def expressed(self, pose: FramedPose, frame: str, name: str) -> FramedPose:
        """The pose in `frame`. Errors call it `name`."""
        if not all(map(math.isfinite, pose[:4])):
            raise InvalidRequest(f"{name} must be finite, not (x, y, yaw, z) = {pose[:4]}")
        if pose.frame in ("", frame):
            return pose
        transform = self._lookup(frame, pose.frame, pose.stamp, name)
        x, y, z = _moved(transform, np.array([[pose.x, pose.y, pose.z]]))[0].tolist()
        return FramedPose(x, y, float(_turned(transform, np.array([pose.yaw]))[0]), z, frame)

    def pinned(self, pose: FramedPose, frame: str) -> FramedPose:
        """The pose in `frame` if TF allows that now, so that later motion cannot carry it off."""
        with suppress(PlanningError):
            return self.expressed(pose, frame, "the pose")
        return pose

    def origin_of(self, source: str, frame: str, name: str) -> FramedPose:
        """Where the frame `source` is now. Errors call what is in that frame `name`."""
        transform = self._lookup(frame, source, 0, name)
        position = transform.translation
        return FramedPose(position.x, position.y, yaw_of(transform.rotation), position.z, frame)

    def path_in(self, poses: NDArray[np.float64], source: str, frame: str) -> NDArray[np.float64]:
        """Rows of x, y, yaw, z in the frame `source`, as rows of x, y, yaw in `frame` now."""
        if source in ("", frame):
            return poses[:, :3]
        transform = self._lookup(frame, source, 0, "the path")
        positions = _moved(transform, poses[:, [0, 1, 3]])
        return np.column_stack([positions[:, :2], _turned(transform, poses[:, 2])])

    def plane_of(self, source: str, frame: str, name: str) -> FramedPose:
        """Like `origin_of`, for a frame that must lie level, so that x, y and yaw describe it."""
        upwards = _rotated(self._lookup(frame, source, 0, name), np.array([[0.0, 0.0, 1.0]]))[0]
        if not upwards[2] > _LEVEL:
            raise TransformError(f"{name} is in the frame {source!r}, which is tilted in {frame!r}")
        return self.origin_of(source, frame, name)

    def check_age(self, stamp: int, what: str) -> None:
        age = (self._clock.now().nanoseconds - stamp) / 1e9
        # A stamp far ahead is from before a simulation restarted, or from another clock.
        if abs(age) > self._parameters[NodeOptions].max_pose_age:
            raise TooOld(what, age, stamp)

    def _lookup(self, frame: str, source: str, stamp: int, name: str) -> Transform:
        problem = f"{name} is in the frame {source!r}, with no transform to {frame!r}"
        if self._buffer is None:
            raise TransformError(f"{problem}: tf2_ros is not installed")
        try:
            found = self._buffer.lookup_transform(frame, source, Time(nanoseconds=max(stamp, 0)))
        except tf2_ros.TransformException as error:
            raise TransformError(f"{problem}: {error}") from None
        # A static transform has no stamp, and does not age.
        if not stamp and (latest := nanoseconds(found.header.stamp)):
            self.check_age(latest, f"the transform from {source!r} to {frame!r}")
        return found.transform


def _rotated(transform: Transform, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    rotation = transform.rotation
    x, y, z = rotation.x, rotation.y, rotation.z
    cross = np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])
    return vectors + 2 * vectors @ (rotation.w * cross + cross @ cross)


def _moved(transform: Transform, points: NDArray[np.float64]) -> NDArray[np.float64]:
    shift = transform.translation
    return _rotated(transform, points) + np.array([shift.x, shift.y, shift.z])


def _turned(transform: Transform, yaws: NDArray[np.float64]) -> NDArray[np.float64]:
    ahead = _rotated(transform, np.column_stack([np.cos(yaws), np.sin(yaws), np.zeros_like(yaws)]))
    return np.arctan2(ahead[:, 1], ahead[:, 0])
