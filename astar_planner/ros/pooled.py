"""Paths for service and action replies, which rclpy will not take as bytes.

Building a pose object costs more than planning that pose, so replies borrow theirs from a pool,
and only while they are being serialized. A stored action result holds just its array.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from nav_msgs.msg import Path
from std_msgs.msg import Header

from astar_planner.ros.messages import Poses

_MOST_KEPT = 20_000


class _Pool(threading.local):
    def __init__(self) -> None:
        self._header = Header()
        self._poses: list[PoseStamped] = []
        self._parts: list[tuple[Point, Quaternion]] = []

    def filled(self, poses: Poses, frame: str) -> list[PoseStamped]:
        """Messages for `poses`, valid until this thread's next call."""
        for _ in range(len(poses) - len(self._poses)):
            message = PoseStamped(header=self._header)
            self._poses.append(message)
            self._parts.append((message.pose.position, message.pose.orientation))
        self._header.frame_id = frame
        columns = poses[:, 0], poses[:, 1], np.sin(poses[:, 2] / 2), np.cos(poses[:, 2] / 2)
        values = (column.tolist() for column in columns)
        # Writing the slots behind the properties skips a Python call for every number.
        for (point, rotation), x, y, z, w in zip(self._parts, *values, strict=False):
            point._x, point._y, rotation._z, rotation._w = x, y, z, w
        filled = self._poses[: len(poses)]
        del self._poses[_MOST_KEPT:], self._parts[_MOST_KEPT:]
        return filled


_pool = _Pool()


class _BorrowedPoses:
    """What rclpy's serializer needs of a list of poses."""

    def __init__(self, poses: Poses, frame: str) -> None:
        self._poses, self._frame = poses, frame

    def __len__(self) -> int:
        return len(self._poses)

    def __getitem__(self, index: int) -> PoseStamped:
        return _pool.filled(self._poses[[index]], self._frame)[0]

    def __iter__(self) -> Iterator[PoseStamped]:
        return iter(_pool.filled(self._poses, self._frame))


def fill_path(path: Path, poses: Poses, frame: str, stamp: Time) -> None:
    """Make `path` serialize as `poses`."""
    path.header.frame_id, path.header.stamp = frame, stamp
    # The property would visit every pose on some distros.
    path._poses = _BorrowedPoses(poses, frame)
