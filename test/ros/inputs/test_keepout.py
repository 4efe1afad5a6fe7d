"""Keepout masks, by topic and from a file, in the map's frame and in others."""

import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from PIL import Image
from ros import scenes
from ros.harness import eventually, grid_message
from ros.scenes import EAST, WEST

from astar_planner.ros.messages import LATCHED, path_poses

ZONE = np.full((8, 4), 100)


def trip(planner):
    return planner.make_plan((*WEST, 0, ""), (*EAST, 0, ""))


def send_mask(planner, values, origin=(4, 0, 0), frame="map"):
    planner.publish("keepout_mask", grid_message(values, 0.5, origin, frame), LATCHED)


def avoids_the_zone(poses):
    """The zone spans x from 4 to 6 m and y from 0 to 4 m; the robot's radius keeps it further."""
    beside = poses[np.abs(poses[:, 0] - 5) < 1]
    return len(beside) > 0 and beside[:, 1].min() > 4.15


def mask_file(folder, image, mode="trinary"):
    image.save(folder / "zone.png")
    (folder / "zone.yaml").write_text(
        f"{{image: zone.png, mode: {mode}, resolution: 0.5, origin: [4, 0, 0], negate: 0,"
        " occupied_thresh: 0.65, free_thresh: 0.2}"
    )
    return str(folder / "zone.yaml")


def test_a_mask_has_its_own_geometry_and_only_100_is_a_wall(start_planner):
    planner = start_planner()
    send_mask(planner, ZONE)
    planner.send_map(scenes.room())
    assert eventually(lambda: avoids_the_zone(trip(planner)))
    assert len(planner.make_plan((5.8, 3), EAST))
    planner.logs("escapes")
    send_mask(planner, np.full((12, 4), 99))
    assert eventually(lambda: scenes.is_straight(trip(planner)))
    send_mask(planner, np.full((7, 4), 70))
    assert eventually(lambda: trip(planner)[:, 1].max() > 3.45)


def test_requests_fail_while_a_mask_cannot_be_placed(start_planner):
    planner = start_planner(transform_tolerance=0.0)
    plans, diagnostics = planner.plans(), planner.diagnostics()
    planner.send_map(scenes.room())
    planner.place_robot(*WEST)
    planner.send_goal_pose(*EAST)
    plans.next(lambda path: path.poses)
    send_mask(planner, ZONE, frame="site")
    assert not plans.next().poses
    status = diagnostics.next(
        lambda status: "keepout mask is in the frame 'site'" in status["waiting"]
    )
    assert status["level"] == DiagnosticStatus.WARN
    assert not len(trip(planner))
    planner.logs("make_plan: MaskNotPlaced")
    send_mask(planner, ZONE)
    assert avoids_the_zone(path_poses(plans.next()))


def test_a_mask_in_another_frame_is_transformed_and_follows_it(start_planner):
    pytest.importorskip("tf2_ros")
    planner = start_planner()
    planner.send_map(scenes.room())
    send_mask(planner, ZONE.T, origin=(1, 0, 0), frame="site")
    planner.logs("Waiting for the keepout mask")
    planner.send_transform("map", "site", (6, -1, math.pi / 2))
    assert eventually(lambda: avoids_the_zone(trip(planner)))
    planner.send_transform("map", "site", (6, -9, math.pi / 2))
    assert eventually(lambda: scenes.is_straight(trip(planner)))


@pytest.mark.parametrize("source", ["named", "unnamed", "file"])
def test_a_mask_does_not_follow_the_robot_to_another_floor(start_planner, tmp_path, source):
    planner = start_planner(transform_tolerance=0.0)
    planner.send_map(scenes.room())
    if source == "file":
        planner.set_parameter("keepout_file", mask_file(tmp_path, Image.new("L", (4, 8), 0)))
    else:
        send_mask(planner, ZONE, frame="map" if source == "named" else "")
    assert eventually(lambda: avoids_the_zone(trip(planner)))
    planner.send_map(scenes.room(), frame="floor2")
    assert eventually(lambda: not len(trip(planner)))
    planner.logs("the keepout mask is in the frame 'map', with no transform to 'floor2'")
    assert planner.set_parameter("keepout_file", "").successful
    assert scenes.is_straight(trip(planner))


def test_a_mask_from_a_file(start_planner, tmp_path):
    planner = start_planner(keepout_file=mask_file(tmp_path, Image.new("L", (4, 8), 0)))
    planner.send_map(scenes.room())
    assert avoids_the_zone(trip(planner))
    refusal = planner.set_parameter("keepout_file", str(tmp_path / "absent.yaml"))
    assert not refusal.successful and "absent.yaml" in refusal.reason
    assert planner.set_parameter("cost_weight", 3.0).successful
    assert avoids_the_zone(trip(planner))
    soft = mask_file(tmp_path, Image.new("L", (4, 12), 80), mode="raw")
    assert planner.set_parameter("keepout_file", soft).successful
    assert scenes.is_straight(trip(planner))
