"""The map on the command line: its file, keepout mask and inflation."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from astar_planner.cli.flags import add_options, given
from astar_planner.errors import InvalidRequest
from astar_planner.explain.progress import Progress
from astar_planner.maps import Costmap, image_path
from astar_planner.maps.files import is_moving_ai
from astar_planner.options import InflationOptions, OccupancyOptions


def add_map(parser: argparse.ArgumentParser, **keywords: Any) -> None:
    parser.add_argument(
        "map", metavar="MAP", help="A map_server YAML file, or a Moving AI .map file", **keywords
    )
    parser.add_argument("--keepout", metavar="MASK", help="A map file of zones never to enter")
    add_options(
        parser,
        "map options (a Moving AI map is inflated only if you give a radius or factor)",
        InflationOptions,
        OccupancyOptions,
    )


def load_map(arguments: argparse.Namespace, progress: Progress) -> Costmap:
    inflation, occupancy = given(arguments, InflationOptions), given(arguments, OccupancyOptions)
    progress("reading the map")
    costmap = Costmap.load(arguments.map, **occupancy)
    if inflation or not is_moving_ai(arguments.map):
        progress("inflating the map")
        costmap = costmap.inflated(**inflation)
    else:
        inflation = {"robot_radius": 0, "inflation_radius": 0}
    if arguments.keepout is not None:
        progress("adding the keepout mask")
        costmap = costmap.with_keepout(Costmap.load(arguments.keepout), **inflation)
    return costmap


def protect_maps(output: Path | None, *maps: str | None) -> None:
    """Refuse to write a picture over a map's own image, as `map.yaml --image map.png` would."""
    if output is None or not output.exists():
        return
    for name in maps:
        if name and output.samefile(image_path(name)):
            raise InvalidRequest(f"{output} is the image of {name}; choose another name")
