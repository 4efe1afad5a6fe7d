"""Robots that are not round, through the node."""

import math

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid, Path
from ros import scenes
from ros.harness import eventually, stamped
from ros.scenes import EAST, WEST
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.ros.messages import LATCHED, path_poses


def cart(width):
    return str([[x, y * width / 2] for x, y in ((0.6, 1), (0.6, -1), (-0.6, -1), (-0.6, 1))])


def test_a_changed_outline_sets_the_inflation_and_applies_to_the_next_plan(start_planner):
    planner = start_planner(footprint=cart(0.5), robot_radius=2.0)
    plans = planner.plans()
    planner.send_map(scenes.divided(gap=slice(52, 68)))
    planner.place_robot(*WEST)
    planner.send_goal_pose(*EAST)
    assert scenes.is_straight(path_poses(plans.next()))
    costmap = planner.inbox(OccupancyGrid, "astar_planner/costmap", LATCHED).next()
    assert costmap.data[10 * 200 : 11 * 200].count(99) == 2 * 5
    assert planner.set_parameter("footprint", cart(1.0)).successful
    assert not len(planner.make_plan(WEST, EAST))
    assert not plans.next().poses
    refusal = planner.set_parameter("footprint", "[[0, 0], [1, 1], [1, 0], [0, 1]]")
    assert not refusal.successful and "cross itself" in refusal.reason


def test_an_obstacle_under_the_body_but_off_the_centre_line_is_noticed(start_planner):
    service = pytest.importorskip("nav2_msgs.srv").IsPathValid, "astar_planner/is_path_valid"
    planner = start_planner(footprint=cart(0.5))
    plans, cells = planner.plans(), scenes.room()
    planner.send_map(cells)
    planner.place_robot(*WEST)
    planner.send_goal_pose(*EAST)
    path = plans.next()
    assert planner.call(*service, path=path).is_valid
    cells[63, 190] = 100  # Under the nose at the goal, and 0.5 m from the path
    planner.send_map(cells)
    assert path_poses(plans.next())[-1] != pytest.approx((*EAST, 0))
    assert not planner.call(*service, path=path).is_valid
    sideways = Path(poses=[stamped(*EAST, math.pi / 2)])
    assert planner.call(*service, path=sideways).is_valid


def test_a_car_reverses_shows_it_and_has_not_arrived_until_it_faces_the_goal(start_planner):
    options = {"minimum_turning_radius": 1.0, "allow_reversing": True}
    planner = start_planner(footprint=cart(0.5), **options)
    plans, drawn = planner.plans(), planner.inbox(MarkerArray, "astar_planner/outlines")
    planner.send_map(scenes.room())
    planner.place_robot(5, 3)
    planner.send_goal_pose(4, 3)
    assert np.abs(path_poses(plans.next())[:, 2]).max() < 1e-6
    forwards, reversing = drawn.next().markers
    assert (forwards.action, reversing.action) == (Marker.DELETE, Marker.ADD)
    corners = np.array([(point.x, point.y) for point in reversing.points])
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx([3.4, 2.75, 5.6, 3.25])

    planner.send_goal_pose(5, 3, math.pi)
    plans.next()
    assert not plans.during(0.3) and "Goal reached" not in planner.log
    planner.place_robot(5, 3, math.pi)
    eventually(lambda: "Goal reached" in planner.log)
