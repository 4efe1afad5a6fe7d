"""The parameter files that the launch files read and write."""

from __future__ import annotations

import atexit
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from astar_planner.errors import OptionError
from astar_planner.options import Option
from astar_planner.ros.settings import FIXED_GROUPS, LIVE_GROUPS

Tree = dict[str, Any]

NODE_NAME = "astar_planner"
# As in Nav2, each robot's transforms stay within its namespace.
TF_REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]
OPTIONS = [option for group in (*FIXED_GROUPS, *LIVE_GROUPS) for option in group.declared()]

_VALUES = "ros__parameters"
_ANYWHERE = f"/**/{NODE_NAME}"


def read_parameters(path: str | Path) -> Tree:
    """Load a ROS parameter file. Left to itself, launch would skip a missing one and carry on."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            tree = yaml.safe_load(file) or {}
    except (OSError, yaml.YAMLError) as error:
        raise OptionError(f"cannot read the parameter file {path}: {error}") from error
    if not isinstance(tree, dict):
        raise OptionError(f"{path} is not a parameter file: it must map node names to {_VALUES}")
    return tree


def temporary_yaml(tree: Tree) -> str:
    """Save `tree` in a file that lasts as long as the launch."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", delete=False) as file:
        yaml.safe_dump(tree, file, sort_keys=False)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def in_any_namespace(tree: Tree) -> Tree:
    """Make the plain `astar_planner` section apply wherever the node runs."""
    return {
        _ANYWHERE if str(name).lstrip("/") == NODE_NAME else name: section
        for name, section in tree.items()
    }


def with_arguments(tree: Tree, arguments: Mapping[str, str]) -> Tree:
    """Set each of the planner's parameters that has a launch argument which is not empty."""
    given = [option for option in OPTIONS if arguments.get(option.name)]
    values = {option.name: _parsed(option, arguments[option.name]) for option in given}
    if not values:
        return tree
    # Which of several matching sections wins differs between distros, so leave only one.
    tree = _without(tree, set(values))
    tree.setdefault(_ANYWHERE, {}).setdefault(_VALUES, {}).update(values)
    return tree


def _parsed(option: Option, text: str) -> Any:
    kind = type(option.default)
    try:
        value = {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        value = text
    return option.checked(value)


def _without(tree: Tree, names: set[str]) -> Tree:
    """A copy with none of these parameters, nor the sections left empty, which ROS would refuse."""
    kept = {
        name: _without(value, names) if isinstance(value, dict) else value
        for name, value in tree.items()
        if name not in names
    }
    return {name: value for name, value in kept.items() if value != {}}
