"""Times the running node from a client in another process: python -m benchmarks.node [MAP ...]"""

import argparse
import sys
import time

from nav_msgs.msg import Path

from astar_planner.maps import occupancy_from_costs
from astar_planner.ros.interfaces.serialized import path_bytes
from astar_planner.ros.messages import NO_POSES
from benchmarks import rig
from benchmarks.report import Timings, table
from benchmarks.rig import harness
from benchmarks.workload import load_maps, random_pairs

EMPTY_PLAN_BYTES = len(path_bytes(NO_POSES, "map", 0)) + 8  # With room for padding
PAUSE = 0.03  # Between requests, so that each finds the node asleep, as a robot's would.
IDLE_SECONDS = 5
ODOMETRY_HZ = 50


def timed(planner, pairs, ask, before=lambda start: None):
    """Round trips of `ask(start, goal)`, and the node's processor time for each, in ms."""
    timings, used = Timings(), 0.0
    ask(*pairs[0])  # Connects the client.
    for start, goal in pairs[1:]:
        before(start)
        time.sleep(PAUSE)
        used -= rig.cpu_seconds(planner.process)
        began = time.perf_counter()
        succeeded = ask(start, goal)
        (timings.add if succeeded else timings.fail)(time.perf_counter() - began)
        used += rig.cpu_seconds(planner.process)
    return [*timings.cells(), 1e3 * used / len(timings.seconds)]


def by_topic(planner, pairs):
    plans = planner.inbox(Path, "plan", raw=True)

    def ask(start, goal):
        planner.send_goal_pose(*goal)
        return len(plans.next()) > EMPTY_PLAN_BYTES

    planner.send_odometry(*pairs[0][0])
    return timed(planner, pairs, ask, lambda start: planner.send_odometry(*start))


def by_service(planner, pairs):
    return timed(planner, pairs, lambda *pair: planner.request_plan(*pair).poses)


def by_action(planner, pairs):
    def ask(start, goal):
        ends = {"start": harness.stamped(*start), "goal": harness.stamped(*goal)}
        return planner.send_goal(*rig.TO_POSE, use_start=True, **ends).reply().result.path.poses

    return timed(planner, pairs, ask)


def idle_percent(planner, position):
    """The node's share of a core with no request, while odometry streams in."""
    began, used = time.perf_counter(), rig.cpu_seconds(planner.process)
    for _ in range(IDLE_SECONDS * ODOMETRY_HZ):
        planner.send_odometry(*position)
        time.sleep(1 / ODOMETRY_HZ)
    return 100 * (rig.cpu_seconds(planner.process) - used) / (time.perf_counter() - began)


def measure(ros, costmap, count):
    """A row for each interface, and the node's own figures."""
    pairs = random_pairs(costmap.inflated(), count + 1)
    with harness.RunningPlanner(ros, rig.NAMESPACE) as planner:
        with harness.PlannerClient(ros, rig.NAMESPACE) as watcher:
            diagnostics = watcher.diagnostics()
            values = occupancy_from_costs(costmap.costs)
            planner.send_map(values, resolution=costmap.resolution, origin=costmap.origin)
            diagnostics.next(lambda status: status["landmarks_ready"] == "true", patience=600)
        rows = [
            ["`make_plan`", *by_service(planner, pairs)],
            ["`compute_path_to_pose`", *by_action(planner, pairs)],
            ["`goal_pose` to the bytes of `plan`", *by_topic(planner, pairs)],
        ]
        memory = [rig.megabytes(planner.process, field) for field in ("VmRSS", "VmHWM")]
        return rows, [*memory, idle_percent(planner, pairs[-1][1])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*", help="map files; generated maps by default")
    parser.add_argument("--pairs", type=int, default=40, help="queries for each map")
    arguments = parser.parse_args()
    timing_rows, node_rows = [], []
    with harness.private_context() as ros:
        for name, costmap in load_maps(arguments.maps):
            print(f"Measuring the node on {name}", file=sys.stderr)
            rows, figures = measure(ros, costmap, max(arguments.pairs, 1))
            timing_rows += [[name, *row] for row in rows]
            node_rows.append([name, costmap.costs.size / 1e6, *figures])
    print(table(["Map", "Round trip", *Timings.COLUMNS, "Node's CPU, ms"], timing_rows))
    print("The service and the action include rclpy's decoding of the path in the client.\n")
    print(table(["Map", "Million cells", "Memory, MB", "Peak", "Idle CPU, %"], node_rows))


if __name__ == "__main__":
    main()
