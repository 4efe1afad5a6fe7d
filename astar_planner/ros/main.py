"""The `astar_planner_node` program."""

from __future__ import annotations

import sys


def main(args: list[str] | None = None) -> int:
    try:
        from astar_planner.ros.node import PlannerNode
        from astar_planner.ros.process import run
    except ModuleNotFoundError as error:
        print(
            f'{error}. Source ROS 2, or run pip install ".[ros]" in the source folder.',
            file=sys.stderr,
        )
        return 2
    return run(PlannerNode, args)


if __name__ == "__main__":
    sys.exit(main())
