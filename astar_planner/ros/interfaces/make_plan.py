"""The `~/make_plan` service: a plan with no history and no side effects."""

from __future__ import annotations

from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from astar_planner.ros.dispatcher import Dispatcher, Job
from astar_planner.ros.inputs.frames import FramedPose
from astar_planner.ros.interfaces.reply_paths import ReplyPaths
from astar_planner.ros.qos import BURSTS


class MakePlanService:
    def __init__(self, node: Node, dispatcher: Dispatcher, paths: ReplyPaths) -> None:
        self._dispatcher, self._paths = dispatcher, paths
        node.create_service(
            GetPlan,
            "~/make_plan",
            self._on_call,
            qos_profile=BURSTS,
            # So that later calls join the queue while this one awaits its answer.
            callback_group=ReentrantCallbackGroup(),
        )

    async def _on_call(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        start = FramedPose.of(request.start.pose, request.start.header)
        goal = FramedPose.of(request.goal.pose, request.goal.header)
        job = Job("make_plan", start, [goal], tolerance=request.tolerance)
        self._dispatcher.submit(job)
        await job.answered
        self._paths.fill(response.plan, job.poses, job.frame)
        return response
