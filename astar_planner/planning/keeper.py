"""Planning with a memory, for a robot under way."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from astar_planner.maps.geometry import Pose
from astar_planner.options import RouteOptions
from astar_planner.planning.legs.history import History
from astar_planner.planning.plan import Plan
from astar_planner.planning.planner import Planner
from astar_planner.search.polling import Cancel


class RouteKeeper:
    """Plans as a Planner does, but stays on its side of each obstacle on the way to a goal.

    It switches once that way is blocked, or dearer than the cheapest by over `switch_margin`.
    `Plan.bound` includes the excess. Use it from one thread.
    """

    def __init__(self, **options: Any) -> None:
        self.options = RouteOptions.of(**options)
        self.history = History(self.options.switch_margin)

    def plan(
        self,
        planner: Planner,
        start: Pose,
        goal: Pose,
        *,
        tolerance: float | None = None,
        cancel: Cancel | None = None,
        record: bool = False,
    ) -> Plan:
        return planner._request(cancel, tolerance, record, self.history).leg(start, goal)

    def plan_through(
        self, planner: Planner, start: Pose, goals: Iterable[Pose], *, cancel: Cancel | None = None
    ) -> Plan:
        return planner._request(cancel, history=self.history).through(start, goals)
