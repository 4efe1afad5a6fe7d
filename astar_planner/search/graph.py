"""A* over any graph whose states are hashable."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import Any, Generic, TypeVar

from astar_planner.errors import NoValidPath, PlannerTimedOut
from astar_planner.options import OptionGroup, option

State = TypeVar("State", bound=Hashable)

# Equal routes summed in another order differ by rounding, which must not reopen a state.
_CHEAPER = 1 - 1e-13


class ExpansionLimitReached(PlannerTimedOut):
    """The search used up `max_expansions`."""


@dataclass(frozen=True)
class GraphOptions(OptionGroup):
    """The keywords of `astar`."""

    heuristic_weight: float = option(
        1.0, "Factor on the heuristic; 0 is Dijkstra and inf is greedy", range=(0, math.inf)
    )
    tie_break: str = option(
        "larger_g",
        "Which of the states with equal f goes first",
        choices=("larger_g", "smaller_g", "fifo", "lifo"),
    )


@dataclass(frozen=True)
class SearchResult(Generic[State]):
    """A route through a graph, and the work that found it."""

    cost: float
    path: list[State]
    """From the start to the goal, both included."""
    expanded: int
    """Counts the goal, and a reopened state each time."""
    bound: float
    """Limit on the ratio of `cost` to the optimum, if the heuristic is admissible."""
    order: list[State] | None = None
    """The states as expanded, after `record=True`."""


def astar(
    start: State,
    is_goal: Callable[[State], bool],
    successors: Callable[[State], Iterable[tuple[State, float]]],
    heuristic: Callable[[State], float] | None = None,
    *,
    heuristic_weight: float = GraphOptions.heuristic_weight,
    tie_break: str = GraphOptions.tie_break,
    record: bool = False,
    max_expansions: int | None = None,
) -> SearchResult[State]:
    """Find the cheapest route from `start` to a goal, or raise NoValidPath.

    `successors(state)` yields (state, step cost); an infinite step is never taken. With no
    heuristic this is Dijkstra's search. A state reached more cheaply is expanded again, so the
    heuristic need only be admissible, not consistent.
    """
    weight = GraphOptions(heuristic_weight, tie_break).heuristic_weight
    if weight == 0:
        heuristic = None
    greedy = heuristic is not None and weight == math.inf
    g_sign = {"larger_g": -1, "smaller_g": 1}.get(tie_break, 0)
    arrival_step = -1 if tie_break == "lifo" else 1
    limit = math.inf if max_expansions is None else max_expansions

    # An entry is (f, tie, arrival, g, state, parent entry); arrivals are unique, so states are
    # never compared.
    queue: list[Any] = [(0, 0, 0, 0, start, None)]
    cheapest: dict[State, float] = {start: 0}
    order: list[State] | None = [] if record else None
    expanded = arrival = 0
    while queue:
        entry = heappop(queue)
        cost, state = entry[3], entry[4]
        if cost > cheapest[state]:
            continue
        if expanded >= limit:
            raise ExpansionLimitReached(f"no goal found within {max_expansions:,} expansions")
        expanded += 1
        if order is not None:
            order.append(state)
        if is_goal(state):
            bound = 1.0 if heuristic is None else max(weight, 1.0)
            return SearchResult(cost, _path_to(entry), expanded, bound, order)
        for successor, step in successors(state):
            if not step >= 0:
                raise bad_step(state, successor, step)
            g = cost + step
            known = cheapest.get(successor, math.inf)
            # Greedy search promises no bound, so a second visit would buy it nothing.
            if g >= known * _CHEAPER or (greedy and known < math.inf):
                continue
            cheapest[successor] = f = g
            if heuristic is not None:
                h = heuristic(successor)
                if math.isnan(h):
                    raise ValueError(f"the heuristic of {successor!r} is NaN")
                # Raised to zero, a negative guess at a goal cannot end the search early.
                f = h if greedy else g + weight * h if h > 0 else g
            arrival += arrival_step
            heappush(queue, (f, g_sign * g, arrival, g, successor, entry))
    raise NoValidPath(f"none of the {len(cheapest):,} states that can be reached is a goal")


def bad_step(state: Hashable, successor: Hashable, step: float) -> ValueError:
    """The error for a negative or NaN step cost."""
    return ValueError(
        f"the step from {state!r} to {successor!r} costs {step!r}; step costs must be 0 or more"
    )


def _path_to(entry: Any) -> list[Any]:
    path = []
    while entry is not None:
        path.append(entry[4])
        entry = entry[5]
    return path[::-1]
