"""Follows Nav2's costmap at its exact costs, and knows when its copy may be out of date.

The topics alone will not do. The latched grid can be old, patches can be missed, and a clear
shows only at the next publication, after the behaviour tree has retried. So latched messages are
ignored, and in any doubt requests wait while the grid is fetched from `get_costmap`.
"""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from nav2_msgs import msg as nav2_messages
from nav2_msgs.srv import GetCostmap
from rcl_interfaces.msg import Log
from rclpy.node import Node

from astar_planner.errors import MapError
from astar_planner.maps import FREE, UNKNOWN
from astar_planner.ros.grids import Grid, Patch, grid_from_costmap, patch_from_costmap
from astar_planner.ros.live_map import LiveMap
from astar_planner.ros.map_topics import PATCH_QUEUE, refusing
from astar_planner.ros.threads import Ticker, Worker

_RESYNC_SECONDS = 5.0
_REPLY_SECONDS = 3.0
_SETTLE_SECONDS = 0.05
# A cleared costmap that does not track unknown space is all free until its next update, which
# takes up to a second at Nav2's stock rate.
_EMPTY_IS_TRUE_SECONDS = 1.5


class Nav2Costmap:
    def __init__(self, node: Node, namespace: str, live_map: LiveMap) -> None:
        self._live_map, self._logger = live_map, node.get_logger()
        self._lock = threading.Lock()
        self._version = 0
        """Counts doubts and adopted grids, either of which outdates a fetch under way."""
        self._fetching = False
        self._adopted_at = 0.0
        self._oldest_usable: float = math.inf
        """The stamp before which a published grid may predate a clear, or our own grid."""
        self._recent_patches: deque[Patch] = deque(maxlen=PATCH_QUEUE)
        prefix = namespace.rstrip("/") + "/" if namespace else ""
        self._client = node.create_client(GetCostmap, prefix + "get_costmap")
        on_grid = refusing(node, "a costmap", self._on_grid)
        grids = node.create_subscription(nav2_messages.Costmap, prefix + "costmap_raw", on_grid, 1)
        if update_type := getattr(nav2_messages, "CostmapUpdate", None):  # Not in Humble
            on_patch = refusing(node, "a costmap patch", self._on_patch)
            topic = prefix + "costmap_raw_updates"
            node.create_subscription(update_type, topic, on_patch, PATCH_QUEUE)
        # Nav2's log is the only place where it announces a clear.
        self._clear_notice = f"clear entirely the {prefix[:-1].rpartition('/')[2]}".encode()
        node.create_subscription(Log, "/rosout", self._on_log, PATCH_QUEUE, raw=True)
        self.awaited = f"a current costmap from Nav2, on {grids.topic_name}"
        self._fetcher = Worker("costmap", self._logger)
        self._resync = Ticker("resync", self._logger, 0.25, self._fetch_if_due)

    def confirm(self) -> bool:
        """Hold requests until the live grid has been fetched; False if nobody serves it."""
        if not self._client.service_is_ready():
            return False
        with self._lock:
            self._version += 1
            self._oldest_usable = math.inf
            self._live_map.trusted.clear()
            self._start_fetching()
        return True

    def close(self) -> None:
        self._resync.close()
        self._fetcher.close()

    def _on_log(self, data: bytes) -> None:
        if self._clear_notice in data:
            self.confirm()

    def _on_grid(self, message: Any) -> None:
        grid = grid_from_costmap(message)
        if _is_all(grid, UNKNOWN):
            self.confirm()
            return
        with self._lock:
            if grid.stamp >= self._oldest_usable or not self._client.service_is_ready():
                self._adopt(grid)
            else:
                self._start_fetching()

    def _on_patch(self, message: Any) -> None:
        patch = patch_from_costmap(message)
        try:
            with self._lock:
                if self._fetching:
                    self._recent_patches.append(patch)
                if self._live_map.trusted.is_set() and not 0 < patch.stamp < self._oldest_usable:
                    self._live_map.patch(patch)
        except MapError:
            self.confirm()
            raise

    def _adopt(self, grid: Grid) -> None:
        self._version += 1
        self._oldest_usable, self._adopted_at = grid.stamp, time.monotonic()
        self._live_map.set_grid(grid)
        # Patches can overtake the grid that they follow. Older ones are refused.
        while self._recent_patches:
            with suppress(MapError):
                self._live_map.patch(self._recent_patches.popleft())
        self._live_map.trusted.set()

    def _fetch_if_due(self) -> None:
        trusted = self._live_map.trusted.is_set()
        if not trusted or time.monotonic() - self._adopted_at > _RESYNC_SECONDS:
            with self._lock:
                self._start_fetching()

    def _start_fetching(self) -> None:
        if not self._fetching:
            self._fetching = True
            self._fetcher.submit(self._fetch_settled)

    def _fetch_settled(self) -> None:
        """Adopt the live grid once it is seen twice: Nav2 also serves half-redrawn ones."""
        previous, seen_at = None, 0.0
        try:
            while self._client.service_is_ready() and not self._fetcher.closing:
                with self._lock:
                    version = self._version
                    self._recent_patches.clear()
                if (grid := self._fetch()) is None:
                    continue
                if previous is None or not previous.same_cells(grid):
                    previous, seen_at = grid, time.monotonic()
                settled = self._live_map.holds(grid) or _settled(grid, time.monotonic() - seen_at)
                if self._conclude(grid, version, settled):
                    return
                time.sleep(_SETTLE_SECONDS)
        except MapError as error:
            self._logger.error(f"Refused a costmap: {error}", throttle_duration_sec=5)
        self._fetching = False

    def _conclude(self, fetched: Grid, version: int, settled: bool) -> bool:
        """Use a fetched grid; True if no more fetches are needed."""
        with self._lock:
            if version != self._version:
                self._fetching = not self._live_map.trusted.is_set()
            elif settled:
                self._adopt(fetched)
                self._fetching = False
            else:
                self._oldest_usable = min(self._oldest_usable, fetched.stamp)
            return not self._fetching

    def _fetch(self) -> Grid | None:
        future = self._client.call_async(GetCostmap.Request())
        replied = threading.Event()
        future.add_done_callback(lambda _: replied.set())
        deadline = time.monotonic() + _REPLY_SECONDS
        while not replied.wait(_SETTLE_SECONDS):
            if self._fetcher.closing or time.monotonic() > deadline:
                self._client.remove_pending_request(future)
                return None
        return grid_from_costmap(future.result().map)


def _is_all(grid: Grid, cost: int) -> bool:
    values = grid.values
    return bool(values[0, 0] == cost and values.min() == values.max())


def _settled(grid: Grid, unchanged_for: float) -> bool:
    if _is_all(grid, UNKNOWN):
        return False
    return unchanged_for >= (_EMPTY_IS_TRUE_SECONDS if _is_all(grid, FREE) else _SETTLE_SECONDS)
