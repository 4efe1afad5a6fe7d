"""The legs that a robot under way was last given, by their goals."""

from __future__ import annotations

import math
from collections import deque
from itertools import repeat

SAME_GOAL_METRES = 0.25
"""How far a goal may shift between two requests and stay the same goal."""

_REMEMBERED_GOALS = 64


class History:
    """What is remembered of a leg is up to the leg planner. Goals are (x, y)."""

    def __init__(self, switch_margin: float) -> None:
        self.switch_margin = switch_margin
        self._goals: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED_GOALS)
        self._legs: deque[object] = deque(maxlen=_REMEMBERED_GOALS)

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
