"""Nav2's two planning actions, with whichever distro's fields `nav2_msgs` has."""

from __future__ import annotations

from functools import partial
from typing import Any

from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node

from astar_planner import errors
from astar_planner.options import PlannerOptions
from astar_planner.planning import Plan
from astar_planner.ros.dispatcher import Dispatcher, Job
from astar_planner.ros.inputs.frames import FramedPose, TransformError
from astar_planner.ros.interfaces.reply_paths import ReplyPaths
from astar_planner.ros.interfaces.views import Views
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.qos import BURSTS
from astar_planner.ros.settings import NodeOptions, WiringOptions

# As in planner_server. Every status message lists all the results kept.
_RESULT_SECONDS = 10


class InvalidPlanner(errors.InvalidRequest):
    """The goal asks for a planner that this is not."""


_ERROR_CODES = {
    InvalidPlanner: "INVALID_PLANNER",
    TransformError: "TF_ERROR",
    errors.StartOutsideMap: "START_OUTSIDE_MAP",
    errors.GoalOutsideMap: "GOAL_OUTSIDE_MAP",
    errors.StartOccupied: "START_OCCUPIED",
    errors.GoalOccupied: "GOAL_OCCUPIED",
    errors.PlannerTimedOut: "TIMEOUT",
    errors.NoValidPath: "NO_VALID_PATH",
    errors.NoViapointsGiven: "NO_VIAPOINTS_GIVEN",
}


class PlanningActions:
    """Accepts every goal, and every cancel."""

    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        dispatcher: Dispatcher,
        views: Views,
        paths: ReplyPaths,
    ) -> None:
        self._parameters, self._dispatcher = parameters, dispatcher
        self._views, self._paths = views, paths
        self._unanswered: dict[int, Job] = {}
        self._servers = [
            ActionServer(
                node,
                action,
                f"~/{name}",
                partial(self._execute, name, action),
                cancel_callback=self._on_cancel,
                goal_service_qos_profile=BURSTS,
                result_service_qos_profile=BURSTS,
                cancel_service_qos_profile=BURSTS,
                result_timeout=_RESULT_SECONDS,
            )
            for name, action in (
                ("compute_path_to_pose", ComputePathToPose),
                ("compute_path_through_poses", ComputePathThroughPoses),
            )
        ]

    def close(self) -> None:
        for server in self._servers:
            server.destroy()

    async def _execute(self, name: str, action: Any, handle: ServerGoalHandle) -> Any:
        goal, result = handle.request, action.Result()
        start = FramedPose.of(goal.start.pose, goal.start.header) if goal.use_start else None
        record = self._views.wants_trace
        job = Job(name, start, _goals_of(goal), record=record, publish=self._publish_success)
        own_id = self._parameters[NodeOptions].planner_id
        if goal.planner_id not in ("", own_id):
            problem = f"planner_id must be {own_id!r} or empty, not {goal.planner_id!r}"
            self._dispatcher.refuse(job, InvalidPlanner(problem))
        elif not handle.is_cancel_requested:
            self._unanswered[id(handle)] = job
            self._dispatcher.submit(job)
            await job.answered
            del self._unanswered[id(handle)]
        if handle.is_cancel_requested:
            handle.canceled()
            return result
        self._paths.fill(result.path, job.poses, job.frame)
        if job.plan:
            if job.plan.partial:
                _note_partial(result, job.plan)
            duration = result.planning_time
            duration.sec, duration.nanosec = divmod(round(job.seconds * 1e9), 1_000_000_000)
            handle.succeed()
            return result
        if hasattr(result, "error_code"):  # Not in Humble
            result.error_code = getattr(result, self._code_name(job), result.UNKNOWN)
        if hasattr(result, "error_msg"):
            result.error_msg = str(job.error)
        handle.abort()
        return result

    def _publish_success(self, job: Job) -> None:
        if job.plan:
            self._views.publish_plan(job)

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if job := self._unanswered.get(id(handle)):
            job.cancel()
        return CancelResponse.ACCEPT

    def _code_name(self, job: Job) -> str:
        """Nav2's trees clear the costmap and recover after NO_VALID_PATH, but not *_OCCUPIED."""
        error, on_costmap = job.error, self._parameters[WiringOptions].map_source == "scaled"
        if isinstance(error, errors.GoalOccupied) and self._parameters[PlannerOptions].tolerance:
            return "NO_VALID_PATH"  # As NavFn and Smac answer
        if isinstance(error, errors.StartOccupied) and on_costmap and job.start is None:
            return "NO_VALID_PATH"  # The robot is there, so the obstacle is likely a stray reading.
        names = (name for kind, name in _ERROR_CODES.items() if isinstance(error, kind))
        return next(names, "UNKNOWN")


def _note_partial(result: Any, plan: Plan) -> None:
    if hasattr(result, "error_msg"):
        result.error_msg = f"partial: stops {plan.goal_offset:.2f} m short"
    if hasattr(result, "last_reached_index"):  # From Lyrical on
        result.last_reached_index = max(set(plan.order) - set(plan.missed), default=-1)


def _goals_of(message: Any) -> list[FramedPose]:
    fallback = None
    if hasattr(message, "goal"):
        poses = [*getattr(message, "viapoints", ()), message.goal]  # Viapoints from Lyrical on
    elif hasattr(message.goals, "goals"):  # From Kilted on
        poses, fallback = message.goals.goals, message.goals.header
    else:
        poses = message.goals
    return [FramedPose.of(each.pose, each.header, fallback) for each in poses]
