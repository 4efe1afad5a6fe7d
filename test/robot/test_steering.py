import math

import numpy as np
import pytest
from outlines import wrapped

from astar_planner.robot.steering import Steering


def end_of(start, curve):
    x, y, yaw = start
    for length, turn in curve:
        chord = length * np.sinc(turn / math.tau)
        x, y = x + chord * math.cos(yaw + turn / 2), y + chord * math.sin(yaw + turn / 2)
        yaw += turn
    return x, y, yaw


def length_of(curve):
    return sum(abs(length) for length, _ in curve)


def pairs(count):
    random = np.random.default_rng(3)
    for scale in np.geomspace(3, 100, count):
        yield [tuple(random.uniform(-1, 1, 3) * (scale, scale, math.pi)) for _ in range(2)]


@pytest.mark.parametrize("radius", [0, 20])
@pytest.mark.parametrize("reverses", [False, True])
def test_every_curve_reaches_its_goal_within_the_robots_limits(radius, reverses):
    steering = Steering(radius, 10, reverses, 2)
    for start, goal in pairs(150):
        curves = steering.curves(start, goal)
        assert curves
        for curve in curves:
            x, y, yaw = end_of(start, curve)
            assert math.dist((x, y), goal[:2]) + abs(wrapped(yaw - goal[2])) < 1e-6
            assert all(abs(turn) * radius <= abs(length) + 1e-9 for length, turn in curve)
            assert reverses or all(length >= 0 for length, _ in curve)


def test_the_shortest_curve_is_as_short_as_another_reeds_shepp_solvers(rsplan):
    steering = Steering(20, 10, True, 2)
    for start, goal in pairs(300):
        expected = rsplan.path(start, goal, 20, 0, 1000, length_tolerance=0).total_length
        assert min(map(length_of, steering.curves(start, goal))) == pytest.approx(
            expected, abs=1e-2
        )


@pytest.mark.parametrize(
    ("goal", "length"),
    [
        ((0, 0, 0), 0),
        ((30, 0, 0), 30),
        ((20, 20, math.pi / 2), 10 * math.pi),
        ((0, -40, math.pi), 20 * math.pi),
        ((40, 40, 0), 20 * math.pi),
        ((0, 0, math.pi), 20 * 7 * math.pi / 3),
    ],
)
def test_a_goal_exactly_on_a_turning_circle_needs_no_extra_loop(goal, length):
    for yaw in np.linspace(0, 6, 13):
        cos, sin = math.cos(yaw), math.sin(yaw)
        x, y = 700 + goal[0] * cos - goal[1] * sin, 900 + goal[0] * sin + goal[1] * cos
        curves = Steering(20, 10, False, 2).curves((700, 900, yaw), (x, y, yaw + goal[2]))
        assert min(map(length_of, curves)) == pytest.approx(length, abs=1e-4)
