"""What a robot of 1.2 x 0.5 m does in places whose right answer is plain to see."""

import math

import numpy as np
import pytest
from outlines import BOX, CAR, driven, faults, floor, gear_changes, inflated, planner_on, wrapped

from astar_planner import GoalOccupied, NoValidPath, Planner

PI = math.pi
DOOR = floor(8, 8, (0, 4, 3.6, 4.1), (4.4, 4, 8, 4.1))
# A corridor 0.9 m wide, whose centre line is y = 2, leads east from a room.
CORRIDOR = floor(10, 4, (4, 0, 10, 1.55), (4, 2.45, 10, 4))


def test_the_filled_body_counts_and_not_only_its_outline():
    planner = planner_on(floor(8, 4, (6.4, 2, 6.45, 2.05)), tolerance=0)
    with pytest.raises(GoalOccupied, match="does not fit"):
        planner.plan((2, 2, 0), (6, 2, 0))


@pytest.mark.parametrize("options", [{}, CAR, {"minimum_turning_radius": 0.4}])
def test_a_robot_beside_a_wall_eases_away_before_it_turns(options):
    plan = driven(planner_on(floor(10, 6, (0, 0, 10, 1)), **options), (2, 1.3, 0), (3, 4, PI / 2))
    assert not plan.escaped
    assert np.abs(plan.poses[plan.poses[:, 1] < 1.35, 2]).max() < 0.3


def test_an_about_turn_is_made_in_the_room():
    plan = driven(planner_on(CORRIDOR), (7, 2, PI), (7, 2, 0))
    assert plan.poses[np.abs(np.cos(plan.poses[:, 2])) < 0.5, 0].max() < 4


@pytest.mark.parametrize("options", [{}, CAR])
def test_a_bend_that_only_the_inscribed_disc_can_take_has_no_path(options):
    costs = floor(8, 8, (0, 0, 8, 1), (0, 1.7, 5, 8), (5.7, 0, 8, 8))
    ends = (2, 1.35, 0), (5.35, 6, PI / 2)
    assert Planner(inflated(costs)).plan(*ends)
    with pytest.raises(NoValidPath):
        planner_on(costs, **options).plan(*ends)


def test_a_goal_across_a_corridor_is_occupied():
    with pytest.raises(GoalOccupied):
        planner_on(CORRIDOR).plan((2, 2, 0), (7, 2, PI / 2))


@pytest.mark.parametrize("options", [{}, CAR, {"minimum_turning_radius": 0.4}])
def test_a_robot_lines_up_for_a_door(options):
    plan = driven(planner_on(DOOR, **options), (1, 3.4, 0), (7, 4.8, 0))
    assert abs(np.sin(plan.poses[np.abs(plan.poses[:, 1] - 4.05).argmin(), 2])) > 0.7
    assert plan.length < 11


def test_a_short_hop_aside_is_a_slight_bend():
    plan = driven(planner_on(floor(10, 8), **CAR), (4, 4, 0), (5, 4.1, 0))
    assert plan.length < 1.02
    assert not plan.reversing.any()


def test_the_reverse_penalty_covers_the_last_stretch():
    plan = driven(planner_on(floor(10, 8), **CAR, reverse_penalty=100), (2, 4, 0), (7, 4, PI))
    assert not plan.reversing.any()


def test_a_car_turns_round_for_a_goal_far_behind_and_backs_up_to_a_near_one():
    planner = planner_on(floor(20, 8), **CAR)
    far = driven(planner, (16, 4, 0), (3, 4, 0))
    assert far.reversing.mean() < 0.25
    near = driven(planner, (16, 4, 0), (15, 4, 0))
    assert near.reversing.all()
    assert near.length == pytest.approx(1)
    assert near.poses[:, 2] == pytest.approx(0)


def test_a_car_moves_sideways_with_two_gear_changes_at_most():
    assert gear_changes(driven(planner_on(floor(10, 8), **CAR), (5, 4, 0), (5, 5, 0))) <= 2


@pytest.mark.parametrize("options", [{}, CAR])
@pytest.mark.parametrize("freedom", ["either", "any"])
def test_a_goal_that_faces_back_is_reached_in_a_straight_line_if_allowed(options, freedom):
    plan = driven(planner_on(floor(10, 8), **options, goal_heading=freedom), (2, 4, 0), (7, 4, PI))
    assert plan.length == pytest.approx(5)
    assert plan.poses[:, 2] == pytest.approx(0)


@pytest.mark.parametrize("options", [{}, CAR])
def test_ends_without_yaws_are_joined_by_a_straight_line(options):
    plan = driven(planner_on(floor(10, 8), **options), (2, 2), (7, 5))
    assert plan.poses[:, 2] == pytest.approx(math.atan2(3, 5))


def test_the_next_plan_uses_a_wider_outline():
    planner = planner_on(DOOR)
    ends = (4, 2, PI / 2), (4, 6, PI / 2)
    driven(planner, *ends)
    with pytest.raises(NoValidPath):
        planner.with_options(footprint=np.multiply(BOX, (1, 2))).plan(*ends)


def test_an_obstacle_under_the_body_blocks_only_poses_with_yaws():
    planner = planner_on(floor(10, 4))
    poses = driven(planner, (2, 2, 0), (8, 2, 0)).poses
    assert planner.blocked_poses(poses) == []
    planner.update(inflated(floor(10, 4, (5, 2.2, 5.05, 2.25)), np.multiply(BOX, 0.1).tolist()))
    assert planner.blocked_poses(poses[:, :2]) == []
    blocked = poses[planner.blocked_poses(poses), 0]
    assert (blocked.min(), blocked.max()) == pytest.approx((4.45, 5.6), abs=0.051)


def test_a_robot_that_spins_turns_on_the_spot():
    plan = driven(planner_on(floor(6, 6)), (3, 3, 0), (3, 3, 3))
    assert (plan.poses[:, :2] == 3).all()
    assert (plan.cost, plan.bound) == (0, 1)


@pytest.mark.parametrize("options", [{}, CAR])
def test_a_robot_at_its_goal_stays_there(options):
    assert len(driven(planner_on(floor(6, 6), **options), (3, 3, 1), (3, 3, 1)).poses) == 1


def test_a_disc_may_have_a_turning_radius():
    planner = Planner(inflated(DOOR), minimum_turning_radius=0.8)
    driven(planner, (1, 3.4, 0), (6, 4.8, PI))


def test_a_car_shuffles_into_a_tight_parking_space():
    costs = floor(10, 5, (0, 0, 10, 1), (0, 1, 4.25, 1.6), (5.8, 1, 10, 1.6))
    assert gear_changes(driven(planner_on(costs, **CAR), (2, 2.5, 0), (5, 1.35, 0))) >= 2


def test_in_open_space_a_car_drives_nearly_the_shortest_reeds_shepp_curve(rsplan):
    planner = planner_on(floor(16, 16), **CAR, reverse_penalty=1)
    for start, goal in np.random.default_rng(2).uniform((5, 5, -PI), (11, 11, PI), (30, 2, 3)):
        shortest = rsplan.path(tuple(start), tuple(goal), 1, 0, 10, length_tolerance=0).total_length
        assert shortest - 0.01 < driven(planner, start, goal).length < shortest + 0.35


def test_waypoints_are_passed_at_their_yaws():
    planner = planner_on(floor(12, 8), **CAR)
    goals = [(6, 4, 1), (9, 6), (9, 2, -2)]
    plan = planner.plan_through((2, 2, 0), goals)
    assert not faults(planner, BOX, plan)
    for index, goal in zip(plan.leg_ends, goals, strict=True):
        assert wrapped(plan.poses[index, : len(goal)] - goal) == pytest.approx(0)


def test_a_leg_prefers_the_gear_in_which_the_last_one_ended():
    planner = planner_on(floor(12, 8), **CAR, reverse_penalty=1)
    for start, backwards in ((4, False), (8, True)):
        plan = planner.plan_through((start, 4, 0), [(6, 4, 0), (6, 4.5, 0)])
        assert plan.reversing[plan.leg_ends[0]] == backwards


def test_a_waypoint_without_a_yaw_is_passed_so_that_the_robot_can_go_on():
    planner = planner_on(floor(8, 8), minimum_turning_radius=1)
    plan = planner.plan_through((2, 4, 0), [(7.2, 4), (2, 6)])
    assert not faults(planner, BOX, plan)
    assert tuple(plan.poses[-1, :2]) == (2, 6)
