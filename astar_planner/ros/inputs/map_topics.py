"""The topics that feed the live map: `map`, `map_updates` and `keepout_mask`."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from astar_planner.errors import MapError
from astar_planner.maps import costs_from_mask
from astar_planner.ros.inputs.durability import EitherDurability
from astar_planner.ros.inputs.grids import ReceivedGrid, ReceivedPatch
from astar_planner.ros.inputs.live_map import LiveMap

try:
    from map_msgs.msg import OccupancyGridUpdate
except ImportError:  # The wheels on PyPI have no map_msgs.
    OccupancyGridUpdate = None

_PATCH_QUEUE = 100


class MapTopics:
    """A malformed message is refused in the log, and changes nothing."""

    def __init__(self, node: Node, live_map: LiveMap) -> None:
        self._logger, self._live_map = node.get_logger(), live_map
        self._early_patches: deque[Any] = deque(maxlen=_PATCH_QUEUE)
        self._renewed_at = 0.0
        """When a whole map last replaced an earlier one, and with it any patches missed."""
        self._topics = [
            EitherDurability(node, OccupancyGrid, "keepout_mask", 1, self._on_mask),
            EitherDurability(node, OccupancyGrid, "map", 1, self._on_map),
        ]
        self._patches = OccupancyGridUpdate and EitherDurability(
            node, OccupancyGridUpdate, "map_updates", _PATCH_QUEUE, self._on_patch
        )

    def warnings(self) -> list[str]:
        """Why the node's map may not be what its publishers mean it to be."""
        warnings = [
            each for topic in (*self._topics, self._patches) if topic for each in topic.unheard()
        ]
        if self._patches and (self._patches.joined_at or 0) > self._renewed_at:
            warnings.append(
                f"Patches on {self._patches.name} began before this node did. It has those that"
                " were latched, but cannot see earlier ones until the next whole map"
                " (in Nav2, set always_send_full_costmap)"
            )
        return warnings

    def _on_map(self, message: OccupancyGrid, latched: bool) -> None:
        renews = self._live_map.has_map
        with self._refusing("a map"):
            self._live_map.set_map(ReceivedGrid.of(message))
            if renews:
                self._renewed_at = time.monotonic()
            while self._early_patches:
                self._on_patch(self._early_patches.popleft(), latched=True)

    def _on_patch(self, message: Any, latched: bool) -> None:
        if latched and not self._live_map.has_map:
            # Latched messages come in any order, and a small patch usually beats its map.
            self._early_patches.append(message)
            return
        with self._refusing("a patch"):
            self._live_map.patch(ReceivedPatch.of(message))

    def _on_mask(self, message: OccupancyGrid, latched: bool) -> None:
        with self._refusing("a keepout mask"):
            grid = ReceivedGrid.of(message)
            self._live_map.set_keepout(grid.holding(costs_from_mask(grid.values)), grid.frame)

    @contextmanager
    def _refusing(self, what: str) -> Iterator[None]:
        try:
            yield
        except (MapError, MemoryError) as error:
            self._logger.error(f"Refused {what}: {str(error) or 'out of memory'}")
