"""Nav2's `is_path_valid` service, with whichever distro's fields `nav2_msgs` has."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from nav2_msgs.srv import IsPathValid
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from astar_planner.errors import InvalidRequest, MapError, OptionError, PlanningError
from astar_planner.maps import INSCRIBED
from astar_planner.ros.dispatcher import Dispatcher
from astar_planner.ros.inputs.frames import Frames
from astar_planner.ros.inputs.live_map import LiveMap
from astar_planner.ros.inputs.robot_pose import RobotLost, RobotPose
from astar_planner.ros.messages import frame_of, pose_values
from astar_planner.ros.polylines import distances_along, first_pass
from astar_planner.ros.qos import BURSTS


class PathValidityService:
    """Answers on the executor's thread, and so never waits behind a search."""

    def __init__(
        self,
        node: Node,
        dispatcher: Dispatcher,
        live_map: LiveMap,
        frames: Frames,
        robot: RobotPose,
    ) -> None:
        self._logger, self._dispatcher = node.get_logger(), dispatcher
        self._live_map, self._frames, self._robot = live_map, frames, robot
        node.create_service(
            IsPathValid,
            "~/is_path_valid",
            self._on_call,
            qos_profile=BURSTS,
            callback_group=ReentrantCallbackGroup(),
        )

    async def _on_call(
        self, request: IsPathValid.Request, response: IsPathValid.Response
    ) -> IsPathValid.Response:
        await self._live_map.first_map()
        try:
            response.invalid_pose_indices = self._blocked_poses(request)
        except (PlanningError, OptionError, MapError) as error:
            self._logger.warning(f"is_path_valid failed: {error}")
            return response
        response.is_valid = not response.invalid_pose_indices
        if hasattr(response, "success"):  # From Lyrical on
            response.success = True
        return response

    def _blocked_poses(self, request: IsPathValid.Request) -> list[int]:
        inputs, path = self._live_map.current(), request.path
        if getattr(request, "layer_name", "") or getattr(request, "footprint", ""):
            raise InvalidRequest("layer_name and footprint are not supported: leave them empty")
        poses = np.array([(*pose_values(each.pose), each.pose.position.z) for each in path.poses])
        if not len(poses) or not np.isfinite(poses).all():
            raise InvalidRequest("the path must have poses, all of them finite")
        poses = self._frames.path_in(poses, frame_of(path.header), inputs.frame)
        first, end = 0, len(poses)
        with suppress(RobotLost):
            first = first_pass(poses, self._robot.current(inputs.frame)[:2])
        if (lookahead := getattr(request, "max_lookahead_distance", -1)) > 0:
            end = first + int(np.searchsorted(distances_along(poses[first:]), lookahead, "right"))
        # From the path's start, since only there is a run of blocked poses an escape.
        blocked = self._dispatcher.planner_on(inputs).blocked_poses(
            poses[:end],
            max_cost=min(getattr(request, "max_cost", INSCRIBED), INSCRIBED),
            unknown_blocks=getattr(request, "consider_unknown_as_obstacle", False) or None,
        )
        blocked = [index for index in blocked if index >= first]
        return blocked[:1] if getattr(request, "stop_at_first_collision", False) else blocked
