"""Carts and cars beside Smac Lattice and Hybrid. Our block is Smac's with another plugin line."""

import json
from statistics import geometric_mean

import numpy as np
from ament_index_python import get_package_share_path

from benchmarks.nav2.client import Client, mean_ms
from benchmarks.nav2.server import OURS, PlannerServer, costmap_parameters, nav2_plugin
from benchmarks.report import table
from benchmarks.robots import ROBOTS, gear_changes, path_cost, recorded_map

DIFF_PRIMITIVES = "sample_primitives/5cm_resolution/0.5m_turning_radius/diff/output.json"


def smac_block(robot):
    if not robot.turning_radius:
        return {
            "plugin": nav2_plugin("nav2_smac_planner", "SmacPlannerLattice"),
            "allow_unknown": False,
            "lattice_filepath": str(get_package_share_path("nav2_smac_planner") / DIFF_PRIMITIVES),
        }
    return {
        "plugin": nav2_plugin("nav2_smac_planner", "SmacPlannerHybrid"),
        "allow_unknown": False,
        "minimum_turning_radius": robot.turning_radius,
        "motion_model_for_search": "REEDS_SHEPP" if robot.reverses else "DUBIN",
        "analytic_expansion_max_length": max(3.0, 5 * robot.turning_radius),
        # A car in a bay is always near a wall.
        "analytic_expansion_max_cost_override": robot is ROBOTS["car"],
    }


def run(row, files, count):
    """For each query, the costmap, Smac's reply and ours."""
    robot, maps = ROBOTS[row.split(".")[1]], [recorded_map(file) for file in files]
    planners = {"Smac": smac_block(robot), "Ours": smac_block(robot) | OURS}
    costmap = costmap_parameters(
        maps[0],
        robot.inflation_radius,
        robot.cost_scaling_factor,
        footprint=json.dumps(robot.footprint),
        footprint_padding=0.0,
    )
    results = []
    with PlannerServer(planners, costmap) as server, Client() as client:
        for raw, file in zip(maps, files, strict=True):
            (server.show_map if results else server.start_up)(raw)
            costs = server.costmap()
            queries = np.load(file)["queries"].reshape(-1, 2, 3)[:count]
            # A request that goes nowhere shows each planner the map, and gives away no query.
            for name in planners:
                client.ask(name, queries[0, 0], queries[0, 0])
            server.await_idle()
            results += [(costs, *(client.ask(name, *q) for name in planners)) for q in queries]
    return results


def report(results):
    """Pairs are Smac / ours. Means are over the queries that both solve."""
    rows = []
    for name, queries in results.items():
        solved = np.array([[len(reply.poses) > 0 for reply in pair] for _, *pair in queries])
        both = [query for query, by in zip(queries, solved, strict=True) if by.all()]
        if not both:
            raise SystemExit(f"{name}: no query was solved by both planners")
        costmaps, *planners = zip(*both, strict=True)
        planning = [mean_ms(replies, "planning_time") for replies in planners]
        round_trip = [mean_ms(replies) for replies in planners]
        paths = [[reply.poses for reply in replies] for replies in planners]
        costs = [np.mean(list(map(path_cost, costmaps, each))) for each in paths]
        gears = [np.mean(list(map(gear_changes, each))) for each in paths]
        rows.append(
            [
                name,
                "{} / {} of {}".format(*solved.sum(axis=0), len(solved)),
                int((solved[:, 0] > solved[:, 1]).sum()),
                *("{:.2f} / {:.2f}".format(*pair) for pair in (costs, gears, planning, round_trip)),
                planning[0] / planning[1],
                round_trip[0] / round_trip[1],
            ]
        )
    means = [geometric_mean(row[column] for row in rows) for column in (-2, -1)]
    header = ["Map and robot", "Solved, Smac / ours", "Only by Smac", "Cost", "Gear changes"]
    header += ["planning_time, ms", "Round trip, ms", "Speed-up", "Round-trip speed-up"]
    return table(header, [*rows, ["Geometric mean", *[""] * 6, *means]])
