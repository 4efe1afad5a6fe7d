"""The planner node: its parts, wired together.

The executor's thread takes messages in, keeps the map and sends replies. The dispatcher's thread
plans. They share only immutable values and the queue of jobs.
"""

from __future__ import annotations

from contextlib import ExitStack
from importlib.util import find_spec

from rclpy.clock import Clock, ClockType

from astar_planner.ros.dispatcher import MAX_WAITING, Dispatcher
from astar_planner.ros.inputs.frames import Frames
from astar_planner.ros.inputs.live_map import LiveMap
from astar_planner.ros.inputs.map_topics import MapTopics
from astar_planner.ros.inputs.robot_pose import RobotPose
from astar_planner.ros.interfaces.diagnostics import Diagnostics
from astar_planner.ros.interfaces.goal_topics import GoalTopics
from astar_planner.ros.interfaces.make_plan import MakePlanService
from astar_planner.ros.interfaces.reply_paths import ReplyPaths
from astar_planner.ros.interfaces.views import Views
from astar_planner.ros.parameters import ConfigurableNode, Parameters
from astar_planner.ros.settings import ADVICE, FIXED_GROUPS, LIVE_GROUPS

_TICK_SECONDS = 0.1
_BURST = 20  # Answers in one tick


class PlannerNode(ConfigurableNode):
    def __init__(self) -> None:
        super().__init__("astar_planner")
        self._cleanup = ExitStack()
        parameters = Parameters(self, LIVE_GROUPS, FIXED_GROUPS, ADVICE)
        frames = Frames(self, parameters)
        self._map = live_map = LiveMap(self, parameters, frames)
        # Inputs subscribe first, so that a goal is handled after the map and pose sent with it.
        topics = MapTopics(self, live_map)
        robot = RobotPose(self, parameters, frames)
        self._dispatcher = dispatcher = Dispatcher(self, parameters, live_map, frames, robot)
        self._cleanup.callback(dispatcher.close)

        self._views, paths = Views(self, live_map), ReplyPaths(self.get_clock())
        self._diagnostics = Diagnostics(self, dispatcher, live_map, topics, robot)
        self._goals = GoalTopics(self, parameters, dispatcher, self._views, live_map, robot)
        MakePlanService(self, dispatcher, paths)
        if find_spec("nav2_msgs"):
            from astar_planner.ros.interfaces.actions import PlanningActions
            from astar_planner.ros.interfaces.is_path_valid import PathValidityService

            actions = PlanningActions(self, parameters, dispatcher, self._views, paths)
            self._cleanup.callback(actions.close)
            PathValidityService(self, dispatcher, live_map, frames, robot)
        else:
            self.get_logger().info("nav2_msgs is not installed, so Nav2's actions are not served")

        parameters.on_change, live_map.on_change = live_map.configure, self._on_new_inputs
        # In wall time, so that a paused simulation stops nothing.
        self.create_timer(_TICK_SECONDS, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def destroy_node(self) -> None:
        self._cleanup.close()
        self._report_jobs()
        super().destroy_node()

    def _on_new_inputs(self) -> None:
        self._goals.review()
        self._dispatcher.notice_inputs()

    def _tick(self) -> None:
        self._map.refresh()
        self._goals.review()
        self._diagnostics.beat()
        self._report_jobs()
        self._views.show_outlines()
        self._views.show_costmap()

    def _report_jobs(self) -> None:
        finished = self._dispatcher.finished
        if len(finished) > _BURST:
            self.get_logger().warning(
                f"Answering a burst of requests, of which up to {MAX_WAITING} may wait. A client"
                " with ROS's default QoS keeps only 10 unread replies: raise its depth",
                once=True,
            )
        for _ in range(len(finished)):
            job = finished.popleft()
            self._diagnostics.record(job)
            self._views.show_expansions(job)
