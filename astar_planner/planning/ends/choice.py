"""Chooses between a route's possible ends, by what each would cost."""

from __future__ import annotations

from astar_planner.maps.geometry import Pose
from astar_planner.planning.ends.settling import Departure, Ends
from astar_planner.planning.legs.seam import Conditions
from astar_planner.planning.router import Route, Router


def routed_ends(
    conditions: Conditions, router: Router, start: Pose, goal: Pose
) -> tuple[Ends, Route]:
    """The ends of the disc's route from `start` to `goal`, and that route; or a PlanningError."""
    guided, history = conditions.guided, conditions.history
    snapshot = guided.snapshot
    possible = Departure(conditions, start).ends_for(goal, snapshot.options.allow_partial)
    routes = [
        router.route(guided, e.terrain, e.first, e.goal.cell, conditions.poll, conditions.record)
        for e in possible
    ]
    best = 0
    if len(possible) > 1:
        best = cheapest(possible, [route.cost for route in routes], snapshot.costmap.resolution)
        if not conditions.record:
            routes[best].expanded = sum(route.expanded for route in routes)
    ends = possible[best]
    if history and ends.goal_offset and not ends.partial:
        history.keep_substitute((goal[0], goal[1]), (ends.goal.x, ends.goal.y))
    return ends, routes[best]


def cheapest(possible: list[Ends], route_costs: list[float], resolution: float) -> int:
    """The index of the ends to use, given the cost in cells of the route between each."""
    totals = [
        cost + ends.surcharge(resolution) for ends, cost in zip(possible, route_costs, strict=True)
    ]
    return totals.index(min(totals))
