"""`astar-planner tour`."""

from __future__ import annotations

import argparse

from astar_planner.cli import plan
from astar_planner.explain.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    plan.add_arguments(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    return plan.run(arguments, progress, tour=True)
