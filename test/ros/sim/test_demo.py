"""The demo from end to end, and its choices on awkward maps."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ros.harness import PATIENCE
from scipy import ndimage
from scipy.spatial import KDTree

from astar_planner import Costmap, MapError
from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from astar_planner.polygons import checked_polygon
from astar_planner.ros.polylines import distances_along, reversing_at
from astar_planner.ros.sim import WAREHOUSE, forklift
from astar_planner.ros.sim.demo import DemoError, run_demo, run_forklift_demo
from astar_planner.ros.sim.scenario import box_side, choose_drop, choose_trip
from astar_planner.ros.sim.world import with_box


def children(pid):
    return set(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def test_the_robot_gets_round_the_obstacle_to_the_goal():
    environment, before, shares = dict(os.environ), children(os.getpid()), []
    run = run_demo(progress=lambda stage, share: shares.append(share))

    assert run.goal_error < 0.01
    assert run.track[0, :2] == pytest.approx(run.start[:2])
    low, high = run.obstacle.min(axis=0), run.obstacle.max(axis=0)

    def gap_to_box(poses):
        points = poses[:, :2]
        return np.hypot(*(points - points.clip(low, high)).T).min()

    assert gap_to_box(run.first_path) == 0
    assert gap_to_box(run.track) > 0.15
    warehouse = Costmap.load(WAREHOUSE)
    walls = np.column_stack(warehouse.centre(*np.nonzero(warehouse.costs == LETHAL)))
    assert KDTree(walls).query(run.track[:, :2])[0].min() > 0.22
    assert (shares[0], shares[-1]) == (0, 1)
    assert (dict(os.environ), children(os.getpid())) == (environment, before)


def test_the_forklift_backs_into_its_bay_and_its_body_touches_nothing():
    shapely = pytest.importorskip("shapely")
    run = run_forklift_demo()
    assert run.track[-1] == pytest.approx(forklift.GOAL, abs=1e-3)
    assert reversing_at(run.first_path)[-20:].all()
    metres, radians = np.diff(distances_along(run.track)), np.diff(np.unwrap(run.track[:, 2]))
    assert np.abs(radians[metres < 1e-6]).sum() < 0.05
    bays = Costmap.load(forklift.MAP)
    x, y = bays.centre(*np.nonzero(bays.costs == LETHAL))
    walls = shapely.STRtree(shapely.box(x - 0.025, y - 0.025, x + 0.025, y + 0.025))
    corners = np.array(checked_polygon(forklift.FOOTPRINT)) @ (1, 1j)
    placed = run.track[:, :2] @ np.array([[1], [1j]]) + corners * np.exp(1j * run.track[:, 2:])
    bodies = shapely.polygons(np.stack([placed.real, placed.imag], axis=-1))
    assert not walls.query(bodies, predicate="intersects").size


def test_a_node_that_dies_is_named_and_the_other_is_stopped():
    before = children(os.getpid())

    def end_the_robot(stage, share):
        if stage == "Sending the goal":
            for pid in children(os.getpid()) - before:
                if b"sim.robot" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    os.kill(pid, signal.SIGKILL)

    with pytest.raises(DemoError, match="robot exited with code -9"):
        run_demo(progress=end_the_robot)
    assert children(os.getpid()) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_demo_leaves_no_process(stop):
    script = "from astar_planner.ros.sim.demo import run_demo; run_demo(progress=print)"
    with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE) as demo:
        next(line for line in demo.stdout if line.startswith(b"Driving"))
        nodes = children(demo.pid)
        demo.send_signal(stop)
        demo.communicate(timeout=PATIENCE)
    assert len(nodes) == 2
    assert not any(Path(f"/proc/{pid}").exists() for pid in nodes)


@pytest.mark.parametrize("seed", range(5))
def test_the_box_falls_on_the_route_and_leaves_a_way_round(seed):
    rng = np.random.default_rng(seed)
    walls = ndimage.binary_dilation(rng.random((200, 300)) < 0.0008, iterations=6)
    costmap = Costmap(walls * LETHAL, origin=rng.uniform(-3, 3, 3))
    trip = choose_trip(costmap.inflated())
    side = box_side(trip, costmap.resolution)
    drop = choose_drop(costmap, trip.poses[:, :2], side)

    blocked = with_box(costmap, *drop.box).inflated()
    cells = tuple(np.transpose([blocked.cell_at(x, y) for x, y, _ in trip.poses]))
    assert LETHAL in blocked.costs[cells]
    regions = ndimage.label(blocked.costs < INSCRIBED)[0][cells]
    assert regions[0] == regions[-1] != 0


def test_a_narrow_corridor_gets_no_box():
    costs = np.full((14, 400), LETHAL)
    costs[1:-1, 1:-1] = 0
    trip = choose_trip(Costmap(costs).inflated())
    assert trip.length > 18
    assert choose_drop(Costmap(costs), trip.poses[:, :2], box_side(trip, 0.05)) is None


def test_the_trip_is_indoors_when_the_land_outside_is_white():
    costs = np.zeros((300, 300), np.uint8)
    costs[80:220, 80:220], costs[82:218, 82:218] = LETHAL, 0
    points = choose_trip(Costmap(costs).inflated()).poses[:, :2]
    assert ((points > 4) & (points < 11)).all()


def test_a_map_with_no_free_space_is_refused():
    with pytest.raises(MapError, match="no known free space"):
        choose_trip(Costmap(np.full((50, 50), UNKNOWN)))
