"""The benchmark's client, pointed at our own node."""

import array
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from ros import scenes
from ros.harness import PATIENCE
from ros.launched import ROOT

import astar_planner


@pytest.mark.skipif(not find_spec("nav2_msgs"), reason="needs nav2_msgs")
def test_it_times_each_server_and_counts_failures(start_planner, tmp_path):
    from nav2_msgs.srv import GetCostmap

    def serve(_, response):
        costs, metadata = scenes.inflated(scenes.divided()).costs, response.map.metadata
        metadata.resolution, (metadata.size_y, metadata.size_x) = 0.05, costs.shape
        response.map.header.frame_id, response.map.data = "map", array.array("B", costs.tobytes())
        return response

    planner = start_planner(map_source="nav2")
    service = planner.node.create_service(GetCostmap, "global_costmap/get_costmap", serve)
    planner.logs("Planning on")
    namespace = planner.node.get_namespace()
    action = f"{namespace}/astar_planner/compute_path_to_pose"
    command = [sys.executable, "-m", "benchmarks.action_client", action, f"{action}:Absent"]
    command += ["--pairs", "5", "--costmap", f"{namespace}/{service.srv_name}"]
    # Away from the sources, which colcon leaves uncompiled.
    (tmp_path / "benchmarks").symlink_to(ROOT / "benchmarks")
    folder = ROOT if Path(astar_planner.__file__).is_relative_to(ROOT) else tmp_path
    report = subprocess.check_output(command, cwd=folder, text=True, timeout=4 * PATIENCE)

    rows = [line.strip("| ").split(" | ") for line in report.splitlines() if action in line]
    planning, _, round_trip, _ = rows
    assert [row[-1] for row in rows] == ["0", "5", "0", "5"]
    assert 0 < float(planning[2]) < float(round_trip[2])
