"""The `~/make_plan` service: a plan with no history and no side effects."""

from __future__ import annotations

from typing import Any

from nav_msgs.srv import GetPlan
from rclpy.node import Node

from astar_planner.planning import Plan, Planner
from astar_planner.ros.dispatcher import Cancel, Dispatcher, Outcome, Pose, Request
from astar_planner.ros.frames import FramedPose
from astar_planner.ros.messages import BURSTS
from astar_planner.ros.pooled import fill_path
from astar_planner.ros.threads import Worker


class MakePlanService:
    def __init__(self, node: Node, dispatcher: Dispatcher, replies: Worker) -> None:
        self._clock, self._dispatcher, self._replies = node.get_clock(), dispatcher, replies
        service: Any = node.create_service(
            GetPlan, "~/make_plan", lambda *call: call, qos_profile=BURSTS
        )
        # rclpy has no deferred reply. But an executor passes the callback's result to
        # `send_response`, along with the header that a later reply needs.
        self._send_response, service.send_response = service.send_response, self._on_call

    def _on_call(self, call: tuple[GetPlan.Request, GetPlan.Response], header: Any) -> None:
        message, response = call

        def solve(planner: Planner, start: Pose, goals: list[Pose], cancel: Cancel) -> Plan:
            return planner.plan(start, goals[0], tolerance=message.tolerance, cancel=cancel)

        def answer(outcome: Outcome) -> None:
            fill_path(response.plan, outcome.poses, outcome.frame, self._clock.now().to_msg())
            self._replies.submit(lambda: self._send_response(response, header))

        start = FramedPose.of(message.start.pose, message.start.header)
        goal = FramedPose.of(message.goal.pose, message.goal.header)
        self._dispatcher.submit(Request("make_plan", start, [goal], solve, answer))
