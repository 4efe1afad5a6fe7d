"""What a user can set. Python keywords, CLI flags and ROS parameters all come from here."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from astar_planner.errors import OptionError
from astar_planner.polygons import checked_polygon, inscribed_radius, polygon_text

_Value = TypeVar("_Value")
_Group = TypeVar("_Group", bound="OptionGroup")


@dataclass(frozen=True)
class Option:
    """One setting. Its type is that of its default, and its range includes both ends."""

    name: str
    default: Any
    help: str
    unit: str = ""
    range: tuple[float, float] | None = None
    choices: tuple[Any, ...] = ()
    convert: Callable[[Any], Any] | None = None
    """For a value with several spellings: gives the standard one, or raises OptionError."""

    @property
    def valid(self) -> str:
        """The accepted values, in words."""
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        if self.range:
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            return f"{kind} from {self.range[0]:g} to {self.range[1]:g} {self.unit}".rstrip()
        return "true or false" if isinstance(self.default, bool) else "text"

    def checked(self, value: Any) -> Any:
        """Return `value` as this option's type, or raise OptionError."""
        if self.convert:
            return self.convert(value)
        kind = type(self.default)
        accepted: Any = {bool: (bool, np.bool_), int: Integral, float: Real, str: str}[kind]
        if (
            not isinstance(value, accepted)
            or (isinstance(value, bool) and kind is not bool)
            or (self.choices and value not in self.choices)
            or (self.range and not self.range[0] <= value <= self.range[1])
        ):
            raise OptionError(f"{self.name} must be {self.valid}, not {value!r}")
        return kind(value)


def option(default: _Value, help: str, **limits: Any) -> _Value:
    """Declare a field of an OptionGroup; `limits` are Option's optional fields."""
    return field(default=default, metadata={"help": help, **limits})


@dataclass(frozen=True)
class OptionGroup:
    """Settings that belong together, checked on construction."""

    def __post_init__(self) -> None:
        for declared in self.declared():
            object.__setattr__(self, declared.name, declared.checked(getattr(self, declared.name)))

    @classmethod
    def declared(cls) -> list[Option]:
        return [Option(each.name, each.default, **each.metadata) for each in fields(cls)]

    @classmethod
    def of(cls: type[_Group], **keywords: Any) -> _Group:
        """Build the group from a user's keywords, naming the valid ones after a typo."""
        names = [each.name for each in fields(cls)]
        for name in keywords:
            if name not in names:
                raise OptionError(f"unknown option {name!r}; the options are {', '.join(names)}")
        return cls(**keywords)


@dataclass(frozen=True)
class InflationOptions(OptionGroup):
    """How obstacles grow into costs, as in Nav2's inflation layer."""

    robot_radius: float = option(
        0.22, "Radius of the robot's disc; nearer cells are blocked", unit="m", range=(0, 100)
    )
    inflation_radius: float = option(
        0.7, "Distance from an obstacle at which its cost ends", unit="m", range=(0, 100)
    )
    cost_scaling_factor: float = option(
        3.0, "Rate at which cost decays with distance", unit="1/m", range=(0, 1000)
    )
    inflate_around_unknown: bool = option(
        False, "Treat unknown cells and the map's edge as walls, to keep the body on seen floor"
    )

    def fitted_to(self, footprint: str) -> InflationOptions:
        """The same, with the outline's inscribed radius as the robot's, if there is an outline."""
        vertices = checked_polygon(footprint)
        return replace(self, robot_radius=inscribed_radius(vertices)) if vertices else self


@dataclass(frozen=True)
class OccupancyOptions(OptionGroup):
    """How an occupancy grid's probabilities are read."""

    occupied_threshold: int = option(
        65, "Occupancy at or above which a cell is a wall", unit="%", range=(1, 100)
    )


@dataclass(frozen=True)
class PlannerOptions(OptionGroup):
    """The keywords of `Planner`."""

    cost_weight: float = option(
        2.0, "A cell of cost c weighs 1 + cost_weight * c / 252", range=(0, 100)
    )
    connectivity: int = option(8, "Neighbours of a cell", choices=(4, 8))
    heuristic: str = option(
        "auto",
        "Guess of the remaining cost; auto adds landmarks and reuses the last search",
        choices=("auto", "octile", "manhattan", "euclidean", "zero"),
    )
    heuristic_weight: float = option(
        1.0, "Factor on the heuristic, and so on the bound; inf is greedy", range=(1, math.inf)
    )
    unknown: str = option(
        "last_resort",
        "When a route may cross unknown cells",
        choices=("last_resort", "cross", "forbid"),
    )
    tolerance: float = option(0.5, "How far a blocked goal may move", unit="m", range=(0, 100))
    max_escape: float = option(
        1.0, "Longest way out for a start too near an obstacle", unit="m", range=(0, 5)
    )
    smooth: bool = option(True, "Turn the grid route into straight runs and curves")
    use_final_approach_orientation: bool = option(
        False, "End on the heading of approach instead of the goal's yaw"
    )
    jump: bool = option(True, "Cross regions of equal cost without expanding every cell")
    max_planning_time: float = option(
        0.0, "Time after which a request fails; 0 is no limit", unit="s", range=(0, 3600)
    )
    landmark_memory: float = option(
        256.0, "Most memory for landmark tables; 0 builds none", unit="MB", range=(0, 65536)
    )
    allow_partial: bool = option(
        False, "Where the goal cannot be reached, give the path that best approaches it"
    )
    footprint: str = option(
        "",
        "The robot's outline in metres, such as [[0.5, 0.3], [0.5, -0.3], ...]; empty is a disc",
        convert=polygon_text,
    )
    minimum_turning_radius: float = option(
        0.0, "Tightest turn that the robot can drive; 0 turns on the spot", unit="m", range=(0, 100)
    )
    allow_reversing: bool = option(False, "Let a robot with a heading drive backwards")
    reverse_penalty: float = option(2.0, "Factor on every metre driven backwards", range=(1, 1000))
    goal_heading: str = option(
        "exact",
        "End on the goal's yaw, on that or its opposite, or on any",
        choices=("exact", "either", "any"),
    )

    @property
    def has_heading(self) -> bool:
        """Whether the robot's yaw limits where it can go, unlike that of a plain disc."""
        return bool(self.footprint or self.minimum_turning_radius)


@dataclass(frozen=True)
class RouteOptions(OptionGroup):
    """How firmly a robot under way keeps to its route."""

    switch_margin: float = option(
        0.05, "Excess over the cheapest route at which the robot switches to it", range=(0, 1)
    )
