"""`astar-planner tour`."""

from __future__ import annotations

import argparse

from astar_planner.cli.flags import add_pose
from astar_planner.cli.trip import add_trip, run_trip
from astar_planner.explain.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_trip(parser)
    ending = parser.add_mutually_exclusive_group()
    add_pose(ending, "--end", "Where to finish, after all the goals", required=False)
    ending.add_argument("--round-trip", action="store_true", help="Finish at the start")


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    start, goals = arguments.start, arguments.goal
    end = start if arguments.round_trip else arguments.end
    return run_trip(arguments, progress, lambda planner: planner.tour(start, goals, end=end))
