"""One request from its poses to its plan, on one view of the map."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from astar_planner.errors import InvalidRequest, NoViapointsGiven, PlanningError
from astar_planner.planning.assembly import assemble, join
from astar_planner.planning.ends import Ends, Pose, settle_ends
from astar_planner.planning.knowledge import View
from astar_planner.planning.ordering import MAX_GOALS, cheapest_order
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Route, Router
from astar_planner.planning.snapshot import Cell, Snapshot
from astar_planner.search.kernel import Poll

Revise = Callable[[Snapshot, Ends, Route], Route]


@dataclass(slots=True)
class Request:
    view: View
    router: Router
    tolerance: float
    poll: Poll | None
    revise: Revise | None = None

    def leg(self, start: Pose, goal: Pose, record: bool = False) -> Plan:
        snapshot = self.view.snapshot
        ends = settle_ends(snapshot, start, goal, self.tolerance, self.poll)
        route = self.router.route(
            self.view, ends.terrain, ends.first, ends.goal.cell, self.poll, record
        )
        if self.revise:
            route = self.revise(snapshot, ends, route)
        return assemble(snapshot, ends, route)

    def through(self, start: Pose, goals: Iterable[Pose]) -> Plan:
        goals = _listed(goals)
        return self._visit(start, goals, tuple(range(len(goals))))

    def tour(self, start: Pose, goals: Iterable[Pose]) -> Plan:
        goals = _listed(goals)
        if len(goals) > MAX_GOALS:
            raise InvalidRequest(f"a tour takes at most {MAX_GOALS} goals, not {len(goals)}")
        snapshot = self.view.snapshot
        stops: list[Ends] = []
        for index, goal in enumerate(goals):
            with _naming_waypoint(index, len(goals)):
                origin = snapshot.costmap.centre(*stops[0].first) if stops else start
                stops.append(settle_ends(snapshot, origin, goal, self.tolerance, self.poll))

        cells = [stops[0].first, *(stop.goal.cell for stop in stops)]
        costs = np.zeros((len(cells), len(cells)))
        expanded = 0
        # Runs of pairs share a goal, and so one search tree.
        for a, b in itertools.combinations(range(len(cells)), 2):
            route = self._between(cells[b], cells[a])
            costs[a, b] = costs[b, a] = route.cost
            expanded += route.expanded
        order, order_bound = cheapest_order(costs, self.poll or (lambda: None))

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
            for terrain in self.view.snapshot.terrains()
            if terrain.regions.label(*start) == terrain.regions.label(*goal) >= 0
        )
        return self.router.route(self.view, terrain, start, goal, self.poll)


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
