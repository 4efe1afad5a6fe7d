"""Times the running node from a client in another process: python -m benchmarks.node [MAP ...]"""

import argparse
import itertools
import sys
import time
from collections import defaultdict
from contextlib import contextmanager

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from astar_planner.maps import occupancy_from_costs
from astar_planner.ros.interfaces.serialized import path_bytes
from astar_planner.ros.messages import NO_POSES, nanoseconds
from benchmarks import rig
from benchmarks.peers import peer_searches
from benchmarks.report import Timings, table
from benchmarks.rig import harness
from benchmarks.workload import load_maps, random_pairs

TOPIC, PEER = "`goal_pose` to the bytes of `plan`", "pyastar2d's bare search"
EMPTY_PLAN_BYTES = len(path_bytes(NO_POSES, "map", 0)) + 8  # With room for padding
PAUSE = 0.02  # Between requests, so that each finds the node asleep, as a robot's would.
IDLE_SECONDS = 10
ODOMETRY_HZ = 50


def record(timings, seconds, succeeded):
    (timings.add if succeeded else timings.fail)(seconds)


def send_map(client, values, costmap):
    client.send_map(values, resolution=costmap.resolution, origin=costmap.origin)


def time_topic(planner, pairs, timings):
    arrivals = harness.Inbox()
    subscription = planner.node.create_subscription(
        Path, "plan", lambda data: arrivals.put((time.perf_counter(), len(data))), 10, raw=True
    )
    publisher = planner.publisher(PoseStamped, "goal_pose")
    for start, goal in pairs:
        planner.send_odometry(*start)
        message = harness.stamped(*goal)
        arrivals.during(PAUSE)
        began = time.perf_counter()
        publisher.publish(message)
        arrived, size = arrivals.next()
        record(timings, arrived - began, size > EMPTY_PLAN_BYTES)
    planner.send_odometry(*goal)  # Reaching the last goal ends replanning.
    planner.node.destroy_subscription(subscription)


def time_service(planner, pairs, timings):
    planner.make_plan(*pairs[-1])
    for pair in pairs:
        time.sleep(PAUSE)
        began = time.perf_counter()
        path = planner.request_plan(*pair)
        record(timings, time.perf_counter() - began, path.poses)


def time_action(planner, pairs, acknowledgement, round_trip, planning_time):
    planner.action(*rig.TO_POSE)
    for start, goal in pairs:
        ends = {"start": harness.stamped(*start), "goal": harness.stamped(*goal)}
        time.sleep(PAUSE)
        began = time.perf_counter()
        sent = planner.send_goal(*rig.TO_POSE, use_start=True, **ends)
        result = sent.reply().result
        record(round_trip, time.perf_counter() - began, result.path.poses)
        record(acknowledgement, sent.acknowledged_in, sent.acknowledged_in <= 0.02)
        record(planning_time, nanoseconds(result.planning_time) / 1e9, result.path.poses)


def keep_busy(costmap, pairs, started, stop):
    """Ask for plans back to back, and change the whole map after every few."""
    values = occupancy_from_costs(costmap.costs)
    with harness.inherited_context() as ros, harness.PlannerClient(ros, rig.NAMESPACE) as client:
        for count, pair in enumerate(itertools.cycle(pairs)):
            if count % 5 == 0:
                values[[0, -1], [0, -1]] = 100 * (count % 2)
                send_map(client, values, costmap)
            client.request_plan(*pair)
            started.set()
            if stop.is_set():
                return


@contextmanager
def kept_busy(costmap, pairs):
    started, stop = rig.children.Event(), rig.children.Event()
    child = rig.children.Process(target=keep_busy, args=(costmap, pairs, started, stop))
    child.start()
    try:
        if not started.wait(2 * harness.PATIENCE):
            raise TimeoutError("the second client got no plan")
        yield
    finally:
        stop.set()
        child.join()


def idle_percent(planner, position):
    """The node's share of a core with no request, while odometry streams in."""
    began, used = time.perf_counter(), rig.cpu_seconds(planner.process)
    for _ in range(IDLE_SECONDS * ODOMETRY_HZ):
        planner.send_odometry(*position)
        time.sleep(1 / ODOMETRY_HZ)
    return 100 * (rig.cpu_seconds(planner.process) - used) / (time.perf_counter() - began)


def measure(ros, costmap, count):
    """Timings by name, and the node's own figures."""
    inflated = costmap.inflated()
    pairs = random_pairs(inflated, count)
    timings = defaultdict(Timings)
    search = peer_searches(inflated)["pyastar2d"]
    for pair in pairs:
        timings[PEER].time(search, *(inflated.cell_at(*point) for point in pair))
    with harness.RunningPlanner(ros, rig.NAMESPACE) as planner:
        diagnostics = planner.diagnostics()
        send_map(planner, occupancy_from_costs(costmap.costs), costmap)
        diagnostics.next(lambda status: status["landmarks_ready"] == "true", patience=600)
        time_topic(planner, pairs, timings[TOPIC])
        time_service(planner, pairs, timings["`make_plan` round trip"])
        names = "Acknowledgement", "Action round trip", "`planning_time`"
        # Other goals than before, or the node would find that it has routes to keep.
        time_action(planner, [pair[::-1] for pair in pairs], *(timings[name] for name in names))
        memory = [rig.megabytes(planner.process, field) for field in ("VmRSS", "VmHWM")]
        idle = idle_percent(planner, pairs[-1][1])
        with kept_busy(costmap, pairs):
            time_action(planner, pairs, timings["Acknowledgement, busy"], Timings(), Timings())
    return timings, [timings[PEER].mean / timings[TOPIC].mean, *memory, idle]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*", help="map files; generated maps by default")
    parser.add_argument("--pairs", type=int, default=40, help="queries for each map")
    arguments = parser.parse_args()
    timing_rows, node_rows = [], []
    with harness.private_context() as ros:
        for name, costmap in load_maps(arguments.maps):
            print(f"Measuring the node on {name}", file=sys.stderr)
            timings, figures = measure(ros, costmap, arguments.pairs)
            timing_rows += [[name, what, *each.cells()] for what, each in timings.items()]
            node_rows.append([name, costmap.costs.size / 1e6, *figures])
    print(table(["Map", "What", *Timings.COLUMNS], timing_rows))
    print("Round trips include rclpy's decoding of the path in the client. An acknowledgement")
    print("fails at over 20 ms. Busy: another client sends requests and whole maps non-stop.\n")
    columns = ["Million cells", "Topic, times pyastar2d", "Memory, MB", "Peak", "Idle CPU, %"]
    print(table(["Map", *columns], node_rows))


if __name__ == "__main__":
    main()
