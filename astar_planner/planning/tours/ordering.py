"""The cheapest order in which to visit goals, from a fixed start and with no return."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import InvalidRequest, NoValidPath
from astar_planner.search.graph import astar

EXACT_GOALS = 15
"""Up to this many goals the order is always the cheapest."""
MAX_GOALS = 100

# Relative differences below this are rounding.
_ROUNDING = 1e-9

_Matrix = NDArray[np.float64]
_Route = NDArray[np.intp]
_Visit = tuple[int, int]
"""The last place visited, and the places still to visit as a bit mask."""


def cheapest_order(
    costs: _Matrix, check: Callable[[], None] = lambda: None
) -> tuple[tuple[int, ...], float]:
    """Return the goals' indices in visiting order, and a proved ratio of its cost to the least.

    `costs` is symmetric, with the start at index 0 and goal i at index i + 1. `check` is called
    every few milliseconds, and may raise to end the work.
    """
    costs = np.asarray(costs, dtype=np.float64)
    count = len(costs) - 1
    if count > MAX_GOALS:
        raise InvalidRequest(f"a tour takes at most {MAX_GOALS} goals, not {count}")
    if not np.isfinite(costs).all():
        raise NoValidPath("the goals are not all connected to the start")
    if count <= 1:
        return tuple(range(count)), 1.0

    exact = count <= EXACT_GOALS
    places, cost = _good_order(costs, 0 if exact else 300, check)
    tolls, least = _best_tolls(costs, cost, check)
    bound = 1.0
    if least < cost * (1 - _ROUNDING):
        if exact:
            places = _exact_order(_TreeEstimate(costs, tolls), check)
        else:
            bound = cost / least if least > 0 else math.inf
    return tuple(place - 1 for place in places), bound


class _TreeEstimate:
    """The minimum-spanning-tree heuristic, with Held and Karp's tolls.

    A route enters and leaves each goal once, so a toll at both ends of every leg adds the same
    sum to all routes. Any tolls leave the estimate admissible; good ones make the tree a route.
    """

    def __init__(self, costs: _Matrix, tolls: _Matrix) -> None:
        self.costs: list[list[float]] = costs.tolist()
        self.tolls: list[float] = tolls.tolist()
        self._tolled: list[list[float]] = (costs + tolls + tolls[:, None]).tolist()

    def entry(self, last: int, goals: Sequence[int]) -> tuple[float, int]:
        """The cheapest tolled leg from `last` into `goals`, and the goal that it reaches."""
        legs = self._tolled[last]
        first = min(goals, key=legs.__getitem__)
        return legs[first] - self.tolls[last], first

    def tree(self, goals: Sequence[int]) -> tuple[float, list[int]]:
        """The estimate for everything after the entry, and the goal at each end of its legs."""
        final = min(goals, key=self.tolls.__getitem__)
        total = self.tolls[final] - 2 * sum(self.tolls[goal] for goal in goals)
        ends = [final]
        newest, *outside = goals
        gaps, nearest = [math.inf] * len(outside), [newest] * len(outside)
        while outside:
            legs = self._tolled[newest]
            for index, goal in enumerate(outside):
                if legs[goal] < gaps[index]:
                    gaps[index], nearest[index] = legs[goal], newest
            index = gaps.index(min(gaps))
            total += gaps.pop(index)
            newest = outside.pop(index)
            ends += (newest, nearest.pop(index))
        return total, ends


def _best_tolls(costs: _Matrix, known: float, check: Callable[[], None]) -> tuple[_Matrix, float]:
    """Raise the tolls of goals where the tree branches; return the best, and their lower bound."""
    goals = range(1, len(costs))
    tolls = best_tolls = np.zeros(len(costs))
    best, stride, stalled = -math.inf, 1.5, 0
    for _ in range(min(len(goals) ** 2, 400)):
        check()
        estimate = _TreeEstimate(costs, tolls)
        (entry, first), (rest, ends) = estimate.entry(0, goals), estimate.tree(goals)
        least = entry + rest
        stalled += 1
        if least > best:
            best, best_tolls, stalled = least, tolls, 0
        elif stalled > len(goals) // 6 + 3:
            stride, stalled = stride * 0.6, 0
        excess = np.bincount([0, 0, first, *ends], minlength=len(costs)) - 2
        if not excess.any() or best >= known * (1 - _ROUNDING):
            break
        tolls = tolls + stride * (known - least) / (excess @ excess) * excess
    return best_tolls, best


def _exact_order(estimate: _TreeEstimate, check: Callable[[], None]) -> list[int]:
    size = len(estimate.costs)

    @cache
    def remaining(mask: int) -> tuple[list[int], float]:
        goals = [goal for goal in range(1, size) if mask >> goal & 1]
        return goals, estimate.tree(goals)[0]

    def successors(visit: _Visit) -> Iterator[tuple[_Visit, float]]:
        check()
        last, mask = visit
        for goal in remaining(mask)[0]:
            yield (goal, mask ^ 1 << goal), estimate.costs[last][goal]

    def heuristic(visit: _Visit) -> float:
        last, mask = visit
        if not mask:
            return 0.0
        goals, rest = remaining(mask)
        return estimate.entry(last, goals)[0] + rest

    # The slight weight makes ties that rounding has blurred still go to the deeper state.
    result = astar(
        (0, (1 << size) - 2),
        lambda visit: not visit[1],
        successors,
        heuristic,
        heuristic_weight=1 + _ROUNDING,
    )
    return [place for place, _ in result.path[1:]]


def _good_order(costs: _Matrix, kicks: int, check: Callable[[], None]) -> tuple[list[int], float]:
    """Improve the nearest-neighbour order locally, and again after each of `kicks` shuffles."""
    size = len(costs)
    places, left = [0], set(range(1, size))
    while left:
        places.append(min(left, key=costs[places[-1]].__getitem__))
        left.remove(places[-1])
    # Every route ends at an extra place that costs nothing to reach, so its last goal is free.
    padded = np.pad(costs, (0, 1))
    best, least = _locally_best(padded, np.array([*places, size]), check)
    seeded = random.Random(0)
    for _ in range(kicks):
        a, b, c, d, e = np.split(best, sorted(seeded.choices(range(1, size + 1), k=4)))
        route, cost = _locally_best(padded, np.concatenate([a, d, c, b, e]), check)
        if cost < least:
            best, least = route, cost
    return best[1:-1].tolist(), least


def _locally_best(costs: _Matrix, route: _Route, check: Callable[[], None]) -> tuple[_Route, float]:
    """Reverse stretches and move single goals for as long as either saves anything."""
    while True:
        check()
        between = costs[route][:, route]
        legs = between.diagonal(1)
        cost = float(legs.sum())
        # Both gains are indexed by two legs: those cut, or that into a goal and that it joins.
        reversal = np.triu(legs + legs[:, None] - between[:-1, :-1] - between[1:, 1:], 2)
        removal = legs[:-1] + legs[1:] - between.diagonal(2)
        move = removal[:, None] + legs - between[1:-1, :-1] - between[1:-1, 1:]
        np.fill_diagonal(move, 0)
        np.fill_diagonal(move[:, 1:], 0)
        if max(reversal.max(), move.max()) <= max(cost * _ROUNDING, between.max() * 1e-14):
            return route, cost
        if reversal.max() >= move.max():
            i, j = divmod(int(reversal.argmax()), len(legs))
            route = np.concatenate([route[: i + 1], route[j:i:-1], route[j + 1 :]])
        else:
            i, j = divmod(int(move.argmax()), len(legs))
            route = np.insert(np.delete(route, i + 1), j + (j < i), route[i + 1])
