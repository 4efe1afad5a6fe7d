"""From two poses to a plan. The disc's route comes first, as a guide and as the yardstick."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from astar_planner.errors import (
    GoalOccupied,
    GoalOutsideMap,
    NoValidPath,
    PlanningError,
    SearchGaveUp,
    StartOccupied,
)
from astar_planner.maps.geometry import Cell, Pose
from astar_planner.planning.ends.choice import routed_ends
from astar_planner.planning.ends.point import Point
from astar_planner.planning.legs.heading.ends import (
    courses,
    goal_places,
    substitutes,
    ways_out,
)
from astar_planner.planning.legs.heading.finder import Finder
from astar_planner.planning.legs.heading.kept import KeptTrack, Remainder, resumed
from astar_planner.planning.legs.heading.robot import (
    AT_REST,
    Place,
    Robot,
    Track,
    cell_of,
    last_gear,
    last_place,
    place_of,
    robot_for,
)
from astar_planner.planning.legs.seam import Conditions
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Route, Router
from astar_planner.search.heading.kernel import Outcome
from astar_planner.search.heading.sampling import in_metres, measured, sampled

_CAUSES = {
    Outcome.CUT_OFF: "every way has a gap or a bend that the outline cannot pass",
    Outcome.START_SHUT_IN: "the robot has no room to manoeuvre away from the start",
    Outcome.GOAL_SHUT_IN: "the robot has no room to manoeuvre into the goal",
}


class HeadingLegs:
    def __init__(self, router: Router) -> None:
        self._router = router

    def plan(self, conditions: Conditions, start: Pose, goal: Pose) -> Plan:
        return _Leg(conditions, self._router, start, goal).plan()


class _Leg:
    def __init__(self, conditions: Conditions, router: Router, start: Pose, goal: Pose) -> None:
        self.conditions, self.router, self.poll = conditions, router, conditions.poll
        self.snapshot = snapshot = conditions.guided.snapshot
        self.geometry = snapshot.geometry
        self.ends, self.disc_route = routed_ends(conditions, router, start, goal)
        self.expanded = self.disc_route.expanded
        self.asked = float(goal[0]), float(goal[1])
        self.goal = self.ends.goal
        if self.ends.goal_offset:
            with suppress(GoalOutsideMap):
                self.goal = Point(snapshot.costmap, goal, "goal")
        self.start = place_of(self.ends.start, self.geometry)
        self.targets = goal_places(place_of(self.goal, self.geometry), snapshot)
        self.gear = conditions.gear_at.get(tuple(self.ends.start.pose), AT_REST)
        self.kept: Remainder | None = None
        earlier = conditions.history.take(self.asked) if conditions.history else None
        if isinstance(earlier, KeptTrack) and earlier.leads_to(self.goal.yaw):
            self.kept = earlier.ahead_of(self.start, self.geometry)
            if self.kept is not None and self.gear == AT_REST:
                self.gear = self.kept.gear

    def plan(self) -> Plan:
        robot = robot_for(self.snapshot.options, self.geometry.resolution)
        if self.kept:
            robot = robot._replace(steering=robot.steering.steadier())
        if not self.ends.partial:
            try:
                return self._whole_plan(robot)
            except (GoalOccupied, NoValidPath, SearchGaveUp):
                if not self.snapshot.options.allow_partial:
                    raise
        self.course = next(courses(robot, self.ends.terrain, self.start, []))
        return self._plan_on_course(partial=True)

    def _whole_plan(self, robot: Robot) -> Plan:
        failure: PlanningError | None = None
        primary = self.ends.terrain is self.snapshot.terrain
        for terrain in self.snapshot.terrains() if primary else [self.ends.terrain]:
            for course in courses(robot, terrain, self.start, self.targets):
                self.course = course
                try:
                    return self._plan_on_course(partial=False)
                except (GoalOccupied, NoValidPath, StartOccupied) as error:
                    failure = error
        assert failure
        raise failure

    def _plan_on_course(self, partial: bool) -> Plan:
        goals = [place_of(self.ends.goal, self.geometry)] if partial else self._goals()
        finder = None
        for escape in self._escapes():
            start, gear = self.start, self.gear
            if escape is not None:
                start, gear = last_place(escape), last_gear(escape, gear)
            route = self._route(cell_of(*start[:2]), cell_of(*goals[0][:2]))
            finder = Finder(self.course, start, gear, route, self.poll)
            track = finder.approach(goals[0]) if partial else self._track(finder, goals)
            self.expanded += finder.expanded
            if track is not None:
                return self._assemble(escape, track, [] if partial else goals)
            if finder.outcome is not Outcome.START_SHUT_IN:
                break
        raise self._failure(finder, goals)

    def _goals(self) -> list[Place]:
        """The goal's poses that have room, or else those that may stand in for it."""
        course, label = self.course, self.course.terrain.regions.label
        region = label(*self.ends.first)
        if label(*self.goal.cell) == region and (
            goals := [goal for goal in self.targets if course.has_room(*goal)]
        ):
            return goals
        reach = self.conditions.tolerance / self.geometry.resolution
        goals = substitutes(course, self.ends, self.targets, reach, self.poll)
        if not goals:
            raise self._occupied()
        if self.kept is not None:
            # A substitute that moved with every update would have the robot shuffle after it.
            x, y, _ = last_place(self.kept.track)
            if math.dist((x, y), self.targets[0][:2]) <= reach and label(*cell_of(x, y)) == region:
                goals[:0] = [(x, y, yaw) for *_, yaw in self.targets if course.has_room(x, y, yaw)]
        return goals

    def _escapes(self) -> Iterable[Track | None]:
        if self.ends.escape is None and self.course.has_room(*self.start):
            return [None]
        return ways_out(self.course, self.snapshot, self.ends, self.start, self.gear, self.poll)

    def _track(self, finder: Finder, goals: list[Place]) -> Track | None:
        history, asked, kept = self.conditions.history, self.targets[0], None
        if history and self.kept is not None:
            kept = resumed(finder, self.kept, [goal for goal in goals if goal[:2] == goals[0][:2]])
        if not (history and kept):
            found = finder.find(goals, asked)
            return found.track if found else None
        # Near the goal a share of the effort is next to nothing, so a turning radius is added.
        worth_switching = kept.effort / (1 + history.switch_margin)
        worth_switching -= self.course.steering.radius if history.switch_margin else 0
        found = None
        if finder.route.cost < worth_switching:
            found = finder.find(goals, asked, thorough=False)
        return found.track if found and found.effort < worth_switching else kept.track

    def _route(self, first: Cell, last: Cell) -> Route:
        ends, terrain = self.ends, self.course.terrain
        if (terrain, first, last) == (ends.terrain, ends.first, ends.goal.cell):
            return self.disc_route
        route = self.router.route(self.conditions.guided, terrain, first, last, self.poll)
        self.expanded += route.expanded
        return route

    def _assemble(self, escape: Track | None, track: Track, goals: list[Place]) -> Plan:
        """The plan along a track that ends on one of the goals; with none, a partial one."""
        if self.conditions.history:
            self.conditions.history.keep(self.asked, KeptTrack(track, self.geometry, self.goal.yaw))
        if escape is not None:
            track = np.concatenate([escape[:-1], track])
        start, goal, resolution = self.ends.start, self.goal, self.geometry.resolution
        places, reversing = sampled(track)
        cost, length, crosses_unknown = measured(places, self.course.terrain)
        reached = last_place(track)[:2]
        x, y = min(
            (each[:2] for each in goals), key=lambda at: math.dist(at, reached), default=reached
        )
        end, last = self.geometry.to_world(x - 1, y - 1), cell_of(x, y)
        if goals and (x, y) == self.targets[0][:2]:
            end, last = self.asked, goal.cell
        poses = in_metres(places, self.geometry, (start.x, start.y), end, length)
        if start.yaw is not None:
            poses[0, 2] = start.yaw
        yaw = poses[-1, 2]
        if goals and goal.yaw is not None and abs(math.remainder(yaw - goal.yaw, math.tau)) < 1e-5:
            poses[-1, 2] = goal.yaw
        self.conditions.gear_at[tuple(poses[-1].tolist())] = last_gear(track, self.gear)

        route = self._route(self.ends.first, last)
        least = (route.cost + self.ends.escape_cost) / route.bound
        least = least or math.dist(poses[0, :2], poses[-1, :2]) / resolution
        cells = route.cells
        if self.ends.escape is not None:
            cells = np.concatenate([self.ends.escape[:-1], cells])
        return Plan(
            poses=poses,
            cells=cells,
            cost=cost * resolution,
            length=length * resolution,
            expanded=self.expanded,
            bound=1.0 if cost <= least else cost / least if least else math.inf,
            goal_offset=math.dist(end, self.asked),
            escaped=escape is not None,
            crosses_unknown=crosses_unknown,
            trace=self.disc_route.trace,
            partial=not goals,
            reverse_flags=reversing,
        )

    def _occupied(self) -> GoalOccupied:
        return GoalOccupied(
            f"the robot does not fit at the goal {self.goal}, nor at any pose that it can reach "
            f"within the tolerance of {self.conditions.tolerance:g} m"
        )

    def _failure(self, finder: Finder | None, goals: list[Place]) -> PlanningError:
        start, goal = self.ends.start, self.goal
        if finder is None:
            return StartOccupied(
                f"the robot overlaps an obstacle or is too near one at the start {start}, "
                "and no move that it can make within max_escape takes it clear"
            )
        if finder.outcome is Outcome.UNFINISHED:
            return SearchGaveUp(
                f"gave up on a path from {start} to {goal} at the limit of work or memory; "
                "there may be one"
            )
        if goals[0][:2] != self.targets[0][:2] and finder.outcome is Outcome.GOAL_SHUT_IN:
            return self._occupied()
        return NoValidPath(f"no path leads from {start} to {goal}: {_CAUSES[finder.outcome]}")
