"""Nav2's `is_path_valid` service, with whichever distro's fields `nav2_msgs` has."""

from __future__ import annotations

import numpy as np
from nav2_msgs.srv import IsPathValid
from numpy.typing import NDArray
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from astar_planner.errors import InvalidRequest, PlanningError
from astar_planner.maps import INSCRIBED
from astar_planner.ros.frames import Frames
from astar_planner.ros.live_map import LiveMap
from astar_planner.ros.messages import frame_of
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.robot_pose import RobotLost, RobotPose
from astar_planner.ros.settings import NodeOptions


class ValidityService:
    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        live_map: LiveMap,
        frames: Frames,
        robot: RobotPose,
    ) -> None:
        self._logger, self._parameters = node.get_logger(), parameters
        self._live_map, self._frames, self._robot = live_map, frames, robot
        # A group, and so a thread, of its own: decoding a long path must delay no other callback.
        group = MutuallyExclusiveCallbackGroup()
        node.create_service(IsPathValid, "~/is_path_valid", self._on_call, callback_group=group)

    def _on_call(
        self, request: IsPathValid.Request, response: IsPathValid.Response
    ) -> IsPathValid.Response:
        try:
            response.invalid_pose_indices = self._blocked_poses(request)
        except PlanningError as error:
            self._logger.warning(f"is_path_valid failed: {error}")
            return response
        response.is_valid = not response.invalid_pose_indices
        if hasattr(response, "success"):  # From Lyrical on
            response.success = True
        return response

    def _blocked_poses(self, request: IsPathValid.Request) -> list[int]:
        snapshot = self._live_map.current(self._parameters[NodeOptions].map_timeout)
        if snapshot is None:
            raise PlanningError("there is no current map")
        path = request.path
        if getattr(request, "layer_name", "") or getattr(request, "footprint", ""):
            raise InvalidRequest("layer_name and footprint are not supported: leave them empty")
        positions = (each.pose.position for each in path.poses)
        points = np.array([(each.x, each.y, each.z) for each in positions])
        if not len(points) or not np.isfinite(points).all():
            raise InvalidRequest("the path must have poses, all of them finite")
        points = self._frames.points_in(points, frame_of(path.header), snapshot.frame)[:, :2]
        first = self._nearest_to_robot(points, snapshot.frame)
        ahead = points[first:]
        if (lookahead := getattr(request, "max_lookahead_distance", -1)) > 0:
            travelled = np.hypot(*np.diff(ahead, axis=0).T).cumsum()
            ahead = ahead[: 1 + np.searchsorted(travelled, lookahead, "right")]
        # From the path's start, since only there is a run of blocked poses an escape.
        blocked = snapshot.planner.blocked_poses(
            points[: first + len(ahead)],
            max_cost=min(getattr(request, "max_cost", INSCRIBED), INSCRIBED),
            unknown_blocks=getattr(request, "consider_unknown_as_obstacle", False),
        )
        blocked = [index for index in blocked if index >= first]
        return blocked[:1] if getattr(request, "stop_at_first_collision", False) else blocked

    def _nearest_to_robot(self, points: NDArray[np.float64], frame: str) -> int:
        try:
            robot = self._robot.current(frame)
        except RobotLost:
            return 0
        return int(np.hypot(*(points - robot[:2]).T).argmin())
