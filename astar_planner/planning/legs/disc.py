"""The leg planner for a disc that turns on the spot."""

from __future__ import annotations

from astar_planner.maps.geometry import Pose
from astar_planner.planning.assembly import assemble
from astar_planner.planning.ends.choice import routed_ends
from astar_planner.planning.legs.kept_routes import kept_route
from astar_planner.planning.legs.seam import Conditions
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Router


class DiscLegs:
    def __init__(self, router: Router) -> None:
        self._router = router

    def plan(self, conditions: Conditions, start: Pose, goal: Pose) -> Plan:
        snapshot, poll = conditions.guided.snapshot, conditions.poll
        ends, route = routed_ends(conditions, self._router, start, goal)
        if conditions.history:
            route = kept_route(conditions.history, snapshot.geometry, ends, route, poll)
        return assemble(snapshot, ends, route, poll)
