"""Where a robot is along its path."""

import numpy as np
import pytest

from astar_planner.ros.polylines import first_pass


@pytest.mark.parametrize("count", [3, 9, 161])
@pytest.mark.parametrize("x", [0.0, 2.3, 5.1, 7.8])
def test_the_outward_leg_counts_even_when_the_return_leg_is_nearer(count, x):
    out, back = np.linspace((0, 0), (8, 0), count), np.linspace((8, 0.1), (0, 0.1), 161)
    assert first_pass(np.vstack([out, back]), (x, 0.06)) == np.abs(out[:, 0] - x).argmin()


def test_a_later_leg_counts_when_the_robot_is_clearly_on_it():
    corners = np.array([(0, 0), (4, 0), (4, 2), (2, 2), (0, 2)])
    assert first_pass(corners, (2.1, 1.9)) == 3


def test_a_turn_on_the_spot_lies_ahead_until_the_robot_has_left_its_place():
    points = np.array([(0, 0), (1, 0), (1, 0), (1, 0), (1, 1), (1, 2)])
    assert [first_pass(points, place) for place in [(0.9, 0), (1, 0.1), (1, 0.9)]] == [1, 1, 4]
    assert first_pass(points[1:4], (5, 5)) == 0
