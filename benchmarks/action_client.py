"""Time running ComputePathToPose servers on the same queries, taken from Nav2's live costmap.

    python -m benchmarks.action_client astar_planner/compute_path_to_pose compute_path_to_pose

It joins the ROS domain of your shell and only asks for paths, so no robot under Nav2 moves.
"""

import argparse
import sys
import time
import uuid
from dataclasses import dataclass, field

import numpy as np
import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathToPose
from nav2_msgs.srv import GetCostmap
from rclpy.client import Client
from rclpy.duration import Duration
from unique_identifier_msgs.msg import UUID

from astar_planner import Costmap
from astar_planner.maps import INSCRIBED
from astar_planner.ros.grids import grid_from_costmap
from astar_planner.ros.messages import pose_message
from benchmarks.report import Timings, table
from benchmarks.workload import random_pairs

DISCOVERY_SECONDS = 15.0


@dataclass
class Server:
    name: str
    goals: Client
    results: Client
    planner_id: str
    planning: Timings = field(default_factory=Timings)
    round_trip: Timings = field(default_factory=Timings)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("servers", nargs="+", metavar="ACTION[:PLANNER_ID]", help="Default id: GridBased")
    add("--costmap", default="global_costmap/get_costmap", help="Nav2's GetCostmap service")
    add("--pairs", type=int, default=100, help="Number of queries (default: %(default)s)")
    add("--seed", type=int, default=1, help="Seed of the queries (default: %(default)s)")
    add("--timeout", type=float, default=30.0, help="Seconds after which a query has failed")
    arguments = parser.parse_args()
    if arguments.pairs < 1 or arguments.seed < 0 or not arguments.timeout > 0:
        parser.error("--pairs and --timeout must be above 0, and --seed at least 0")
    return arguments


def live_costmap(node, service):
    client = node.create_client(GetCostmap, service)
    reply = client.wait_for_service(DISCOVERY_SECONDS) and call(node, client, DISCOVERY_SECONDS)
    if not reply:
        sys.exit(f"No costmap from {service}. Is Nav2 active in this ROS domain? See --costmap.")
    grid = grid_from_costmap(reply.map)
    if not np.any(grid.values < INSCRIBED):
        sys.exit(f"The costmap from {service} has no free cell yet.")
    return Costmap(grid.values, grid.resolution, grid.origin), grid.frame


def connect(node, name):
    """Use the action's two services: an ActionClient would add the time to decode its statuses."""
    action, _, planner_id = name.partition(":")
    goals = node.create_client(
        ComputePathToPose.Impl.SendGoalService, f"{action}/_action/send_goal"
    )
    results = node.create_client(
        ComputePathToPose.Impl.GetResultService, f"{action}/_action/get_result"
    )
    if not all(client.wait_for_service(DISCOVERY_SECONDS) for client in (goals, results)):
        sys.exit(f"Nothing serves the action {action}.")
    return Server(name, goals, results, planner_id or "GridBased")


def call(node, client, timeout, **fields):
    """The service's reply, or None if it is late."""
    future = client.call_async(client.srv_type.Request(**fields))
    rclpy.spin_until_future_complete(node, future, timeout_sec=timeout)
    return future.result()


def ask(node, server, pair, frame, timeout):
    """The reported planning time, or None on failure, and the time until the result is decoded."""
    start, goal = (PoseStamped(pose=pose_message((*point, 0))) for point in pair)
    start.header.frame_id = goal.header.frame_id = frame
    request = ComputePathToPose.Goal(
        start=start, goal=goal, use_start=True, planner_id=server.planner_id
    )
    goal_id = UUID(uuid=list(uuid.uuid4().bytes))
    began = time.perf_counter()
    receipt = call(node, server.goals, timeout, goal_id=goal_id, goal=request)
    accepted = receipt is not None and receipt.accepted
    reply = call(node, server.results, timeout, goal_id=goal_id) if accepted else None
    seconds = time.perf_counter() - began
    if reply is None or reply.status != GoalStatus.STATUS_SUCCEEDED or not reply.result.path.poses:
        return None, seconds
    return Duration.from_msg(reply.result.planning_time).nanoseconds / 1e9, seconds


def measure(node, servers, pairs, frame, timeout):
    """One server after another, each warmed up on the first pair.

    Taking turns would change the costmap between queries: NavFn writes a free cell at each start.
    """
    for server in servers:
        ask(node, server, pairs[0], frame, timeout)
        for number, pair in enumerate(pairs[1:], 1):
            print(f"\rQuery {number} of {len(pairs) - 1} ", end="", file=sys.stderr, flush=True)
            planning, round_trip = ask(node, server, pair, frame, timeout)
            if planning is None:
                server.planning.fail()
                server.round_trip.fail(round_trip)
            else:
                server.planning.add(planning)
                server.round_trip.add(round_trip)
    print(file=sys.stderr)


def main():
    arguments = parse_arguments()
    rclpy.init(args=[])
    try:
        node = rclpy.create_node("planner_benchmark")
        servers = [connect(node, name) for name in arguments.servers]
        costmap, frame = live_costmap(node, arguments.costmap)
        pairs = random_pairs(costmap, arguments.pairs + 1, arguments.seed)
        measure(node, servers, pairs, frame, arguments.timeout)
    finally:
        rclpy.try_shutdown()
    rows = [[each.name, "planning_time", *each.planning.cells()] for each in servers]
    rows += [[each.name, "round trip", *each.round_trip.cells()] for each in servers]
    print(f"{arguments.pairs} pairs on {costmap.shape[1]} x {costmap.shape[0]} cells\n")
    print(table(["Server", "Time", *Timings.COLUMNS], rows))
    if any(each.planning.seconds and min(each.planning.seconds) == 0 for each in servers):
        print("A planning_time of zero means simulated time: run the servers on the wall clock.")


if __name__ == "__main__":
    main()
