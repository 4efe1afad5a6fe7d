"""Plans the queries of recorded Smac runs from Python, and compares the results with Smac's."""

import argparse
import time
import warnings
from statistics import geometric_mean

import numpy as np

from astar_planner import Planner, PlanningError
from astar_planner.errors import MapWarning
from astar_planner.polygons import checked_polygon, inscribed_radius
from benchmarks.report import table
from benchmarks.robots import ROBOTS, gear_changes, path_cost, recorded_map, recorded_rows

COLUMNS = ["Map", "Robot", "Solved", "Smac", "Mean ms", "Smac", "Speed-up"]
COLUMNS += ["Cost", "Smac", "Gear changes", "Smac"]


def planner_for(path, robot):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MapWarning)
        costmap = recorded_map(path).inflated(
            robot_radius=inscribed_radius(checked_polygon(robot.footprint)),
            inflation_radius=robot.inflation_radius,
            cost_scaling_factor=robot.cost_scaling_factor,
        )
    return Planner(
        costmap,
        footprint=robot.footprint,
        minimum_turning_radius=robot.turning_radius,
        allow_reversing=robot.reverses,
        unknown="forbid",
        tolerance=0,
    )


def results(path, robot):
    """For each query, our and Smac's (ms, cost, gear changes), or NaNs for a failure."""
    planner, recording = planner_for(path, robot), np.load(path)

    def judged(ms, poses):
        return ms, path_cost(planner.costmap, poses), gear_changes(poses)

    for index, (start, goal) in enumerate(recording["queries"].reshape(-1, 2, 3).tolist()):
        ours = theirs = (np.nan,) * 3
        began = time.perf_counter()
        try:
            poses = planner.plan(start, goal).poses
            ours = judged((time.perf_counter() - began) * 1e3, poses)
        except PlanningError:
            pass
        if recording["code"][index] == 0:
            theirs = judged(recording["ms"][index], recording[f"path_{index}"])
        yield ours, theirs


def row(name, paths):
    """One line of the table. The means are over the queries that both planners solved."""
    place, robot = name.split(".")
    found = np.array([pair for path in paths for pair in results(path, ROBOTS[robot])])
    solved = ~np.isnan(found[:, :, 0])
    ms, costs, gears = found[solved.all(axis=1)].mean(axis=0).T.tolist()
    ours, theirs = solved.sum(axis=0)
    costs = [f"{cost:.2f}" for cost in costs]
    return [place, robot, f"{ours} of {len(found)}", theirs, *ms, ms[1] / ms[0], *costs, *gears]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="folder that holds smac-runs/, maps/ and scenarios/")
    parser.add_argument("--only", default="", help="part of a row's name, such as depot or tug")
    arguments = parser.parse_args()
    recorded = recorded_rows(arguments.data)
    rows = [row(name, paths) for name, paths in recorded.items() if arguments.only in name]
    if not rows:
        parser.error(f"no recording matches in {arguments.data}/smac-runs")
    speed_ups = [each[COLUMNS.index("Speed-up")] for each in rows]
    print(table(COLUMNS, rows))
    print(f"Speed-up: geometric mean {geometric_mean(speed_ups):.0f}, least {min(speed_ups):.0f}")


if __name__ == "__main__":
    main()
