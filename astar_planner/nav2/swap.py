"""What nav2.launch.py does to its copy of a Nav2 parameter file."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from astar_planner.errors import OptionError
from astar_planner.nav2.block import Block

Tree = dict[Any, Any]

PLUGIN = "astar_planner::AStarPlanner"
_PLANNER_ID = "GridBased"
_VALUES = "ros__parameters"
# Once its plugin line is gone, only these would tell that a block was written for a car.
_SMAC_DEFAULTS = {
    "SmacPlannerHybrid": ("motion_model_for_search", "DUBIN"),
    "SmacPlannerLattice": ("lattice_filepath", ""),
}


def swapped(parameters: Tree) -> Tree:
    """The parameters with our plugin as planner_server's GridBased, or an OptionError."""
    parameters = copy.deepcopy(parameters)
    sections = [
        values for node, values in _sections(parameters) if fnmatchcase("planner_server", node)
    ]
    lists = [values["planner_plugins"] for values in sections if "planner_plugins" in values]
    swaps = [_swap(values) for values in sections]
    if not any(swaps) or (lists and not any(_PLANNER_ID in (each or ()) for each in lists)):
        raise OptionError(
            f"there is no {_PLANNER_ID} plugin of planner_server to swap. Write "
            f'plugin: "{PLUGIN}" in the block of your choice, and start Nav2 as you usually do'
        )
    return parameters


def stranded_settings(parameters: Tree) -> str:
    """A message about settings in an astar_planner section, which the plugin never sees, or ""."""
    names = {
        str(name)
        for node, values in _sections(parameters)
        if node == "astar_planner"
        for name in values
    }
    if not names:
        return ""
    message = "The astar_planner section has no effect on the Nav2 plugin."
    if options := sorted(names & Block().values.keys()):
        message += f" Move {', '.join(options)} into planner_server's {_PLANNER_ID} block."
    if others := sorted(names - Block().values.keys()):
        message += f" Remove {', '.join(others)}: the map and the robot come from global_costmap."
    return message


def _sections(tree: Tree, node: str = "") -> Iterator[tuple[str, Tree]]:
    """Each section's values, with its node's name or wildcard, whatever its namespace."""
    for key, branch in tree.items():
        if isinstance(branch, dict):
            if key == _VALUES:
                yield node, branch
            else:
                yield from _sections(branch, str(key).rpartition("/")[2])


def _swap(values: Tree) -> bool:
    """Swap the plugin line, nested or dotted, and say whether there was one."""
    block, prefix = values, f"{_PLANNER_ID}."
    if f"{prefix}plugin" not in values and isinstance(values.get(_PLANNER_ID), dict):
        # A YAML anchor may share this block with another planner.
        block = values[_PLANNER_ID] = dict(values[_PLANNER_ID])
        prefix = ""
    if f"{prefix}plugin" not in block:
        return False
    for smac, (name, default) in _SMAC_DEFAULTS.items():
        if str(block[f"{prefix}plugin"]).endswith(smac):
            block.setdefault(prefix + name, default)
    block[f"{prefix}plugin"] = PLUGIN
    return True
