"""Maps, patches and keepout masks that come as occupancy grids."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from astar_planner.errors import MapError
from astar_planner.ros.grids import Grid, grid_from_occupancy, patch_from_occupancy
from astar_planner.ros.live_map import LiveMap
from astar_planner.ros.messages import LATCHED

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks
try:
    from map_msgs.msg import OccupancyGridUpdate
except ImportError:  # The wheels on PyPI have no map_msgs.
    OccupancyGridUpdate = None

PATCH_QUEUE = 100


def refusing(node: Node, what: str, take: Callable[[Any], None]) -> Callable[[Any], None]:
    """A subscription callback that logs a malformed message and carries on."""

    def callback(message: Any) -> None:
        try:
            take(message)
        except MapError as error:
            node.get_logger().error(f"Refused {what}: {error}")

    return callback


class GridTopic:
    """Hears latched and volatile publishers alike, which takes a subscription for each kind."""

    def __init__(self, node: Node, topic: str, on_grid: Callable[[Grid], None]) -> None:
        self.name = node.resolve_topic_name(topic)
        self._on_grid = on_grid
        self._unpaired: tuple[bool, Grid] | None = None
        for latched in (True, False):
            node.create_subscription(
                OccupancyGrid,
                topic,
                refusing(node, f"a grid on {self.name}", partial(self._take, latched)),
                LATCHED if latched else 1,
                # By default the latched one would warn that it cannot hear a volatile publisher.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )

    def _take(self, latched: bool, message: OccupancyGrid) -> None:
        grid = grid_from_occupancy(message)
        earlier, self._unpaired = self._unpaired, (latched, grid)
        # A latched publisher reaches both. Its second copy must not undo a patch to the first.
        if earlier and earlier[0] != latched and earlier[1].same_cells(grid):
            self._unpaired = None
        else:
            self._on_grid(grid)


class MapTopics:
    """Feeds the live map from `map` and `map_updates`."""

    def __init__(self, node: Node, live_map: LiveMap) -> None:
        self._live_map = live_map
        self.awaited = f"a map on {GridTopic(node, 'map', self._on_grid).name}"
        if OccupancyGridUpdate is not None:
            on_patch = refusing(node, "a patch", self._on_patch)
            node.create_subscription(OccupancyGridUpdate, "map_updates", on_patch, PATCH_QUEUE)

    def confirm(self) -> bool:
        """A topic offers no way to check that the map is current."""
        return False

    def close(self) -> None:
        """The subscriptions end with the node."""

    def _on_grid(self, grid: Grid) -> None:
        self._live_map.set_grid(grid)
        self._live_map.trusted.set()

    def _on_patch(self, message: Any) -> None:
        self._live_map.patch(patch_from_occupancy(message))
