"""Lists of goals, and errors that say which of them is at fault."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from astar_planner.errors import InvalidRequest, NoViapointsGiven
from astar_planner.maps.geometry import Pose
from astar_planner.planning.ends.settling import UNREACHABLE


def listed(poses: Iterable[Pose], name: str) -> list[Pose]:
    try:
        return list(poses)
    except TypeError:
        raise InvalidRequest(f"the {name} must be a list of poses, not {poses!r}") from None


def listed_goals(goals: Iterable[Pose]) -> list[Pose]:
    goals = listed(goals, "goals")
    if not goals:
        raise NoViapointsGiven("the list of goals is empty")
    return goals


@contextmanager
def naming_waypoint(index: int, count: int) -> Iterator[None]:
    """Blame goal `index` of `count` for failures that are a goal's. Index `count` is the end."""
    try:
        yield
    except (InvalidRequest, *UNREACHABLE) as error:
        name = f"waypoint {index + 1} of {count}" if index < count else "the tour's end"
        named = type(error)(f"{name}: {error}")
        named.waypoint = index
        raise named from None
