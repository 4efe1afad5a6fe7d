"""Settles where a route really begins and ends, before any search."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from astar_planner.errors import (
    GoalOccupied,
    GoalOutsideMap,
    InvalidRequest,
    NoValidPath,
    PlanningError,
    StartOccupied,
    StartOutsideMap,
)
from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN, Costmap
from astar_planner.maps.geometry import Cell, Pose
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.escape import Escape, escapes
from astar_planner.planning.ends.relocation import nearest_reachable
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.polling import Poll

_PLACES = {
    INSCRIBED: "is too near an obstacle",
    LETHAL: "is inside an obstacle",
    UNKNOWN: "is in unknown space, which is forbidden",
}


class Point:
    """A checked pose on the map."""

    __slots__ = ("cell", "on_grid", "x", "y", "yaw")

    def __init__(self, costmap: Costmap, pose: Pose, role: str) -> None:
        try:
            valid = 2 <= len(pose) <= 3 and all(map(math.isfinite, pose))
        except (TypeError, OverflowError):
            valid = False
        if not valid:
            raise InvalidRequest(
                f"the {role} must be (x, y) or (x, y, yaw), all finite numbers, not {pose!r}; "
                + _extent(costmap)
            )
        self.x, self.y = float(pose[0]), float(pose[1])
        self.yaw = float(pose[2]) if len(pose) == 3 else None
        self.on_grid: tuple[float, float] = costmap.to_grid(self.x, self.y)
        cell = costmap.cell_at(self.x, self.y)
        if cell is None:
            error = StartOutsideMap if role == "start" else GoalOutsideMap
            raise error(f"the {role} {self} is off the map; {_extent(costmap)}")
        self.cell: Cell = cell

    @property
    def pose(self) -> Pose:
        return (self.x, self.y) if self.yaw is None else (self.x, self.y, self.yaw)

    def __str__(self) -> str:
        return f"({self.x:g}, {self.y:g})"


@dataclass(slots=True)
class Ends:
    """`terrain` connects `first`, where any escape ends, to the goal's cell."""

    terrain: Terrain
    start: Point
    first: Cell
    goal: Point
    escape: Escape = ()
    goal_offset: float = 0.0


def settle_ends(
    snapshot: Snapshot, start_pose: Pose, goal_pose: Pose, tolerance: float, poll: Poll | None
) -> Ends:
    """Find the ends, or raise the reason why there can be no route."""
    costmap = snapshot.costmap
    start, goal = Point(costmap, start_pose, "start"), Point(costmap, goal_pose, "goal")
    label = snapshot.terrain.regions.label
    if label(*start.cell) == label(*goal.cell) >= 0:
        return Ends(snapshot.terrain, start, start.cell, goal)

    goal_cost = int(costmap.costs[goal.cell])
    goal_blocked = goal_cost in (INSCRIBED, LETHAL) or (
        goal_cost == UNKNOWN and snapshot.options.unknown == "forbid"
    )
    start_has_way_out = False
    for terrain in snapshot.terrains():
        label = terrain.regions.label
        ways: Iterable[Escape] = [()]
        if label(*start.cell) < 0:
            ways = escapes(snapshot, terrain, start.cell, poll)
        for escape in ways:
            start_has_way_out = True
            first: Cell = tuple(escape[-1].cells[-1].tolist()) if escape else start.cell
            if label(*first) == label(*goal.cell):
                return Ends(terrain, start, first, goal, escape)
            reach = tolerance / costmap.resolution
            if goal_blocked and (
                cell := nearest_reachable(terrain, label(*first), goal.on_grid, reach, poll)
            ):
                x, y = costmap.centre(*cell)
                moved = Point(costmap, (x, y, *goal.pose[2:]), "goal")
                return Ends(
                    terrain, start, first, moved, escape, math.hypot(x - goal.x, y - goal.y)
                )

    if not start_has_way_out:
        raise _start_error(snapshot, start)
    if goal_blocked:
        raise GoalOccupied(
            f"the goal {goal} {_PLACES[goal_cost]}, "
            f"with no reachable cell within the tolerance of {tolerance:g} m"
        )
    known = " through known space" if snapshot.options.unknown == "forbid" else ""
    raise NoValidPath(f"no route{known} connects the start {start} to the goal {goal}")


def _start_error(snapshot: Snapshot, start: Point) -> PlanningError:
    costmap = snapshot.costmap
    cost = int((costmap.without_keepout or costmap).costs[start.cell])
    place = _PLACES.get(cost, "is in or beside a keepout zone, with no way out")
    if cost == INSCRIBED:
        place += f", with no safe way out within max_escape ({snapshot.options.max_escape:g} m)"
    return StartOccupied(f"the start {start} {place}")


def _extent(costmap: Costmap) -> str:
    rows, cols = costmap.shape
    x, y, yaw = costmap.origin
    width, height = cols * costmap.resolution, rows * costmap.resolution
    if yaw:
        return f"the map is {width:g} by {height:g} m from ({x:g}, {y:g}), turned by {yaw:g} rad"
    return f"the map spans x from {x:g} to {x + width:g} and y from {y:g} to {y + height:g}"
