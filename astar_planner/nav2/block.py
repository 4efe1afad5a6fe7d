"""A plugin's block of parameters, in our names and in those of NavFn and Smac."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from astar_planner.errors import OptionError
from astar_planner.options import Option, PlannerOptions, RouteOptions

Values = Mapping[str, Any]

# The outline comes from Nav2's costmap.
_OPTIONS = {
    option.name: option
    for group in (PlannerOptions, RouteOptions)
    for option in group.declared()
    if option.name != "footprint"
}
_RADIUS = "minimum_turning_radius"
_MODEL = "motion_model_for_search"
_PRIMITIVES = "lattice_filepath"
_LATTICE_REVERSES = "allow_reverse_expansion"
# Smac 2D's blocks used to name one of these, which asks nothing of the robot's motion.
_GRID_MODELS = ("2D", "MOORE", "VON_NEUMANN")
# Smac's turning radii in metres, for a block that gives none.
_HYBRID_RADIUS, _LATTICE_RADIUS = 0.4, 0.5


class _Alias(NamedTuple):
    """Nav2's name for one of our options, with a table if it spells the values differently."""

    option: str
    spellings: Mapping[Any, Any] | None = None

    def read(self, name: str, value: Any) -> Any:
        if self.spellings is None:
            return replace(_OPTIONS[self.option], name=name).checked(value)
        choices = tuple(self.spellings)
        return self.spellings[Option(name, choices[0], "", choices=choices).checked(value)]

    def spell(self, value: Any) -> Any:
        """Nav2's word for our value, or its first word if it has none."""
        if self.spellings is None:
            return value
        return max(self.spellings.items(), key=lambda pair: pair[1] == value)[0]


_ALIASES = {
    "allow_unknown": _Alias("unknown", {True: "last_resort", False: "forbid"}),
    "cost_penalty": _Alias("cost_weight"),
    "cost_travel_multiplier": _Alias("cost_weight"),
    _MODEL: _Alias("allow_reversing", {"DUBIN": False, "REEDS_SHEPP": True}),
    _LATTICE_REVERSES: _Alias("allow_reversing"),
    "goal_heading_mode": _Alias(
        "goal_heading", {"DEFAULT": "exact", "BIDIRECTIONAL": "either", "ALL_DIRECTION": "any"}
    ),
}


@dataclass(frozen=True)
class Block:
    """The value of every parameter in use. Nav2's name for an option always agrees with ours."""

    values: Values = field(
        default_factory=lambda: {name: option.default for name, option in _OPTIONS.items()}
    )

    @classmethod
    def read(cls, given: Values) -> Block:
        """The block as a parameter file gives it, or an OptionError."""
        return cls()._with(_as_smac_reads(given))

    def changed(self, changes: Values) -> Block:
        """The block with these values, or an OptionError. In a clash, our own name wins."""
        # Unlike ==, repr tells 1 from true.
        news = [name for name in changes if repr(changes[name]) != repr(self.values.get(name))]
        return self._with({name: changes[name] for name in news})

    def _with(self, changes: Values) -> Block:
        values = dict(self.values)
        if _PRIMITIVES in changes:
            values[_PRIMITIVES] = changes[_PRIMITIVES]
            values[_RADIUS] = _primitives_radius(changes[_PRIMITIVES])
        for name, alias in _ALIASES.items():
            if name in changes:
                values[alias.option] = alias.read(name, changes[name])
        for name, option in _OPTIONS.items():
            values[name] = option.checked(changes.get(name, values[name]))
        for name, alias in _ALIASES.items():
            if name in changes or name in values:
                values[name] = alias.spell(values[alias.option])
        return Block(values)

    def options(self, footprint: str) -> tuple[PlannerOptions, RouteOptions]:
        values = {**self.values, "footprint": footprint}
        planner, route = (
            {option.name: values[option.name] for option in group.declared()}
            for group in (PlannerOptions, RouteOptions)
        )
        return PlannerOptions(**planner), RouteOptions(**route)


def description(name: str) -> str:
    """What a parameter of a Block is for."""
    if name in _OPTIONS:
        return f"{_OPTIONS[name].help} ({_OPTIONS[name].valid})"
    if name in _ALIASES:
        return f"Nav2's name for {_ALIASES[name].option}"
    return f"Smac Lattice's primitives, which give {_RADIUS}"


def _as_smac_reads(given: Values) -> Values:
    """A car's block stays a car's where it relies on defaults, and leftover keys have no say."""

    def without(*names: str) -> Values:
        return {name: value for name, value in given.items() if name not in names}

    if given.get(_PRIMITIVES):
        return without(_RADIUS, _MODEL)
    if given.get(_MODEL) in _GRID_MODELS:
        return without(_MODEL, _PRIMITIVES, _LATTICE_REVERSES)
    if _MODEL in given:
        return {_RADIUS: _HYBRID_RADIUS, **without(_PRIMITIVES, _LATTICE_REVERSES)}
    if given.keys() & {_PRIMITIVES, _LATTICE_REVERSES, "rotation_penalty"}:
        return {_RADIUS: _LATTICE_RADIUS, **given}
    if "angle_quantization_bins" in given:
        return {_RADIUS: _HYBRID_RADIUS, **given}
    return given


def _primitives_radius(path: Any) -> float:
    """The turning radius of the robot that a file of Smac Lattice's primitives was made for."""
    if path == "":
        return _LATTICE_RADIUS
    try:
        about = json.loads(Path(path).read_bytes())["lattice_metadata"]
        model, radius = about["motion_model"], about["turning_radius"]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise OptionError(
            f"{_PRIMITIVES}: {path} is not a readable file of lattice primitives ({error!r})"
        ) from None
    if model not in ("ackermann", "diff"):
        raise OptionError(
            f"{_PRIMITIVES}: {path} asks for {model!r} motion, but this planner never moves a "
            "robot sideways. Use diff primitives to turn on the spot, or ackermann ones for a car"
        )
    # Beside their arcs, diff primitives turn on the spot.
    return 0.0 if model == "diff" else _OPTIONS[_RADIUS].checked(radius)
