"""Puts a plan together from a route and its ends."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from astar_planner.maps import UNKNOWN
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Route
from astar_planner.planning.smoothing.poses import route_poses

_LONGEST_STEP = 1.45  # Cells.


def assemble(snapshot: Snapshot, ends: Ends, route: Route) -> Plan:
    costmap, options = snapshot.costmap, snapshot.options
    start, goal, resolution = ends.start, ends.goal, costmap.resolution
    begin = _centre(ends.first) if ends.escape is not None else start.on_grid
    poses, length = route_poses(
        ends.terrain, route.cells, begin, goal.on_grid, options.smooth, resolution, costmap.origin
    )
    plan = Plan(poses, route.cells, route.cost * resolution, length, route.expanded, route.bound)
    if ends.escape is not None:
        _prepend_escape(snapshot, ends, plan)
    if plan.length == 0:
        plan.poses = plan.poses[:1]
        plan.poses[0, 2] = goal.yaw if goal.yaw is not None else start.yaw or 0.0
    poses = plan.poses
    poses[0, 0], poses[0, 1], poses[-1, 0], poses[-1, 1] = start.x, start.y, goal.x, goal.y
    if goal.yaw is not None and not options.use_final_approach_orientation:
        poses[-1, 2] = goal.yaw
    if ends.terrain.weights[UNKNOWN] < math.inf and ends.terrain.grid.has_unknown:
        cols, rows = costmap.to_grid(poses[:, 0], poses[:, 1])
        visited = np.concatenate([plan.cells.T, np.array([rows, cols], np.int32)], axis=1)
        places = np.ravel_multi_index(tuple(visited), costmap.shape, mode="clip")
        plan.crosses_unknown = bool((costmap.costs.take(places) == UNKNOWN).any())
    plan.goal_offset, plan.partial, plan.trace = ends.goal_offset, ends.partial, route.trace
    return plan


def _prepend_escape(snapshot: Snapshot, ends: Ends, plan: Plan) -> None:
    costmap, cells = snapshot.costmap, ends.escape
    assert cells is not None
    begin, end = ends.start.on_grid, _centre(ends.first)
    poses, length = route_poses(
        ends.terrain, cells, begin, end, False, costmap.resolution, costmap.origin
    )
    # From the far side of its cell, the start is more than a step from the next cell's centre.
    if math.dist(poses[0, :2], poses[1, :2]) > _LONGEST_STEP * costmap.resolution:
        poses = np.insert(poses, 1, [*poses[:2, :2].mean(axis=0), poses[0, 2]], axis=0)
    plan.poses = np.concatenate([poses[:-1], plan.poses]) if plan.length else poses
    plan.cells = np.concatenate([cells[:-1], plan.cells])
    plan.length += length
    plan.cost += ends.escape_cost * costmap.resolution
    plan.escaped = True


def _centre(cell: Sequence[int]) -> tuple[float, float]:
    return cell[1] + 0.5, cell[0] + 0.5
