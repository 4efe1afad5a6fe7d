"""Four clients ask and cancel while the map changes size at 10 Hz: python -m benchmarks.soak

Exits 1 unless every request is answered, no path is blocked, and the node's memory and
processor time for each request stay flat.
"""

import argparse
import itertools
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, wait

import numpy as np
from action_msgs.msg import GoalStatus

from astar_planner.maps import INSCRIBED, LETHAL, occupancy_from_costs
from astar_planner.ros.messages import path_poses
from benchmarks import rig
from benchmarks.report import Timings, table
from benchmarks.rig import harness
from benchmarks.workload import hall

CLIENTS = 4
MAP_PERIOD = 0.1
CANCELLED_SHARE = 0.15
# Points are drawn a little beyond the smallest map, and some fall in or beside obstacles.
EXTENT = (15.5, 10.5)
MOST_MEMORY_GROWTH, MOST_WORK_GROWTH = 1.1, 1.5
FAULTS = ("unanswered", "blocked path")


def maps():
    """Each has a frame of its own, so that a path names the map that it was planned on."""
    return {f"map{n}": hall(300 + 37 * (n * 5 % 12), 200 + 29 * (n * 7 % 12), n) for n in range(12)}


def is_clear(poses, costmap):
    """Whether the polyline keeps off blocked cells, after any escape through the inscribed band."""
    places = np.linspace(0, len(poses) - 1, 8 * len(poses))
    x, y = (np.interp(places, np.arange(len(poses)), poses[:, axis]) for axis in (0, 1))
    cols, rows = np.floor(costmap.to_grid(x, y)).astype(int)
    costs = costmap.costs[rows, cols]
    return costs.max() < LETHAL and costs[np.argmax(costs < INSCRIBED) :].max() < INSCRIBED


def ask(client, random):
    """One request of a random kind: its path, or None if it was cancelled."""
    start, *goals = [(x, y, 0.0) for x, y in random.uniform(0, EXTENT, (3, 2)).tolist()]
    kind = random.choice(["service", "to pose", "through poses"], p=[0.4, 0.4, 0.2])
    if kind == "service":
        return client.request_plan((*start, ""), (*goals[0], ""), tolerance=0.5)
    fields = {"start": harness.stamped(*start, ""), "use_start": True}
    if kind == "to pose":
        sent = client.send_goal(*rig.TO_POSE, goal=harness.stamped(*goals[0], ""), **fields)
    else:
        goals = harness.goals_field(rig.THROUGH_POSES[0], goals, frame="")
        sent = client.send_goal(*rig.THROUGH_POSES, goals=goals, **fields)
    if random.random() < CANCELLED_SHARE:
        sent.cancel()
    reply = sent.reply()
    return None if reply.status == GoalStatus.STATUS_CANCELED else reply.result.path


def run_client(seed, count):
    """(when, seconds, outcome) for each request."""
    random = np.random.default_rng(seed)
    costmaps = {frame: costmap.inflated() for frame, costmap in maps().items()}
    records = []
    with harness.inherited_context() as ros, harness.PlannerClient(ros, rig.NAMESPACE) as client:
        for _ in range(count):
            began = time.monotonic()
            try:
                path = ask(client, random)
            except TimeoutError:
                records.append((began, harness.PATIENCE, "unanswered"))
                continue
            seconds = time.monotonic() - began
            if path is None:
                outcome = "cancelled"
            elif not path.poses:
                outcome = "refused"
            else:
                clear = is_clear(path_poses(path), costmaps[path.header.frame_id])
                outcome = "clear path" if clear else "blocked path"
            records.append((began, seconds, outcome))
    return records


def soak(requests):
    """The clients' records, in order, and (when, MB, processor seconds) samples of the node."""
    samples = []
    with (
        harness.private_context() as ros,
        harness.RunningPlanner(ros, rig.NAMESPACE) as planner,
        ProcessPoolExecutor(CLIENTS, rig.children) as pool,
    ):
        shares = [len(range(seed, requests, CLIENTS)) for seed in range(CLIENTS)]
        clients = [pool.submit(run_client, *share) for share in enumerate(shares)]
        began = time.monotonic()
        for tick, (frame, costmap) in enumerate(itertools.cycle(maps().items()), 1):
            planner.send_map(occupancy_from_costs(costmap.costs), frame=frame)
            process = planner.process
            samples.append((time.monotonic(), rig.megabytes(process), rig.cpu_seconds(process)))
            if tick % 100 == 0:
                served = planner.log.count("make_plan:") + planner.log.count("compute_path")
                print(f"{served} of {requests} requests served", file=sys.stderr)
            if not wait(clients, began + tick * MAP_PERIOD - time.monotonic()).not_done:
                return sorted(each for client in clients for each in client.result()), samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=3000)
    records, samples = soak(max(parser.parse_args().requests, 10))
    when, memory, used = np.transpose(samples)
    rows = []
    for tenth, indices in enumerate(np.array_split(range(len(records)), 10), 1):
        part, timings = records[indices[0] : indices[-1] + 1], Timings()
        for _, seconds, outcome in part:
            (timings.fail if outcome in FAULTS else timings.add)(seconds)
        span = part[0][0], part[-1][0]
        work = 1e3 * np.ptp(np.interp(span, when, used)) / len(part)
        rows.append([tenth, *timings.cells(), work, np.interp(span[1], when, memory)])
    print(table(["Tenth", *Timings.COLUMNS, "Node's CPU, ms", "Memory, MB"], rows))
    outcomes = Counter(outcome for _, _, outcome in records)
    print(", ".join(f"{outcomes[name]} {name}" for name in sorted({*outcomes, *FAULTS})))
    trends = np.array(rows)[:, -2:]
    # The first tenth fills the node's pools and its ten seconds of stored results.
    work, size = np.median(trends[7:], axis=0) / np.median(trends[1:4], axis=0)
    print(f"{len(memory)} maps. Late over early: processor time {work:.2f}, memory {size:.2f}")
    flat = work <= MOST_WORK_GROWTH and size <= MOST_MEMORY_GROWTH
    return 0 if flat and not any(outcomes[name] for name in FAULTS) else 1


if __name__ == "__main__":
    sys.exit(main())
