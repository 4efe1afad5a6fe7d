"""What the two leg planners have in common, so that everything above them is written once."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from astar_planner.maps.geometry import Pose
from astar_planner.planning.cache.map_cache import GuidedSnapshot
from astar_planner.planning.legs.history import History
from astar_planner.planning.plan import Plan
from astar_planner.search.polling import Poll


@dataclass(slots=True)
class Conditions:
    """What holds for every leg of one request."""

    guided: GuidedSnapshot
    tolerance: float
    poll: Poll | None
    history: History | None = None
    """Present for a robot under way, which keeps to its earlier legs."""
    record: bool = False
    gear_at: dict[tuple[float, ...], int] = field(default_factory=dict)
    """The gear in which each leg so far reached its last pose, for the leg that leaves it."""


class LegPlanner(Protocol):
    def plan(self, conditions: Conditions, start: Pose, goal: Pose) -> Plan:
        """The plan from one pose to the next, or a PlanningError."""
