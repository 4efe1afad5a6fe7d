"""Which poses of a path put the outline on an obstacle."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.geometry import polyline_length
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.legs.heading.ends import ground_beneath, longest_escape
from astar_planner.planning.legs.heading.robot import robot_for
from astar_planner.search.heading.course import Course
from astar_planner.search.heading.escape import eases_off


def overlapping(snapshot: Snapshot, poses: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each (x, y, yaw) on the map, whether the body overlaps a lethal cell.

    Poses at the head of the path do not count if they leave an obstacle as an escape would.
    """
    geometry, terrain = snapshot.geometry, snapshot.terrain
    robot = robot_for(snapshot.options, geometry.resolution)
    outline = robot.lenient
    obstacles = Course(terrain, outline, robot.padded, robot.steering, False).obstacles
    cols, rows = geometry.to_grid(poses[:, 0], poses[:, 1])
    places = np.column_stack([cols + 1, rows + 1, poses[:, 2] - geometry.origin[2]])
    overlaps: NDArray[np.bool_] = ~outline.fitting(obstacles, places)
    head = places[: overlaps.argmin()] if len(places) else places
    if not len(head):
        return overlaps
    is_escape = polyline_length(head) < longest_escape(snapshot, outline.radius) and any(
        eases_off(each, obstacles, head) for each in (robot.outline, outline)
    )
    if not is_escape and (ground := ground_beneath(snapshot, terrain, outline.radius)):
        is_escape = bool(outline.fitting(ground, head).all())  # It only leaves a keepout zone.
    overlaps[: len(head)] = not is_escape
    return overlaps
