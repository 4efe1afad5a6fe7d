"""Paths for service and action replies, which rclpy will not take as bytes.

Building a PoseStamped, six objects, costs several times more than planning that pose. So all
replies share one set of them. A reply holds only its array, and writes it into the shared poses
when rclpy's serializer comes to read them. That is safe because only the executor's thread
serializes replies, one at a time.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from nav_msgs.msg import Path
from rclpy.clock import Clock
from std_msgs.msg import Header

from astar_planner.ros.messages import Poses, pose_message

_READY_POSES = 2000


class ReplyPaths:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._header = Header()  # With a zero stamp, which TF reads as "the latest"
        self._poses: list[PoseStamped] = []
        self._parts: list[tuple[Point, Quaternion]] = []
        self._grow(_READY_POSES)

    def fill(self, path: Path, poses: Poses, frame: str) -> None:
        """Make `path` serialize as `poses`."""
        path.header.frame_id, path.header.stamp = frame, self._clock.now().to_msg()
        path.poses = borrowed = _BorrowedPoses(self, poses, frame)
        if path.poses is not borrowed:  # A message that copies what it is given cannot share.
            path.poses = [borrowed[index] for index in range(len(poses))]

    def written(self, poses: Poses, frame: str) -> list[PoseStamped]:
        """The shared poses, holding these values until the next call."""
        self._grow(len(poses))
        self._header.frame_id = frame
        x, y, yaw = poses.T
        columns = (column.tolist() for column in (x, y, np.sin(yaw / 2), np.cos(yaw / 2)))
        for (point, rotation), *values in zip(self._parts, *columns, strict=False):
            point.x, point.y, rotation.z, rotation.w = values
        return self._poses[: len(poses)]

    def _grow(self, count: int) -> None:
        for _ in range(count - len(self._poses)):
            each = PoseStamped(header=self._header)
            self._poses.append(each)
            self._parts.append((each.pose.position, each.pose.orientation))


class _BorrowedPoses(Sequence):
    def __init__(self, owner: ReplyPaths, poses: Poses, frame: str) -> None:
        self._owner, self._poses, self._frame = owner, poses, frame

    def __len__(self) -> int:
        return len(self._poses)

    def __iter__(self) -> Iterator[PoseStamped]:
        return iter(self._owner.written(self._poses, self._frame))

    def __getitem__(self, index: Any) -> Any:
        """A pose of the caller's own."""
        pose = pose_message(self._poses[index])
        return PoseStamped(header=Header(frame_id=self._frame), pose=pose)
