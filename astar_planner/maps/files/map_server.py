"""map_server's format, a YAML file that describes an image, read as Jazzy reads it."""

from __future__ import annotations

import math
import os
import re
from pathlib import Path, PureWindowsPath

import numpy as np
import yaml
from numpy.typing import NDArray

from astar_planner.errors import MapError
from astar_planner.maps.costs import UNKNOWN, Grid, costs_from_mask, costs_from_occupancy, looked_up
from astar_planner.maps.files.contents import MapContents
from astar_planner.maps.files.images import read_image

_MODES = ("trinary", "scale", "raw")
_BOOLEANS = {**yaml.SafeLoader.bool_values, "y": True, "n": False}
_MAX_YAML_BYTES = 1 << 20
_UNKNOWN_GREY = 205  # What map_saver writes for unknown space.

# YAML nodes, not values: PyYAML would take 5e-2 for text, where map_server reads a number.
Fields = dict[str, yaml.Node]


def read_map_server(path: Path, occupied_threshold: int) -> MapContents:
    """The costs, resolution and origin of the grid that map_server would publish."""
    fields = _read_fields(path)
    resolution, origin = _number(fields, "resolution"), _origin(fields)
    mode = _text(fields, "mode").lower() if "mode" in fields else "trinary"
    occupancy = _occupancy_of_grey(fields, mode)
    as_map = costs_from_occupancy(occupancy, occupied_threshold)
    grey, transparent = read_image(_image_path(path, fields))

    def cells(cost_of_grey: Grid) -> Grid:
        costs = looked_up(cost_of_grey, grey[::-1])
        if transparent is not None and mode != "raw":
            costs[transparent[::-1]] = UNKNOWN
        return costs

    mask_costs = None if mode == "trinary" else cells(costs_from_mask(occupancy))
    warning = ""
    if occupancy[_UNKNOWN_GREY] == 0 and _UNKNOWN_GREY in grey:
        warning = (
            f"grey {_UNKNOWN_GREY}, which map_saver writes for unknown space, reads as free under "
            f"free_thresh {_text(fields, 'free_thresh')}; 0.196 keeps that space unknown"
        )
    return MapContents(cells(as_map), resolution, origin, mask_costs, warning)


def image_of(path: Path) -> Path:
    return _image_path(path, _read_fields(path))


def _read_fields(path: Path) -> Fields:
    with path.open("rb") as file:
        source = file.read(_MAX_YAML_BYTES)
    expected = "expected a map_server YAML file or a Moving AI .map file"
    if len(source) == _MAX_YAML_BYTES:
        raise MapError(f"{expected}, but this is too large to be the YAML")
    try:
        # map_server accepts tabs, and PyYAML does not.
        root = yaml.compose(source.replace(b"\t", b" "), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise MapError(f"{expected}: {_problem(error)}") from error
    if not isinstance(root, yaml.MappingNode):
        raise MapError(f"{expected}, but found no 'key: value' lines")
    fields: Fields = {}
    for key, value in root.value:
        if not isinstance(key, yaml.ScalarNode):
            continue
        if _spelling(fields.setdefault(key.value, value)) != _spelling(value):
            raise MapError(f"{key.value} has a second value on line {key.start_mark.line + 1}")
    return fields


def _spelling(node: yaml.Node) -> object:
    """Enough to tell two values apart. Aliases could make a deeper comparison endless."""
    if isinstance(node, yaml.SequenceNode):
        return [each.value if isinstance(each, yaml.ScalarNode) else None for each in node.value]
    return node.value if isinstance(node, yaml.ScalarNode) else None


def _problem(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {error.problem}"
    if isinstance(error, yaml.reader.ReaderError):
        return f"byte {error.position} is not UTF-8 text"
    if isinstance(error, RecursionError):
        return "its brackets nest too deeply"
    return "it has an escape or a number that is out of range"


def _field(fields: Fields, key: str) -> yaml.Node:
    if key not in fields:
        raise MapError(f"{key} is missing")
    return fields[key]


def _text(fields: Fields, key: str) -> str:
    node = _field(fields, key)
    if not isinstance(node, yaml.ScalarNode):
        raise MapError(f"{key} must be a single value, not a list or a mapping")
    if not node.value.strip():
        raise MapError(f"{key} is empty")
    return str(node.value).strip()


def _number(fields: Fields, key: str) -> float:
    text = _text(fields, key)
    try:
        return float(text)
    except ValueError:
        raise MapError(f"{key} must be a number such as 0.05, not {text!r}") from None


def _origin(fields: Fields) -> list[float]:
    node = _field(fields, "origin")
    try:
        x, y, yaw = (float(each.value.lower().replace(".nan", "nan")) for each in node.value)
    except (AttributeError, ValueError):
        raise MapError("origin must be a list of three numbers, [x, y, yaw]") from None
    # map_saver writes a yaw of -nan for a grid whose orientation was left all zero.
    return [x, y, 0.0 if math.isnan(yaw) else yaw]


def _negate(fields: Fields) -> bool:
    text = _text(fields, "negate")
    try:
        return _BOOLEANS[text.lower()] if text.lower() in _BOOLEANS else bool(int(text))
    except ValueError:
        raise MapError(f"negate must be 0, 1, true or false, not {text!r}") from None


def _occupancy_of_grey(fields: Fields, mode: str) -> NDArray[np.int8]:
    """The OccupancyGrid value of each grey level, in map_server's own float32 arithmetic."""
    if mode not in _MODES:
        raise MapError(f"mode must be one of {', '.join(_MODES)}, not {mode!r}")
    thresholds = {key: _number(fields, key) for key in ("free_thresh", "occupied_thresh")}
    negate = _negate(fields)
    grey = np.arange(256, dtype=np.float32)
    if mode == "raw":
        return np.where(grey <= 100, grey, -1).astype(np.int8)
    for key, value in thresholds.items():
        if not 0 <= value <= 1:
            raise MapError(f"{key} must be a number from 0 to 1, not {value:g}")
    free, occupied = thresholds.values()
    probability = grey / 255 if negate else 1 - grey / 255
    occupancy = np.full(256, -1.0)
    if mode == "scale" and occupied > free:
        percent = (probability - free) / (occupied - free) * 100
        occupancy = np.floor(percent.astype(float) + 0.5)
    occupancy[probability >= occupied] = 100
    occupancy[probability <= free] = 0
    return occupancy.astype(np.int8)


def _image_path(yaml_path: Path, fields: Fields) -> Path:
    """The named image or, for a map that came from another machine, the one beside the YAML."""
    name = _text(fields, "image")
    if re.search("[\0\ud800-\udfff]", name):
        raise MapError(f"image {name!r} is not a file name")
    named = yaml_path.parent / os.path.expanduser(name)
    for candidate in (named, yaml_path.parent / PureWindowsPath(name).name):
        if os.path.isfile(candidate):
            return candidate
    raise MapError(f"image {named} is not a file")
