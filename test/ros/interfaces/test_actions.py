"""Nav2's actions and `is_path_valid`, in the field layout of this run's nav2_msgs."""

import math
import signal

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from nav_msgs.msg import Path
from ros import scenes, standins
from ros.harness import PATIENCE, eventually, goals_field, stamped
from ros.scenes import EAST, WEST

from astar_planner.ros.messages import nanoseconds, path_poses

actions = pytest.importorskip("nav2_msgs.action", reason=f"needs {standins.missing_tools()}")
IsPathValid = pytest.importorskip("nav2_msgs.srv").IsPathValid
TO_POSE = (actions.ComputePathToPose, "astar_planner/compute_path_to_pose")
THROUGH_POSES = (actions.ComputePathThroughPoses, "astar_planner/compute_path_through_poses")


def since(distro):
    return standins.DISTROS.index(standins.layout()) >= standins.DISTROS.index(distro)


def to_pose(planner, goal, start=None, **fields):
    if start:
        fields.update(start=stamped(*start), use_start=True)
    return planner.send_goal(*TO_POSE, goal=stamped(*goal), **fields)


def through_poses(planner, goals, frame="map"):
    field = goals_field(THROUGH_POSES[0], goals, frame)
    return planner.send_goal(*THROUGH_POSES, goals=field, start=stamped(*WEST), use_start=True)


def success(handle):
    reply = handle.reply()
    assert reply.status == GoalStatus.STATUS_SUCCEEDED
    assert getattr(reply.result, "error_code", 0) == 0
    return reply.result


def assert_fails(handle, code, cause):
    reply = handle.reply()
    assert reply.status == GoalStatus.STATUS_ABORTED and not reply.result.path.poses
    assert nanoseconds(reply.result.planning_time) == 0
    if since("jazzy"):
        assert reply.result.error_code == code and cause in reply.result.error_msg


def validity(planner, path, **fields):
    return planner.call(IsPathValid, "astar_planner/is_path_valid", path=path, **fields)


def line(start, end, count=81):
    path = Path(poses=[stamped(*point) for point in np.linspace(start, end, count)])
    path.header.frame_id = "map"
    return path


def test_plans_from_the_robot_as_the_stock_tree_asks_and_only_then_keeps_its_route(start_planner):
    planner = start_planner()
    planner.send_map(scenes.pillar())
    planner.place_robot(*WEST)
    plans = planner.plans()
    result = success(to_pose(planner, (*EAST, 2.0), planner_id="GridBased"))
    poses = path_poses(result.path)
    assert (poses[0, :2], poses[-1]) == (pytest.approx(WEST), pytest.approx((*EAST, 2.0)))
    assert result.path.header.frame_id == "map" and nanoseconds(result.planning_time) > 0
    assert path_poses(plans.next()) == pytest.approx(poses)
    kept, fresh = set(), set()
    for replan in range(6):
        start = (2, 3 + 0.06 * (-1) ** replan)
        planner.place_robot(*start)

        def from_the_robot(start=start):
            poses = path_poses(success(to_pose(planner, (*EAST, 2.0))).path)
            return math.dist(poses[0, :2], start) < 1e-6 and [poses[:, 1].mean() > 3]

        kept.update(eventually(from_the_robot))
        given = path_poses(success(to_pose(planner, (*EAST, 2.0), start)).path)
        fresh.add(given[:, 1].mean() > 3)
    assert (len(kept), len(fresh)) == (1, 2)


def test_each_failure_has_nav2s_code_and_fails_alone(start_planner):
    planner = start_planner(map_timeout=0.1, transform_tolerance=0.1)
    assert_fails(to_pose(planner, EAST, WEST), 207, "waiting for a map")
    planner.send_map(scenes.sealed())
    planner.logs("Planning on")
    assert_fails(to_pose(planner, (math.nan, 3), WEST), 200, "finite")
    assert_fails(to_pose(planner, (2, 2), WEST, planner_id="Other"), 201, "'Other'")
    assert_fails(to_pose(planner, (2, 2)), 202, "no robot pose")
    assert_fails(to_pose(planner, (2, 2, 0, "nowhere"), WEST), 202, "'nowhere'")
    assert_fails(to_pose(planner, WEST, (-1, 3)), 203, "start")
    assert_fails(to_pose(planner, (11, 3), WEST), 204, "goal")
    assert_fails(to_pose(planner, WEST, (5, 3)), 205, "start")
    assert_fails(to_pose(planner, EAST, WEST), 208, "")
    planner.set_parameter("tolerance", 0.01)
    assert_fails(to_pose(planner, (5, 3), WEST), 208, "goal")
    planner.set_parameter("tolerance", 0.0)
    assert_fails(to_pose(planner, (5, 3), WEST), 206, "goal")
    assert_fails(through_poses(planner, []), 309, "")
    assert_fails(through_poses(planner, [(2, 2), (11, 3), (3, 3)]), 304, "waypoint 2 of 3")
    assert_fails(through_poses(planner, [(2, 2), (3, 3)], "nowhere"), 302, "waypoint 1 of 2")
    assert success(to_pose(planner, (2, 2), WEST)).path.poses


def test_waypoints_are_visited_in_order_with_no_doubled_joints(start_planner):
    planner = start_planner()
    planner.send_map(scenes.divided())
    goals = [EAST, (2.0, 1.0), (7.0, 1.0)]
    results = [success(through_poses(planner, goals))]
    if since("lyrical"):
        assert results[0].last_reached_index == results[0].ALL_GOALS
        viapoints = [stamped(*goal) for goal in goals[:-1]]
        results.append(success(to_pose(planner, goals[-1], WEST, viapoints=viapoints)))
    for result in results:
        points = path_poses(result.path)[:, :2]
        visits = [np.flatnonzero(np.isclose(points, goal).all(axis=1)).item() for goal in goals]
        assert visits == sorted(visits) and visits[-1] == len(points) - 1
        assert np.hypot(*np.diff(points, axis=0).T).min() > 0


def test_a_partial_path_succeeds_and_says_so(start_planner):
    planner = start_planner(allow_partial=True)
    planner.send_map(scenes.sealed())
    results = [
        success(to_pose(planner, EAST, WEST)),
        success(through_poses(planner, [(2, 2), EAST])),
    ]
    for result in results:
        assert 4 < path_poses(result.path)[-1, 0] < 4.9
        assert not since("jazzy") or "partial: stops 4." in result.error_msg
    assert not since("lyrical") or results[1].last_reached_index == 0


def test_goals_queue_behind_a_search_and_only_a_cancel_stops_one(start_planner):
    planner = start_planner(**scenes.SLOW)
    planner.send_map(scenes.rough())
    planner.logs("Planning on")
    # Minutes of searching: were anything below to wait for it, the test would time out.
    endless = through_poses(planner, [scenes.FAR, WEST] * 500)
    goals = [(2.0 + index, 3.0) for index in np.arange(0, 12, 0.3).tolist()]
    queued = [to_pose(planner, goal, WEST) for goal in goals]
    assert all(handle.accepted for handle in queued)
    assert validity(planner, line(WEST, EAST)).is_valid
    for handle in (queued.pop(), endless):
        assert handle.cancel()
        assert handle.reply().status == GoalStatus.STATUS_CANCELED
    ends = [tuple(path_poses(success(handle).path)[-1, :2]) for handle in queued]
    assert ends == goals[:-1]
    planner.set_parameter("max_planning_time", 0.001)
    assert_fails(to_pose(planner, scenes.FAR, WEST), 207, "")


def test_a_path_is_valid_until_something_blocks_the_part_ahead(start_planner):
    planner = start_planner(map_timeout=0.2)
    assert not validity(planner, line(WEST, EAST)).is_valid
    planner.send_map(scenes.divided())
    planner.logs("Planning on")
    escape = success(to_pose(planner, WEST, (4.8, 2.0))).path
    assert validity(planner, escape).is_valid
    assert not validity(planner, Path()).is_valid
    assert not validity(planner, line(WEST, (-1, 3))).is_valid
    assert not validity(planner, line(WEST, (math.nan, 3))).is_valid
    blocked = validity(planner, line(WEST, EAST))
    assert not blocked.is_valid and blocked.invalid_pose_indices[0] == 37
    planner.place_robot(6, 3)
    assert eventually(lambda: validity(planner, line(WEST, EAST)).is_valid)


def test_a_path_that_comes_back_is_checked_from_its_outward_leg(start_planner):
    planner = start_planner()
    planner.send_map(scenes.pillar())
    there_and_back = line(WEST, EAST)
    there_and_back.poses += line((9, 3.1), (1, 3.1)).poses
    planner.place_robot(2, 3.06)
    planner.logs("Ready")
    assert not validity(planner, there_and_back).is_valid


def test_validity_follows_the_newest_map_during_a_long_search(start_planner):
    planner = start_planner(**scenes.SLOW)
    cells = scenes.rough(600)
    planner.send_map(cells)
    planner.logs("Planning on")
    endless = through_poses(planner, [(29, 29), WEST] * 2000)
    assert validity(planner, line(WEST, EAST)).is_valid
    cells[:, 100] = 100
    planner.send_map(cells)
    eventually(lambda: not validity(planner, line(WEST, EAST)).is_valid)
    assert endless.cancel()


@pytest.mark.skipif(not since("kilted"), reason="these request fields came with Kilted")
def test_the_newer_fields_of_is_path_valid(start_planner):
    planner = start_planner()
    cells = scenes.divided()
    cells[:20, :20] = -1
    planner.send_map(cells)
    planner.logs("Planning on")
    near_wall, into_unknown = line(WEST, (4.5, 3)), line(WEST, (0.5, 0.5))
    assert validity(planner, near_wall).is_valid and validity(planner, into_unknown).is_valid
    assert not validity(planner, near_wall, max_cost=100).is_valid
    assert not validity(planner, into_unknown, consider_unknown_as_obstacle=True).is_valid
    if since("lyrical"):
        crossing = line(WEST, EAST)
        first = validity(planner, crossing)
        assert first.success and len(first.invalid_pose_indices) == 1
        every = validity(planner, crossing, stop_at_first_collision=False)
        assert len(every.invalid_pose_indices) > 4
        assert validity(planner, crossing, max_lookahead_distance=3.0).is_valid
        assert not validity(planner, near_wall, layer_name="obstacle_layer").success


def test_a_signal_ends_the_node_cleanly_with_a_goal_unanswered(start_planner):
    planner = start_planner(map_timeout=60.0)
    to_pose(planner, EAST, WEST)
    planner.process.send_signal(signal.SIGTERM)
    assert planner.process.wait(PATIENCE) == 0
    assert "Traceback" not in planner.log
