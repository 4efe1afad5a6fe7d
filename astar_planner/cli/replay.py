"""`astar-planner replay`."""

from __future__ import annotations

import argparse
from pathlib import Path

from astar_planner.cli.compare import add_searches, searched
from astar_planner.cli.flags import output_file
from astar_planner.explain.progress import Progress
from astar_planner.explain.replay import replay_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_searches(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=output_file(".html", ".htm"),
        default="replay.html",
        metavar="OUT.html",
        help="The page to write (default: %(default)s)",
    )


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    costmap, runs = searched(arguments, progress, record=True)
    page = replay_page(costmap, runs, Path(arguments.map).name)
    size = arguments.output.write_bytes(page.encode(errors="replace"))
    return f"Wrote {arguments.output} ({size / 1e6:.1f} MB). Open it in a browser."
