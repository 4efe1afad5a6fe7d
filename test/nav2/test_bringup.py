"""All of Nav2 driving by our plans, in its loopback simulation, through nav2.launch.py."""

import json
import math
import os
import re

import cv2
import numpy as np
import pytest
import yaml

from astar_planner.maps import LETHAL
from benchmarks.nav2 import building

if not building.has_package("nav2_loopback_sim") or os.environ.get("ROS_DISTRO") != "jazzy":
    pytest.skip("needs a sourced Jazzy Nav2, with its loopback simulation", allow_module_level=True)

import shapely
from action_msgs.msg import GoalStatus
from ament_index_python import get_package_share_path
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav2.serving import room, stamped
from nav2_msgs.action import NavigateThroughPoses, NavigateToPose
from rclpy.action import ActionClient

from astar_planner.ros.messages import pose_values
from benchmarks.nav2.session import Session

pytestmark = pytest.mark.usefixtures("plugin")
LAUNCH = "ros2", "launch", building.ROOT / "launch/nav2.launch.py"
BODY = [[0.6, 0.25], [0.6, -0.25], [-0.3, -0.25], [-0.3, 0.25]]
DISC = shapely.Point(0, 0).buffer(0.22).exterior.coords


def stock_parameters(planner=(), controller=(), footprint=None):
    """Nav2's own file, made lighter and more patient for a busy test machine."""
    path = get_package_share_path("nav2_bringup") / "params/nav2_params.yaml"
    tree = yaml.safe_load(path.read_bytes())
    tree["bt_navigator"]["ros__parameters"].update(
        default_server_timeout=1000, wait_for_service_timeout=10000, bt_loop_duration=50
    )
    tree["local_costmap"]["local_costmap"]["ros__parameters"]["transform_tolerance"] = 5.0
    tree["loopback_simulator"]["ros__parameters"].update(
        update_duration=0.04, scan_range_max=3.0, scan_angle_increment=0.1
    )
    tree["planner_server"]["ros__parameters"]["GridBased"].update(planner)
    tree["controller_server"]["ros__parameters"]["FollowPath"] = {
        "plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController",
        "transform_tolerance": 5.0,
        "lookahead_dist": 0.4,
        **dict(controller),
    }
    for name in ("global_costmap", "local_costmap") if footprint else ():
        tree[name][name]["ros__parameters"]["footprint"] = json.dumps(footprint)
    return tree


class Simulation(Session):
    def __init__(self, parameters, costs, pose, composed=True):
        super().__init__()
        rows, cols = np.nonzero(costs == LETHAL)
        self._walls = shapely.union_all(shapely.box(cols, rows, cols + 1, rows + 1))
        cv2.imwrite(str(self.folder / "map.pgm"), 254 - costs[::-1])
        about = {"image": "map.pgm", "resolution": 0.05, "origin": [0.0, 0.0, 0.0], "negate": 0}
        about |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
        self.link(("base_footprint", "base_link", (0, 0, 0)), ("base_link", "base_scan", (0, 0, 0)))
        self.start(
            *LAUNCH,
            "bringup:=tb3_loopback_simulation.launch.py",
            f"map:={self.save('map.yaml', about)}",
            f"params_file:={self.save('parameters.yaml', parameters)}",
            f"use_composition:={composed}",
            "use_rviz:=False",
            "use_robot_state_pub:=False",
        )
        self._first_pose = pose

    def start_up(self):
        message = PoseWithCovarianceStamped(header=stamped(self._first_pose).header)
        message.pose.pose = stamped(self._first_pose).pose
        publisher = self.node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
        timer = self.node.create_timer(0.5, lambda: publisher.publish(message))
        self.logs("Received initial pose")
        timer.cancel()
        self.logs("[lifecycle_manager_navigation]: \x1b[34m\x1b[1mManaged nodes are active")

    def drive(self, body, *goals):
        """The poses on the way, once the robot has arrived without touching a wall."""
        if len(goals) == 1:
            client = ActionClient(self.node, NavigateToPose, "navigate_to_pose")
            goal = NavigateToPose.Goal(pose=stamped(goals[0]))
        else:
            client = ActionClient(self.node, NavigateThroughPoses, "navigate_through_poses")
            goal = NavigateThroughPoses.Goal(poses=list(map(stamped, goals)))
        self.until(client.server_is_ready)
        reports = []
        handle = self.wait(client.send_goal_async(goal, lambda each: reports.append(each.feedback)))
        assert self.wait(handle.get_result_async()).status == GoalStatus.STATUS_SUCCEEDED, self.log
        client.destroy()
        assert reports[-1].number_of_recoveries == 0, self.log
        track = np.array([pose_values(each.current_pose.pose) for each in reports])
        assert math.dist(track[-1, :2], goals[-1][:2]) < 0.35
        for x, y, yaw in track:
            turn = [[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]]
            corners = np.add(np.dot(body, turn), (x, y)) / 0.05
            assert not self._walls.intersects(shapely.Polygon(corners))
        return track


@pytest.mark.parametrize("composed", [True, False])
def test_a_disc_navigates_to_a_pose_and_through_poses(composed):
    with Simulation(stock_parameters(), room().costs, (3.5, 2.5, 0), composed) as simulation:
        simulation.start_up()
        simulation.drive(DISC, (6.5, 2.5, 0))
        track = simulation.drive(DISC, (7.5, 4, math.pi), (5, 4, math.pi))
        assert np.hypot(*(track[:, :2] - (7.5, 4)).T).min() < 0.75
        assert simulation.stop() == 0
        assert "Planning for a disc" in simulation.log and "bound 1.0" in simulation.log
        # The full container often crashes on Ctrl-C, whatever its planner.
        assert composed or re.search(
            r"planner_server-\d+\]: process has finished cleanly", simulation.log
        )


def test_a_cart_lines_up_with_a_door():
    costs = np.zeros((100, 200), np.uint8)
    costs[:40, 100:102] = costs[60:, 100:102] = LETHAL
    with Simulation(stock_parameters(footprint=BODY), costs, (3.8, 0.8, 1.57)) as simulation:
        simulation.start_up()
        simulation.drive(BODY, (7, 2.5, 0))
        assert "Planning for an outline of 0.92 x 0.52 m" in simulation.log


def test_a_car_backs_out_of_a_bay_and_drives_off():
    costs = np.zeros((140, 200), np.uint8)
    costs[:30] = LETHAL
    costs[2:30, 86:114] = 0
    car = {"motion_model_for_search": "REEDS_SHEPP", "minimum_turning_radius": 1.0}
    controller = {"allow_reversing": True, "use_rotate_to_heading": False}
    with Simulation(stock_parameters(car, controller, BODY), costs, (5, 1.2, -1.57)) as simulation:
        simulation.start_up()
        track = simulation.drive(BODY, (9, 3.5, 0))
    steps = np.diff(track[:, :2], axis=0)
    ahead = steps[:, 0] * np.cos(track[1:, 2]) + steps[:, 1] * np.sin(track[1:, 2])
    assert ahead[ahead < 0].sum() < -1 and ahead[ahead > 0].sum() > 2


def test_the_launch_stops_if_there_is_nothing_to_swap_and_says_where_old_settings_go():
    with Session() as session:
        file = session.save("old.yaml", {"astar_planner": {"ros__parameters": {"smooth": False}}})
        session.start(*LAUNCH, "bringup:=navigation_launch.py", f"params_file:={file}")
        assert session.process.wait(60) != 0
        assert "Move smooth into" in session.log and "no GridBased plugin" in session.log
