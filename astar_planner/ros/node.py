"""The planner node: its parts, wired together.

The executor only takes messages in. One thread applies map changes and plans, another serializes
replies, and a third logs and publishes status ten times a second.
"""

from __future__ import annotations

from collections import deque
from contextlib import ExitStack
from importlib.util import find_spec

from rclpy.node import Node

from astar_planner.errors import OptionError
from astar_planner.maps import Costmap
from astar_planner.options import InflationOptions, OccupancyOptions, PlannerOptions
from astar_planner.ros.dispatcher import Dispatcher, MapSource, Outcome
from astar_planner.ros.driving import Driving
from astar_planner.ros.frames import Frames
from astar_planner.ros.goal_topics import GoalTopics
from astar_planner.ros.live_map import LiveMap, MapSettings
from astar_planner.ros.make_plan import MakePlanService
from astar_planner.ros.map_topics import GridTopic, MapTopics
from astar_planner.ros.parameters import Groups, Parameters
from astar_planner.ros.robot_pose import RobotPose
from astar_planner.ros.settings import FIXED_GROUPS, LIVE_GROUPS, NodeOptions, WiringOptions
from astar_planner.ros.status import Status
from astar_planner.ros.threads import Ticker, Worker
from astar_planner.ros.views import Views

_TICK_SECONDS = 0.1


class PlannerNode(Node):
    def __init__(self) -> None:
        super().__init__("astar_planner")
        with ExitStack() as self._cleanup:
            self._assemble()
            self._cleanup = self._cleanup.pop_all()

    def destroy_node(self) -> None:
        self._cleanup.close()
        super().destroy_node()

    def _assemble(self) -> None:
        logger, on_exit = self.get_logger(), self._cleanup.callback
        self._options = options = Parameters(self, LIVE_GROUPS, FIXED_GROUPS)
        options.on_change = self._on_options
        keepout = _keepout_file(options)
        settings = MapSettings(
            options[InflationOptions], options[OccupancyOptions], options[PlannerOptions], keepout
        )
        planning, replies = Worker("planning", logger), Worker("replies", logger)
        self._map = live_map = LiveMap(
            options[WiringOptions].map_source, settings, planning, logger
        )
        on_exit(live_map.close)
        source = self._map_source(options[WiringOptions])
        on_exit(source.close)
        GridTopic(self, "keepout_mask", lambda mask: live_map.configure(keepout=mask))

        frames = Frames(self, options)
        robot = RobotPose(self, options, frames)
        self._outcomes: deque[Outcome] = deque()
        dispatcher = Dispatcher(
            planning, options, live_map, source, frames, robot, self._outcomes.append, logger
        )
        self._views = Views(self, live_map)
        self._status = Status(self, live_map, source, robot)
        driving = Driving(self, options, self._views)
        self._goals = GoalTopics(self, options, dispatcher, driving, live_map, robot)
        live_map.on_change = self._goals.review
        MakePlanService(self, dispatcher, replies)
        if find_spec("nav2_msgs"):
            from astar_planner.ros.actions import PlanningActions
            from astar_planner.ros.validity import ValidityService

            on_exit(PlanningActions(self, options, dispatcher, driving, replies).close)
            ValidityService(self, options, live_map, frames, robot)
        else:
            logger.info("nav2_msgs is not installed, so Nav2's actions are not served")
        on_exit(replies.close)
        on_exit(planning.close)
        on_exit(self._report_outcomes)
        on_exit(Ticker("status", logger, _TICK_SECONDS, self._tick).close)

    def _map_source(self, wiring: WiringOptions) -> MapSource:
        if wiring.map_source != "nav2":
            return MapTopics(self, self._map)
        if not find_spec("nav2_msgs"):
            raise OptionError("map_source is nav2, but nav2_msgs is not installed")
        from astar_planner.ros.nav2_costmap import Nav2Costmap

        return Nav2Costmap(self, wiring.costmap_namespace, self._map)

    def _on_options(self, groups: Groups) -> None:
        before, keepout = self._options, self._map.settings.keepout
        if groups[NodeOptions].keepout_file != before[NodeOptions].keepout_file or (
            isinstance(keepout, Costmap) and groups[OccupancyOptions] != before[OccupancyOptions]
        ):
            keepout = _keepout_file(groups)
        self._map.configure(
            inflation=groups[InflationOptions],
            occupancy=groups[OccupancyOptions],
            planner=groups[PlannerOptions],
            keepout=keepout,
        )

    def _tick(self) -> None:
        self._goals.review()
        self._status.beat()
        self._report_outcomes()
        self._views.show_costmap()

    def _report_outcomes(self) -> None:
        for _ in range(len(self._outcomes)):
            outcome = self._outcomes.popleft()
            self._status.record(outcome)
            self._views.show_expansions(outcome)


def _keepout_file(groups: Parameters | Groups) -> Costmap | None:
    path = groups[NodeOptions].keepout_file
    return Costmap.load(path, groups[OccupancyOptions].occupied_threshold) if path else None
