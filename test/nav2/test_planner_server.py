"""The plugin in a real planner_server."""

import json
import os
import time

import numpy as np
import pytest

from astar_planner import Costmap
from astar_planner.maps import LETHAL, UNKNOWN
from benchmarks.nav2 import building

if not building.has_package("nav2_planner") or os.environ.get("ROS_DISTRO") == "humble":
    pytest.skip("needs a sourced Nav2, from Jazzy on", allow_module_level=True)

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point32, Polygon
from nav2.serving import EAST, WEST, Server, room
from nav2_msgs.action import ComputePathToPose
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import GridCells
from rclpy import Future

from benchmarks.nav2.server import NAVFN, OURS

pytestmark = pytest.mark.usefixtures("plugin")
CODES = ComputePathToPose.Result
CLEAR = ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap"


@pytest.fixture(scope="module")
def running(plugin):
    planners = {
        "NavFn": NAVFN,
        "GridBased": NAVFN | OURS | {"allow_unknown": True, "tolerance": 0},
        "Careful": OURS | {"allow_unknown": False},
    }
    with Server(planners, namespace="/amr1") as server:
        server.start_up(room())
        yield server
        assert server.stop() == 0


@pytest.fixture
def server(running):
    running.show_map(room())
    return running


def move_robot(server, pose):
    server.place_robot(pose)
    server.await_costmap_update()
    server.await_costmap_update()


def test_it_plans_beside_navfn_and_logs_the_bound(server):
    ours, navfn = (server.plan(WEST, (9, 2, 1), planner_id=n) for n in ("GridBased", "NavFn"))
    assert ours.status == navfn.status == GoalStatus.STATUS_SUCCEEDED
    assert np.allclose(ours.poses[0, :2], WEST[:2]) and np.allclose(ours.poses[-1], (9, 2, 1))
    assert server.log.count("GridBased: These parameters are not used: use_astar") == 1
    server.logs("bound 1.000")


def test_each_instance_has_its_own_block_even_under_a_wildcard(server):
    server.show_map(room(gaps=UNKNOWN))
    assert server.plan(WEST, EAST).code == CODES.NONE
    assert server.plan(WEST, EAST, planner_id="Careful").code == CODES.NO_VALID_PATH


def test_failures_have_nav2s_codes_and_our_messages(server):
    assert server.plan((-1, 1, 0), EAST).code == CODES.START_OUTSIDE_MAP
    assert server.plan(WEST, (11, 1, 0)).code == CODES.GOAL_OUTSIDE_MAP
    assert server.plan((5, 2.5, 0), EAST).code == CODES.START_OCCUPIED
    assert server.plan(WEST, (5, 2.5, 0)).code == CODES.GOAL_OCCUPIED
    assert server.plan(WEST, (float("nan"), 1, 0)).code == CODES.UNKNOWN


def test_a_partial_path_leads_up_to_a_sealed_wall_once_allowed(server):
    server.show_map(room(gaps=LETHAL))
    assert server.plan(WEST, EAST, planner_id="Careful").code == CODES.NO_VALID_PATH
    assert server.set("Careful.allow_partial", True).successful
    assert 4 < server.plan(WEST, EAST, planner_id="Careful").poses[-1, 0] < 4.75
    server.logs("the path is partial")
    server.set("Careful.allow_partial", False)


def test_only_requests_from_the_robot_keep_their_routes(server):
    def sides(poses):
        """On which side of the block each pass goes."""
        beside = poses[np.flatnonzero(np.diff(poses[:, 0] > 5))]
        return ["above" if y > 2.5 else "below" for y in beside[:, 1]]

    above, below = (1, 2.6, 0), (1, 2.4, 0)
    move_robot(server, above)
    assert sides(server.plan(None, EAST, above).poses) == ["above", "above"]
    assert sides(server.plan(below, EAST, below).poses) == ["below", "below"]
    move_robot(server, below)
    assert sides(server.plan(None, EAST, below).poses) == ["above", "above"]
    assert sides(server.plan(EAST, below).poses) == ["below"]


def test_expanded_cells_go_to_a_listener(server):
    heard = Future()
    topic = "planner_server/GridBased/expanded"
    listener = server.node.create_subscription(GridCells, topic, heard.set_result, 1)
    for y in np.arange(1, 4, 0.1):
        if not heard.done():
            server.await_costmap_update()
            server.plan(WEST, (9, y, 0))
    server.node.destroy_subscription(listener)
    cells = server.wait(heard)
    assert cells.header.frame_id == "map" and cells.cell_width == pytest.approx(0.05)
    assert cells.cells and all(0 < cell.x < 10 and 0 < cell.y < 5 for cell in cells.cells)


def test_parameters_change_at_run_time_and_survive_a_reset():
    with Server({"GridBased": OURS | {"allow_unknown": True}}) as server:
        server.start_up(room(gaps=UNKNOWN))
        assert server.get("GridBased.cost_weight") == 2
        assert "from 0 to 100" in server.set("GridBased.cost_weight", -1.0).reason
        assert server.set("GridBased.cost_weight", 3).successful
        assert server.set("GridBased.allow_unknown", False).successful
        assert server.plan(WEST, EAST).code == CODES.NO_VALID_PATH
        server.until(lambda: server.get("GridBased.unknown") == "forbid")

        server.reset()
        server.start_up(room(gaps=UNKNOWN))
        assert server.get("GridBased.cost_weight") == 3
        assert server.plan(WEST, EAST).code == CODES.NO_VALID_PATH
        server.reset()
        server.start_up(room())
        assert server.plan(WEST, EAST).code == CODES.NONE


def test_no_plan_crosses_a_sealed_wall_while_the_costmap_is_being_cleared():
    with Server({"GridBased": OURS}, track_unknown_space=False, update_frequency=4.0) as server:
        server.start_up(room(gaps=LETHAL))
        for _ in range(3):
            server.call(*CLEAR)
            assert server.plan(WEST, EAST).code == CODES.NO_VALID_PATH
        # These clears land between the legs of a request, after the server's own check.
        legs = [(1, 1, 0), (3, 4, 0)] * 100
        for _ in range(3):
            handle = server.send(WEST, *legs, EAST)
            server.call(*CLEAR)
            assert server.answer(handle).status == GoalStatus.STATUS_ABORTED
            server.await_costmap_update()


def test_a_running_search_can_be_cancelled_or_time_out():
    block = OURS | {"heuristic": "zero", "jump": False}
    with Server({"GridBased": block}, update_frequency=1.0) as server:
        server.start_up(Costmap(np.zeros((2500, 2500), np.uint8)))
        handle = server.send(WEST, (120, 120, 0))
        time.sleep(0.05)
        server.wait(handle.cancel_goal_async())
        assert server.answer(handle).status == GoalStatus.STATUS_CANCELED
        server.set("GridBased.max_planning_time", 0.001)
        assert server.plan(WEST, (120, 120, 0)).code == CODES.TIMEOUT


def test_the_next_plan_uses_an_outline_that_has_just_been_published():
    costs = np.zeros((100, 200), np.uint8)
    costs[:42, 100] = costs[58:, 100] = LETHAL  # A door of 0.8 m
    with Server({"GridBased": OURS}) as server:
        outlines = server.node.create_publisher(Polygon, "global_costmap/footprint", 1)
        server.start_up(Costmap(costs))
        assert server.plan(WEST, EAST).code == CODES.NONE
        # The nose keeps the inscribed radius small, so only the outline can tell.
        for side, code in ((0.25, CODES.NONE), (0.5, CODES.NO_VALID_PATH)):
            corners = [(0.2, side), (0.2, -side), (-0.9, -side), (-0.9, side)]
            outlines.publish(Polygon(points=[Point32(x=x, y=y) for x, y in corners]))
            server.await_costmap_update()
            assert server.plan((2, 2.5, 0), EAST).code == code


def test_a_motion_that_it_cannot_plan_fails_configure_with_the_reason(tmp_path):
    path = tmp_path / "omni.json"
    path.write_text(json.dumps({"lattice_metadata": {"motion_model": "omni", "turning_radius": 1}}))
    with Server({"First": OURS, "GridBased": OURS | {"lattice_filepath": str(path)}}) as server:
        assert not server.transition("configure")
        assert "never moves a robot sideways" in server.log
        assert server.stop() == 0
