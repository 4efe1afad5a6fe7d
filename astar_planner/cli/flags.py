"""Flags that several commands share, and those made from the options' declarations."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from astar_planner.options import OptionGroup

POSE_FLAGS = ("--start", "--goal", "--end", "--pose")


def add_options(
    parser: argparse.ArgumentParser,
    title: str,
    *groups: type[OptionGroup],
    without: Collection[str] = (),
    unlisted: Collection[str] = (),
) -> None:
    """A flag for each option. Those not typed stay out of the parsed arguments.

    The `unlisted` ones are left out of the help. They exist so that the library can say why it
    refuses them.
    """
    section = parser.add_argument_group(title)
    for each in (each for group in groups for each in group.declared()):
        if each.name in without:
            continue
        kind, default = type(each.default), f"{each.default} {each.unit}".rstrip()
        keywords: dict[str, Any] = {"type": kind, "metavar": "TEXT" if kind is str else "N"}
        if kind is bool:
            keywords = {"action": argparse.BooleanOptionalAction}
            default = "on" if each.default else "off"
        elif each.choices:
            keywords = {"type": kind, "choices": each.choices}
        help = f"{each.help} (default: {default})" if default else each.help
        section.add_argument(
            "--" + each.name.replace("_", "-"),
            default=argparse.SUPPRESS,
            help=argparse.SUPPRESS if each.name in unlisted else help.replace("%", "%%"),
            **keywords,
        )


def given(arguments: argparse.Namespace, group: type[OptionGroup]) -> dict[str, Any]:
    """The group's options that were typed, checked and ready to pass as keywords."""
    return {
        each.name: each.checked(getattr(arguments, each.name))
        for each in group.declared()
        if each.name in arguments
    }


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print JSON instead of text")


def add_pose(parser: Any, flag: str, help: str, required: bool = True, **keywords: Any) -> None:
    """Add one of POSE_FLAGS to a parser or to a group of its flags."""
    parser.add_argument(flag, type=pose, metavar="X Y", help=help, required=required, **keywords)


def pose(text: str) -> tuple[float, ...]:
    try:
        x, y, *yaw = map(float, text.replace("\N{MINUS SIGN}", "-").split())
        if len(yaw) < 2:
            return x, y, *yaw
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"expected X Y or X Y YAW with spaces between, such as 1.5 -2, not {text!r}"
    )


def output_file(*suffixes: str) -> Callable[[str], Path]:
    """An argument type that refuses an unusable name before the work rather than after it."""

    def checked(text: str) -> Path:
        path = Path(text).expanduser()
        if path.suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text!r} must end in {' or '.join(suffixes)}")
        if not path.parent.is_dir():
            raise argparse.ArgumentTypeError(f"there is no folder {str(path.parent)!r}")
        return path

    return checked


image_file = output_file(".png", ".jpg", ".jpeg")
