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
from astar_planner.ros.dispatcher import Dispatcher, Outcome, Request, Solver
from astar_planner.ros.driving import Driving
from astar_planner.ros.frames import FramedPose, TransformError
from astar_planner.ros.messages import BURSTS
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.pooled import fill_path
from astar_planner.ros.settings import NodeOptions, WiringOptions
from astar_planner.ros.threads import Worker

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


class _Server(ActionServer):
    """Serializes results on another thread, where a long path delays no acknowledgement."""

    def __init__(self, replies: Worker, *args: Any, **keywords: Any) -> None:
        self._replies = replies
        super().__init__(*args, **keywords)

    def _send_result_response(self, *args: Any) -> None:
        # Through the executor: some releases report an empty result just before the real one.
        send = partial(super()._send_result_response, *args)
        self._node.executor.create_task(self._replies.submit, send)

    def add_future(self, future: Any) -> None:
        """Results need no executor, which would visit every kept one on every event."""

    def remove_future(self, future: Any) -> None:
        """None was added."""


class PlanningActions:
    """Accepts every goal. Goal handles are touched only on the executor's thread."""

    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        dispatcher: Dispatcher,
        driving: Driving,
        replies: Worker,
    ) -> None:
        self._node: Any = node
        self._parameters = parameters
        self._dispatcher, self._driving = dispatcher, driving
        self._unanswered: dict[int, Request] = {}
        self._servers = [
            _Server(
                replies,
                node,
                action,
                name,
                execute_callback=lambda handle: None,  # Each goal brings its own.
                handle_accepted_callback=partial(self._on_goal, name[2:], action),
                cancel_callback=partial(self._on_cancel, action),
                goal_service_qos_profile=BURSTS,
                result_service_qos_profile=BURSTS,
                cancel_service_qos_profile=BURSTS,
                result_timeout=_RESULT_SECONDS,
            )
            for name, action in (
                ("~/compute_path_to_pose", ComputePathToPose),
                ("~/compute_path_through_poses", ComputePathThroughPoses),
            )
        ]

    def close(self) -> None:
        for server in self._servers:
            server.destroy()

    def _on_goal(self, name: str, action: Any, handle: ServerGoalHandle) -> None:
        message = handle.request
        start = FramedPose.of(message.start.pose, message.start.header)
        goals = _goals_of(message)
        request = Request(
            name,
            start if message.use_start else None,
            goals,
            self._solver(message.planner_id, action is ComputePathToPose and len(goals) == 1),
            partial(self._on_outcome, action, handle),
        )
        self._unanswered[id(handle)] = request
        self._dispatcher.submit(request)

    def _solver(self, planner_id: str, single: bool) -> Solver:
        own_id = self._parameters[NodeOptions].planner_id

        def refuse(*_: object) -> Plan:
            raise InvalidPlanner(f"planner_id must be {own_id!r} or empty, not {planner_id!r}")

        if planner_id not in ("", own_id):
            return refuse
        return self._driving.to_pose if single else self._driving.through_poses

    def _on_cancel(self, action: Any, handle: ServerGoalHandle) -> CancelResponse:
        if request := self._unanswered.get(id(handle)):
            request.cancelled = True
            # Without waiting for its turn, which may be behind a long search.
            self._node.executor.create_task(self._finish, action, handle, None)
        return CancelResponse.ACCEPT

    def _on_outcome(self, action: Any, handle: ServerGoalHandle, outcome: Outcome) -> None:
        request = self._unanswered.get(id(handle))
        if request is None or request.cancelled:
            return
        self._node.executor.create_task(self._finish, action, handle, outcome)
        if outcome.plan:
            self._driving.publish(outcome)

    def _finish(self, action: Any, handle: ServerGoalHandle, outcome: Outcome | None) -> None:
        if self._unanswered.pop(id(handle), None):
            handle.execute(partial(self._result, action, outcome))

    def _result(self, action: Any, outcome: Outcome | None, handle: ServerGoalHandle) -> Any:
        result = action.Result()
        if outcome is None or handle.is_cancel_requested:
            handle.canceled()
            return result
        now = self._node.get_clock().now().to_msg()
        fill_path(result.path, outcome.poses, outcome.frame, now)
        if outcome.error is None:
            duration = result.planning_time
            duration.sec, duration.nanosec = divmod(round(outcome.seconds * 1e9), 1_000_000_000)
            handle.succeed()
            return result
        if hasattr(result, "error_code"):  # Not in Humble
            code = self._code_name(outcome.error, handle.request.use_start)
            result.error_code = getattr(result, code, result.UNKNOWN)
        if hasattr(result, "error_msg"):
            result.error_msg = str(outcome.error)
        handle.abort()
        return result

    def _code_name(self, error: Exception, use_start: bool) -> str:
        """Nav2's trees clear the costmap and recover after NO_VALID_PATH, but not *_OCCUPIED."""
        on_costmap = self._parameters[WiringOptions].map_source != "occupancy"
        if isinstance(error, errors.GoalOccupied) and self._parameters[PlannerOptions].tolerance:
            return "NO_VALID_PATH"  # As NavFn and Smac answer
        if isinstance(error, errors.StartOccupied) and on_costmap and not use_start:
            return "NO_VALID_PATH"  # The robot is there, so the obstacle is likely a stray reading.
        names = (name for kind, name in _ERROR_CODES.items() if isinstance(error, kind))
        return next(names, "UNKNOWN")


def _goals_of(message: Any) -> list[FramedPose]:
    fallback = None
    if hasattr(message, "goal"):
        poses = [*getattr(message, "viapoints", ()), message.goal]  # Viapoints from Lyrical on
    elif hasattr(message.goals, "goals"):  # From Kilted on
        poses, fallback = message.goals.goals, message.goals.header
    else:
        poses = message.goals
    return [FramedPose.of(each.pose, each.header, fallback) for each in poses]
