"""Goals on `goal_pose` and `tour_goals`, and the `plan` that answers them."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseArray
from nav_msgs.msg import GridCells, OccupancyGrid
from ros import scenes
from ros.scenes import EAST, WEST

from astar_planner import Planner
from astar_planner.maps import occupancy_from_costs
from astar_planner.ros.messages import LATCHED, path_poses, pose_message


def ready(planner, cells):
    """The planner's plans, once it has this map and a robot at WEST."""
    planner.send_map(cells)
    planner.place_robot(*WEST)
    return planner.plans()


def test_a_goal_waits_for_the_map_and_the_pose_and_says_so(start_planner):
    planner = start_planner(map_timeout=0.1)
    plans = planner.plans()
    planner.send_goal_pose(*EAST, 1.0)
    planner.logs(f"Waiting for a map on {planner.node.get_namespace()}/map")
    planner.send_map(scenes.divided(), frame="floor")
    planner.logs("Waiting for a pose")
    planner.send_goal_pose(*EAST, 1.0, frame="")
    planner.place_robot(*WEST, frame="floor")
    path = plans.next(lambda path: path.poses)
    expected = Planner(scenes.inflated(scenes.divided())).plan(WEST, (*EAST, 1.0))
    poses = path_poses(path)
    assert path.header.frame_id == path.poses[0].header.frame_id == "floor"
    assert poses[0, :2] == pytest.approx(WEST)
    assert poses[-1] == pytest.approx((*EAST, 1.0))
    assert np.hypot(*np.diff(poses[:, :2], axis=0).T).sum() == pytest.approx(expected.length, 0.02)
    planner.logs("bound 1")


def test_nothing_is_published_for_a_goal_that_is_only_waiting(start_planner):
    planner = start_planner(map_timeout=0.1, transform_tolerance=0.0)
    plans = planner.plans()
    planner.send_goal_pose(*EAST)
    planner.logs("NoCurrentMap")
    planner.send_map(scenes.room())
    planner.logs("Waiting for a pose")
    planner.send_odometry(*WEST)
    assert scenes.is_straight(path_poses(plans.next()))


def test_replans_as_the_map_changes_until_the_goal_is_reached(start_planner):
    planner = start_planner()
    plans = ready(planner, scenes.room())
    planner.send_goal_pose(*EAST)
    assert scenes.is_straight(path_poses(plans.next()))
    planner.send_map(scenes.sealed())
    assert not plans.next().poses
    planner.send_map(scenes.divided())
    assert scenes.goes_north(path_poses(plans.next()))
    planner.send_map(scenes.divided())
    assert not plans.during(0.4)
    planner.place_robot(2, 1)
    assert path_poses(plans.next())[0, :2] == pytest.approx((2, 1))
    planner.send_odometry(8.9, 3)
    planner.logs("Goal reached")
    planner.place_robot(*WEST)
    planner.send_map(scenes.room())
    assert not plans.during(0.4)


def test_a_new_goal_supersedes_one_that_is_being_searched(start_planner):
    planner = start_planner(**scenes.SLOW)
    plans = ready(planner, scenes.rough(3000))
    planner.logs("Planning on")
    planner.send_goal_pose(149, 149)
    planner.send_goal_pose(2, 3)
    assert path_poses(plans.next())[-1, :2] == pytest.approx((2, 3))
    assert not plans.during(0.5)


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ((math.nan, 3), "the goal must be finite"),
        ((9, 3, math.inf), "the goal must be finite"),
        ((9, 3, 0, "nowhere"), "the goal is in the frame 'nowhere'"),
        ((20, 3), "GoalOutsideMap"),
    ],
)
def test_a_bad_goal_stops_the_follower_and_nothing_else(start_planner, goal, cause):
    planner = start_planner()
    plans = ready(planner, scenes.room())
    planner.send_goal_pose(*goal)
    assert not plans.next().poses
    planner.logs(cause)
    planner.send_goal_pose(*EAST)
    assert scenes.is_straight(path_poses(plans.next()))


def test_a_jittering_robot_keeps_its_side_of_a_pillar(start_planner):
    planner = start_planner()
    plans = ready(planner, scenes.pillar())
    planner.send_goal_pose(*EAST)
    plans.next()
    kept, fresh = set(), set()
    for replan in range(20):
        start = (2.0, 3 + 0.06 * (-1) ** replan)
        planner.place_robot(*start)
        kept.add(path_poses(plans.next())[:, 1].mean() > 3)
        fresh.add(planner.make_plan(start, EAST)[:, 1].mean() > 3)
    assert (len(kept), len(fresh)) == (1, 2)


def test_a_tour_takes_the_cheapest_order_and_drops_the_goals_it_has_reached(start_planner):
    planner = start_planner()
    plans = ready(planner, scenes.room())
    goals = [(9, 3), (3, 1), (6, 1)]
    planner.publish("tour_goals", PoseArray(poses=[pose_message((*goal, 0)) for goal in goals]))

    def visits(path):
        distances = np.linalg.norm(path_poses(path)[:, None, :2] - goals, axis=2)
        order = np.argsort(distances.argmin(axis=0))
        return [goals[index] for index in order if distances[:, index].min() < 1e-6]

    assert visits(plans.next()) == [(3, 1), (6, 1), (9, 3)]
    planner.place_robot(3.1, 1)
    assert visits(plans.next()) == [(6, 1), (9, 3)]
    planner.publish("tour_goals", PoseArray())
    assert not plans.next().poses


def test_goal_pose_can_be_left_to_another_node(start_planner):
    planner = start_planner(listen_to_goal_pose=False)
    planner.publisher(PoseArray, "tour_goals")
    assert planner.node.count_subscribers("goal_pose") == 0


def test_rviz_gets_the_costmap_and_the_expansions(start_planner):
    planner = start_planner()
    plans = ready(planner, scenes.divided())
    expanded = planner.inbox(GridCells, "astar_planner/expanded")
    diagnostics = planner.diagnostics()
    planner.send_goal_pose(*EAST)
    assert plans.next().poses
    cells = expanded.next().cells
    status = diagnostics.next(lambda status: status["last_outcome"] == "success")
    assert len(cells) == int(status["expansions"]) > 0
    assert all(0 < cell.x < 10 and 0 < cell.y < 6 for cell in cells)
    shown = planner.inbox(OccupancyGrid, "astar_planner/costmap", LATCHED).next()
    expected = occupancy_from_costs(scenes.inflated(scenes.divided()).costs)
    assert np.array_equal(np.reshape(shown.data, expected.shape), expected)


@pytest.mark.parametrize("stuck", [(5, 1), (-1, 1)], ids=["in a wall", "off the map"])
def test_a_goal_is_tried_again_once_the_robot_leaves_a_bad_start(start_planner, stuck):
    planner = start_planner(max_pose_age=600.0)
    plans = planner.plans()
    planner.send_map(scenes.divided())
    planner.send_odometry(*stuck)
    planner.send_goal_pose(*EAST)
    assert not plans.next().poses
    planner.send_odometry(*WEST)
    assert scenes.goes_north(path_poses(plans.next(lambda path: path.poses)))


def test_a_pose_that_follows_an_initial_pose_late_is_replanned_from(start_planner):
    planner = start_planner(max_pose_age=600.0)
    plans = ready(planner, scenes.room())
    planner.send_goal_pose(*EAST)
    plans.next()
    planner.place_robot(*WEST)
    plans.next()
    planner.send_odometry(2, 5)
    assert plans.next(lambda path: math.dist(path_poses(path)[0, :2], (2, 5)) < 1e-6)


def test_a_partial_path_does_not_reach_its_goal_and_grows_when_the_door_opens(start_planner):
    planner = start_planner(allow_partial=True)
    plans, diagnostics = ready(planner, scenes.sealed()), planner.diagnostics()
    planner.send_goal_pose(*EAST)
    end = path_poses(plans.next())[-1]
    assert 4 < end[0] < 4.9
    assert diagnostics.next(lambda status: status["last_outcome"] == "partial")
    assert planner.make_plan(WEST, EAST)[-1, 0] == pytest.approx(end[0], abs=0.1)
    planner.place_robot(*end)
    plans.next()
    assert not plans.during(0.3) and "Goal reached" not in planner.log
    planner.send_map(scenes.divided())
    assert path_poses(plans.next())[-1, :2] == pytest.approx(EAST)


def test_a_tours_missed_goal_is_left_for_last(start_planner):
    planner = start_planner(allow_partial=True)
    cells = scenes.room()
    cells[:40, :60], cells[:38, :58] = 100, 0
    plans, locked_away = ready(planner, cells), (1, 1)
    goals = [pose_message((*goal, 0)) for goal in (EAST, locked_away)]
    planner.publish("tour_goals", PoseArray(poses=goals))
    poses = path_poses(plans.next())
    assert poses[-1, :2] == pytest.approx(EAST)
    planner.place_robot(*poses[np.hypot(*(poses[:, :2] - locked_away).T).argmin()])
    plans.next()
    planner.send_map(scenes.room())
    poses = path_poses(plans.next())
    assert poses[-1, :2] == pytest.approx(locked_away) and poses[:, 0].max() >= EAST[0]
