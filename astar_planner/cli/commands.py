"""Choosing the command, and turning each way that it can end into an exit code."""

from __future__ import annotations

import argparse
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from astar_planner.cli.flags import POSE_FLAGS
from astar_planner.cli.output import StatusLine, as_json
from astar_planner.errors import InvalidRequest, MapError, OptionError, PlanningError

FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

COMMANDS = {
    "plan": "Plan a path on a map file",
    "tour": "Visit several goals in the cheapest order",
    "matrix": "Tabulate the cost of travel between each pair of places",
    "compare": "Tabulate Dijkstra, greedy and A* searches on one query",
    "replay": "Write a web page that replays those searches side by side",
    "audit": "Check that heuristics are admissible and consistent",
    "puzzle": "Solve a sliding puzzle with each heuristic",
    "demo": "Drive a simulated robot with the ROS 2 node, and draw the run",
}
"""Each is a module here, with `add_arguments(parser)` and `run(arguments, progress) -> text`."""


class CommandFailed(Exception):
    """A command could not do its job, through no fault of its arguments."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = _with_poses_joined(sys.argv[1:] if argv is None else argv)
    try:
        arguments = _parser(words[0] if words else "").parse_args(words or ["--help"])
        with StatusLine() as progress, warnings.catch_warnings():
            warnings.showwarning = _show_warning
            text = arguments.run(arguments, progress)
        print(text, flush=True)
    except (InvalidRequest, MapError, OptionError) as error:
        return _report(error, BAD_INPUT)
    except PlanningError as error:
        if getattr(arguments, "json", False):
            kind = type(error).__name__
            print(as_json({"error": kind, "message": str(error), "waypoint": error.waypoint}))
        return _report(error, FAILED)
    except (CommandFailed, ImportError) as error:
        return _report(error, FAILED)
    except BrokenPipeError:
        # Python flushes once more on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        return _report(error, FAILED)
    except MemoryError:
        return _report("out of memory", FAILED)
    except KeyboardInterrupt:
        return _report("interrupted", INTERRUPTED)
    return 0


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = _Parser(prog="astar-planner", description="A fast, optimal A* planner for ROS 2.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Only the chosen command pays for its imports.
        if name == chosen:
            module = import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _with_poses_joined(words: Sequence[str]) -> list[str]:
    """Make one word of a pose's flag and numbers.

    argparse would take -1e-3 for a flag, and the map's name after two numbers for a yaw.
    """
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"[-+\u2212]?([\d.,]+(e[-+]?\d+)?|inf|nan)", word, re.I):
            flag, _, numbers = joined[-1].partition("=")
            if flag in POSE_FLAGS:
                joined[-1] = f"{flag}={numbers} {word}" if numbers else f"{flag}={word}"
                continue
        joined.append(word)
    return joined


def _show_warning(message: object, *where: object, **more: object) -> None:
    """A plain line, without the source file and line that Python would show."""
    print(f"astar-planner: warning: {message}", file=sys.stderr)


def _report(cause: object, code: int) -> int:
    print(f"astar-planner: {cause}", file=sys.stderr)
    return code
