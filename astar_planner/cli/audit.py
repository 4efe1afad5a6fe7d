"""`astar-planner audit`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from astar_planner.cli.flags import add_json, add_options, given, pose
from astar_planner.cli.map_input import add_map, load_map
from astar_planner.cli.output import as_json, table
from astar_planner.errors import InvalidRequest
from astar_planner.explain.audit import MAP_HEURISTICS, AuditOptions, audit_map, audit_puzzle
from astar_planner.explain.discs import HEADING_OPTIONS
from astar_planner.explain.progress import Progress
from astar_planner.explain.puzzle import HEURISTICS, Puzzle
from astar_planner.explain.verdicts import Audit
from astar_planner.options import PlannerOptions

_COST_MODEL = ("cost_weight", "connectivity", "unknown", "landmark_memory")
_COLUMNS = {
    "name": ("heuristic", ""),
    "admissible": ("admissible", ""),
    "consistent": ("consistent", ""),
    "closeness": ("mean h/h*", ".3f"),
    "worst_ratio": ("max h/h*", ".3f"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser, nargs="?")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--goal", type=pose, metavar="X Y", help="The goal on MAP, in metres")
    target.add_argument(
        "--puzzle",
        nargs="?",
        const="123/456/780",
        metavar="BOARD",
        help="Audit the sliding puzzle with this goal, instead of a map (default: %(const)s)",
    )
    parser.add_argument(
        "--heuristic",
        dest="heuristics",
        action="extend",
        nargs="+",
        metavar="NAME",
        help=f"Audit only these: of {', '.join(MAP_HEURISTICS)} on a map, "
        f"and of {', '.join(HEURISTICS)} on the puzzle",
    )
    add_json(parser)
    others = {each.name for each in PlannerOptions.declared()} - {*_COST_MODEL, *HEADING_OPTIONS}
    groups = AuditOptions, PlannerOptions
    add_options(parser, "audit options", *groups, without=others, unlisted=HEADING_OPTIONS)


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    if (arguments.map is None) == (arguments.puzzle is None):
        raise InvalidRequest("audit takes either a MAP and --goal, or --puzzle")
    keywords = {"progress": progress, **given(arguments, AuditOptions)}
    describe: Callable[[Any], str]
    if arguments.puzzle is not None:
        puzzle = Puzzle(arguments.puzzle, arguments.puzzle)
        audit = audit_puzzle(puzzle, arguments.heuristics, **keywords)
        kind, describe = "boards", puzzle.text
    else:
        keywords |= given(arguments, PlannerOptions)
        heuristics = arguments.heuristics or MAP_HEURISTICS
        audit = audit_map(load_map(arguments, progress), arguments.goal, heuristics, **keywords)
        kind, describe = "cells", lambda point: "({:.3f}, {:.3f})".format(*point)
    return as_json(asdict(audit)) if arguments.json else _text(audit, kind, describe)


def _text(audit: Audit, kind: str, describe: Callable[[Any], str]) -> str:
    rows = [{"name": name, **asdict(verdict)} for name, verdict in audit.verdicts.items()]
    lines = [f"{audit.states:,} {kind} reach the goal.", "", table(rows, _COLUMNS), ""]
    for name, verdict in audit.verdicts.items():
        if over := verdict.overestimate:
            lines += [
                f"{name} is not admissible on {verdict.overestimates:,} {kind}:",
                f"  at {describe(over.state)} it guesses {over.guess:.7g}, "
                f"but the true cost is {over.truth:.7g}",
            ]
        if drop := verdict.drop:
            lines += [
                f"{name} is not consistent:",
                f"  from {describe(drop.state)} to {describe(drop.successor)} it falls from "
                f"{drop.guess:.7g} to {drop.next_guess:.7g}, but the step costs {drop.step:.7g}",
            ]
            if verdict.admissible:
                lines.append("  paths stay optimal, since the search reopens what it must")
    for name in audit.verdicts:
        if weaker := [b for a, b in audit.dominates if a == name]:
            lines.append(f"{name} dominates {', '.join(weaker)}")
    lines += [f"{a} equals {b} everywhere" for a, b in audit.equal]
    return "\n".join(lines).rstrip()
