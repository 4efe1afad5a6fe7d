"""`astar-planner puzzle`."""

from __future__ import annotations

import argparse
import time
from dataclasses import dataclass
from typing import Any

from astar_planner.cli.flags import add_json, add_options, given
from astar_planner.cli.output import as_json, counted, finite, table
from astar_planner.explain.branching import branching_factor
from astar_planner.explain.progress import Progress
from astar_planner.explain.puzzle import HEURISTICS, Puzzle
from astar_planner.options import OptionGroup, option
from astar_planner.search.graph import ExpansionLimitReached, GraphOptions

_COLUMNS = {
    "heuristic": ("heuristic", ""),
    "guess": ("guess", ""),
    "cost": ("moves", ""),
    "expanded": ("expanded", ","),
    "milliseconds": ("time, ms", ".1f"),
    "branching": ("b*", ".2f"),
}


@dataclass(frozen=True)
class LimitOptions(OptionGroup):
    max_expansions: int = option(
        1_000_000, "Expansions after which a search gives up", range=(1, 100_000_000)
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "board",
        nargs="+",
        metavar="BOARD",
        help="Rows of tiles with 0 for the blank: 283/164/705, or 1,2,3,4/5,6,7,8/9,10,0,11",
    )
    parser.add_argument("--goal", metavar="BOARD", help="Default: in order, with the blank last")
    parser.add_argument(
        "--heuristic",
        nargs="+",
        choices=HEURISTICS,
        help="Default: all three up to nine squares, and manhattan beyond",
    )
    add_json(parser)
    add_options(parser, "search options", GraphOptions, LimitOptions)


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    puzzle = Puzzle(" ".join(arguments.board), arguments.goal)
    limit = LimitOptions(**given(arguments, LimitOptions)).max_expansions
    options = given(arguments, GraphOptions)
    rows, solutions = [], []
    for name in arguments.heuristic or (HEURISTICS if len(puzzle.start) <= 9 else ["manhattan"]):
        progress(f"searching with {name}")
        row: dict[str, Any] = dict.fromkeys(_COLUMNS)
        row.update(heuristic=name, guess=puzzle.heuristic(name)(puzzle.start), expanded=limit)
        began = time.perf_counter()
        try:
            result = puzzle.solve(name, max_expansions=limit, **options)
        except ExpansionLimitReached:
            pass
        else:
            solutions.append(result)
            branching = branching_factor(result.expanded, len(result.path) - 1)
            row.update(cost=result.cost, expanded=result.expanded, branching=branching)
        rows.append({**row, "milliseconds": (time.perf_counter() - began) * 1000})
    if not solutions:
        raise ExpansionLimitReached(
            f"no solution within {limit:,} expansions; raise --max-expansions, "
            "or accept a longer solution with a higher --heuristic-weight"
        )

    best = min(solutions, key=lambda result: (result.cost, result.bound))
    moves = puzzle.moves(best.path)
    if arguments.json:
        return as_json(
            {"cost": best.cost, "bound": finite(best.bound), "moves": moves, "searches": rows}
        )
    route = f"{puzzle.text(puzzle.start)} to {puzzle.text(puzzle.goal)}"
    promise = "optimal" if best.bound == 1 else f"bound {best.bound:g}"
    lines = [f"{route} in {counted(len(moves), 'move')} ({promise})"]
    if moves:
        lines.append(f"The blank goes {', '.join(moves)}.")
    return "\n".join([*lines, "", table(rows, _COLUMNS)])
