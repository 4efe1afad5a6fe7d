"""The demo's own node, which does over DDS what a person would do in RViz."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack

import rclpy
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from nav_msgs.msg import Odometry, Path
from nav_msgs.srv import GetPlan
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import deserialize_message
from rclpy.signals import SignalHandlerOptions

from astar_planner.ros.messages import path_poses, pose_message, pose_values
from astar_planner.ros.polylines import Points
from astar_planner.ros.sim.processes import NodeProcess

_PATIENCE_SECONDS = 30.0
_LOG_LINES_SHOWN = 8
_ARRIVED = 1e-3


class DemoError(RuntimeError):
    """The demo cannot go on. The first line says why, and the nodes' logs follow."""


class Director(ExitStack):
    def __init__(self, namespace: str, nodes: Sequence[NodeProcess]) -> None:
        super().__init__()
        self._nodes = nodes
        self.track: list[tuple[float, ...]] = []
        """The robot's (x, y, yaw) so far."""
        self.driven = 0.0
        self._asked_at = 0.0
        self._plans: deque[tuple[bytes, float]] = deque()

        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        self.callback(context.try_shutdown)
        node = rclpy.create_node("astar_demo", context=context, namespace=namespace)
        self.callback(node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(node)
        self.callback(self._executor.shutdown)

        self._goals = node.create_publisher(PoseStamped, "goal_pose", 1)
        self._boxes = node.create_publisher(PointStamped, "clicked_point", 1)
        node.create_subscription(Odometry, "odom", self._on_odometry, 1000)
        # Raw, so that a plan's time of arrival leaves out our own decoding of it.
        node.create_subscription(Path, "plan", self._on_plan, 10, raw=True)
        self._service = node.create_client(GetPlan, "astar_planner/make_plan")

    def wait(self, what: str, done: Callable[[], object]) -> None:
        """Run callbacks until `done()`. Patience lasts for as long as the robot is moving."""
        driven, since = self.driven, time.monotonic()
        while not done():
            self._executor.spin_once(timeout_sec=0.1)
            for node in self._nodes:
                if (code := node.process.poll()) is not None:
                    raise self._failure(f"{node.module} exited with code {code}")
            if self.driven > driven:
                driven, since = self.driven, time.monotonic()
            elif time.monotonic() - since > _PATIENCE_SECONDS:
                raise self._failure(f"waited {_PATIENCE_SECONDS:g} s for {what}")

    def wait_for_nodes(self, start: Sequence[float], goal: Sequence[float]) -> None:
        self.wait("the robot", lambda: self.track and self._boxes.get_subscription_count())
        self.wait("the planner", self._goals.get_subscription_count)
        self.wait("the planner's service", self._service.service_is_ready)
        self.wait("the planner to get the map", lambda: len(self.make_plan(start, goal)[0]))

    def make_plan(self, start: Sequence[float], goal: Sequence[float]) -> tuple[Points, float]:
        """The service's path, and the seconds that it took."""
        began = time.monotonic()
        reply = self._service.call_async(GetPlan.Request(start=_pose(start), goal=_pose(goal)))
        self.wait("make_plan to reply", reply.done)
        seconds = time.monotonic() - began
        return path_poses(reply.result().plan), seconds

    def send_goal(self, goal: Sequence[float]) -> None:
        self._asked_at = time.monotonic()
        self._goals.publish(_pose(goal))

    def drop_box(self, x: float, y: float) -> None:
        self._plans.clear()
        self._asked_at = time.monotonic()
        self._boxes.publish(PointStamped(point=Point(x=x, y=y)))

    def next_plan(self, wanted: Callable[[Points], bool] = lambda _: True) -> tuple[Points, float]:
        """The next path that is `wanted`, and the seconds from the last goal or box to it."""
        while True:
            self.wait("a plan", lambda: self._plans)
            data, arrived = self._plans.popleft()
            path = path_poses(deserialize_message(data, Path))
            if not len(path):
                raise self._failure("the planner found no path")
            if wanted(path):
                return path, arrived - self._asked_at

    def stands_at(self, pose: Sequence[float]) -> bool:
        turn = math.remainder(self.track[-1][2] - pose[2], math.tau)
        return math.dist(self.track[-1][:2], pose[:2]) < _ARRIVED and abs(turn) < _ARRIVED

    def _on_odometry(self, message: Odometry) -> None:
        pose = pose_values(message.pose.pose)
        if self.track:
            self.driven += math.dist(self.track[-1][:2], pose[:2])
        self.track.append(pose)

    def _on_plan(self, data: bytes) -> None:
        self._plans.append((data, time.monotonic()))

    def _failure(self, cause: str) -> DemoError:
        tails = (line for node in self._nodes for line in node.log.splitlines()[-_LOG_LINES_SHOWN:])
        return DemoError("\n".join([cause, *tails]))


def _pose(values: Sequence[float]) -> PoseStamped:
    return PoseStamped(pose=pose_message(values))
