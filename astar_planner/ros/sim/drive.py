"""The motion of a differential-drive robot along a path."""

from __future__ import annotations

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""Rows that begin with x and y."""


def distances_along(points: Points) -> Points:
    """Metres from the first point of a polyline to each of its points."""
    steps = np.hypot(*np.diff(points[:, :2], axis=0).T)
    return np.concatenate(([0.0], np.cumsum(steps)))


def points_at(points: Points, distances: Points) -> Points:
    """The (x, y) of a polyline at each of `distances` from its first point."""
    along = distances_along(points)
    return np.column_stack([np.interp(distances, along, points[:, axis]) for axis in (0, 1)])


class Drive:
    """Turns towards each point of a path and drives to it, so what it draws is the path itself."""

    def __init__(self, x: float, y: float, yaw: float) -> None:
        self.x, self.y, self.yaw = x, y, yaw
        self._ahead: deque[list[float]] = deque()
        self._final_yaw: float | None = None

    @property
    def route(self) -> Points:
        """(N, 2): the robot's position, then the points that it has yet to reach."""
        return np.array([[self.x, self.y], *self._ahead])

    def follow(self, poses: Points) -> None:
        """Take up a path of (x, y, yaw) rows. An empty one stops the robot."""
        self.stop()
        if len(poses) == 0:
            return
        # The robot has moved on since the path was planned. Join at its first near pass, because
        # a tour may come by here again.
        gaps = np.hypot(poses[:, 0] - self.x, poses[:, 1] - self.y)
        receding = np.flatnonzero(np.diff(gaps) > 0)
        joint = receding[0] + 1 if len(receding) else len(poses) - 1
        self._ahead.extend(poses[joint:, :2].tolist())
        self._final_yaw = float(poses[-1, 2])

    def stop(self) -> None:
        self._ahead.clear()
        self._final_yaw = None

    def advance(self, seconds: float, speed: float, turn_rate: float) -> tuple[float, float]:
        """Move for `seconds`, and return the metres driven and the radians turned."""
        driven, first_yaw = 0.0, self.yaw
        while seconds > 0 and self._ahead:
            x, y = self._ahead[0]
            gap = math.hypot(x - self.x, y - self.y)
            if gap > 1e-6:
                seconds = self._turn(math.atan2(y - self.y, x - self.x), seconds, turn_rate)
            step = min(gap, seconds * speed)
            driven += step
            if step < gap:
                self.x += step * math.cos(self.yaw)
                self.y += step * math.sin(self.yaw)
                break
            self.x, self.y = self._ahead.popleft()
            seconds -= step / speed
        if seconds > 0 and not self._ahead and self._final_yaw is not None:
            self._turn(self._final_yaw, seconds, turn_rate)
        return driven, self.yaw - first_yaw

    def _turn(self, heading: float, seconds: float, turn_rate: float) -> float:
        """Turn on the spot towards `heading`, and return the seconds left over."""
        angle = math.remainder(heading - self.yaw, math.tau)
        self.yaw += math.copysign(min(abs(angle), seconds * turn_rate), angle)
        return max(0.0, seconds - abs(angle) / turn_rate)
