"""Planning for a robot that will drive the result: routes are kept, and plans are shown."""

from __future__ import annotations

from dataclasses import asdict

from nav_msgs.msg import Path
from rclpy.node import Node

from astar_planner.options import RouteOptions
from astar_planner.planning import Plan, Planner, RouteKeeper
from astar_planner.ros.cdr import path_bytes
from astar_planner.ros.dispatcher import Cancel, Outcome, Pose
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.views import Views


class Driving:
    """What goals by topic and by action share. Only the planning thread calls it."""

    def __init__(self, node: Node, parameters: Parameters, views: Views) -> None:
        self._clock, self._parameters, self._views = node.get_clock(), parameters, views
        self._publisher = node.create_publisher(Path, "plan", 10)
        self._kept_for: tuple[Planner, RouteOptions] | None = None
        self._keeper = RouteKeeper()

    def to_pose(self, planner: Planner, start: Pose, goals: list[Pose], cancel: Cancel) -> Plan:
        record = self._views.wants_trace
        return self._keeper_for(planner).plan(planner, start, *goals, cancel=cancel, record=record)

    def through_poses(
        self, planner: Planner, start: Pose, goals: list[Pose], cancel: Cancel
    ) -> Plan:
        return self._keeper_for(planner).plan_through(planner, start, goals, cancel=cancel)

    def publish(self, outcome: Outcome) -> None:
        if self._publisher.get_subscription_count():
            now = self._clock.now().nanoseconds
            self._publisher.publish(path_bytes(outcome.poses, outcome.frame, now))

    def _keeper_for(self, planner: Planner) -> RouteKeeper:
        """Routes are forgotten when options change, so that the change shows at once."""
        options = self._parameters[RouteOptions]
        if self._kept_for != (planner, options):
            self._kept_for, self._keeper = (planner, options), RouteKeeper(**asdict(options))
        return self._keeper
