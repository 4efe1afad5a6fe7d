"""Planning on Nav2's costmap, served by a stand-in that has the real one's traps."""

import array
import threading

import numpy as np
import pytest
from rcl_interfaces.msg import Log
from ros import scenes, standins
from ros.harness import eventually
from ros.scenes import EAST, WEST

from astar_planner.ros.messages import LATCHED

messages = pytest.importorskip("nav2_msgs.msg", reason=f"needs {standins.missing_tools()}")
GetCostmap = pytest.importorskip("nav2_msgs.srv").GetCostmap
GRIDS, PATCHES = "global_costmap/costmap_raw", "global_costmap/costmap_raw_updates"


def costs(cells, wall=254):
    return np.where(cells == 100, wall, 0).astype(np.uint8)


class CostmapHost:
    """`get_costmap` serves `live`. Nothing is published unless a test says so."""

    def __init__(self, planner, live):
        self._planner, self.live = planner, live
        self.served = threading.Semaphore(0)
        self._grids = planner.node.create_publisher(messages.Costmap, GRIDS, LATCHED)
        self.publish(costs(scenes.room()))  # Stale, and latched before the planner is up
        planner.node.create_service(GetCostmap, "global_costmap/get_costmap", self._serve)
        planner.logs("Planning on")

    def publish(self, cells):
        self._grids.publish(self._message(cells))

    def patch(self, cells, x, y):
        rows, cols = cells.shape
        data = array.array("B", cells.tobytes())
        message = messages.CostmapUpdate(x=x, y=y, size_x=cols, size_y=rows, data=data)
        message.header = self._message(cells).header
        self._planner.publish(PATCHES, message, LATCHED)

    def clear(self, blank, redrawn):
        """The grid is blank, then half drawn, then whole."""
        self._stages = [np.full_like(redrawn, blank)] * 4 + [np.where(redrawn, 0, 7)]
        self.live = redrawn

    _stages = ()

    def _serve(self, _, response):
        response.map = self._message(self._stages.pop(0) if self._stages else self.live)
        self.served.release()
        return response

    def _message(self, cells):
        message = messages.Costmap(data=array.array("B", cells.astype(np.uint8).tobytes()))
        message.header.frame_id = "map"
        message.header.stamp = self._planner.node.get_clock().now().to_msg()
        message.metadata.size_y, message.metadata.size_x = cells.shape
        message.metadata.resolution = 0.05
        return message


@pytest.fixture
def planner(start_planner):
    return start_planner(map_source="nav2", map_timeout=20)


def trip(planner):
    return planner.make_plan(WEST, EAST)


def test_plans_on_the_live_grid_at_its_exact_costs(planner):
    host = CostmapHost(planner, costs(scenes.divided(gap=slice(100, 101)), wall=253))
    assert scenes.goes_north(trip(planner))
    # Two doors, at costs that an OccupancyGrid would round to one value.
    for south, north in [(2, 3), (3, 2)]:
        host.live = costs(scenes.sealed())
        host.live[:, 20:180] = 254
        host.live[[20, 100], 20:180] = [[south], [north]]
        host.publish(host.live)
        wanted = 5 if north < south else 1

        def takes_the_cheaper_door(wanted=wanted):
            poses = planner.make_plan((0.5, 3.025), (9.5, 3.025))
            return len(poses) and abs(np.median(poses[:, 1]) - wanted) < 0.1

        assert eventually(takes_the_cheaper_door)


@pytest.mark.skipif(not hasattr(messages, "CostmapUpdate"), reason="Humble sends no patches")
def test_patches_are_applied_and_one_that_does_not_fit_brings_a_fetch(planner):
    host = CostmapHost(planner, costs(scenes.divided()))
    host.live[:90, 98:102] = 0
    host.live[0, 0] = 254
    host.patch(host.live[:90, :102], 0, 0)
    assert eventually(lambda: scenes.is_straight(trip(planner)), patience=3)
    host.live = np.pad(costs(scenes.divided()), ((0, 50), (0, 50)))
    host.patch(host.live[100:], 0, 100)
    planner.logs("out of bounds")
    assert scenes.goes_north(trip(planner))


@pytest.mark.parametrize("blank", [255, 0])
def test_the_retry_after_a_failure_and_a_clear_waits_for_the_redrawn_grid(planner, blank):
    host = CostmapHost(planner, costs(scenes.sealed()))
    assert not len(trip(planner))
    host.clear(blank, costs(scenes.divided()))
    assert scenes.goes_north(trip(planner))


def test_a_request_never_fails_on_a_grid_that_nav2_has_replaced(planner):
    host = CostmapHost(planner, costs(scenes.sealed()))
    host.clear(255, costs(scenes.divided()))
    assert scenes.goes_north(trip(planner))


def test_a_clear_in_nav2s_log_is_noticed(planner):
    host = CostmapHost(planner, costs(scenes.divided()))
    log = planner.publisher(Log, "/rosout")
    assert scenes.goes_north(trip(planner))
    host.served = threading.Semaphore(0)
    host.clear(255, costs(scenes.divided(gap=slice(40, 80))))
    log.publish(Log(msg="Received request to clear entirely the global_costmap"))
    assert host.served.acquire(timeout=3)
    assert scenes.is_straight(trip(planner))


def test_every_plan_can_be_made_to_fetch(planner):
    host = CostmapHost(planner, costs(scenes.divided()))
    planner.set_parameter("always_fetch_costmap", True)
    host.clear(255, costs(scenes.divided(gap=slice(40, 80))))
    assert scenes.is_straight(trip(planner))


def test_a_latched_grid_is_never_enough(start_planner):
    planner = start_planner(map_source="nav2", map_timeout=0.5)
    stale = messages.Costmap(data=array.array("B", costs(scenes.divided()).tobytes()))
    stale.metadata.size_y, stale.metadata.size_x, stale.metadata.resolution = 120, 200, 0.05
    publisher = planner.node.create_publisher(messages.Costmap, GRIDS, LATCHED)
    publisher.publish(stale)
    eventually(publisher.get_subscription_count)
    assert not len(trip(planner))
    planner.logs("waiting for a current costmap from Nav2")
    publisher.publish(stale)
    assert eventually(lambda: scenes.goes_north(trip(planner)))
