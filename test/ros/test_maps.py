"""Maps, patches and keepout masks on their topics."""

import array
import math
import threading

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from PIL import Image
from rclpy.logging import get_logger
from ros import scenes
from ros.harness import PATIENCE, eventually, grid_message
from ros.scenes import EAST, WEST

from astar_planner.options import InflationOptions, OccupancyOptions, PlannerOptions
from astar_planner.ros.grids import grid_from_occupancy
from astar_planner.ros.live_map import LiveMap, MapSettings
from astar_planner.ros.messages import LATCHED, path_poses
from astar_planner.ros.threads import Worker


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
        ({"y": 31}, "(98, 31) are out of bounds"),
        ({"x": -102}, "(-102, 0) are out of bounds"),
        ({"header__frame_id": "odom"}, "frame 'odom'"),
    ]:
        planner.publish("map_updates", spoiled(patch_message(free, 98, 0), **fields))
        planner.logs(cause)
        assert scenes.goes_north(trip(planner))


def avoids_the_zone(poses):
    """The zone spans x from 4 to 6 m and y from 0 to 4 m; the robot's radius keeps it further."""
    beside = poses[np.abs(poses[:, 0] - 5) < 1]
    return len(beside) > 0 and beside[:, 1].min() > 4.15


def test_a_keepout_mask_by_topic_with_its_own_geometry(start_planner):
    planner = start_planner()
    mask = grid_message(np.full((8, 4), 100), resolution=0.5, origin=(4, 0, 0))
    planner.publish("keepout_mask", mask, LATCHED)
    planner.send_map(scenes.room())
    assert eventually(lambda: avoids_the_zone(trip(planner)))
    assert len(planner.make_plan((5.8, 3), EAST))
    planner.logs("escapes")
    planner.publish("keepout_mask", grid_message([[0]], frame="elsewhere"))
    planner.logs("frame 'elsewhere' is not the map's")
    assert avoids_the_zone(trip(planner))
    planner.publish("keepout_mask", grid_message([[0]]))
    assert eventually(lambda: scenes.is_straight(trip(planner)))


def test_a_keepout_mask_from_a_file(start_planner, tmp_path):
    Image.new("L", (4, 8), 0).save(tmp_path / "zone.png")
    mask = tmp_path / "zone.yaml"
    mask.write_text(
        "{image: zone.png, resolution: 0.5, origin: [4, 0, 0], negate: 0,"
        " occupied_thresh: 0.65, free_thresh: 0.2}"
    )
    planner = start_planner(keepout_file=str(mask))
    planner.send_map(scenes.room())
    assert avoids_the_zone(trip(planner))
    refusal = planner.set_parameter("keepout_file", str(tmp_path / "absent.yaml"))
    assert not refusal.successful and "absent.yaml" in refusal.reason
    assert avoids_the_zone(trip(planner))
    assert planner.set_parameter("keepout_file", "").successful
    assert scenes.is_straight(trip(planner))


def test_landmarks_are_built_in_the_background(start_planner):
    planner = start_planner()
    diagnostics = planner.diagnostics()
    planner.send_map(scenes.divided())
    assert diagnostics.next(lambda status: status["landmarks_ready"] == "true")


def test_a_keepout_files_soft_values_stay_passable(start_planner, tmp_path):
    (tmp_path / "zone.pgm").write_text("P2 1 12 255 " + "50 " * 12)
    mask = tmp_path / "zone.yaml"
    mask.write_text(
        "{image: zone.pgm, mode: raw, resolution: 0.5, origin: [4, 0, 0], negate: 0,"
        " occupied_thresh: 0.65, free_thresh: 0.2}"
    )
    planner = start_planner(keepout_file=str(mask))
    planner.send_map(scenes.room())
    assert scenes.is_straight(trip(planner))
    assert planner.set_parameter("occupied_threshold", 50).successful
    assert not len(trip(planner))


def test_a_reader_waits_for_the_changes_already_received():
    logger = get_logger("live_map")
    worker, searching = Worker("planning", logger), threading.Event()
    settings = MapSettings(InflationOptions(), OccupancyOptions(), PlannerOptions())
    live = LiveMap("occupancy", settings, worker, logger)
    try:
        live.trusted.set()
        live.set_grid(grid_from_occupancy(grid_message(scenes.room())))
        assert not live.current(PATIENCE).costmap.costs.any()
        worker.submit(searching.wait)
        live.set_grid(grid_from_occupancy(grid_message(scenes.sealed())))
        assert live.current(0.05) is None
        searching.set()
        assert live.current(PATIENCE).costmap.costs.any()
    finally:
        searching.set()
        worker.close()
        live.close()
