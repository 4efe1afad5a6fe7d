"""demo.launch.py under the real launch: a goal, as RViz would send it, moves the robot."""

import math
import unittest

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="needs ROS 2's launch_testing")

from nav_msgs.msg import Odometry  # noqa: E402
from ros.harness import PlannerClient, inherited_context  # noqa: E402
from ros.launched import launch_test_of  # noqa: E402

from astar_planner.ros.messages import pose_values  # noqa: E402
from astar_planner.ros.sim import forklift  # noqa: E402

IN_AN_AISLE = (16.0, 9.5, 3.0)


@pytest.mark.launch_test
@launch_testing.parametrize(
    "arguments, goal",
    [
        ({"namespace": "", "use_sim_time": "false"}, IN_AN_AISLE),
        ({"namespace": "amr1", "use_sim_time": "true", "forklift": "true"}, forklift.GOAL),
    ],
)
def generate_test_description(arguments, goal):
    return launch_test_of("demo.launch.py", rviz="false", **arguments)


class TestDemo(unittest.TestCase):
    def test_the_robot_drives_to_a_goal(self, arguments, goal):
        namespace, use_sim_time = arguments["namespace"], arguments["use_sim_time"]
        with inherited_context() as context, PlannerClient(context, f"/{namespace}") as client:
            odometry = client.inbox(Odometry, "odom")
            simulated = odometry.next().header.stamp.sec < 3600
            assert simulated == (use_sim_time == "true")
            client.send_goal_pose(*goal)
            odometry.next(lambda each: math.dist(pose_values(each.pose.pose), goal) < 1e-3)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_both_nodes_exit_cleanly(self, proc_info):
        assert len(proc_info.processes()) == 2
        launch_testing.asserts.assertExitCodes(proc_info)
