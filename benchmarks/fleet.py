"""Times tours, cost matrices and the nearest goal: python -m benchmarks.fleet [MAP ...]"""

import argparse
import time

from astar_planner import Planner
from benchmarks.peers import peer_searches
from benchmarks.report import table
from benchmarks.workload import load_maps, random_pairs

TOUR_GOALS, STATIONS, SAMPLES = 100, 50, 20
COLUMNS = ["Map", "Job", "Unprepared, ms", "Prepared, ms", "Beside", "ms", "Note"]


def timed(call, *arguments, **keywords):
    """The call's result, and its processor time in milliseconds."""
    began = time.thread_time()
    result = call(*arguments, **keywords)
    return result, (time.thread_time() - began) * 1e3


def total(call, queries):
    return sum(timed(call, *query)[1] for query in queries)


def rows_for(costmap, seed):
    pairs = random_pairs(costmap, TOUR_GOALS + 1, seed)
    start, *goals = (first for first, _ in pairs)
    stations, robots = goals[:STATIONS], goals[-SAMPLES:]
    planners = Planner(costmap), Planner(costmap)
    planners[1].prepare()
    planners[0].plan(*pairs[0])

    cells = [(costmap.cell_at(*a), costmap.cell_at(*b)) for a, b in pairs[1:]]
    peer = total(peer_searches(costmap)["pyastar2d"], cells)
    for name, count, end in [("Tour", TOUR_GOALS, None), ("Round trip", 15, start)]:
        plans, times = zip(
            *(timed(planner.tour, start, goals[:count], end=end) for planner in planners),
            strict=True,
        )
        note = f"bound {max(plan.bound for plan in plans):.3f}"
        beside = [f"{count} searches by pyastar2d", peer * count / TOUR_GOALS]
        yield [f"{name} of {count} goals", *times, *beside, note]

    fields = total(planners[0].costs_to, zip(stations[:5])) * STATIONS / 5
    times = [timed(planner.cost_matrix, stations)[1] for planner in planners]
    yield [f"Matrix of {STATIONS}", *times, f"{STATIONS} `costs_to`", fields, ""]

    queries = [(robot, stations) for robot in robots]
    times = [total(planner.nearest, queries) / SAMPLES for planner in planners]
    plan = total(planners[1].plan, pairs[1:]) / TOUR_GOALS
    yield [f"Nearest of {STATIONS}", *times, "One prepared `plan`", plan, ""]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="map files")
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args()
    rows = [
        [name, *row]
        for name, raw in load_maps(arguments.files)
        for row in rows_for(raw.inflated(), arguments.seed)
    ]
    print(f"## Tours and fleets\n\n{table(COLUMNS, rows)}")


if __name__ == "__main__":
    main()
