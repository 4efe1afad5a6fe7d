"""Our shortcuts round rclpy's messages, against rclpy's own serializer."""

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from nav_msgs.msg import GridCells, Path
from rclpy.clock import Clock
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from astar_planner import Costmap
from astar_planner.ros.inputs.grids import ReceivedGrid
from astar_planner.ros.interfaces.reply_paths import ReplyPaths
from astar_planner.ros.interfaces.serialized import cells_bytes, path_bytes
from astar_planner.ros.messages import occupancy_message, yaw_of

STAMP = Time(sec=1_700_000_000, nanosec=123)
NANOSECONDS = 1_700_000_000_000_000_123
FRAMES = [*("robot/map"[:length] for length in range(10)), "carte/étage"]


def random_poses(count, seed=0):
    return np.random.default_rng(seed).uniform(-3, 3, (count, 3))


def plain_path(poses, frame):
    path = Path(header=Header(frame_id=frame, stamp=STAMP))
    halves = poses[:, 2] / 2
    for x, y, z, w in np.column_stack([poses[:, :2], np.sin(halves), np.cos(halves)]).tolist():
        pose = PoseStamped(header=Header(frame_id=frame))
        pose.pose.position, pose.pose.orientation = Point(x=x, y=y), Quaternion(z=z, w=w)
        path.poses.append(pose)
    return path


@pytest.mark.parametrize("count", [0, 1, 2, 17])
def test_path_bytes_are_what_rclpy_would_send(count):
    for frame in FRAMES:
        poses = random_poses(count)
        data, expected = path_bytes(poses, frame, NANOSECONDS), plain_path(poses, frame)
        assert deserialize_message(data, Path) == expected
        assert len(data) == len(serialize_message(expected))


@pytest.mark.parametrize("count", [0, 1, 17])
def test_cell_bytes_are_what_rclpy_would_send(count):
    for frame in FRAMES:
        centres = random_poses(count)[:, :2]
        expected = GridCells(
            header=Header(frame_id=frame, stamp=STAMP),
            cell_width=0.25,
            cell_height=0.25,
            cells=[Point(x=x, y=y) for x, y in centres.tolist()],
        )
        data = cells_bytes(centres, 0.25, frame, NANOSECONDS)
        assert deserialize_message(data, GridCells) == expected
        assert len(data) == len(serialize_message(expected))


def test_stored_replies_serialize_as_plain_paths_in_any_order():
    replies = [(random_poses(count, count), f"f{count}", Path()) for count in (40, 0, 2100, 7)]
    paths = ReplyPaths(Clock())
    for poses, frame, path in replies:
        paths.fill(path, poses, frame)
        path.header.stamp = STAMP
    for poses, frame, path in [*replies, replies[0]]:
        assert deserialize_message(serialize_message(path), Path) == plain_path(poses, frame)


def test_a_grid_keeps_its_geometry_over_the_wire():
    costmap = Costmap([[0, 253, 254], [255, 252, 1]], 0.05, (-1.5, 2.0, 0.5))
    message = occupancy_message(costmap, Header(frame_id="/map"))
    grid = ReceivedGrid.of(deserialize_message(serialize_message(message), type(message)))
    assert grid.values.view(np.int8).tolist() == [[0, 99, 100], [-1, 98, 1]]
    assert (grid.geometry.resolution, grid.frame) == (0.05, "map")
    assert grid.geometry.origin == pytest.approx(costmap.origin)


def test_quaternions_as_people_type_them():
    assert yaw_of(Quaternion(w=0.0)) == 0
    assert yaw_of(Quaternion(z=1.0, w=1.0)) == pytest.approx(np.pi / 2)
