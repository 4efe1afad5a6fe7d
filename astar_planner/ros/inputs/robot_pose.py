"""Where the robot is: by TF, or else by the newer of `odom` and `initialpose`."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from astar_planner.errors import PlanningError
from astar_planner.ros.inputs.frames import (
    CLOCK_REWOUND,
    FramedPose,
    Frames,
    TooOld,
    TransformError,
)
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.qos import NO_SUBSCRIPTION_EVENTS
from astar_planner.ros.settings import NodeOptions

_ANY_PUBLISHER = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class RobotLost(TransformError):
    """The robot's pose is outdated, or in a frame that has no transform."""


class NoPoseYet(RobotLost):
    """Nothing has ever said where the robot is."""


class _Report(NamedTuple):
    received: int
    content: FramedPose | bytes
    """An initial pose, or a serialized Odometry."""


class RobotPose:
    def __init__(self, node: Node, parameters: Parameters, frames: Frames) -> None:
        self._clock, self._parameters, self._frames = node.get_clock(), parameters, frames
        self._newest: _Report | None = None
        self._initial: _Report | None = None
        self._first_odometry: bytes | None = None  # Since the initial pose.
        self._decoded: tuple[bytes, FramedPose] = (b"", FramedPose())
        self.placements = 0
        """How many times `initialpose` has moved the robot."""
        self._rewound = False
        self._on_rewind = self._clock.create_jump_callback(
            CLOCK_REWOUND, post_callback=lambda _: self._forget()
        )
        subscriptions = (
            # Odometry streams in all day and is seldom needed, so it is decoded on demand.
            node.create_subscription(
                Odometry,
                "odom",
                self._on_odom,
                _ANY_PUBLISHER,
                event_callbacks=NO_SUBSCRIPTION_EVENTS,
                raw=True,
            ),
            node.create_subscription(PoseWithCovarianceStamped, "initialpose", self._on_initial, 1),
        )
        self._topics = " or ".join(each.topic_name for each in subscriptions)

    def current(self, frame: str) -> FramedPose:
        """The robot's pose in `frame`, or raise RobotLost."""
        base = self._parameters[NodeOptions].robot_base_frame.lstrip("/")
        problem: PlanningError | None = None
        lost_at = -1
        try:
            return self._frames.origin_of(base, frame, "the robot")
        except TooOld as error:
            problem, lost_at = error, error.stamp
        except TransformError:
            pass
        for report in (self._newest, self._initial):
            if report is None or report.received <= lost_at:
                continue
            try:
                pose = self._frames.expressed(self._pose_of(report), frame, "the robot's pose")
                return self._carried(pose) if report is self._initial else pose
            except TooOld as error:
                # The robot has reported since any initial pose, so it is no longer there.
                raise RobotLost(str(problem or error)) from None
            except PlanningError as error:
                problem = problem or error
        if problem:
            raise RobotLost(str(problem))
        sources = f"TF ({frame} to {base}), {self._topics}"
        if self._rewound:
            raise RobotLost(f"the clock jumped back, and no pose has come since from {sources}")
        raise NoPoseYet(f"no robot pose yet, from {sources}")

    def _forget(self) -> None:
        """A simulation has restarted, so the robot is no longer where it last said."""
        self._newest = self._initial = self._first_odometry = None
        self._rewound = True

    def _carried(self, initial: FramedPose) -> FramedPose:
        """The initial pose, moved as far as odometry in an unconnected frame has moved since."""
        first, newest = self._first_odometry, self._newest
        if first is None or newest is None:
            return initial
        then, now = _decoded(first), self._pose_of(newest)
        if then.frame != now.frame or not all(map(math.isfinite, (*then[:3], *now[:3]))):
            return initial
        turn = initial.yaw - then.yaw
        step = complex(now.x - then.x, now.y - then.y) * cmath.rect(1, turn)
        return initial._replace(
            x=initial.x + step.real, y=initial.y + step.imag, yaw=now.yaw + turn
        )

    def _pose_of(self, report: _Report) -> FramedPose:
        if isinstance(report.content, FramedPose):
            return report.content
        data, pose = self._decoded
        if data is not report.content:
            pose = _decoded(report.content)
            self._decoded = report.content, pose
        self._frames.check_age(pose.stamp or report.received, "the robot's odometry")
        # The latest transform suits the latest pose, and the one at its stamp may not be here yet.
        return pose._replace(stamp=0)

    def _on_odom(self, data: bytes) -> None:
        self._newest = _Report(self._clock.now().nanoseconds, data)
        if self._initial and self._first_odometry is None:
            self._first_odometry = data

    def _on_initial(self, message: PoseWithCovarianceStamped) -> None:
        pose = FramedPose.of(message.pose.pose, message.header)._replace(stamp=0)
        self._first_odometry = None
        self._newest = self._initial = _Report(self._clock.now().nanoseconds, pose)
        self.placements += 1


def _decoded(odometry: bytes) -> FramedPose:
    message = deserialize_message(odometry, Odometry)
    return FramedPose.of(message.pose.pose, message.header)
