"""The map on the command line: its file, keepout mask and inflation."""

from __future__ import annotations

import argparse
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

from astar_planner.cli.flags import add_options, given
from astar_planner.errors import InvalidRequest, MapWarning, OptionError
from astar_planner.explain.progress import Progress
from astar_planner.maps import Costmap, image_path
from astar_planner.maps.files import is_moving_ai
from astar_planner.options import InflationOptions, OccupancyOptions, PlannerOptions


def add_map(parser: argparse.ArgumentParser, **keywords: Any) -> None:
    parser.add_argument(
        "map", metavar="MAP", help="A map_server YAML file, or a Moving AI .map file", **keywords
    )
    parser.add_argument(
        "--keepout",
        metavar="MASK",
        help="A map file of zones to avoid; its walls are never entered",
    )
    add_options(
        parser,
        "map options (a Moving AI map is inflated only if you give a radius or factor)",
        InflationOptions,
        OccupancyOptions,
    )


def load_map(arguments: argparse.Namespace, progress: Progress) -> Costmap:
    inflation = asdict(_inflation(arguments))
    progress("reading the map")
    costmap = Costmap.load(arguments.map, **given(arguments, OccupancyOptions))
    progress("inflating the map")
    costmap = costmap.inflated(**inflation)
    if arguments.keepout is not None:
        progress("adding the keepout mask")
        with warnings.catch_warnings():
            # In a mask, free and unknown cells mean the same.
            warnings.simplefilter("ignore", MapWarning)
            mask = Costmap.load(arguments.keepout)
        costmap = costmap.with_keepout(mask, **inflation)
    return costmap


def _inflation(arguments: argparse.Namespace) -> InflationOptions:
    typed = given(arguments, InflationOptions)
    footprint = given(arguments, PlannerOptions).get("footprint", "")
    if footprint and "robot_radius" in typed:
        raise OptionError("give either --robot-radius or --footprint, not both")
    if is_moving_ai(arguments.map) and not typed:
        typed = {"robot_radius": 0, "inflation_radius": 0}
    return InflationOptions(**typed).fitted_to(footprint)


def protect_maps(output: Path | None, *maps: str | None) -> None:
    """Refuse to write a picture over a map's own image, as `map.yaml --image map.png` would."""
    if output is None or not output.exists():
        return
    for name in maps:
        if name and output.samefile(image_path(name)):
            raise InvalidRequest(f"{output} is the image of {name}; choose another name")
