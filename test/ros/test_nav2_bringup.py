"""The real bt_navigator, lifecycle manager, costmaps and controller, driving by our plans."""

import math
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

import numpy as np
import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from nav_msgs.msg import Path
from ros import standins
from ros.harness import Inbox, eventually, inherited_context, stamped
from ros.launched import ROOT, staged

from astar_planner.ros.launching import PLANNER_INTERFACES, temporary_yaml
from astar_planner.ros.messages import LATCHED

TRIP_SECONDS = 90
BLOCK_CENTRE = (5.0, 3.0)


def has_nav2():
    if not find_spec("ros2launch") or standins.layout() != standins.native_distro():
        return False
    from ament_index_python.packages import get_packages_with_prefixes

    return "nav2_bringup" in get_packages_with_prefixes()


pytestmark = pytest.mark.skipif(not has_nav2(), reason="needs a sourced Nav2, with nav2_bringup")
if has_nav2():
    from nav2_msgs.action import ComputePathToPose, NavigateThroughPoses, NavigateToPose
    from nav2_msgs.msg import BehaviorTreeLog
    from ros.nav2_rig import BARREL_RADIUS, Rig, ros2_launch, stock_parameters


@contextmanager
def running(namespace, *launches):
    """A Rig under the given (package, file, arguments), once Nav2 is active."""
    with ExitStack() as cleanup:
        log = cleanup.enter_context(staged()) / "launch.log"
        rig = cleanup.enter_context(Rig(cleanup.enter_context(inherited_context()), namespace))
        rig.log = log.read_text
        cleanup.callback(lambda: print(rig.log()))
        for package, file, arguments in launches:
            cleanup.enter_context(ros2_launch(log, package, file, **arguments))
        eventually(lambda: "Managed nodes are active" in rig.log(), TRIP_SECONDS)
        yield rig


def bringup_arguments(**more):
    parameters = temporary_yaml(stock_parameters())
    return {"params_file": parameters, "use_localization": False, "use_composition": False, **more}


def navigate(rig, goal, **fields):
    return rig.send_goal(NavigateToPose, "navigate_to_pose", pose=stamped(*goal), **fields)


def navigate_through(rig, points, **fields):
    poses = [stamped(*point) for point in points]
    if hasattr(goals := NavigateThroughPoses.Goal().poses, "goals"):  # From Kilted on
        poses = type(goals)(goals=poses)
    return rig.send_goal(NavigateThroughPoses, "navigate_through_poses", poses=poses, **fields)


def assert_arrives(rig, handle, goal):
    eventually(lambda: math.dist(rig.pose[:2], goal) < 0.35, TRIP_SECONDS)
    assert handle.reply().status == GoalStatus.STATUS_SUCCEEDED


def nearest_pass(rig, point):
    return np.hypot(*(np.array(rig.track)[:, :2] - point).T).min()


def plans_by_navfn(rig, name):
    """The goals that planner_server's action, under this name, has been given."""
    return rig.inbox(GoalStatusArray, f"{name}/_action/status", LATCHED).during(0.5)


class TestOurLaunchFile:
    @pytest.fixture(scope="class")
    def rig(self):
        arguments = bringup_arguments(namespace="amr1")
        with running("/amr1", ("astar_planner", "nav2.launch.py", arguments)) as rig:
            yield rig

    def test_the_stock_names_are_ours_and_planner_server_keeps_its_own(self, rig):
        def services(node):
            found = rig.node.get_service_names_and_types_by_node(node, "/amr1")
            return {name.removeprefix("/amr1/") for name, _ in found}

        stock = {name for name in PLANNER_INTERFACES if not name.endswith(("feedback", "status"))}
        eventually(lambda: {f"planner_server/{n}" for n in stock} <= services("planner_server"))
        assert not stock & services("planner_server")
        assert stock <= {
            name.removeprefix("/amr1/") for name, _ in rig.node.get_service_names_and_types()
        }
        listeners = rig.node.get_subscriptions_info_by_topic("/amr1/goal_pose")
        assert [each.node_name for each in listeners] == ["bt_navigator"]
        goal = rig.send_goal(ComputePathToPose, "compute_path_to_pose", goal=stamped(8, 3))
        assert goal.reply().result.path.poses[-1].pose.position.x == 8

    def test_an_obstacle_that_appears_is_avoided(self, rig):
        rig.teleport(1, 1)
        plans = rig.inbox(Path, "plan")
        handle = navigate(rig, (5.5, 1))
        assert all(abs(each.pose.position.y - 1) < 0.1 for each in plans.next().poses)
        rig.barrel = np.array([3.4, 1.0])
        assert_arrives(rig, handle, (5.5, 1))
        assert nearest_pass(rig, rig.barrel) > BARREL_RADIUS + 0.15
        assert not plans_by_navfn(rig, "planner_server/compute_path_to_pose")

    def test_it_navigates_through_poses(self, rig):
        rig.teleport(3, 3)
        assert_arrives(rig, navigate_through(rig, [(3.5, 5), (6.5, 4)]), (6.5, 4))
        assert nearest_pass(rig, (3.5, 5)) < 0.75
        assert not plans_by_navfn(rig, "planner_server/compute_path_through_poses")

    def test_a_blocked_goal_starts_nav2s_recoveries(self, rig):
        rig.teleport(2, 3)
        ticks = Inbox()
        rig.node.create_subscription(BehaviorTreeLog, "behavior_tree_log", ticks.put, 100)
        handle = navigate(rig, BLOCK_CENTRE)
        ticks.next(lambda log: any(event.node_name == "Spin" for event in log.event_log))
        eventually(lambda: abs(rig.pose[2]) > 1)
        assert "clear entirely the global_costmap" in rig.log()
        assert handle.cancel()
        assert handle.reply().status == GoalStatus.STATUS_CANCELED


@pytest.mark.skipif(standins.native_distro() != "jazzy", reason="the trees are Jazzy's")
def test_our_trees_use_the_planner_beside_an_untouched_nav2():
    trees = ROOT / "config" / "behavior_trees"
    with running(
        "/",
        ("astar_planner", "planner.launch.py", {"params_file": ROOT / "config" / "nav2.yaml"}),
        ("nav2_bringup", "bringup_launch.py", bringup_arguments()),
    ) as rig:
        handle = navigate(rig, (2.5, 3), behavior_tree=str(trees / "navigate_to_pose.xml"))
        assert_arrives(rig, handle, (2.5, 3))
        tree = str(trees / "navigate_through_poses.xml")
        assert_arrives(rig, navigate_through(rig, [(3, 4), (4, 5)], behavior_tree=tree), (4, 5))
        assert not plans_by_navfn(rig, "compute_path_to_pose")
        assert not plans_by_navfn(rig, "compute_path_through_poses")
