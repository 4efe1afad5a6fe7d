"""One request from its poses to its plan, on one snapshot of the map."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import InvalidRequest, NoValidPath
from astar_planner.maps.geometry import Pose
from astar_planner.planning.ends.settling import UNREACHABLE, Departure, Ends
from astar_planner.planning.legs.seam import Conditions, LegPlanner
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Router
from astar_planner.planning.tours.joining import join
from astar_planner.planning.tours.matrix import cost_matrix
from astar_planner.planning.tours.nearest import cheapest_first
from astar_planner.planning.tours.ordering import MAX_GOALS, cheapest_order
from astar_planner.planning.tours.stops import Stops
from astar_planner.planning.tours.surveyor import Surveyor
from astar_planner.planning.tours.visiting import legs_through
from astar_planner.planning.tours.waypoints import listed, listed_goals, naming_waypoint

_ROUNDING = 2e-5  # By which the search's integer costs may differ from true ones, relatively.


@dataclass(slots=True)
class Request:
    conditions: Conditions
    legs: LegPlanner
    router: Router

    def leg(self, start: Pose, goal: Pose) -> Plan:
        return self.legs.plan(self.conditions, start, goal)

    def through(self, start: Pose, goals: Iterable[Pose]) -> Plan:
        goals = listed_goals(goals)
        order = tuple(range(len(goals)))
        legs = legs_through(self.legs, self.conditions, start, goals, order, len(goals))
        return join(legs, order)

    def cost_matrix(self, poses: Iterable[Pose]) -> NDArray[np.float64]:
        return cost_matrix(self.conditions, listed(poses, "poses"))

    def tour(self, start: Pose, goals: Iterable[Pose], end: Pose | None) -> Plan:
        goals = listed_goals(goals)
        if len(goals) > MAX_GOALS:
            raise InvalidRequest(f"a tour takes at most {MAX_GOALS} goals, not {len(goals)}")
        conditions, asked = self.conditions, goals if end is None else [*goals, end]
        snapshot = conditions.guided.snapshot
        departure = Departure(conditions, start)

        def ends_for(index: int) -> list[Ends]:
            with naming_waypoint(index, len(goals)):
                return departure.ends_for(asked[index], snapshot.options.allow_partial)

        possible = list(map(ends_for, range(len(asked))))
        if departure.keep_to_one_region([each[0] for each in possible]):
            possible = list(map(ends_for, range(len(asked))))
        surveyor = Surveyor(conditions)
        stops = Stops(snapshot, surveyor, possible, end is not None)
        order, least = cheapest_order(stops, self._check)

        visits = order if end is None else (*order, len(goals))
        # The disc's substitutes keep the order true, but a robot with a heading finds its own.
        is_disc = not snapshot.options.has_heading
        poses = [ends.goal.pose for ends in stops.ends] if is_disc else asked
        legs = legs_through(self.legs, conditions, start, poses, visits, len(goals))
        if is_disc:
            for index, leg in zip(visits, legs, strict=True):
                ends = stops.ends[index]
                leg.goal_offset, leg.partial = ends.goal_offset, ends.partial
        plan = join(legs, order)
        plan.expanded += surveyor.expanded
        plan.bound = _ratio(plan.cost, least * snapshot.costmap.resolution)
        return plan

    def nearest(self, start: Pose, goals: Iterable[Pose]) -> Plan:
        goals = listed_goals(goals)
        departure = Departure(self.conditions, start)
        possible: dict[int, list[Ends]] = {}
        failures: dict[int, str] = {}
        for index, goal in enumerate(goals):
            self._check()
            try:
                possible[index] = departure.ends_for(goal)
            except UNREACHABLE as error:
                failures[index] = str(error)
            except InvalidRequest:
                with naming_waypoint(index, len(goals)):
                    raise
        partial: list[Plan] = []
        # A robot with a heading may not fit where the disc does, and then takes the next goal.
        for index, expanded in cheapest_first(self.conditions, self.router, possible):
            try:
                plan = self.leg(start, goals[index])
            except UNREACHABLE as error:
                failures[index] = str(error)
                continue
            plan.order, plan.expanded = (index,), plan.expanded + expanded
            if not plan.partial:
                return plan
            partial.append(plan)
        if self.conditions.guided.snapshot.options.allow_partial:
            for index in failures:
                with suppress(*UNREACHABLE):
                    partial.append(self.leg(start, goals[index]))
                    partial[-1].order = (index,)
        if partial:
            return min(partial, key=lambda plan: (plan.goal_offset, plan.cost))
        raise NoValidPath(f"no goal can be reached; goal 1 of {len(goals)}: {failures[0]}")

    def _check(self) -> None:
        if self.conditions.poll:
            self.conditions.poll()


def _ratio(cost: float, least: float) -> float:
    if cost <= least * (1 + _ROUNDING):
        return 1.0
    return cost / least if least > 0 else math.inf
