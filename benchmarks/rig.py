"""What the node's benchmarks share: the tests' ROS client, and a view of the node's process."""

import multiprocessing
import sys
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "test"))
import_module("ros.standins").provide()
harness = import_module("ros.harness")
actions = import_module("nav2_msgs.action")

NAMESPACE = "/benchmark"
TO_POSE = (actions.ComputePathToPose, "astar_planner/compute_path_to_pose")
THROUGH_POSES = (actions.ComputePathThroughPoses, "astar_planner/compute_path_through_poses")
# A forked child would inherit DDS's locks without its threads.
children = multiprocessing.get_context("spawn")


def megabytes(process, field="VmRSS"):
    """Resident memory; its peak with `field="VmHWM"`."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def cpu_seconds(process):
    """The time that its threads have run, which /proc/PID/stat gives only to 10 ms."""
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9
