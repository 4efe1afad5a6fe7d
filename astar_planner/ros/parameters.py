"""Option groups as ROS parameters, with descriptors, checked whenever they are set."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from astar_planner.errors import MapError, OptionError
from astar_planner.options import Option, OptionGroup

_Group = TypeVar("_Group", bound=OptionGroup)
Groups = dict[type[OptionGroup], Any]


class Parameters:
    """A node's current options: `parameters[PlannerOptions]`. Any thread may read them."""

    def __init__(
        self,
        node: Node,
        live: Sequence[type[OptionGroup]] = (),
        fixed: Sequence[type[OptionGroup]] = (),
    ) -> None:
        self._groups: Groups = {
            group: group(
                **{each.name: _declare(node, each, group in fixed) for each in group.declared()}
            )
            for group in (*fixed, *live)
        }
        self._owners = {each.name: group for group in live for each in group.declared()}
        self.on_change: Callable[[Groups], None] = lambda groups: None
        """Sees the groups about to take effect, and may refuse them with a MapError."""
        node.add_on_set_parameters_callback(self._on_set)
        for name in node._parameter_overrides:
            if not node.has_parameter(name):
                node.get_logger().warning(f"Ignoring the unknown parameter {name!r}")

    def __getitem__(self, group: type[_Group]) -> _Group:
        return self._groups[group]

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        groups = dict(self._groups)
        try:
            for parameter in parameters:
                if group := self._owners.get(parameter.name):
                    groups[group] = replace(groups[group], **{parameter.name: parameter.value})
            self.on_change(groups)
        except (OptionError, MapError) as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._groups = groups
        return SetParametersResult(successful=True)


def _declare(node: Node, option: Option, fixed: bool) -> Any:
    descriptor = ParameterDescriptor(
        description=option.help,
        additional_constraints=option.valid,
        read_only=fixed,
        # The option checks types itself, and unlike ROS it takes 1 for 1.0.
        dynamic_typing=True,
    )
    if option.range and isinstance(option.default, int):
        low, high = map(int, option.range)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif option.range:
        least, most = map(float, option.range)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    try:
        return node.declare_parameter(option.name, option.default, descriptor).value
    except ParameterException as error:
        raise OptionError(f"{option.name} must be {option.valid}") from error
