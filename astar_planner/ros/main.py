"""The `astar_planner_node` program."""

from __future__ import annotations

import os
import signal
import sys
from importlib import import_module


def start(module: str, node_class: str, args: list[str] | None) -> int:
    """Run a node, which is named rather than imported so that a missing ROS gets a message."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))  # While importing, there is nothing to close.
    try:
        from astar_planner.ros.process import run

        make_node = getattr(import_module(module), node_class)
    except ModuleNotFoundError as error:
        advice = 'Source ROS 2, or run pip install ".[ros]" in the source folder.'
        print(f"{error}. {advice}", file=sys.stderr)
        return 2
    return run(make_node, args)


def main(args: list[str] | None = None) -> int:
    return start("astar_planner.ros.node", "PlannerNode", args)


if __name__ == "__main__":
    sys.exit(main())
