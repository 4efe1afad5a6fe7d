"""Paths for service and action replies, which rclpy will not take as bytes.

Building a PoseStamped, six objects, costs more than planning that pose. So all the poses of a
reply share one header and one Pose, which is refilled as rclpy's serializer comes to each. A
stored action result holds just its array.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseStamped
from nav_msgs.msg import Path
from std_msgs.msg import Header

from astar_planner.ros.messages import Poses


class _Entry(PoseStamped):
    """One pose of a reply."""

    __slots__ = ("_shared", "_values", "header")

    def __init__(self, header: Header, shared: Pose, values: tuple[float, ...]) -> None:
        self.header, self._shared, self._values = header, shared, values

    @property
    def pose(self) -> Pose:
        shared = self._shared
        # The slots behind the properties, to save a call for every number.
        point, rotation = shared._position, shared._orientation
        point._x, point._y, rotation._z, rotation._w = self._values
        return shared


# The serializer checks a message's type by these names.
_Entry.__name__, _Entry.__module__ = PoseStamped.__name__, PoseStamped.__module__


class _Entries:
    """What the serializer needs of a list of poses."""

    def __init__(self, poses: Poses, frame: str) -> None:
        self._poses, self._frame = poses, frame

    def __len__(self) -> int:
        return len(self._poses)

    def __getitem__(self, index: int) -> PoseStamped:
        return next(iter(_Entries(self._poses[[index]], self._frame)))

    def __iter__(self) -> Iterator[PoseStamped]:
        x, y, yaw = self._poses.T
        columns = (column.tolist() for column in (x, y, np.sin(yaw / 2), np.cos(yaw / 2)))
        values = zip(*columns, strict=True)
        return map(_Entry, repeat(Header(frame_id=self._frame)), repeat(Pose()), values)


def fill_path(path: Path, poses: Poses, frame: str, stamp: Time) -> None:
    """Make `path` serialize as `poses`."""
    path.header.frame_id, path.header.stamp = frame, stamp
    # The property would visit every pose on some distros.
    path._poses = _Entries(poses, frame)
