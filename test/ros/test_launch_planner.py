"""planner.launch.py under the real launch, with a user's parameter file and a namespace."""

import unittest

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="needs ROS 2's launch_testing")

from rcl_interfaces.srv import GetParameters  # noqa: E402
from ros import scenes  # noqa: E402
from ros.harness import PlannerClient, eventually, inherited_context  # noqa: E402
from ros.launched import launch_test_of  # noqa: E402

from astar_planner.ros.launching import temporary_yaml  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    values = {"robot_radius": 0.31, "tolerance": 0.1}
    parameters = temporary_yaml({"astar_planner": {"ros__parameters": values}})
    return launch_test_of(
        "planner.launch.py",
        namespace="floor2",
        params_file=parameters,
        use_sim_time="true",
        tolerance="2",
    )


class TestPlanner(unittest.TestCase):
    def test_it_takes_the_arguments_and_plans(self):
        with inherited_context() as context, PlannerClient(context, "/floor2") as client:
            names = ["robot_radius", "use_sim_time", "tolerance"]
            reply = client.call(GetParameters, "astar_planner/get_parameters", names=names)
            assert (reply.values[0].double_value, reply.values[1].bool_value) == (0.31, True)
            assert reply.values[2].double_value == 2
            client.send_map(scenes.divided())
            eventually(lambda: scenes.goes_north(client.make_plan(scenes.WEST, scenes.EAST)))


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_it_exits_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
