"""map_server's format, a YAML file that describes an image, read as Jazzy reads it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from astar_planner.maps.costs import Grid, costs_from_occupancy, looked_up


def read_map_server(path: Path, occupied_threshold: int) -> tuple[Grid, float, Sequence[float]]:
    fields = yaml.safe_load(path.read_bytes())
    grey = np.asarray(Image.open(path.parent / Path(fields["image"]).name).convert("L"))
    p = np.arange(256) / 255 if fields["negate"] else 1 - np.arange(256) / 255
    table = np.where(
        p <= fields["free_thresh"], 0, np.where(p >= fields["occupied_thresh"], 100, -1)
    )
    origin = [0.0 if math.isnan(float(v)) else float(v) for v in fields["origin"]]
    costs = looked_up(costs_from_occupancy(table, occupied_threshold), grey[::-1])
    return costs, float(fields["resolution"]), origin
