"""A real planner_server, with the map and the robot that it needs."""

import os
import time
from pathlib import Path

import numpy as np
import rclpy
from ament_index_python import get_package_prefix
from geometry_msgs.msg import PolygonStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_msgs.srv import GetCostmap
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from astar_planner import Costmap
from astar_planner.maps import LETHAL
from astar_planner.nav2.swap import PLUGIN
from astar_planner.ros.messages import LATCHED, occupancy_message, pose_values
from benchmarks.nav2.session import PATIENCE, Session

OURS = {"plugin": PLUGIN}


def nav2_plugin(package, name):
    return f"{package}{'/' if os.environ.get('ROS_DISTRO') == 'humble' else '::'}{name}"


NAVFN = {"plugin": nav2_plugin("nav2_navfn_planner", "NavfnPlanner"), "use_astar": True}


def costmap_parameters(raw, inflation_radius=0.7, cost_scaling_factor=3.0, **more):
    """Nav2's stock global costmap, without its laser."""
    return {
        "global_frame": "map",
        "robot_base_frame": "base_link",
        "robot_radius": 0.22,
        "resolution": raw.resolution,
        "update_frequency": 1.0,
        "track_unknown_space": True,
        "plugins": ["static_layer", "inflation_layer"],
        "static_layer": {"plugin": "nav2_costmap_2d::StaticLayer", "map_topic": "/map"},
        "inflation_layer": {
            "plugin": "nav2_costmap_2d::InflationLayer",
            "inflation_radius": inflation_radius,
            "cost_scaling_factor": cost_scaling_factor,
        },
        **more,
    }


class PlannerServer(Session):
    """Unconfigured until `start_up`. `planners` maps each planner_id to its block."""

    def __init__(self, planners, costmap, namespace="/"):
        super().__init__(namespace)
        self._map = self.node.create_publisher(OccupancyGrid, "/map", LATCHED)
        server = {"planner_plugins": list(planners), "costmap_update_timeout": PATIENCE, **planners}
        sections = {"/**/planner_server": server, "/**/global_costmap": costmap}
        tree = {name: {"ros__parameters": values} for name, values in sections.items()}
        file = self.save("parameters.yaml", tree)
        program = Path(get_package_prefix("nav2_planner"), "lib/nav2_planner/planner_server")
        self.start(program, "--ros-args", "--params-file", file, "-r", f"__ns:={namespace}")

    def start_up(self, raw):
        """Activate the server on this uninflated map."""
        self.place_robot((*raw.origin[:2], 0))
        if not (self.transition("configure") and self.transition("activate")):
            raise RuntimeError(f"planner_server did not start:\n{self.log}")
        self.show_map(raw)

    def show_map(self, raw):
        """Return once the costmap has this map's walls."""

        def has_arrived():
            self.await_costmap_update()
            return np.array_equal(self.costmap().costs == LETHAL, raw.costs == LETHAL)

        self._map.publish(occupancy_message(raw, Header(frame_id="map")))
        self.await_costmap_update()  # This one may have begun too early.
        self.until(has_arrived)

    def place_robot(self, pose):
        self.link(("map", "base_link", pose))

    def transition(self, name):
        """Whether this lifecycle transition succeeds."""
        step = Transition(label=name)
        return self.call(ChangeState, "planner_server/change_state", transition=step).success

    def costmap(self):
        grid = self.call(GetCostmap, "global_costmap/get_costmap").map
        about = grid.metadata
        costs = np.frombuffer(grid.data, np.uint8).reshape(about.size_y, about.size_x)
        return Costmap(costs, about.resolution, pose_values(about.origin))

    def await_costmap_update(self):
        """Return just after the costmap has finished its next update."""
        done = rclpy.Future()
        topic = "global_costmap/published_footprint"
        listener = self.node.create_subscription(PolygonStamped, topic, done.set_result, 1)
        self.wait(done)
        self.node.destroy_subscription(listener)

    def await_idle(self):
        """Return once the server's background work, such as building tables, is over."""
        for _ in range(int(PATIENCE)):
            before = self._ticks()
            time.sleep(0.5)
            if self._ticks() <= before + 5:
                return

    def _ticks(self):
        """Processor time so far, in hundredths of a second."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return int(fields[13]) + int(fields[14])
