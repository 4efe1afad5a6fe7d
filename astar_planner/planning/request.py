"""One request from its poses to its plan, on one snapshot of the map."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from astar_planner.errors import InvalidRequest, NoViapointsGiven, PlanningError
from astar_planner.maps.geometry import Cell, Pose
from astar_planner.planning.assembly import join
from astar_planner.planning.ends.settling import Ends, settle_ends
from astar_planner.planning.legs.seam import Conditions, LegPlanner
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Route, Router
from astar_planner.planning.tours.ordering import MAX_GOALS, cheapest_order


@dataclass(slots=True)
class Request:
    conditions: Conditions
    legs: LegPlanner
    router: Router
    """Gives the disc's costs between goals, by which a tour is ordered."""

    def leg(self, start: Pose, goal: Pose) -> Plan:
        return self.legs.plan(self.conditions, start, goal)

    def through(self, start: Pose, goals: Iterable[Pose]) -> Plan:
        goals = _listed(goals)
        return self._visit(start, goals, tuple(range(len(goals))))

    def tour(self, start: Pose, goals: Iterable[Pose]) -> Plan:
        goals = _listed(goals)
        if len(goals) > MAX_GOALS:
            raise InvalidRequest(f"a tour takes at most {MAX_GOALS} goals, not {len(goals)}")
        snapshot = self.conditions.guided.snapshot
        stops: list[Ends] = []
        for index, goal in enumerate(goals):
            with _naming_waypoint(index, len(goals)):
                origin = snapshot.costmap.centre(*stops[0].first) if stops else start
                stops.append(
                    settle_ends(
                        snapshot, origin, goal, self.conditions.tolerance, self.conditions.poll
                    )
                )

        cells = [stops[0].first, *(stop.goal.cell for stop in stops)]
        costs = np.zeros((len(cells), len(cells)))
        expanded = 0
        # Runs of pairs share a goal, and so one search tree.
        for a, b in itertools.combinations(range(len(cells)), 2):
            route = self._between(cells[b], cells[a])
            costs[a, b] = costs[b, a] = route.cost
            expanded += route.expanded
        order, order_bound = cheapest_order(costs, self.conditions.poll or (lambda: None))

        plan = self._visit(start, [stop.goal.pose for stop in stops], order)
        plan.bound *= order_bound
        plan.expanded += expanded
        plan.goal_offset = max(stop.goal_offset for stop in stops)
        return plan

    def _visit(self, start: Pose, goals: list[Pose], order: tuple[int, ...]) -> Plan:
        legs = []
        for index in order:
            with _naming_waypoint(index, len(goals)):
                legs.append(self.leg(start, goals[index]))
            start = legs[-1].poses[-1].tolist()
        return join(legs, order)

    def _between(self, start: Cell, goal: Cell) -> Route:
        terrain = next(
            terrain
            for terrain in self.conditions.guided.snapshot.terrains()
            if terrain.regions.label(*start) == terrain.regions.label(*goal) >= 0
        )
        return self.router.route(self.conditions.guided, terrain, start, goal, self.conditions.poll)


def _listed(goals: Iterable[Pose]) -> list[Pose]:
    if not isinstance(goals, Iterable):
        raise InvalidRequest(f"the goals must be a list of poses, not {goals!r}")
    goals = list(goals)
    if not goals:
        raise NoViapointsGiven("the list of goals is empty")
    return goals


@contextmanager
def _naming_waypoint(index: int, count: int) -> Iterator[None]:
    try:
        yield
    except PlanningError as error:
        raise type(error)(f"waypoint {index + 1} of {count}: {error}") from None
