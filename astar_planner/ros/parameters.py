"""Option groups as ROS parameters, with descriptors, checked whenever they are set."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from astar_planner.errors import MapError, OptionError
from astar_planner.options import Option, OptionGroup

_Group = TypeVar("_Group", bound=OptionGroup)
_DECLARED_BY_ROS = ("use_sim_time", "start_type_description_service")


class ConfigurableNode(Node):
    """Declares whatever parameters the user gave: rclpy's one way to list even misspelt ones."""

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)

    def declare_parameters(self, namespace: str, parameters: Any, *args: Any, **more: Any) -> Any:
        # ROS reads `[]` as a value with no type, and would refuse to declare it.
        untyped = ParameterDescriptor(dynamic_typing=True)
        parameters = [
            (each[0], None, untyped) if each[1:2] == (None,) else each for each in parameters
        ]
        return super().declare_parameters(namespace, parameters, *args, **more)


class Parameters:
    """A node's current options: `parameters[PlannerOptions]`. Any thread may read them."""

    def __init__(
        self,
        node: ConfigurableNode,
        live: Sequence[type[OptionGroup]],
        fixed: Sequence[type[OptionGroup]],
        advice: Mapping[str, str] | None = None,
    ) -> None:
        advice = advice or {}
        given = {name: node.get_parameter(name).value for name in node.get_parameters_by_prefix("")}
        for name in given.keys() - _DECLARED_BY_ROS:
            node.undeclare_parameter(name)
        self._groups: dict[type[OptionGroup], Any] = {}
        for group in (*fixed, *live):
            values = {}
            for option in group.declared():
                try:
                    values[option.name] = option.checked(given.get(option.name, option.default))
                except OptionError as error:
                    raise OptionError(_advised(str(error), advice.get(option.name))) from None
                descriptor = _descriptor(option, read_only=group in fixed)
                node.declare_parameter(option.name, values[option.name], descriptor, True)
            self._groups[group] = group(**values)
        for name in given:
            if not node.has_parameter(name):
                warning = _advised(f"Ignoring the unknown parameter {name!r}", advice.get(name))
                node.get_logger().warning(warning)
        self._live = live
        self.on_change: Callable[[set[str]], None] = lambda names: None
        """Is told which names were just set, and may refuse their values with a MapError."""
        node.add_on_set_parameters_callback(self._on_set)

    def __getitem__(self, group: type[_Group]) -> _Group:
        return self._groups[group]

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        before, values = self._groups, {each.name: each.value for each in parameters}
        try:
            groups = dict(before)
            for group in self._live:
                names = values.keys() & {each.name for each in group.declared()}
                groups[group] = replace(before[group], **{name: values[name] for name in names})
            self._groups = groups
            self.on_change(set(values))
        except (OptionError, MapError) as error:
            self._groups = before
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _advised(problem: str, advice: str | None) -> str:
    return f"{problem}. {advice}" if advice else problem


def _descriptor(option: Option, read_only: bool) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=option.help,
        additional_constraints=option.valid,
        read_only=read_only,
        # The option checks types itself, and unlike ROS it takes 1 for 1.0.
        dynamic_typing=True,
    )
    if option.range and isinstance(option.default, int):
        low, high = map(int, option.range)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif option.range:
        least, most = map(float, option.range)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor
