"""The `astar_sim_robot` program."""

from __future__ import annotations

import sys

from astar_planner.ros.main import start


def main(args: list[str] | None = None) -> int:
    return start("astar_planner.ros.sim.node", "SimRobot", args)


if __name__ == "__main__":
    sys.exit(main())
