"""A robot's hardware and map for a real Nav2 to drive: wheels, TF, a laser and a room."""

import math
import os
import signal
import subprocess
import threading
from contextlib import contextmanager

import numpy as np
import yaml
from ament_index_python.packages import get_package_share_path
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from ros import scenes, standins
from ros.harness import PATIENCE, PlannerClient, eventually, grid_message
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from astar_planner.ros.messages import LATCHED, pose_message

TICK = 0.04
BEAMS = np.linspace(-math.pi, math.pi, 240, endpoint=False)
BARREL_RADIUS = 0.3


def stock_parameters():
    """Nav2's own file, with a lighter controller and more patience, for a busy test machine."""
    path = get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml"
    parameters = yaml.safe_load(path.read_bytes())
    parameters["controller_server"]["ros__parameters"]["FollowPath"] = {
        "plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController",
        "transform_tolerance": 1.0,
    }
    parameters["bt_navigator"]["ros__parameters"]["default_server_timeout"] = 1000
    approach = parameters["collision_monitor"]["ros__parameters"]["FootprintApproach"]
    approach["footprint_topic"] = approach["footprint_topic"].lstrip("/")
    return parameters


@contextmanager
def ros2_launch(log, package, file, **arguments):
    command = ["ros2", "launch", package, file, *(f"{k}:={v}" for k, v in arguments.items())]
    with log.open("ab") as output:
        launch = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(launch.pid, signal.SIGINT)
        try:
            launch.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(launch.pid, signal.SIGKILL)
            launch.wait()


class Rig(PlannerClient):
    """The room has a solid block at its centre. Only the laser knows of `barrel`."""

    def __init__(self, context, namespace):
        super().__init__(context, namespace)
        self._lock = threading.Lock()
        self._reset(*scenes.WEST)
        publisher = self.node.create_publisher
        room = scenes.room()
        room[45:75, 85:115] = 100
        publisher(OccupancyGrid, "map", LATCHED).publish(grid_message(room))
        # Nav2's stock parameters name some of these from the root.
        self._lasers = [publisher(LaserScan, name, 10) for name in _both("scan", namespace)]
        self._odometers = [publisher(Odometry, name, 10) for name in _both("odom", namespace)]
        self._tf = publisher(TFMessage, "tf", 100)
        plain = standins.native_distro() in ("humble", "jazzy")
        self.node.create_subscription(Twist if plain else TwistStamped, "cmd_vel", self._drive, 1)
        self.node.create_timer(TICK, self._step)

    def teleport(self, x, y):
        """Returns once TF has had time to tell everyone, or a plan could start at the old place."""
        self._reset(x, y)
        eventually(lambda: len(self.track) * TICK > 0.5)

    def _reset(self, x, y):
        with self._lock:
            self.pose, self.track, self.barrel = np.array([x, y, 0.0]), [], None
            self._twist = Twist()

    def _drive(self, message):
        self._twist = getattr(message, "twist", message)

    def _step(self):
        with self._lock:
            speed, yaw = self._twist.linear.x, self.pose[2]
            rates = speed * math.cos(yaw), speed * math.sin(yaw), self._twist.angular.z
            self.pose = self.pose + TICK * np.array(rates)
            self.track.append(self.pose)
        stamp = self.node.get_clock().now().to_msg()
        links = [
            _link(stamp, "map", "odom", (0, 0, 0)),
            _link(stamp, "odom", "base_footprint", self.pose),
            _link(stamp, "base_footprint", "base_link", (0, 0, 0)),
        ]
        self._tf.publish(TFMessage(transforms=links))
        odometry = Odometry(header=links[1].header, child_frame_id="base_footprint")
        odometry.pose.pose, odometry.twist.twist = pose_message(self.pose), self._twist
        for odometer in self._odometers:
            odometer.publish(odometry)
        if len(self.track) % 3 == 0:
            for laser in self._lasers:
                laser.publish(self._scan(stamp))

    def _scan(self, stamp):
        ranges = np.full(len(BEAMS), 9.0)
        if self.barrel is not None:
            dx, dy = self.barrel - self.pose[:2]
            along = dx * np.cos(BEAMS + self.pose[2]) + dy * np.sin(BEAMS + self.pose[2])
            depth = BARREL_RADIUS**2 - (dx * dx + dy * dy - along**2)
            hits = (depth > 0) & (along > 0)
            ranges[hits] = along[hits] - np.sqrt(depth[hits])
        scan = LaserScan(angle_min=BEAMS[0], angle_max=BEAMS[-1], range_max=10.0)
        scan.angle_increment, scan.ranges = BEAMS[1] - BEAMS[0], ranges.tolist()
        scan.header.stamp, scan.header.frame_id = stamp, "base_link"
        return scan


def _both(name, namespace):
    return {f"/{name}", f"{namespace.rstrip('/')}/{name}"}


def _link(stamp, parent, child, values):
    pose, link = pose_message(values), TransformStamped(child_frame_id=child)
    link.header.stamp, link.header.frame_id = stamp, parent
    link.transform.translation.x, link.transform.translation.y = pose.position.x, pose.position.y
    link.transform.rotation = pose.orientation
    return link
