"""A simulated robot that serves a map file, follows `plan` and knows exactly where it is."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import (
    Point32,
    PointStamped,
    PolygonStamped,
    PoseWithCovarianceStamped,
    TransformStamped,
)
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.clock import Clock, ClockType
from rclpy.time import Time
from rosgraph_msgs.msg import Clock as ClockMessage
from std_msgs.msg import Header

from astar_planner.errors import OptionError
from astar_planner.options import InflationOptions, OptionGroup, option
from astar_planner.polygons import checked_polygon, polygon_text
from astar_planner.ros.inputs.frames import tf2_ros
from astar_planner.ros.messages import (
    DEFAULT_FRAME,
    LATCHED,
    frame_of,
    occupancy_message,
    path_poses,
    pose_message,
    pose_values,
)
from astar_planner.ros.parameters import ConfigurableNode, Parameters
from astar_planner.ros.sim import WAREHOUSE
from astar_planner.ros.sim.follower import Follower
from astar_planner.ros.sim.scenario import open_spot
from astar_planner.ros.sim.world import Body, load_for_serving, with_box

_BASE_FRAME = "base_link"
_TICK_SECONDS = 0.02
# A clock that jumps, as when /clock first arrives, does not fling the robot down its path.
_LONGEST_STEP_SECONDS = 0.2


@dataclass(frozen=True)
class SetupOptions(OptionGroup):
    """Fixed at start-up."""

    map: str = option("", "Map YAML or Moving AI file; empty for the warehouse")
    start_x: float = option(math.nan, "Where the robot starts; NaN picks an open spot", unit="m")
    start_y: float = option(math.nan, "Where the robot starts; NaN picks an open spot", unit="m")
    start_yaw: float = option(0.0, "Its first heading", unit="rad", range=(-math.tau, math.tau))
    footprint: str = option("", "Its outline, as for the planner", convert=polygon_text)
    publish_clock: bool = option(False, "Publish /clock, counting from start-up")


@dataclass(frozen=True)
class MotionOptions(OptionGroup):
    speed: float = option(1.5, "Driving speed", unit="m/s", range=(0.001, 10_000))
    turn_rate: float = option(3.0, "Turning speed", unit="rad/s", range=(0.001, 10_000))
    box_size: float = option(1.0, "Side of a box dropped on the map", unit="m", range=(0, 1000))


class SimRobot(ConfigurableNode):
    def __init__(self) -> None:
        super().__init__("astar_sim_robot")
        self._options = Parameters(self, live=[MotionOptions], fixed=[SetupOptions])
        setup = self._options[SetupOptions]
        self._world = load_for_serving(setup.map or str(WAREHOUSE))
        self._body = Body(self._world, setup.footprint)
        self._corners = np.reshape(checked_polygon(setup.footprint), (-1, 2)) @ (1, 1j)
        self._follower = Follower(*self._starting_point(setup), setup.start_yaw)

        # First, so that a planner which has our map has also found our subscriptions.
        self.create_subscription(Path, "plan", self._on_plan, 1)
        self.create_subscription(PoseWithCovarianceStamped, "initialpose", self._on_placed, 1)
        self.create_subscription(PointStamped, "clicked_point", self._on_box, 10)
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self._outline = self.create_publisher(PolygonStamped, "footprint", 1)
        self._transforms = tf2_ros.TransformBroadcaster(self) if tf2_ros else None
        self._map = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._publish_map()

        self._stepped_at = self.get_clock().now()
        self.create_timer(_TICK_SECONDS, self._step)
        if setup.publish_clock:
            self._start_clock()
        self.get_logger().info("Standing at ({:.2f}, {:.2f})".format(*self._follower.pose))

    def _starting_point(self, setup: SetupOptions) -> tuple[float, float]:
        x, y = setup.start_x, setup.start_y
        if math.isnan(x) and math.isnan(y):
            # Wide enough for the whole outline, whichever way it faces.
            radius = max([InflationOptions.robot_radius, *np.abs(self._corners)])
            return open_spot(self._world.inflated(robot_radius=radius))
        if self._world.cell_at(x, y) is None:
            raise OptionError(f"start_x and start_y must be on the map, not ({x:g}, {y:g})")
        return x, y

    def _start_clock(self) -> None:
        publisher, began = self.create_publisher(ClockMessage, "/clock", 1), time.monotonic_ns()

        def tick() -> None:
            now = Time(nanoseconds=time.monotonic_ns() - began)
            publisher.publish(ClockMessage(clock=now.to_msg()))

        self.create_timer(_TICK_SECONDS / 2, tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _on_plan(self, path: Path) -> None:
        poses = path_poses(path)
        if len(poses) and not self._usable("a path", path.header, poses):
            self._follower.stop()
            return
        self._follower.follow(poses)
        self._stop_if_blocked()

    def _on_placed(self, message: PoseWithCovarianceStamped) -> None:
        pose = pose_values(message.pose.pose)
        if self._usable("an initial pose", message.header, np.array([pose])):
            self._follower = Follower(*pose)
            self._publish_pose(0.0, 0.0)

    def _on_box(self, message: PointStamped) -> None:
        x, y = message.point.x, message.point.y
        if self._usable("a box", message.header, np.array([[x, y]])):
            self._world = with_box(self._world, x, y, self._options[MotionOptions].box_size)
            self._body = Body(self._world, self._options[SetupOptions].footprint)
            self._stop_if_blocked()
            self._publish_map()

    def _usable(self, what: str, header: Header, values: np.ndarray) -> bool:
        if frame_of(header) not in ("", DEFAULT_FRAME):
            problem = f"its frame is {header.frame_id!r}, not {DEFAULT_FRAME!r}"
        elif not np.isfinite(values).all():
            problem = "it is not finite"
        elif not all(self._world.cell_at(x, y) for x, y in values[:, :2].tolist()):
            problem = "it is off the map"
        else:
            return True
        self.get_logger().warning(f"Ignoring {what}: {problem}")
        return False

    def _stop_if_blocked(self) -> None:
        if self._body.collides(self._follower.route):
            self._follower.stop()
            self.get_logger().info("The path meets an obstacle; waiting for another")

    def _step(self) -> None:
        now = self.get_clock().now()
        seconds = min((now - self._stepped_at).nanoseconds / 1e9, _LONGEST_STEP_SECONDS)
        self._stepped_at = now
        if seconds > 0:
            motion = self._options[MotionOptions]
            driven, turned = self._follower.advance(seconds, motion.speed, motion.turn_rate)
            self._publish_pose(driven / seconds, turned / seconds)

    def _publish_pose(self, speed: float, turn_rate: float) -> None:
        pose = pose_message(self._follower.pose)
        odometry = Odometry(header=self._header(), child_frame_id=_BASE_FRAME)
        odometry.pose.pose = pose
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = speed, turn_rate
        if self._transforms:
            message = TransformStamped(header=odometry.header, child_frame_id=_BASE_FRAME)
            shift = message.transform.translation
            shift.x, shift.y = pose.position.x, pose.position.y
            message.transform.rotation = pose.orientation
            self._transforms.sendTransform(message)
        self._odometry.publish(odometry)
        if self._corners.size and self._outline.get_subscription_count():
            x, y, yaw = self._follower.pose
            corners = (complex(x, y) + self._corners * np.exp(1j * yaw)).tolist()
            outline = PolygonStamped(header=odometry.header)
            outline.polygon.points = [Point32(x=each.real, y=each.imag, z=0.06) for each in corners]
            self._outline.publish(outline)

    def _publish_map(self) -> None:
        self._map.publish(occupancy_message(self._world, self._header()))

    def _header(self) -> Header:
        return Header(frame_id=DEFAULT_FRAME, stamp=self.get_clock().now().to_msg())
