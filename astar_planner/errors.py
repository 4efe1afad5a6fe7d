"""What can go wrong. Planning failures use Nav2's vocabulary."""


class MapError(ValueError):
    """A map file or grid cannot be used."""


class MapWarning(UserWarning):
    """A map file loads, but probably not as its author meant."""


class OptionError(ValueError):
    """An option is unknown, or its value is outside the valid range."""


class PlanningError(Exception):
    """A request has no plan."""

    waypoint: int | None = None
    """Among several goals, the index of the one at fault. A tour's `end` comes after them all."""


class InvalidRequest(PlanningError, ValueError):
    """A pose or a list of goals is malformed."""


class StartOutsideMap(PlanningError):
    """The start is off the map."""


class GoalOutsideMap(PlanningError):
    """The goal is off the map."""


class StartOccupied(PlanningError):
    """The start is blocked and has no safe way out."""


class GoalOccupied(PlanningError):
    """The goal is blocked, with no reachable cell within the tolerance."""


class NoValidPath(PlanningError):
    """Nothing connects the start to the goal."""


class NoViapointsGiven(PlanningError):
    """The list of goals is empty."""


class PlannerTimedOut(PlanningError):
    """The search ran past `max_planning_time`."""


class SearchGaveUp(PlannerTimedOut):
    """The search over headings reached its limit of work or memory. A path may still exist."""


class PlannerCancelled(PlanningError):
    """The caller withdrew the request."""
