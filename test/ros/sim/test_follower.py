"""The simulated robot's motion, with no ROS involved."""

import math

import numpy as np
import pytest

from astar_planner.ros.sim.follower import Follower

SPEED, TURN_RATE = 1.0, 2.0


def line(x0, x1, yaw=0.0):
    return np.column_stack([np.linspace(x0, x1, 41), np.zeros(41), np.full(41, yaw)])


def spin(x, yaws):
    return np.array([(x, 0, yaw) for yaw in yaws])


def arcs(start, *pieces):
    """Poses along (metres, curvature) pieces; negative metres are driven backwards."""
    poses = [start]
    for metres, curvature in pieces:
        for step in [metres / 20] * 20:
            x, y, yaw = poses[-1]
            middle = yaw + step * curvature / 2
            x, y = x + step * math.cos(middle), y + step * math.sin(middle)
            poses.append((x, y, yaw + step * curvature))
    return np.array(poses)


def drive(follower, tick=0.005):
    """Each tick's signed metres and radians, checked against the limits and for skidding."""
    steps = []
    while True:
        x, y, yaw = follower.pose
        driven, turned = follower.advance(tick, SPEED, TURN_RATE)
        if (x, y, yaw) == follower.pose:
            return np.array(steps)
        dx, dy = follower.pose[0] - x, follower.pose[1] - y
        assert math.hypot(dx, dy) <= SPEED * tick + 1e-9
        assert abs(turned) <= TURN_RATE * tick + 1e-9
        assert abs(dy * math.cos(yaw) - dx * math.sin(yaw)) <= 0.3 * SPEED * tick
        steps.append((driven, turned))


@pytest.mark.parametrize("seed", range(5))
def test_whatever_the_yaws_it_obeys_its_limits_and_ends_on_the_last_pose(seed):
    rng = np.random.default_rng(seed)
    directions = np.cumsum(rng.normal(0, 0.2, 40))
    poses = np.cumsum(0.05 * np.column_stack([np.cos(directions), np.sin(directions)]), 0)
    poses = np.column_stack([poses, rng.uniform(-3, 3, 40) if seed % 2 else directions])
    follower = Follower(*poses[0, :2], 3.0)
    follower.follow(poses)
    drive(follower)
    assert follower.pose == tuple(poses[-1])


def test_a_three_point_turn_is_driven_in_its_gears_with_no_spin():
    poses = arcs((0, 0, 0), (1, 1), (-1, -1), (1, 1))
    follower = Follower(0, 0, 0)
    follower.follow(poses)
    driven, turned = drive(follower).T
    assert follower.pose == tuple(poses[-1])
    assert driven[driven < 0].sum() == pytest.approx(-1, abs=0.02)
    assert np.sort(np.abs(turned) - np.abs(driven))[-3] < 1e-4  # A tick may span each cusp.


def test_a_spin_goes_the_way_that_the_path_says_and_resumes_where_the_robot_is():
    poses = np.vstack([spin(0, np.linspace(0, -1.5 * math.pi, 25)), [(0, 0.05, math.pi / 2)]])
    for done in (0, 1):
        follower = Follower(0, 0, -done)
        follower.follow(poses)
        turned = drive(follower)[:, 1]
        assert turned.sum() == pytest.approx(done - 1.5 * math.pi) and turned.max() < 1e-9


def test_an_empty_path_stops_it():
    follower = Follower(0.0, 0.0, 0.0)
    follower.follow(line(0, 2))
    follower.advance(0.5, SPEED, TURN_RATE)
    follower.follow(np.empty((0, 3)))
    assert follower.advance(5, SPEED, TURN_RATE) == (0, 0)
    assert follower.pose[0] == pytest.approx(0.5)


@pytest.mark.parametrize("gear", [1, -1])
def test_it_does_not_go_back_to_the_start_of_a_path_planned_a_moment_ago(gear):
    follower = Follower(0.33 * gear, 0.0, 0.0)
    follower.follow(line(0, 2 * gear))
    assert follower.advance(1, SPEED, TURN_RATE) == pytest.approx((gear, 0))


def test_it_drives_the_whole_of_a_tour_that_returns_to_where_it_stands():
    follower = Follower(0.01, 0.0, 0.0)
    follower.follow(np.vstack([line(0, 2), line(2, 0.01, math.pi)[1:]]))
    assert follower.advance(60, SPEED, TURN_RATE)[0] == pytest.approx(2 * 1.99)


def test_a_path_of_one_pose_turns_it_on_the_spot():
    follower = Follower(1.0, 1.0, 0.0)
    follower.follow(np.array([[1.0, 1.0, -2.0]]))
    assert follower.advance(5, SPEED, TURN_RATE) == pytest.approx((0, -2))
