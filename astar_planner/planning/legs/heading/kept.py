"""Keeps a robot under way to the manoeuvre that it has begun."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from astar_planner.maps.geometry import Geometry
from astar_planner.planning.legs.heading.robot import Place, Track
from astar_planner.search.heading.sampling import remainder

_REJOIN_METRES = 1.0  # A robot further than this from its track has left it.
_METRES_PER_RADIAN = 0.5


class KeptTrack(NamedTuple):
    track: Track
    geometry: Geometry

    def ahead_of(self, start: Place, geometry: Geometry) -> Track | None:
        """What is left to drive, on a map that may since have moved; None if the robot has left."""
        if math.isnan(start[2]):
            return None
        track = self.track
        if not self.geometry.same_geometry(geometry):
            x, y, yaw, length, turn = track.T
            cols, rows = geometry.to_grid(*self.geometry.to_world(x - 1, y - 1))
            yaw = yaw + self.geometry.origin[2] - geometry.origin[2]
            length = length * self.geometry.resolution / geometry.resolution
            track = np.column_stack([cols + 1, rows + 1, yaw, length, turn])
        rest, gap = remainder(track, start, _METRES_PER_RADIAN / geometry.resolution)
        return rest if gap * geometry.resolution <= _REJOIN_METRES else None
