"""`astar-planner compare`, and what `replay` shares with it."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from astar_planner.cli.flags import add_json, add_options, given
from astar_planner.cli.map_input import load_map
from astar_planner.cli.output import as_json, finite, table
from astar_planner.cli.trip import add_query
from astar_planner.explain.compare import (
    CHOSEN_BY_SEARCH,
    SEARCHES,
    CompareOptions,
    Run,
    excesses,
    run_searches,
)
from astar_planner.explain.discs import HEADING_OPTIONS
from astar_planner.explain.progress import Progress
from astar_planner.maps import Costmap
from astar_planner.options import PlannerOptions

_COLUMNS = {
    "title": ("search", ""),
    "cost": ("cost", ".3f"),
    "excess": ("excess", ".2%"),
    "bound": ("bound", ".4g"),
    "expanded": ("expanded", ","),
    "milliseconds": ("time, ms", ".2f"),
    "branching": ("b*", ".4f"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_searches(parser)
    add_json(parser)


def add_searches(parser: argparse.ArgumentParser) -> None:
    add_query(parser, several_goals=False)
    parser.add_argument(
        "--searches",
        nargs="+",
        choices=SEARCHES,
        default=SEARCHES,
        metavar="NAME",
        help=f"Run only these, of {', '.join(SEARCHES)}",
    )
    without = [*CHOSEN_BY_SEARCH, "use_final_approach_orientation"]
    groups = CompareOptions, PlannerOptions
    add_options(parser, "search options", *groups, without=without, unlisted=HEADING_OPTIONS)


def searched(
    arguments: argparse.Namespace, progress: Progress, record: bool
) -> tuple[Costmap, Iterator[Run]]:
    options = given(arguments, CompareOptions) | given(arguments, PlannerOptions)
    costmap = load_map(arguments, progress)
    query = arguments.start, arguments.goal, arguments.searches
    return costmap, run_searches(costmap, *query, record=record, progress=progress, **options)


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    runs = list(searched(arguments, progress, record=False)[1])
    rows = [
        {
            "name": each.name,
            "title": each.title,
            "cost": each.plan.cost,
            "excess": excess,
            "bound": finite(each.plan.bound) if arguments.json else each.plan.bound,
            "expanded": each.plan.expanded,
            "depth": len(each.plan.cells) - 1,
            "milliseconds": each.seconds * 1000,
            "branching": each.branching,
        }
        for each, excess in zip(runs, excesses(runs), strict=True)
    ]
    return as_json(rows) if arguments.json else table(rows, _COLUMNS)
