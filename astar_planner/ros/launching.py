"""The parameter files that the launch files read and write."""

from __future__ import annotations

import atexit
import os
import tempfile
from pathlib import Path
from typing import Any

import yaml

from astar_planner.errors import OptionError

Tree = dict[str, Any]

NODE_NAME = "astar_planner"
# As in Nav2, each robot's transforms stay within its namespace.
TF_REMAPPINGS = [("/tf", "tf"), ("/tf_static", "tf_static")]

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
