"""`Planner` on costmaps that change, beside pyastar2d's bare searches in the same run.

The planner prepares once, on a workload's first map. Every later map takes one `update` and then
its plans, all timed. pyastar2d is given its weights for nothing.
"""

import argparse
import time
from statistics import geometric_mean

import cv2
import numpy as np

from astar_planner import Costmap, Planner
from benchmarks import scenes
from benchmarks.peers import pyastar2d_search
from benchmarks.report import table
from benchmarks.workload import load_maps, random_pairs

# Each workload's scenes, and how many of a scene's goals it plans to.
WORKLOADS = {
    "Laser": (scenes.laser, 3),
    "Laser, wide inflation": (scenes.wide_laser, 3),
    "SLAM": (scenes.slam, 3),
    "Rolling window": (scenes.rolling, 1),
}
MAPS = 30
WEIGHTS = (1.05, 1.5, 2, 3)


def seconds(call, *arguments):
    began = time.thread_time()
    call(*arguments)
    return time.thread_time() - began


def run(workload, goals):
    """The mean seconds that a map takes: our update, our plans, and pyastar2d's searches."""
    first, *later = workload
    planner = Planner(first.costmap)
    planner.prepare()
    updating = planning = peer = 0
    for scene in later:
        costmap = scene.costmap
        updating += seconds(planner.update, costmap)
        start = costmap.centre(*scene.robot)
        for goal in scene.goals[:goals]:
            planning += seconds(planner.plan, start, costmap.centre(*goal))
        search = pyastar2d_search(costmap)
        peer += sum(seconds(search, scene.robot, goal) for goal in scene.goals[:goals])
    return np.divide([updating, planning, peer], len(later)).tolist()


def workload_table(maps, count, seed):
    rows = []
    for workload, (make, goals) in WORKLOADS.items():
        speed_ups = []
        for name, raw in maps:
            updating, planning, peer = run(list(make(raw, count + 1, seed)), goals)
            speed_ups.append(peer / (updating + planning))
            rows.append([workload, name, 1e3 * updating, 1e3 * planning, 1e3 * peer, speed_ups[-1]])
        rows.append([f"**{workload}**", "Geometric mean", "", "", "", geometric_mean(speed_ups)])
    return table(["Workload", "Map", "Update, ms", "Plans", "pyastar2d", "Speed-up"], rows)


def planning_time(planner, pairs):
    """The least of three rounds, since the first also pays for touching fresh memory."""
    return min(sum(seconds(planner.plan, *pair) for pair in pairs) for _ in range(3))


def weight_table(maps, count, seed):
    """The time that plans take with each `heuristic_weight`, over their time without."""
    rows = []
    for name, raw in maps:
        planner = Planner(raw.inflated())
        pairs = random_pairs(planner.costmap, count, seed)
        for state in ("unprepared", "prepared"):
            if state == "prepared":
                planner.prepare()
            exact, *hasty = (
                planning_time(planner.with_options(heuristic_weight=each), pairs)
                for each in (1, *WEIGHTS)
            )
            rows.append([name, state, *(each / exact for each in hasty)])
    return table(["Map", "", *map(str, WEIGHTS)], rows)


def terrain_table(side, seed):
    """Corner to corner over rolling hills, which have no flat ground to run across."""
    hills = np.random.default_rng(seed).uniform(0, 200, (side // 200 + 2,) * 2).astype(np.uint8)
    costs = cv2.resize(hills, (side, side), interpolation=cv2.INTER_CUBIC)
    costmap = Costmap(np.minimum(costs, 252))
    trips = [((0, 0), (side - 1, side - 1)), ((0, side - 1), (side - 1, 0))]
    search, planner = pyastar2d_search(costmap), Planner(costmap)

    def plans():
        return [seconds(planner.plan, costmap.centre(*a), costmap.centre(*b)) for a, b in trips]

    peer, unprepared = np.mean([seconds(search, *trip) for trip in trips]), np.mean(plans())
    preparing, prepared = seconds(planner.prepare), np.mean(plans())
    header = ["Million cells", "pyastar2d, s", "Unprepared", "prepare", "Prepared", "Speed-up"]
    return table(header, [[side**2 / 1e6, peer, unprepared, preparing, prepared, peer / prepared]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="map files")
    parser.add_argument("--maps", type=int, default=MAPS, help="costmaps in each workload")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument(
        "--terrain", type=int, help="instead, smooth terrain of this many cells a side"
    )
    arguments = parser.parse_args()
    if arguments.terrain:
        print(terrain_table(arguments.terrain, arguments.seed))
        return
    maps = load_maps(arguments.files)
    print(workload_table(maps, arguments.maps, arguments.seed), flush=True)
    print(weight_table(maps, arguments.maps, arguments.seed))


if __name__ == "__main__":
    main()
