"""Goals that come by topic: planned at once, and again as the map changes, until reached."""

from __future__ import annotations

import math
import threading
from dataclasses import dataclass
from functools import partial

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped
from rclpy.node import Node

from astar_planner.errors import InvalidRequest, NoViapointsGiven, StartOccupied, StartOutsideMap
from astar_planner.planning import Plan, Planner
from astar_planner.ros.dispatcher import (
    Cancel,
    Dispatcher,
    NoCurrentMap,
    Outcome,
    Pose,
    Request,
    Solver,
)
from astar_planner.ros.driving import Driving
from astar_planner.ros.frames import FramedPose, TransformError
from astar_planner.ros.live_map import LiveMap
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.robot_pose import NoPoseYet, RobotLost, RobotPose
from astar_planner.ros.settings import NodeOptions, WiringOptions

_ASTRAY_METRES = 0.5
_RETRY_METRES = 0.05


@dataclass
class _Errand:
    topic: str
    goals: list[FramedPose]
    """Those still to be reached."""
    ordered: bool
    request: Request | None = None
    """Set while one is queued or running."""
    outcome: Outcome | None = None
    placements: int = 0
    start: Pose | None = None
    """Where the last search began."""
    relocalising: bool = False
    """An initial pose has come, which TF may show only later."""


class GoalTopics:
    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        dispatcher: Dispatcher,
        driving: Driving,
        live_map: LiveMap,
        robot: RobotPose,
    ) -> None:
        self._logger, self._parameters = node.get_logger(), parameters
        self._dispatcher, self._driving = dispatcher, driving
        self._live_map, self._robot = live_map, robot
        self._lock = threading.Lock()
        self._errand: _Errand | None = None
        if parameters[WiringOptions].listen_to_goal_pose:
            node.create_subscription(PoseStamped, "goal_pose", self._on_goal, 1)
        node.create_subscription(PoseArray, "tour_goals", self._on_tour, 1)

    def review(self) -> None:
        """Drop the goals that the robot has reached, and replan if there is reason to."""
        with self._lock:
            errand, snapshot = self._errand, self._live_map.snapshot
            if errand is None or errand.request or errand.outcome is None or snapshot is None:
                return
            outcome = errand.outcome
            outdated = outcome.snapshot is not snapshot
            try:
                robot = self._robot.current(snapshot.frame)
            except RobotLost:
                # Replanning fails, and so stops a follower whose path may now be blocked.
                due = outdated and outcome.plan is not None
            else:
                self._drop_reached(errand, outcome.plan, robot)
                held_up = isinstance(outcome.error, (RobotLost, NoCurrentMap))
                placed = errand.placements != self._robot.placements
                moved = _moved_enough(errand, outcome, robot)
                errand.relocalising = placed or (errand.relocalising and not moved)
                due = outdated or held_up or placed or moved
            if not errand.goals:
                self._errand = None
                self._logger.info("Goal reached")
            elif due and self._live_map.trusted.is_set():
                self._submit(errand)

    def _on_goal(self, message: PoseStamped) -> None:
        goal = FramedPose.of(message.pose, message.header)
        self._begin(_Errand("goal_pose", [goal], ordered=True))

    def _on_tour(self, message: PoseArray) -> None:
        goals = [FramedPose.of(pose, message.header) for pose in message.poses]
        self._begin(_Errand("tour_goals", goals, ordered=False))

    def _begin(self, errand: _Errand) -> None:
        with self._lock:
            if self._errand and self._errand.request:
                self._errand.request.cancelled = True
            self._errand = errand
            self._submit(errand)

    def _submit(self, errand: _Errand) -> None:
        if not errand.ordered:
            solve = _tour
        elif len(errand.goals) == 1:
            solve = self._driving.to_pose
        else:
            solve = self._driving.through_poses
        errand.placements = self._robot.placements
        errand.request = Request(
            errand.topic,
            None,
            errand.goals,
            partial(_noting_start, errand, solve),
            partial(self._on_outcome, errand),
        )
        self._dispatcher.submit(errand.request)

    def _on_outcome(self, errand: _Errand, outcome: Outcome) -> None:
        error = outcome.error
        with self._lock:
            if errand is not self._errand or errand.request is None:
                return
            # Before the first map and pose there is no path to withdraw, and the goal just waits.
            if outcome.snapshot and not isinstance(error, NoPoseYet):
                self._driving.publish(outcome)
            errand.goals, errand.request, errand.outcome = errand.request.goals, None, outcome
            if outcome.plan and not errand.ordered:
                errand.goals = [errand.goals[index] for index in outcome.plan.order]
                errand.ordered = True
            hopeless = isinstance(error, (InvalidRequest, NoViapointsGiven, TransformError))
            if hopeless and not isinstance(error, RobotLost):
                self._errand = None

    def _drop_reached(self, errand: _Errand, plan: Plan | None, robot: FramedPose) -> None:
        reach = self._parameters[NodeOptions].goal_reached_distance
        while plan and errand.goals:
            # A blocked goal was moved, so the robot's target is the path's nearest pose to it.
            offsets = plan.poses[:, :2] - errand.goals[0][:2]
            target = plan.poses[np.hypot(*offsets.T).argmin() if errand.goals[1:] else -1]
            if math.dist(target[:2], robot[:2]) > reach:
                return
            del errand.goals[0]


def _moved_enough(errand: _Errand, outcome: Outcome, robot: FramedPose) -> bool:
    """Whether the robot has left the place that made the last answer what it was."""
    if outcome.plan:
        offsets = outcome.plan.poses[:, :2] - robot[:2]
        return errand.relocalising and bool(np.hypot(*offsets.T).min() > _ASTRAY_METRES)
    return (
        isinstance(outcome.error, (StartOccupied, StartOutsideMap))
        and errand.start is not None
        and math.dist(errand.start[:2], robot[:2]) > _RETRY_METRES
    )


def _noting_start(
    errand: _Errand, solve: Solver, planner: Planner, start: Pose, goals: list[Pose], cancel: Cancel
) -> Plan:
    errand.start = start
    return solve(planner, start, goals, cancel)


def _tour(planner: Planner, start: Pose, goals: list[Pose], cancel: Cancel) -> Plan:
    return planner.tour(start, goals, cancel=cancel)
