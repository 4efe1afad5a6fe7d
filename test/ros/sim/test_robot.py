"""The simulated robot in its own process, with the test in the planner's place."""

import json
import math
from contextlib import ExitStack

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped, PolygonStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from PIL import Image
from ros.harness import PATIENCE, Client, eventually, stamped

from astar_planner.ros.messages import LATCHED, pose_values
from astar_planner.ros.sim.processes import NodeProcess, ros_arguments

PROGRAM = "astar_planner.ros.sim.robot"
START = (1.0, 3.0, 0.0)
CART = "[[0.2, 0.6], [0.2, -0.6], [-0.2, -0.6], [-0.2, 0.6]]"


@pytest.fixture
def percentages():
    """10 x 6 m, with every occupancy below a wall's along the lowest row."""
    cells = np.zeros((120, 200), np.uint8)
    cells[0, :65], cells[1, :2] = np.arange(65), (100, 255)
    return cells


@pytest.fixture
def robot(request, ros_context, tmp_path, percentages):
    Image.fromarray(percentages[::-1]).save(tmp_path / "room.png")
    settings = {"image": "room.png", "mode": "raw", "resolution": 0.05, "origin": [0, 0, 0]}
    settings.update(negate=0, free_thresh=0.2, occupied_thresh=0.65)
    (tmp_path / "room.yaml").write_text(json.dumps(settings))
    parameters = {"map": tmp_path / "room.yaml", "start_x": 1, "start_y": 3, "speed": 2}
    parameters.update(getattr(request, "param", {}))
    namespace = f"/{tmp_path.name}"
    with ExitStack() as cleanup:
        child = cleanup.enter_context(NodeProcess(PROGRAM, ros_arguments(namespace, parameters)))
        client = cleanup.enter_context(Client(ros_context, namespace, "astar_sim_robot"))
        client.child, client.odometry = child, client.inbox(Odometry, "odom")
        yield client
    assert child.process.returncode == 0


def eastwards(to, frame="map", y=3.0, yaw=1.0):
    path = Path(poses=[stamped(x, y, yaw) for x in np.linspace(1, to, 100)])
    path.header.frame_id = frame
    return path


def moving(message):
    return message.twist.twist.linear.x != 0


def resting_place(robot):
    robot.odometry.next(lambda message: not moving(message))
    (pose,) = {pose_values(each.pose.pose) for each in robot.odometry.during(0.4)}
    return pose


def test_it_serves_the_files_own_percentages(robot, percentages):
    grid = robot.inbox(OccupancyGrid, "map", LATCHED).next()
    assert grid.header.frame_id == "map"
    assert bytes(grid.data) == percentages.tobytes()


def test_it_follows_a_path_to_its_last_pose(robot):
    robot.publish("plan", eastwards(2.0))
    robot.odometry.next(lambda each: math.dist(pose_values(each.pose.pose), (2, 3, 1)) < 1e-9)
    assert resting_place(robot) == pytest.approx((2, 3, 1))


def test_an_empty_path_stops_it(robot):
    robot.publish("plan", eastwards(9.0))
    robot.odometry.next(moving)
    robot.publish("plan", Path())
    assert 1 < resting_place(robot)[0] < 9


def test_a_clicked_point_drops_a_box_that_it_does_not_drive_into(robot):
    maps = robot.inbox(OccupancyGrid, "map", LATCHED)
    boxes = robot.publisher(PointStamped, "clicked_point")
    robot.publish("plan", eastwards(9.5))
    robot.odometry.next(moving)
    boxes.publish(PointStamped(point=Point(x=8.5, y=3.0)))
    maps.next(lambda grid: grid.data[60 * 200 + 170] == 100)
    assert resting_place(robot)[0] < 8


@pytest.mark.parametrize("robot", [{"footprint": CART, "box_size": 0.0}], indirect=True)
def test_a_robot_with_an_outline_shows_it_and_stops_for_what_its_side_would_hit(robot):
    outline = robot.inbox(PolygonStamped, "footprint").next().polygon.points
    assert (outline[0].x, outline[0].y) == pytest.approx((1.2, 3.6))
    maps = robot.inbox(OccupancyGrid, "map", LATCHED)
    robot.publish("clicked_point", PointStamped(point=Point(x=5.02, y=3.52)))
    maps.next(lambda grid: grid.data[70 * 200 + 100] == 100)
    robot.publish("plan", eastwards(6.0, yaw=0.0))
    eventually(lambda: "meets an obstacle" in robot.child.log)
    assert resting_place(robot) == START
    robot.publish("plan", eastwards(0.5, yaw=0.0))
    robot.odometry.next(lambda message: message.twist.twist.linear.x < 0)
    assert resting_place(robot) == (0.5, 3, 0)


def test_it_refuses_paths_that_it_cannot_place(robot):
    refusals = {
        "its frame is 'odom'": eastwards(2.0, frame="odom"),
        "not finite": eastwards(2.0, y=math.nan),
        "off the map": eastwards(12.0),
    }
    for reason, path in refusals.items():
        robot.publish("plan", path)
        eventually(lambda reason=reason: reason in robot.child.log)
    assert resting_place(robot) == START


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [({"map": "absent.yaml"}, "absent.yaml"), ({"start_x": -5, "start_y": 1}, "on the map")],
)
def test_a_bad_start_is_explained(ros_context, parameters, cause):
    with NodeProcess(PROGRAM, ros_arguments("/lost", parameters)) as child:
        assert child.process.wait(PATIENCE) == 2
        assert cause in child.log
        assert "Traceback" not in child.log
