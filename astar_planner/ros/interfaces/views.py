"""What the node shows: its plan and, for RViz, the costmap, the search and the robot's outline.

None of them costs anything while nobody listens.
"""

from __future__ import annotations

import numpy as np
from nav_msgs.msg import GridCells, OccupancyGrid, Path
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from astar_planner.maps import Costmap
from astar_planner.ros.dispatcher import Job
from astar_planner.ros.inputs.live_map import LiveMap, PlanningInputs
from astar_planner.ros.interfaces.outline_markers import outline_markers
from astar_planner.ros.interfaces.serialized import cells_bytes, path_bytes
from astar_planner.ros.messages import LATCHED, occupancy_message
from astar_planner.ros.qos import quiet_publisher

_MOST_CELLS_SHOWN = 100_000


class Views:
    def __init__(self, node: Node, live_map: LiveMap) -> None:
        self._clock, self._live_map = node.get_clock(), live_map
        self._plan = quiet_publisher(node, Path, "plan", 10)
        self._costmap = quiet_publisher(node, OccupancyGrid, "~/costmap", LATCHED)
        self._expanded = quiet_publisher(node, GridCells, "~/expanded", 1)
        self._outlines = quiet_publisher(node, MarkerArray, "~/outlines", 1)
        self._shown_costmap: Costmap | None = None
        self._costmap_listeners = 0
        self._unshown: Job | None = None

    @property
    def wants_trace(self) -> bool:
        return self._expanded.get_subscription_count() > 0

    def publish_plan(self, job: Job) -> None:
        """Called on the planning thread, so that the path leaves at once."""
        if self._plan.get_subscription_count():
            self._plan.publish(path_bytes(job.poses, job.frame, self._clock.now().nanoseconds))
        self._unshown = job

    def show_costmap(self) -> None:
        inputs, listeners = self._live_map.state, self._costmap.get_subscription_count()
        # A newcomer may not ask for the latched grid, which may also be from long ago.
        if listeners > self._costmap_listeners or not listeners:
            self._shown_costmap = None
        self._costmap_listeners = listeners
        if not (listeners and isinstance(inputs, PlanningInputs)):
            return
        if inputs.costmap is not self._shown_costmap:
            self._shown_costmap = inputs.costmap
            header = Header(frame_id=inputs.frame, stamp=self._clock.now().to_msg())
            self._costmap.publish(occupancy_message(inputs.costmap, header))

    def show_outlines(self) -> None:
        job, self._unshown = self._unshown, None
        if job and self._outlines.get_subscription_count():
            footprint = job.inputs.options.footprint if job.inputs else ""
            self._outlines.publish(outline_markers(job.plan, footprint, job.frame))

    def show_expansions(self, job: Job) -> None:
        # A replan that reused the last search expands nothing, and leaves that search on show.
        if not (job.inputs and job.plan and job.plan.trace and len(job.plan.trace.cells)):
            return
        costmap, cells = job.inputs.costmap, job.plan.trace.cells
        cells = cells[:: len(cells) // _MOST_CELLS_SHOWN + 1]
        centres = np.column_stack(costmap.centre(*cells.T))
        now = self._clock.now().nanoseconds
        self._expanded.publish(cells_bytes(centres, costmap.resolution, job.frame, now))
