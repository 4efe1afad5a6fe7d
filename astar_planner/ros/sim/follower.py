"""The motion of a wheeled robot along a path: forwards, backwards and on the spot."""

from __future__ import annotations

import math
from collections import deque
from itertools import pairwise

import numpy as np

from astar_planner.ros.polylines import Points, first_pass

Waypoint = tuple[float, float, float]
"""x, y, yaw."""

_SAME_PLACE = 1e-6
# Along an arc, a step's direction lies between the yaws at its ends, and this close to both.
_ALIGNED_RADIANS = 0.3


class Follower:
    """Drives through each pose of a path, so the track that it leaves is the path itself.

    Where the poses face along the path, or all against it, it rolls from one to the next. Anywhere
    else, such as at the start of a round robot's path, it first turns on the spot.
    """

    def __init__(self, x: float, y: float, yaw: float) -> None:
        self.pose: Waypoint = (x, y, yaw)
        self._ahead: deque[Waypoint] = deque()

    @property
    def route(self) -> Points:
        """(N, 3): the robot's pose, then those that it has yet to reach."""
        return np.array([self.pose, *self._ahead])

    def follow(self, poses: Points) -> None:
        """Take up a path of (x, y, yaw) rows. An empty one stops the robot."""
        self.stop()
        if len(poses) == 0:
            return
        # The robot has moved on since the path was planned.
        joint = first_pass(poses, self.pose[:2])
        rest: list[Waypoint] = list(map(tuple, poses[joint:].tolist()))  # type: ignore[arg-type]
        while len(rest) > 1 and self._is_spin_towards_robot(*rest[:2]):
            del rest[0]
        if len(rest) > 1 and _rolls(*rest[:2]) and _faces_alike(self.pose, rest[0]):
            self._ahead.append(rest[1])  # However little the robot is off the path, it rolls on.
            del rest[0]
        else:
            rest = [self.pose, *(rest[1:] or rest)]
        for here, there in pairwise(rest):
            if _rolls(here, there):
                self._head_for(here, there)
            else:
                yaw = math.atan2(there[1] - here[1], there[0] - here[0])
                self._head_for((*here[:2], yaw), (*there[:2], yaw))
        self._head_for(rest[-1])

    def stop(self) -> None:
        self._ahead.clear()

    def advance(self, seconds: float, speed: float, turn_rate: float) -> tuple[float, float]:
        """Move for `seconds`. Returns metres driven, negative in reverse, and radians turned."""
        driven = turned = 0.0
        while seconds > 0 and self._ahead:
            (x, y, yaw), target = self.pose, self._ahead[0]
            dx, dy, turn = target[0] - x, target[1] - y, _turn(yaw, target[2])
            metres = math.hypot(dx, dy)
            needed = max(metres / speed, abs(turn) / turn_rate)
            share = 1.0 if needed <= seconds else seconds / needed
            if share == 1:
                self.pose = self._ahead.popleft()
            else:
                self.pose = (x + share * dx, y + share * dy, yaw + share * turn)
            driven += math.copysign(share * metres, dx * math.cos(yaw) + dy * math.sin(yaw))
            turned += share * turn
            seconds -= needed
        return driven, turned

    def _head_for(self, *waypoints: Waypoint) -> None:
        for waypoint in waypoints:
            if waypoint != (self._ahead[-1] if self._ahead else self.pose):
                self._ahead.append(waypoint)

    def _is_spin_towards_robot(self, here: Waypoint, there: Waypoint) -> bool:
        """Whether this step is part of a turn on the spot that the robot has already made."""
        left, later = (abs(_turn(self.pose[2], pose[2])) for pose in (here, there))
        return math.dist(here[:2], there[:2]) < _SAME_PLACE and later < left


def _turn(yaw: float, to: float) -> float:
    return math.remainder(to - yaw, math.tau)


def _faces_alike(one: Waypoint, other: Waypoint) -> bool:
    return abs(_turn(one[2], other[2])) < _ALIGNED_RADIANS


def _rolls(here: Waypoint, there: Waypoint) -> bool:
    """Whether wheels can make this step in one movement: a spin, or an arc in either gear."""
    if math.dist(here[:2], there[:2]) < _SAME_PLACE:
        return True
    direction = math.atan2(there[1] - here[1], there[0] - here[0])
    return any(
        _faces_alike(here, (0, 0, yaw)) and _faces_alike(there, (0, 0, yaw))
        for yaw in (direction, direction + math.pi)
    )
