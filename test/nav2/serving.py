"""The benchmark's planner_server, with the calls that only tests make."""

from collections import namedtuple

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter, parameter_value_to_python
from std_msgs.msg import Header

from astar_planner import Costmap
from astar_planner.maps import LETHAL
from astar_planner.ros.messages import path_poses, pose_message
from benchmarks.nav2.server import PlannerServer, costmap_parameters
from benchmarks.nav2.session import PATIENCE

Answer = namedtuple("Answer", "status code poses")
WEST, EAST = (1.0, 2.5, 0.0), (9.0, 2.5, 0.0)


def room(gaps=0):
    """10 x 5 m, with a block in the middle, and cells of this cost on either side of it."""
    costs = np.zeros((100, 200), np.uint8)
    costs[:, 95:105] = gaps
    costs[40:60, 90:110] = LETHAL
    return Costmap(costs)


def stamped(values):
    return PoseStamped(header=Header(frame_id="map"), pose=pose_message(values))


class Server(PlannerServer):
    def __init__(self, planners, namespace="/", **costmap):
        super().__init__(
            planners, costmap_parameters(room(), update_frequency=10.0) | costmap, namespace
        )
        self._connect()

    def send(self, start, *goals, planner_id="GridBased"):
        """With no start, the path is from the robot."""
        kind = ComputePathToPose if len(goals) == 1 else ComputePathThroughPoses
        goal = kind.Goal(planner_id=planner_id, use_start=bool(start), start=stamped(start or WEST))
        if len(goals) == 1:
            goal.goal = stamped(goals[0])
        else:  # From Kilted on, the list is wrapped in a message.
            getattr(goal.goals, "goals", goal.goals).extend(map(stamped, goals))
        self._actions[kind].wait_for_server(PATIENCE)
        return self.wait(self._actions[kind].send_goal_async(goal))

    def answer(self, handle):
        reply = self.wait(handle.get_result_async())
        return Answer(reply.status, reply.result.error_code, path_poses(reply.result.path))

    def plan(self, *poses, **keywords):
        return self.answer(self.send(*poses, **keywords))

    def set(self, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(
            SetParameters, "planner_server/set_parameters", parameters=[change]
        ).results[0]

    def get(self, name):
        reply = self.call(GetParameters, "planner_server/get_parameters", names=[name])
        return parameter_value_to_python(reply.values[0])

    def reset(self):
        for name in ("deactivate", "cleanup"):
            assert self.transition(name)
        # A request to the action server that has just gone would never be answered.
        for client in self._actions.values():
            client.destroy()
        self._connect()

    def _connect(self):
        names = {
            ComputePathToPose: "compute_path_to_pose",
            ComputePathThroughPoses: "compute_path_through_poses",
        }
        self._actions = {kind: ActionClient(self.node, kind, name) for kind, name in names.items()}
