"""`astar-planner demo`."""

from __future__ import annotations

import argparse
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from astar_planner.cli.commands import CommandFailed
from astar_planner.cli.flags import image_file
from astar_planner.cli.map_input import protect_maps
from astar_planner.explain.picture import BLUE, GREEN, INK, ORANGE, PALE_BLUE, RED, Picture
from astar_planner.explain.progress import Progress

if TYPE_CHECKING:
    from PIL.Image import Image

    from astar_planner.ros.sim.demo import DemoRun


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene = parser.add_mutually_exclusive_group()
    scene.add_argument("--map", metavar="FILE", help="A map file (default: our warehouse)")
    scene.add_argument("--forklift", action="store_true", help="Back a forklift into a bay instead")
    parser.add_argument(
        "--image",
        type=image_file,
        default="demo.png",
        metavar="OUT.png",
        help="The picture of the run (default: %(default)s)",
    )


def run(arguments: argparse.Namespace, progress: Progress) -> str:
    if find_spec("rclpy") is None:
        raise CommandFailed(
            'the demo needs ROS 2: source its setup.bash, or run pip install ".[ros]" in the '
            "project's folder"
        )
    from astar_planner.ros.sim.demo import DemoError, run_demo, run_forklift_demo

    def report(stage: str, share: float) -> None:
        progress(f"{share:4.0%} {stage}")

    protect_maps(arguments.image, arguments.map)
    try:
        demo = run_forklift_demo(report) if arguments.forklift else run_demo(arguments.map, report)
    except DemoError as error:
        raise CommandFailed(error) from error
    (_drawn_forklift if arguments.forklift else _drawn)(demo).save(arguments.image, quality=92)
    if arguments.forklift:
        event = "The forklift backed into its bay."
    elif demo.replan_seconds is None:
        event = "The map has no room to drop an obstacle and get round it."
    else:
        event = (
            f"An obstacle fell on the route; it replanned in {demo.replan_seconds * 1e3:.0f} ms."
        )
    lines = [
        f"The service answered in {demo.service_seconds * 1000:.0f} ms.",
        f"The goal got its plan in {demo.goal_seconds * 1000:.0f} ms.",
        event,
        f"The robot drove {demo.driven:.1f} m and reached the goal, {demo.goal_error:.2f} m off.",
        f"Picture: {arguments.image}",
    ]
    return "\n".join(lines)


def _drawn_forklift(demo: DemoRun) -> Image:
    from astar_planner.ros.polylines import reversing_at

    picture = Picture(demo.costmap, demo.first_path)
    picture.path(demo.first_path, reversing_at(demo.first_path), demo.footprint)
    picture.line(demo.track, INK, 1, "driven")
    picture.marker(demo.start, GREEN, "start")
    picture.marker(demo.goal, RED, "goal")
    return picture.finished(f"The forklift drove {demo.driven:.1f} m and backed into its bay")


def _drawn(demo: DemoRun) -> Image:
    picture = Picture(demo.costmap, np.concatenate([demo.first_path, demo.track]))
    picture.line(demo.first_path, PALE_BLUE, 5, "first plan")
    if demo.second_path is not None and demo.obstacle is not None:
        picture.line(demo.second_path, BLUE, 5, "new plan")
        picture.area(demo.obstacle, ORANGE, "dropped obstacle")
    picture.line(demo.track, INK, 1, "driven")
    if demo.dropped_at is not None:
        picture.marker(demo.dropped_at, BLUE)
    picture.marker(demo.start, GREEN, "start")
    picture.marker(demo.goal, RED, "goal")
    replanned = (
        "" if demo.second_path is None else ", replanning when an obstacle fell on its route"
    )
    return picture.finished(f"The robot drove {demo.driven:.1f} m{replanned}")
