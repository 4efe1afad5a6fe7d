"""The costmap and the expanded cells, for RViz. Neither costs anything while nobody listens."""

from __future__ import annotations

import numpy as np
from nav_msgs.msg import GridCells, OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.ros.cdr import cells_bytes
from astar_planner.ros.dispatcher import Outcome
from astar_planner.ros.grids import occupancy_message
from astar_planner.ros.live_map import LiveMap, Snapshot
from astar_planner.ros.messages import LATCHED

_MOST_CELLS_SHOWN = 100_000


class Views:
    def __init__(self, node: Node, live_map: LiveMap) -> None:
        self._clock, self._live_map = node.get_clock(), live_map
        self._costmap = node.create_publisher(OccupancyGrid, "~/costmap", LATCHED)
        self._expanded = node.create_publisher(GridCells, "~/expanded", 1)
        self._shown: Snapshot | None = None
        self._listeners = 0

    @property
    def wants_trace(self) -> bool:
        return self._expanded.get_subscription_count() > 0

    def show_costmap(self) -> None:
        snapshot = self._live_map.snapshot
        before, self._listeners = self._listeners, self._costmap.get_subscription_count()
        # A newcomer may not ask for the latched grid, which may also be from long ago.
        if (
            snapshot
            and self._listeners
            and (snapshot is not self._shown or self._listeners > before)
        ):
            self._shown = snapshot
            header = Header(frame_id=snapshot.frame, stamp=self._clock.now().to_msg())
            self._costmap.publish(occupancy_message(snapshot.costmap, header))

    def show_expansions(self, outcome: Outcome) -> None:
        if not (outcome.snapshot and outcome.plan and outcome.plan.trace):
            return
        costmap, cells = outcome.snapshot.costmap, outcome.plan.trace.cells
        if not len(cells):  # A replan that reused the last search leaves it on show.
            return
        cells = cells[:: len(cells) // _MOST_CELLS_SHOWN + 1]
        centres = np.column_stack(costmap.to_world(cells[:, 1] + 0.5, cells[:, 0] + 0.5))
        now = self._clock.now().nanoseconds
        self._expanded.publish(cells_bytes(centres, costmap.resolution, outcome.frame, now))
