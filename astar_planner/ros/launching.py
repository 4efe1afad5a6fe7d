"""What the launch files work out: parameter files, and the remapping of Nav2's planner names."""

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
# Humble cannot remap an action as a whole, so each of its parts gets a rule.
PLANNER_INTERFACES = ["is_path_valid"] + [
    f"{action}/_action/{part}"
    for action in ("compute_path_to_pose", "compute_path_through_poses")
    for part in ("send_goal", "get_result", "cancel_goal", "feedback", "status")
]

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


def for_nav2(users: Tree, ours: Tree) -> Tree:
    """A user's Nav2 parameters, with each number that `ours` sets for a Nav2 node as a floor."""
    floors = {name: ours[name] for name in ours if name in users and name != NODE_NAME}
    return _raised(users, floors)


def for_planner(users: Tree, ours: Tree) -> Tree:
    """The planner's parameters in Nav2: `ours`, then those inherited, then the user's own."""
    users = in_any_namespace(users)
    values = {**_values(ours, NODE_NAME), **_inherited(users), **_values(users, _ANYWHERE)}
    return {**users, _ANYWHERE: {_VALUES: values}}


def _inherited(nav2: Tree) -> Tree:
    """Our equivalents of what Nav2's parameters say about the robot and its first planner."""
    costmap = _values(nav2, "global_costmap", "global_costmap")
    server = _values(nav2, "planner_server")
    planner_id = next(iter(server.get("planner_plugins", [])), "GridBased")
    plugin = server.get(planner_id, {})
    inherited = {
        "planner_id": planner_id,
        "robot_radius": costmap.get("robot_radius"),
        "robot_base_frame": costmap.get("robot_base_frame"),
        "tolerance": plugin.get("tolerance"),
        "use_final_approach_orientation": plugin.get("use_final_approach_orientation"),
        "unknown": "forbid" if plugin.get("allow_unknown") is False else None,
    }
    return {name: value for name, value in inherited.items() if value is not None}


def _raised(tree: Tree, floors: Tree) -> Tree:
    raised = dict(tree)
    for name, floor in floors.items():
        present = tree.get(name)
        if isinstance(floor, dict):
            raised[name] = _raised(present or {}, floor)
        # Text is a launch substitution, whose value is not known here.
        elif present is None or (not isinstance(present, str) and present < floor):
            raised[name] = floor
    return raised


def _values(tree: Tree, *names: str) -> Tree:
    for name in (*names, _VALUES):
        tree = tree.get(name) or {}
    return tree
