"""Settles where a route can really begin and end, before any search."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from astar_planner.errors import (
    GoalOccupied,
    GoalOutsideMap,
    NoValidPath,
    PlanningError,
    SearchGaveUp,
    StartOccupied,
)
from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from astar_planner.maps.geometry import Cell, Pose
from astar_planner.planning.ends.approach import way_from_goal
from astar_planner.planning.ends.escape import Escape, escape_cost, escapes, last_cell
from astar_planner.planning.ends.point import Point
from astar_planner.planning.ends.relocation import OFFSET_PRICE, substitutes
from astar_planner.planning.ends.surroundings import Surroundings
from astar_planner.planning.legs.seam import Conditions
from astar_planner.search.grid.terrain import Terrain

UNREACHABLE = (GoalOccupied, GoalOutsideMap, NoValidPath, SearchGaveUp)
"""The failures that are the goal's, and say nothing about other goals."""

_FAULTS = {
    INSCRIBED: "is too near an obstacle",
    LETHAL: "is inside an obstacle",
    UNKNOWN: "is in unknown space, which is forbidden",
}

_WayOut = tuple[Cell, Escape | None, float]
"""The cell where an escape ends, the escape, and its cost."""


@dataclass(slots=True)
class Ends:
    """`terrain` connects `first`, where any escape ends, to the goal's cell."""

    terrain: Terrain
    start: Point
    first: Cell
    goal: Point
    escape: Escape | None = None
    escape_cost: float = 0.0
    """In cells, as a route's cost is."""
    goal_offset: float = 0.0
    partial: bool = False
    """`goal` only approaches the one that was asked for."""

    def surcharge(self, resolution: float) -> float:
        """What is added to the route's cost, in cells, when choosing between possible ends."""
        return self.escape_cost + OFFSET_PRICE * self.goal_offset / resolution


class Destination:
    """A goal, with its substitutes in each region once they have been needed."""

    __slots__ = ("_conditions", "_substitutes", "point")

    def __init__(self, conditions: Conditions, point: Point) -> None:
        self._conditions, self.point = conditions, point
        self._substitutes: dict[tuple[Terrain, int], list[Point]] = {}

    def fault(self) -> str | None:
        """Why the goal is blocked, in words; None if it is not."""
        snapshot = self._conditions.guided.snapshot
        cost = int(snapshot.terrain.grid.costs[self.point.cell])
        return (
            None if cost == UNKNOWN and snapshot.options.unknown != "forbid" else _FAULTS.get(cost)
        )

    def is_in_pocket(self) -> bool:
        snapshot = self._conditions.guided.snapshot
        surroundings = Surroundings(snapshot.terrain.grid.costs, snapshot.costmap.resolution)
        return bool(surroundings.in_pocket(self.point.cell))

    def substitutes_in(self, terrain: Terrain, region: int) -> list[Point]:
        if (terrain, region) not in self._substitutes:
            found = substitutes(self._conditions, terrain, region, self.point)
            self._substitutes[terrain, region] = found
        return self._substitutes[terrain, region]


class Departure:
    """A start, with its ways out once they have been needed, for any number of goals."""

    __slots__ = ("_conditions", "_snapshot", "_ways", "point")

    def __init__(self, conditions: Conditions, pose: Pose) -> None:
        self._conditions, self._snapshot = conditions, conditions.guided.snapshot
        self.point = Point(self._snapshot.costmap, pose, "start")
        self._ways: dict[Terrain, dict[int, list[_WayOut]]] = {}

    def ends_for(self, goal: Pose, partial: bool = False) -> list[Ends]:
        """The possible ends of a route to the goal, or the reason why there can be none."""
        try:
            point = Point(self._snapshot.costmap, goal, "goal")
            start, terrain = self.point, self._snapshot.terrain
            label = terrain.regions.label
            if not self._ways and label(*start.cell) == label(*point.cell) >= 0:
                return [Ends(terrain, start, start.cell, point)]
            return self.ends_to(Destination(self._conditions, point))
        except UNREACHABLE:
            if not partial:
                raise
        return self._ends_approaching((float(goal[0]), float(goal[1])))

    def ends_to(self, destination: Destination) -> list[Ends]:
        """The same for a goal on the map, which is to be reached and not just approached."""
        start, goal, fault = self.point, destination.point, destination.fault()
        for terrain, ways in self._ways_out():
            if (region := terrain.regions.label(*goal.cell)) in ways:
                return self._combined(terrain, ways[region], [goal], goal)
            if fault and (moved := self._moved(terrain, ways, destination)):
                return moved
        if not fault and destination.is_in_pocket():
            for terrain, ways in self._ways_out():
                if moved := self._moved(terrain, ways, destination):
                    return moved
            raise NoValidPath(f"the goal {goal} is shut in by obstacles, {self._no_substitute()}")
        if fault:
            raise GoalOccupied(f"the goal {goal} {fault}, {self._no_substitute()}")
        known = " through known space" if self._snapshot.options.unknown == "forbid" else ""
        raise NoValidPath(f"no route{known} connects the start {start} to the goal {goal}")

    def keep_to_one_region(self, found: list[Ends]) -> bool:
        """If these ends leave the start for regions that do not connect, forget all but the best.

        A robot can leave a pocket or a narrow doorway only once. Says whether any were forgotten.
        """
        used = {self._snapshot.terrain.regions.label(*ends.first) for ends in found}
        if len(used) == 1 and -1 not in used:
            return False
        *_, (widest, best_first) = self._ways_out()
        label = widest.regions.label
        used = {label(*ends.first) for ends in found}
        kept = next(region for region in (*best_first, *used) if region in used)
        for terrain, ways in self._ways.items():
            self._ways[terrain] = {
                region: ways_in for region, ways_in in ways.items() if label(*ways_in[0][0]) == kept
            }
        return len(used) > 1

    def _moved(
        self, terrain: Terrain, ways: dict[int, list[_WayOut]], destination: Destination
    ) -> list[Ends]:
        """The ends in the region that comes nearest, which may be the start's own pocket."""
        by_region = [
            self._combined(terrain, ways_in, found, destination.point)
            for region, ways_in in ways.items()
            if (found := destination.substitutes_in(terrain, region))
        ]
        return min(by_region, key=lambda ends: ends[0].goal_offset, default=[])

    def _combined(
        self, terrain: Terrain, ways: list[_WayOut], goals: list[Point], asked: Point
    ) -> list[Ends]:
        return [
            Ends(terrain, self.point, first, goal, escape, cost, _offset(goal, asked.x, asked.y))
            for goal in goals
            for first, escape, cost in ways
        ]

    def _ends_approaching(self, goal: tuple[float, float]) -> list[Ends]:
        costmap, choices = self._snapshot.costmap, list(self._ways_out())
        # The way is sought to known floor, and then followed as far as any route may go.
        way = way_from_goal(self._snapshot, *choices[0], goal, self._conditions.poll)
        row, col = next(
            cell
            for cell in way.tolist()
            if any(terrain.regions.label(*cell) in ways for terrain, ways in choices)
        )
        end = Point(costmap, costmap.centre(row, col), "goal")
        found = self.ends_to(Destination(self._conditions, end))
        for ends in found:
            ends.goal_offset, ends.partial = _offset(end, *goal), True
        return found

    def _ways_out(self) -> Iterator[tuple[Terrain, dict[int, list[_WayOut]]]]:
        """The ways into each region, for each terrain that has any; or StartOccupied."""
        start = self.point.cell
        for terrain in self._snapshot.terrains():
            if terrain not in self._ways:
                found = escapes(self._snapshot, terrain, start, self._conditions.poll)
                self._ways[terrain] = {
                    region: [_way_out(terrain, escape) for escape in ways]
                    for region, ways in found.items()
                }
            if self._ways[terrain]:
                yield terrain, self._ways[terrain]
        if not any(self._ways.values()):
            raise self._stuck()

    def _no_substitute(self) -> str:
        return f"with no reachable cell within the tolerance of {self._conditions.tolerance:g} m"

    def _stuck(self) -> PlanningError:
        snapshot = self._snapshot
        beneath = snapshot.costmap.without_keepout
        cost = int((beneath.costs if beneath else snapshot.terrain.grid.costs)[self.point.cell])
        fault = _FAULTS.get(cost, "is in or beside a keepout zone, with no way out")
        if cost == INSCRIBED:
            fault += f", with no safe way out within max_escape ({snapshot.options.max_escape:g} m)"
        return StartOccupied(f"the start {self.point} {fault}")


def _way_out(terrain: Terrain, escape: Escape) -> _WayOut:
    if len(escape) == 1:
        return last_cell(escape), None, 0.0
    return last_cell(escape), escape, escape_cost(terrain, escape)


def _offset(end: Point, x: float, y: float) -> float:
    return math.hypot(end.x - x, end.y - y)
