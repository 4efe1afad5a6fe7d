"""The Python object that the adapter calls."""

import math
import subprocess
import sys

import numpy as np
import pytest

from astar_planner import Costmap, Planner
from astar_planner.maps import LETHAL
from astar_planner.nav2 import PluginPlanner

CART = [(0.3, 0.2), (0.3, -0.2), (-0.3, -0.2), (-0.3, 0.2)]


@pytest.fixture
def create():
    """Makes a PluginPlanner, whose `lines` are what it has logged."""
    planners = []

    def make(**in_file):
        lines = []
        planners.append(PluginPlanner(in_file, {}, lambda _, text: lines.append(text)))
        planners[-1].lines = lines
        return planners[-1]

    yield make
    for planner in planners:
        planner.close()


def show(planner, costs):
    rows, cols = costs.shape
    planner.update(memoryview(costs.tobytes()), (rows, cols, 0.05, (0, 0)), (0, rows, 0, cols))


def plan(planner, start, goal, from_robot=False):
    poses, _ = planner.plan(start, [goal], from_robot, lambda: False, False)
    planner.report()
    return poses, planner.lines[-1]


def test_unused_keys_and_clashes_are_logged_once(create):
    planner = create(
        plugin="x",
        use_astar=True,
        footprint="[]",
        allow_unknown=False,
        unknown="cross",
        tolerance=1,
    )
    planner.change({"tolerance": 2})
    clash, unused = (line for line in planner.lines if not line.startswith("Planning for"))
    assert clash.startswith("allow_unknown is True, not False")
    assert unused.endswith("not used: footprint, use_astar")


def test_a_radius_robot_is_a_disc_and_any_other_has_its_padded_outline(create):
    planner = create()
    angles = np.arange(16) * math.tau / 16
    circle = 0.22 * np.column_stack([np.cos(angles), np.sin(angles)])
    planner.set_outline(circle.tolist(), (circle + 0.1 * np.sign(circle)).tolist())
    assert planner.lines[-1] == "Planning for a disc that turns on the spot"
    planner.set_outline((circle * (2, 1)).tolist(), (circle * (2, 1)).tolist())
    assert "outline of 0.88 x 0.44 m" in planner.lines[-1]
    planner.set_outline(CART, np.multiply(CART, 2).tolist())
    planner.change({"minimum_turning_radius": 1, "allow_reversing": True})
    assert "outline of 1.20 x 0.80 m" in planner.lines[-1]
    assert planner.lines[-1].endswith("turning radius of 1 m and may reverse")


def test_only_a_request_from_the_robot_keeps_its_route(create):
    costs = np.zeros((100, 200), np.uint8)
    costs[40:60, 90:110] = LETHAL
    planner = create()
    show(planner, costs)
    above, below, goal = (1, 2.6, 0), (1, 2.4, 0), (9, 2.5, 0)
    assert plan(planner, above, goal, from_robot=True)[0][:, 1].max() > 2.9

    poses, summary = plan(planner, below, goal)
    assert poses[:, 1].min() < 2.1 and "bound 1.000" in summary
    assert np.allclose(poses[-1], Planner(Costmap(costs)).plan(below, goal).poses[-1])
    poses, summary = plan(planner, below, goal, from_robot=True)
    assert poses[:, 1].max() > 2.9 and "bound 1.000" not in summary


def test_it_loads_no_ros():
    program = "import sys, astar_planner.nav2; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"rclpy", "astar_planner.ros"} & set(loaded)
