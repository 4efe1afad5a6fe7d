"""`astar-planner plan`."""

from __future__ import annotations

import argparse

from astar_planner.cli.trip import add_trip, run_trip
from astar_planner.explain.progress import Progress
from astar_planner.planning import Plan, Planner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_trip(parser)
    parser.add_argument(
        "--nearest", action="store_true", help="Go only to the goal that is cheapest to reach"
    )


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    start, goals = arguments.start, arguments.goal

    def ask(planner: Planner) -> Plan:
        if arguments.nearest:
            return planner.nearest(start, goals)
        return planner.plan_through(start, goals) if len(goals) > 1 else planner.plan(start, *goals)

    return run_trip(arguments, progress, ask)
