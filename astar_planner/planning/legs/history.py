"""The legs that a robot under way was last given, by their goals."""

from __future__ import annotations

import math
from collections import deque
from itertools import repeat

SAME_GOAL_METRES = 0.25
"""How far a goal may shift between two requests and stay the same goal."""

_REMEMBERED_GOALS = 64
_SAME_SUBSTITUTE_METRES = 0.1  # A blocked goal that has shifted further gets a new substitute.


class History:
    """What is remembered of a leg is up to the leg planner. Goals are (x, y)."""

    def __init__(self, switch_margin: float) -> None:
        self.switch_margin = switch_margin
        self._goals: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED_GOALS)
        self._legs: deque[object] = deque(maxlen=_REMEMBERED_GOALS)
        self._substitutes: dict[tuple[float, float], tuple[float, float]] = {}

    def take(self, goal: tuple[float, float]) -> object | None:
        """Remove and return the leg that was kept for this goal, if any."""
        shifts = list(map(math.dist, self._goals, repeat(goal)))
        if not shifts or min(shifts) > SAME_GOAL_METRES:
            return None
        index = shifts.index(min(shifts))
        leg = self._legs[index]
        del self._goals[index], self._legs[index]
        return leg

    def keep(self, goal: tuple[float, float], leg: object) -> None:
        self._goals.append(goal)
        self._legs.append(leg)

    def substitute_for(self, goal: tuple[float, float]) -> tuple[float, float] | None:
        """Where this blocked goal was last moved to, if anywhere."""
        return self._substitutes.get(self._blocked_goal_near(goal))

    def keep_substitute(self, goal: tuple[float, float], substitute: tuple[float, float]) -> None:
        if self.substitute_for(goal) != substitute:
            self._substitutes.pop(self._blocked_goal_near(goal), None)
            self._substitutes[goal] = substitute
            if len(self._substitutes) > _REMEMBERED_GOALS:
                del self._substitutes[next(iter(self._substitutes))]

    def _blocked_goal_near(self, goal: tuple[float, float]) -> tuple[float, float]:
        near = (at for at in self._substitutes if math.dist(at, goal) <= _SAME_SUBSTITUTE_METRES)
        return next(near, goal)
