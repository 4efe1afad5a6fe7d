"""A round robot, beside NavFn's A*: on a still map, and driving with a noisy laser."""

import math
import time
from statistics import geometric_mean

import numpy as np
from sensor_msgs.msg import LaserScan

from astar_planner.maps import LETHAL
from benchmarks.nav2.client import Client, failures, mean_ms
from benchmarks.nav2.server import NAVFN, OURS, PlannerServer, costmap_parameters
from benchmarks.report import table
from benchmarks.workload import random_pairs

PLANNERS = {"Ours": OURS, "NavFn": NAVFN}
ALONE = "Ours alone"
BEAMS = np.linspace(-math.pi, math.pi, 360, endpoint=False)
LASER_METRES, NOISE_METRES = 8.0, 0.02
METRES_PER_REPLAN = 0.5  # Nav2's stock robot and tree: 0.5 m/s, and a replan every second.
REPLANS_PER_GOAL = 10
LASER_LAYER = {
    "plugin": "nav2_costmap_2d::ObstacleLayer",
    "observation_sources": "scan",
    "scan": {
        "topic": "/scan",
        "data_type": "LaserScan",
        "max_obstacle_height": 2.0,
        "clearing": True,
        "obstacle_max_range": LASER_METRES,
        "raytrace_max_range": LASER_METRES + 1,
    },
}


def still(raw, count, seed):
    """Each planner's replies for the same random pairs, after one that is not counted.

    NavFn frees the costmap's cell at each of its starts, for good. So we first answer alone, on the
    map as it is, and then again in turn with NavFn.
    """
    replies = {name: [] for name in (*PLANNERS, ALONE)}
    with PlannerServer(PLANNERS, costmap_parameters(raw)) as server, Client() as client:
        server.start_up(raw)
        pairs = [((*a, 0), (*b, 0)) for a, b in random_pairs(server.costmap(), count + 1, seed)]
        replies["Ours"].append(client.ask("Ours", *pairs[0]))
        server.await_idle()
        replies[ALONE] = [client.ask("Ours", *pair) for pair in pairs]
        replies["NavFn"].append(client.ask("NavFn", *pairs[0]))
        for pair in pairs[1:]:
            for name in PLANNERS:
                replies[name].append(client.ask(name, *pair))
    return replies


def driving(raw, count, seed):
    """The same from a robot that follows our path. A new scan enters the costmap before each."""
    costmap = costmap_parameters(
        raw, update_frequency=5.0, plugins=["static_layer", "laser", "inflation_layer"]
    )
    replies = {name: [] for name in PLANNERS}
    random = np.random.default_rng(seed)
    with PlannerServer(PLANNERS, costmap | {"laser": LASER_LAYER}) as server, Client() as client:
        laser = server.node.create_publisher(LaserScan, "/scan", 1)
        server.start_up(raw)
        starts, goals = zip(*random_pairs(server.costmap(), count + 1, seed), strict=True)
        pose = (*starts[0], 0.0)
        for index in range(count + 1):
            goal = (*goals[index // REPLANS_PER_GOAL], 0)
            server.place_robot(pose)
            time.sleep(0.01)  # The scan must not overtake the transform.
            laser.publish(scan(raw, pose, random, server.node.get_clock().now().to_msg()))
            server.await_costmap_update()
            for name in PLANNERS:
                replies[name].append(client.ask(name, None, goal))
            if len(path := replies["Ours"][-1].poses):
                driven = np.hypot(*np.diff(path[:, :2], axis=0).T).cumsum()
                pose = path[np.searchsorted(driven, METRES_PER_REPLAN)]
            if not index:
                server.await_idle()
    return replies


def scan(raw, pose, random, stamp):
    """What a laser at this pose sees of the map's walls."""
    steps = np.arange(0, LASER_METRES, raw.resolution / 2)
    angles = (BEAMS + pose[2])[:, None]
    cols, rows = raw.to_grid(pose[0] + steps * np.cos(angles), pose[1] + steps * np.sin(angles))
    places = np.ravel_multi_index(np.array([rows, cols], int), raw.shape, mode="clip")
    walls = raw.costs.take(places) == LETHAL
    # A beam that meets nothing ends beyond the range that marks, and so only clears.
    ranges = np.where(walls.any(axis=1), steps[walls.argmax(axis=1)], LASER_METRES + 0.5)
    message = LaserScan(angle_min=BEAMS[0], angle_max=BEAMS[-1], range_max=2 * LASER_METRES)
    message.header.stamp, message.header.frame_id = stamp, "base_link"
    message.angle_increment = BEAMS[1] - BEAMS[0]
    message.ranges = (ranges + random.normal(0, NOISE_METRES, len(ranges))).tolist()
    return message


def report(results):
    """Mean milliseconds for {map: replies}, with planning_time in brackets."""
    rows = []
    for name, replies in results.items():
        counted = {planner: each[1:] for planner, each in replies.items()}
        ours = [planner for planner in counted if planner != "NavFn"]
        row = {"Map": name}
        for planner in ("NavFn", *ours):
            each = counted[planner]
            row[f"{planner}, ms"] = f"{mean_ms(each):.3g} ({mean_ms(each, 'planning_time'):.3g})"
        row["Our p95"] = 1e3 * float(np.percentile([r.round_trip for r in counted["Ours"]], 95))
        row["Our first"] = mean_ms(replies["Ours"][:1])
        row["Failures, NavFn / ours"] = (
            f"{failures(counted['NavFn'])} / {failures(counted['Ours'])}"
        )
        for planner in ours:
            row[planner.replace("Ours", "Speed-up")] = mean_ms(counted["NavFn"]) / mean_ms(
                counted[planner]
            )
        rows.append(row)
    means = [
        geometric_mean(row[column] for row in rows) if column.startswith("Speed-up") else ""
        for column in list(rows[0])[1:]
    ]
    return table(list(rows[0]), [*(row.values() for row in rows), ["Geometric mean", *means]])
