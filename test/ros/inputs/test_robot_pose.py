"""Where the robot is, by topic and by TF, in wall time and simulated time."""

import math

import pytest
from builtin_interfaces.msg import Time
from ros import scenes
from ros.harness import eventually, stamped
from ros.scenes import EAST, WEST
from rosgraph_msgs.msg import Clock

from astar_planner.ros.messages import path_poses


def start_of_a_new_plan(planner, plans):
    plans.during(0.05)
    planner.send_goal_pose(*EAST)
    poses = path_poses(plans.next())
    return tuple(poses[0, :2].round(6)) if len(poses) else None


@pytest.fixture
def simulated(start_planner):
    """A planner in the empty room, with its clock paused at 100 s, and its plans."""
    planner = start_planner(use_sim_time=True, transform_tolerance=0.1)
    planner.send_map(scenes.room())
    planner.publish("/clock", Clock(clock=Time(sec=100)))
    return planner, planner.plans()


def test_an_initial_pose_holds_until_a_newer_pose_arrives(simulated):
    planner, plans = simulated
    planner.place_robot(*WEST)
    planner.publish("/clock", Clock(clock=Time(sec=5000)))
    assert start_of_a_new_plan(planner, plans) == WEST
    planner.send_odometry(2, 2, stamp=Time(sec=5000))
    assert eventually(lambda: start_of_a_new_plan(planner, plans) == (2, 2))
    planner.place_robot(3, 3)
    assert eventually(lambda: start_of_a_new_plan(planner, plans) == (3, 3))


def test_odometry_ages_by_the_simulated_clock(simulated):
    planner, plans = simulated
    planner.place_robot(4, 4)
    planner.send_odometry(*WEST, stamp=Time(sec=99))
    planner.send_goal_pose(*EAST)
    assert plans.next(lambda path: path.poses).header.stamp == Time(sec=100)
    planner.publish("/clock", Clock(clock=Time(sec=110)))
    assert eventually(lambda: start_of_a_new_plan(planner, plans) is None)
    planner.logs("odometry is too old: 11.0 s")
    planner.send_odometry(2, 2, stamp=Time(sec=110))
    assert path_poses(plans.next())[0, :2] == pytest.approx((2, 2))


def test_odometry_in_another_frame_is_not_taken_for_the_maps(simulated):
    planner, plans = simulated
    planner.send_odometry(*WEST, frame="odom")
    assert start_of_a_new_plan(planner, plans) is None
    planner.logs("the robot's pose is in the frame 'odom'")


def test_tf_comes_before_the_topics_and_ages_too(simulated):
    pytest.importorskip("tf2_ros")
    planner, plans = simulated
    planner.place_robot(4, 4)
    planner.send_transform("map", "odom", (1, 1, math.pi / 2))
    planner.send_transform("odom", "base_link", (2, -1, 0), Time(sec=100))
    assert eventually(lambda: start_of_a_new_plan(planner, plans) == (2, 3))
    planner.publish("/clock", Clock(clock=Time(sec=110)))
    assert eventually(lambda: start_of_a_new_plan(planner, plans) is None)
    planner.logs("the transform from 'base_link' to 'map' is too old")
    planner.publish("/clock", Clock(clock=Time(sec=5)))

    def follows_the_restarted_simulation():
        planner.send_transform("odom", "base_link", (1, -1, 0), Time(sec=5))
        return start_of_a_new_plan(planner, plans) == (2, 2)

    assert eventually(follows_the_restarted_simulation)


def test_a_goal_in_a_moving_frame_is_transformed_once(simulated):
    pytest.importorskip("tf2_ros")
    planner, plans = simulated
    planner.send_transform("map", "base_link", (1, 1, math.pi / 2), Time(sec=99))
    eventually(lambda: len(planner.make_plan(WEST, (1, 0, 0, "base_link"))))
    planner.send_goal_pose(2, -8, 0.5, frame="base_link")
    goal = (*EAST, 0.5 + math.pi / 2)
    assert path_poses(plans.next())[-1] == pytest.approx(goal)
    planner.send_transform("map", "base_link", (2, 2, 0), Time(sec=100))
    eventually(lambda: planner.make_plan((0, 0, 0, "base_link"), EAST)[0, 0] == 2)
    planner.send_map(scenes.divided())
    poses = path_poses(plans.next())
    assert (poses[0, :2], poses[-1]) == (pytest.approx((2, 2)), pytest.approx(goal))

    earlier = stamped(1, 0, frame="base_link")
    earlier.header.stamp = Time(sec=99)
    planner.publish("goal_pose", earlier)
    assert path_poses(plans.next())[-1, :2] == pytest.approx((1, 2))


def test_unconnected_odometry_carries_the_robot_on_from_its_initial_pose(simulated):
    planner, plans = simulated
    planner.place_robot(4, 4)
    assert eventually(lambda: start_of_a_new_plan(planner, plans) == (4, 4))
    for _ in range(5):
        planner.send_odometry(50, 50, frame="odom")
        plans.during(0.1)
    assert start_of_a_new_plan(planner, plans) == (4, 4)
    planner.send_odometry(51, 48, frame="odom")
    assert eventually(lambda: start_of_a_new_plan(planner, plans) == (5, 2))


@pytest.mark.parametrize("seconds", [5, 99])
def test_a_pose_from_before_the_clock_jumped_back_is_refused(simulated, seconds):
    planner, plans = simulated
    planner.send_odometry(*WEST, stamp=Time(sec=100))
    assert eventually(lambda: start_of_a_new_plan(planner, plans) == WEST)
    planner.publish("/clock", Clock(clock=Time(sec=seconds)))
    assert eventually(lambda: start_of_a_new_plan(planner, plans) is None)
    planner.logs("the clock jumped back")
    planner.publish("/clock", Clock(clock=Time(sec=100)))
    assert start_of_a_new_plan(planner, plans) is None
    planner.send_odometry(2, 2, stamp=Time(sec=100))
    assert eventually(lambda: start_of_a_new_plan(planner, plans) == (2, 2))


def test_odometry_from_another_clock_is_refused(simulated):
    planner, plans = simulated
    planner.send_odometry(*WEST, stamp=Time(sec=5000))
    planner.logs("4900.0 s ahead of the clock")
    assert start_of_a_new_plan(planner, plans) is None
