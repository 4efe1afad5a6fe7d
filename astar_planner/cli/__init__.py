"""The `astar-planner` command: arguments in, one call, text out."""

from astar_planner.cli.commands import main

__all__ = ["main"]
