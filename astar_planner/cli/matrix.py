"""`astar-planner matrix`."""

from __future__ import annotations

import argparse
import time

from astar_planner.cli.flags import add_json, add_options, add_pose, given
from astar_planner.cli.map_input import add_map, load_map
from astar_planner.cli.output import as_json, finite, table
from astar_planner.explain.progress import Progress
from astar_planner.options import PlannerOptions
from astar_planner.planning import Planner

_NO_EFFECT = ("landmark_memory", "smooth", "use_final_approach_orientation", "allow_partial")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pose(parser, "--pose", "A place, in metres. Repeat it for each one", action="append")
    add_map(parser)
    add_json(parser)
    add_options(parser, "planner options", PlannerOptions, without=_NO_EFFECT)


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    options, poses = given(arguments, PlannerOptions), arguments.pose
    costmap = load_map(arguments, progress)
    progress("finding the costs")
    began = time.perf_counter()
    planner = Planner(costmap, **options)
    costs = [list(map(finite, row)) for row in planner.cost_matrix(poses).tolist()]
    if arguments.json:
        return as_json({"poses": poses, "costs": costs, "seconds": time.perf_counter() - began})

    numbers = [str(number) for number in range(1, len(poses) + 1)]
    columns = {"from": ("from", ""), **{number: (f"to {number}", ".3f") for number in numbers}}
    rows = [
        {"from": f"{number} at {pose[0]:g} {pose[1]:g}", **dict(zip(numbers, row, strict=True))}
        for number, pose, row in zip(numbers, poses, costs, strict=True)
    ]
    lines = [table(rows, columns)]
    if any(None in row for row in costs):
        lines.append("A dash means that there is no path.")
    if planner.options.has_heading:
        lines.append("These are the costs for a disc, which ignore the robot's heading.")
    return "\n".join(lines)
