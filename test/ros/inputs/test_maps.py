"""Maps and patches on their topics."""

import array
import math

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from ros import scenes
from ros.harness import eventually, grid_message
from ros.scenes import EAST, WEST

from astar_planner.ros.messages import LATCHED, path_poses


def patch_message(values, x, y, frame="map"):
    kind = pytest.importorskip("map_msgs.msg").OccupancyGridUpdate
    height, width = values.shape
    message = kind(x=x, y=y, width=width, height=height, data=array.array("b", values.tobytes()))
    message.header.frame_id = frame
    return message


def trip(planner):
    return planner.make_plan(WEST, EAST)


def test_a_map_latched_before_the_node_met_its_publisher(start_planner):
    planner = start_planner()
    publisher = planner.node.create_publisher(OccupancyGrid, "map", LATCHED)
    publisher.publish(grid_message(scenes.divided()))
    assert scenes.goes_north(trip(planner))


def test_a_volatile_publisher(start_planner):
    planner = start_planner()
    planner.publish("map", grid_message(scenes.divided()), qos=1)
    assert scenes.goes_north(trip(planner))
    assert "incompatible" not in planner.log


def test_a_turned_map_that_then_changes_size(start_planner):
    planner = start_planner()
    planner.send_map(scenes.divided(), origin=(0, 0, math.pi / 2))
    assert planner.make_plan((-3, 1), (-3, 9))[:, 0].min() < -4.5
    planner.send_map(scenes.room()[::2, ::2], resolution=0.1)
    assert eventually(lambda: scenes.is_straight(trip(planner)))


def test_probable_walls_are_walls_up_to_the_threshold(start_planner):
    planner = start_planner()
    planner.send_map(scenes.divided(70, gap=slice(0)))
    assert not len(trip(planner))
    assert planner.set_parameter("occupied_threshold", 71).successful
    assert len(trip(planner))


def test_a_scaled_costmap_is_not_inflated_again_and_99_blocks(start_planner):
    planner = start_planner(map_source="scaled")
    planner.send_map(scenes.divided(99, gap=slice(100, 101)))
    assert scenes.goes_north(trip(planner))
    planner.send_map(scenes.divided(98, gap=slice(0)))
    assert eventually(lambda: scenes.is_straight(trip(planner)))


def test_patches_add_and_remove_walls_and_cause_replans(start_planner):
    wall = np.full((90, 4), 100, np.int8)
    add, remove = patch_message(wall, 98, 0), patch_message(wall * 0, 98, 0)
    planner = start_planner(switch_margin=0.0)
    planner.send_map(scenes.room())
    planner.place_robot(*WEST)
    plans = planner.plans()
    planner.send_goal_pose(*EAST)
    assert scenes.is_straight(path_poses(plans.next()))
    planner.publish("map_updates", add)
    assert scenes.goes_north(path_poses(plans.next()))
    planner.publish("map_updates", remove)
    assert scenes.is_straight(path_poses(plans.next()))
    for row in range(0, 120, 10):
        planner.publish("map_updates", patch_message(wall[:10], 98, row))
    assert plans.next(lambda path: not path.poses)
    planner.send_map(scenes.room())
    assert plans.next(lambda path: scenes.is_straight(path_poses(path)))


def spoiled(message, **fields):
    for path, value in fields.items():
        *parents, name = path.split("__")
        target = message
        for parent in parents:
            target = getattr(target, parent)
        setattr(target, name, value)
    return message


def test_malformed_grids_are_refused_and_the_last_good_map_stays(start_planner):
    planner = start_planner()
    planner.send_map(scenes.divided())
    planner.logs("Planning on")
    for fields, cause in [
        ({"info__width": 199}, "length 24000, but its size is 199 x 120"),
        ({"info__width": 0, "data": array.array("b")}, "not 0 x 120"),
        ({"info__width": 2**31, "info__height": 2**31}, "200,000,000 cells, not 2147483648"),
        ({"info__resolution": 0.0}, "resolution"),
        ({"info__origin__position__x": math.nan}, "origin"),
    ]:
        planner.publish("map", spoiled(grid_message(scenes.room()), **fields))
        planner.logs(cause)
        assert scenes.goes_north(trip(planner))


def test_malformed_patches_are_refused_and_the_last_good_map_stays(start_planner):
    free = np.zeros((90, 4), np.int8)
    planner = start_planner()
    planner.publish("map_updates", patch_message(free, 98, 0))
    planner.logs("no map to patch yet")
    planner.send_map(scenes.divided())
    planner.logs("Planning on")
    for fields, cause in [
        ({"width": 5}, "length 360, but its size is 5 x 90"),
        ({"height": 0}, "not 4 x 0"),
        ({"y": 31}, "column 98, row 31 does not fit"),
        ({"x": -102}, "column -102, row 0 does not fit"),
        ({"header__frame_id": "odom"}, "frame 'odom'"),
    ]:
        planner.publish("map_updates", spoiled(patch_message(free, 98, 0), **fields))
        planner.logs(cause)
        assert scenes.goes_north(trip(planner))


def test_landmarks_are_built_in_the_background(start_planner):
    planner = start_planner()
    diagnostics = planner.diagnostics()
    planner.send_map(scenes.divided())
    assert diagnostics.next(lambda status: status["landmarks_ready"] == "true")


def test_a_patch_latched_before_the_node_started_is_seen_and_earlier_ones_are_doubted(
    start_planner,
):
    wall = patch_message(np.full((90, 4), 100, np.int8), 98, 0)

    def latch(client):
        client.node.create_publisher(type(wall), "map_updates", LATCHED).publish(wall)
        client.node.create_publisher(OccupancyGrid, "map", LATCHED).publish(
            grid_message(scenes.room())
        )

    planner = start_planner(before=latch, map_source="scaled")
    diagnostics = planner.diagnostics()
    planner.logs("cannot see earlier ones")
    assert scenes.goes_north(trip(planner))
    diagnostics.next(lambda status: "cannot see earlier ones" in status["message"])
    planner.send_map(scenes.pillar())
    diagnostics.next(lambda status: "cannot see earlier ones" not in status["message"])


def test_a_latched_publishers_patches_count_once_and_in_order(start_planner):
    wall = np.full((90, 4), 100, np.int8)
    planner = start_planner()
    planner.send_map(scenes.room())
    planner.logs("Planning on")
    kind = type(patch_message(wall, 98, 0))
    patches = planner.publisher(
        kind, "map_updates", QoSProfile(depth=99, durability=LATCHED.durability)
    )
    for count in range(41):
        patches.publish(patch_message(wall * (count % 2), 98, 0))
    patches.publish(patch_message(np.full((1, 1), 100, np.int8), 20, 20))
    eventually(lambda: not len(planner.make_plan(WEST, (1.02, 1.02))))
    assert scenes.is_straight(trip(planner))
    assert "cannot see" not in planner.log


def test_a_publisher_that_cannot_be_heard_is_named(start_planner):
    planner = start_planner()
    diagnostics = planner.diagnostics()
    planner.node.create_publisher(OccupancyGrid, "map", qos_profile_sensor_data)
    planner.logs("/map: its QoS is best effort")
    assert diagnostics.next(lambda status: "best effort" in status["message"])


def test_the_whole_body_can_be_kept_on_seen_floor(start_planner):
    planner = start_planner(unknown="forbid")
    planner.send_map(scenes.divided(-1, gap=slice(58, 62)))
    assert len(trip(planner))
    assert planner.set_parameter("inflate_around_unknown", True).successful
    assert not len(trip(planner))
