"""Goals that come by topic: planned at once, and again as the map changes, until reached."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped
from rclpy.node import Node

from astar_planner.errors import InvalidRequest, NoViapointsGiven, StartOccupied, StartOutsideMap
from astar_planner.ros.dispatcher import Dispatcher, Job, TooManyRequests
from astar_planner.ros.inputs.frames import FramedPose, TransformError
from astar_planner.ros.inputs.keepout import MaskNotPlaced
from astar_planner.ros.inputs.live_map import LiveMap, NoCurrentMap, PlanningInputs
from astar_planner.ros.inputs.robot_pose import NoPoseYet, RobotLost, RobotPose
from astar_planner.ros.interfaces.views import Views
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.settings import NodeOptions, WiringOptions

_ASTRAY_METRES = 0.5
_RETRY_METRES = 0.05
_REACHED_RADIANS = 0.25  # As in Nav2's goal checker
# Failures that say nothing about the goal, which is tried again as soon as their cause has gone.
_HOLD_UPS = (NoCurrentMap, MaskNotPlaced, RobotLost, TooManyRequests)
_BAD_GOALS = (InvalidRequest, NoViapointsGiven, TransformError)


@dataclass
class _ActiveGoals:
    job: Job
    """The latest attempt to plan to them."""
    placements: int
    """How often `initialpose` had moved the robot by then."""
    relocalising: bool = False
    """An initial pose has come, which TF may show only later."""
    passed: int = 0
    """How many legs of the job's plan the robot has finished."""


class GoalTopics:
    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        dispatcher: Dispatcher,
        views: Views,
        live_map: LiveMap,
        robot: RobotPose,
    ) -> None:
        self._logger, self._parameters = node.get_logger(), parameters
        self._dispatcher, self._views = dispatcher, views
        self._live_map, self._robot = live_map, robot
        self._active: _ActiveGoals | None = None
        if parameters[WiringOptions].listen_to_goal_pose:
            node.create_subscription(PoseStamped, "goal_pose", self._on_goal, 1)
        node.create_subscription(PoseArray, "tour_goals", self._on_tour, 1)

    def review(self) -> None:
        """Drop the goals that the robot has reached, and replan if there is reason to."""
        active, inputs = self._active, self._live_map.state
        if active is None or not active.job.answered.done():
            return
        job = active.job
        held_up = isinstance(job.error, _HOLD_UPS)
        if isinstance(job.error, _BAD_GOALS) and not held_up:
            self._active = None
            return
        outdated = job.inputs is not inputs
        # With no map or pose a replan fails, which stops a follower whose path may be blocked.
        due = outdated and job.plan is not None
        if isinstance(inputs, PlanningInputs):
            try:
                robot = self._robot.current(inputs.frame)
            except RobotLost:
                pass
            else:
                if job.frame == inputs.frame:
                    self._count_passed(active, robot)
                placed = active.placements != self._robot.placements
                moved = _moved_enough(active, robot)
                active.relocalising = placed or (active.relocalising and not moved)
                due = outdated or held_up or placed or moved
        if job.plan and not job.plan.partial and active.passed == len(job.goals):
            self._active = None
            self._logger.info("Goal reached")
        elif due:
            self._replan(active)

    def _on_goal(self, message: PoseStamped) -> None:
        self._begin("goal_pose", [FramedPose.of(message.pose, message.header)], any_order=False)

    def _on_tour(self, message: PoseArray) -> None:
        goals = [FramedPose.of(pose, message.header) for pose in message.poses]
        self._begin("tour_goals", goals, any_order=True)

    def _begin(self, topic: str, goals: list[FramedPose], any_order: bool) -> None:
        if self._active:
            self._active.job.cancel()
        record = self._views.wants_trace
        job = Job(topic, None, goals, any_order=any_order, record=record, publish=self._publish)
        self._active = _ActiveGoals(job, self._robot.placements)
        self._dispatcher.submit(job)

    def _replan(self, active: _ActiveGoals) -> None:
        job, plan = active.job, active.job.plan
        goals = job.goals
        if plan:
            # Goals that the robot could only approach stay wanted, after all the others.
            again = [index for index in plan.order[: active.passed] if index in plan.missed]
            goals = [goals[index] for index in (*plan.order[active.passed :], *again)]
        self._begin(job.interface, goals, any_order=job.any_order and plan is None)
        assert self._active
        self._active.relocalising = active.relocalising

    def _publish(self, job: Job) -> None:
        # Before the first map and pose there is no path to withdraw, and the goal just waits.
        if not isinstance(job.error, (NoCurrentMap, NoPoseYet)):
            self._views.publish_plan(job)

    def _count_passed(self, active: _ActiveGoals, robot: FramedPose) -> None:
        plan, inputs = active.job.plan, active.job.inputs
        if not (plan and inputs):
            return
        reach = self._parameters[NodeOptions].goal_reached_distance
        # A blocked goal was moved, so the robot's target is where its leg ends.
        for end in plan.leg_ends[active.passed :]:
            x, y, yaw = plan.poses[end]
            turn = abs(math.remainder(yaw - robot.yaw, math.tau))
            # A manoeuvre may pass close by its end while the robot still faces the wrong way.
            must_face = inputs.options.has_heading and end == plan.leg_ends[-1]
            if math.dist((x, y), robot[:2]) > reach or (must_face and turn > _REACHED_RADIANS):
                return
            active.passed += 1


def _moved_enough(active: _ActiveGoals, robot: FramedPose) -> bool:
    """Whether the robot has left the place that made the last answer what it was."""
    job = active.job
    if job.plan:
        offsets = job.plan.poses[:, :2] - robot[:2]
        return active.relocalising and bool(np.hypot(*offsets.T).min() > _ASTRAY_METRES)
    return (
        isinstance(job.error, (StartOccupied, StartOutsideMap))
        and job.planned_from is not None
        and math.dist(job.planned_from[:3], robot[:3]) > _RETRY_METRES
    )
