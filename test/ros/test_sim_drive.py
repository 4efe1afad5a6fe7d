"""The simulated robot's motion, with no ROS involved."""

import math

import numpy as np
import pytest

from astar_planner.ros.sim.drive import Drive

SPEED, TURN_RATE = 1.0, 2.0


def line(x0, x1, final_yaw=0.0):
    poses = np.zeros((41, 3))
    poses[:, 0] = np.linspace(x0, x1, 41)
    poses[-1, 2] = final_yaw
    return poses


@pytest.mark.parametrize("seed", range(5))
def test_it_obeys_its_limits_never_slips_sideways_and_ends_on_the_last_pose(seed):
    rng = np.random.default_rng(seed)
    headings = np.cumsum(rng.normal(0, 0.2, 80))
    poses = np.cumsum(0.05 * np.column_stack([np.cos(headings), np.sin(headings), headings]), 0)
    drive, tick = Drive(*poses[0, :2], 3.0), 0.002
    drive.follow(poses)
    for _ in range(10_000):
        x, y, yaw = drive.x, drive.y, drive.yaw
        driven, turned = drive.advance(tick, SPEED, TURN_RATE)
        dx, dy = drive.x - x, drive.y - y
        assert math.hypot(dx, dy) == pytest.approx(driven, abs=1e-6)
        assert driven <= SPEED * tick + 1e-9
        assert abs(turned) <= TURN_RATE * tick + 1e-9
        assert abs(dy * math.cos(yaw) - dx * math.sin(yaw)) <= driven * TURN_RATE * tick + 1e-9
    assert (drive.x, drive.y) == tuple(poses[-1, :2])
    assert math.remainder(drive.yaw - poses[-1, 2], math.tau) == pytest.approx(0, abs=1e-9)


def test_an_empty_path_stops_it():
    drive = Drive(0.0, 0.0, 0.0)
    drive.follow(line(0, 2, final_yaw=1.0))
    drive.advance(0.5, SPEED, TURN_RATE)
    drive.follow(np.empty((0, 3)))
    assert drive.advance(5, SPEED, TURN_RATE) == (0, 0)
    assert drive.x == pytest.approx(0.5)


def test_it_does_not_go_back_to_the_start_of_a_path_planned_a_moment_ago():
    drive = Drive(0.33, 0.0, 0.0)
    drive.follow(line(0, 2))
    assert drive.advance(1, SPEED, TURN_RATE) == pytest.approx((1, 0))


def test_it_drives_the_whole_of_a_tour_that_returns_to_where_it_stands():
    drive = Drive(0.01, 0.0, 0.0)
    drive.follow(np.vstack([line(0, 2), line(2, 0.01)[1:]]))
    driven, _ = drive.advance(60, SPEED, TURN_RATE)
    assert driven == pytest.approx(2 * 1.99)


def test_a_path_of_one_pose_turns_it_on_the_spot():
    drive = Drive(1.0, 1.0, 0.0)
    drive.follow(np.array([[1.0, 1.0, -2.0]]))
    assert drive.advance(5, SPEED, TURN_RATE) == pytest.approx((0, -2))
