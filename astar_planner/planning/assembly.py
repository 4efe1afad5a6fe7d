"""Puts a plan together from a route and its ends."""

from __future__ import annotations

import numpy as np

from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Route
from astar_planner.planning.smoothing.escape_ground import escape_ground
from astar_planner.planning.smoothing.ground import Ground
from astar_planner.planning.smoothing.poses import route_poses
from astar_planner.search.polling import Poll

_ARRIVED_METRES = 0.05  # The direction of a path shorter than this is noise, not an approach.


def assemble(snapshot: Snapshot, ends: Ends, route: Route, poll: Poll | None) -> Plan:
    geometry, options = snapshot.geometry, snapshot.options
    start, goal, escape, cells = ends.start, ends.goal, ends.escape, route.cells
    if escape is None:
        ground = Ground(ends.terrain, poll)
    else:
        cells = np.concatenate([escape[:-1], cells])
        ground = escape_ground(snapshot, ends.terrain, escape, cells, poll)
    poses, length, crosses_unknown = route_poses(
        ground, cells, (start.x, start.y), (goal.x, goal.y), geometry, options.smooth
    )

    if not length:
        poses = poses[1:]
        poses[0, 2] = start.yaw if start.yaw is not None else goal.yaw or 0.0
    if not options.use_final_approach_orientation:
        if goal.yaw is not None:
            poses[-1, 2] = goal.yaw
    elif length < _ARRIVED_METRES and start.yaw is not None:
        poses[:, 2] = start.yaw
    return Plan(
        poses,
        cells,
        (route.cost + ends.escape_cost) * geometry.resolution,
        length,
        route.expanded,
        route.bound,
        goal_offset=ends.goal_offset,
        escaped=escape is not None,
        crosses_unknown=crosses_unknown,
        trace=route.trace,
        partial=ends.partial,
    )
