"""The robot's outline at intervals along a plan, as RViz markers: blue ahead, purple in reverse."""

from __future__ import annotations

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.planning import Plan
from astar_planner.polygons import checked_polygon
from astar_planner.ros.polylines import distances_along

_COLOURS = {
    "forwards": ColorRGBA(r=0.09, g=0.41, b=0.88, a=1.0),
    "reversing": ColorRGBA(r=0.7, g=0.15, b=0.75, a=1.0),
}
_LINE_METRES = 0.02
_MOST_EDGES = 2000
# For a robot that has a turning radius but no outline.
_ARROWHEAD = ((0.2, 0.0), (-0.1, 0.1), (-0.1, -0.1))


def outline_markers(plan: Plan | None, footprint: str, frame: str) -> MarkerArray:
    """One marker for each gear. A gear that the plan does not use is cleared."""
    vertices = checked_polygon(footprint)
    if plan and not vertices and plan.reverse_flags is not None:
        vertices = _ARROWHEAD
    header = Header(frame_id=frame)
    markers = [
        Marker(header=header, ns=gear, type=Marker.LINE_LIST, action=Marker.DELETE, color=colour)
        for gear, colour in _COLOURS.items()
    ]
    if plan and vertices:
        corners = np.array(vertices) @ (1, 1j)
        edge_ends = np.column_stack([corners, np.roll(corners, -1)]).ravel()
        for index in _drawn_poses(plan, float(np.abs(corners).max()), _MOST_EDGES // len(corners)):
            x, y, yaw = plan.poses[index]
            marker = markers[int(plan.reversing[index])]
            marker.action, marker.scale.x = Marker.ADD, _LINE_METRES
            ends = (complex(x, y) + edge_ends * np.exp(1j * yaw)).tolist()
            marker.points.extend(Point(x=end.real, y=end.imag, z=0.03) for end in ends)
    return MarkerArray(markers=markers)


def _drawn_poses(plan: Plan, reach: float, most: int) -> list[int]:
    """Both ends, each change of gear, and a pose whenever the body has moved by half its reach."""
    turned = np.abs(np.diff(np.unwrap(plan.poses[:, 2]), prepend=plan.poses[0, 2])).cumsum()
    moved = distances_along(plan.poses) + reach * turned / 2
    strides = moved // max(reach / 2, moved[-1] / most)
    changes = np.flatnonzero((np.diff(strides) > 0) | np.diff(plan.reversing)) + 1
    return sorted({0, *changes.tolist(), len(moved) - 1})
