"""The cheapest order in which to visit goals, between a fixed start and end.

Most legs are in no good order, and need no true cost. So orders are sought on lower bounds, the
legs of the best order are measured, and that is repeated until all its legs are true. If the order
is then the best on the bounds, it is the best of all, since every other can only cost more.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from astar_planner.planning.tours.solver import LocalSearch, best_sequence, spanning_tree

EXACT_GOALS = 15
"""Up to this many goals the order is always the cheapest."""
MAX_GOALS = 100

_KICKS = 100  # A few milliseconds' worth.
_LEAST_SHAKES = 15  # With so many rounds of kicks, an order is within about 1% of the best.
_ROUNDING = 1e-9  # Relative differences below this are no differences.

Matrix = NDArray[np.float64]
Places = NDArray[np.intc]


class LegCosts(Protocol):
    """Place 0 is the start, place i + 1 is goal i, and the last place is the end."""

    bounds: Matrix
    """Symmetric, nowhere above the true costs, and changed in place."""

    def measure(self, sequence: Places) -> bool:
        """Make the bounds true along these places, and say whether any was not known to be."""


def cheapest_order(legs: LegCosts, check: Callable[[], None]) -> tuple[tuple[int, ...], float]:
    """The goals' indices in visiting order, and a cost below which there is provably no order.

    `check` is called every few milliseconds, and may raise to end the work.
    """
    size = len(legs.bounds)
    is_exact = size - 2 <= EXACT_GOALS
    sequence = np.arange(size, dtype=np.intc)
    search = LocalSearch(legs.bounds, sequence)
    random = np.random.default_rng(0)
    for shakes in itertools.count(1):
        # The quick search finds most of the legs that the thorough one will want.
        search.improve()
        while legs.measure(sequence):
            check()
            search.improve()
        if is_exact:
            sequence[:] = best_sequence(legs.bounds)
        else:
            cuts = random.random((_KICKS, size - 1)).argpartition(3)[:, :3] + 1
            search.kick(np.sort(cuts).astype(np.intc))
        check()
        if not legs.measure(sequence) and (is_exact or shakes >= _LEAST_SHAKES):
            break
    cost = float(legs.bounds[sequence[:-1], sequence[1:]].sum())
    least = cost if is_exact else _least_cost(legs.bounds, cost, check)
    return tuple((sequence[1:-1] - 1).tolist()), least


def _least_cost(costs: Matrix, known: float, check: Callable[[], None]) -> float:
    """Held and Karp's bound: raise the tolls where the tree branches, until it is nearly a line."""
    tolls = np.zeros(len(costs))
    best, stride, stalled = -math.inf, 1.5, 0
    for _ in range(400):
        check()
        least, excess = spanning_tree(costs, tolls)
        stalled += 1
        if least > best:
            best, stalled = least, 0
        elif stalled > len(costs) // 6 + 3:
            stride, stalled = stride * 0.6, 0
        if best >= known * (1 - _ROUNDING):
            return known
        if not excess.any():
            break
        tolls += stride * (known - least) / (excess @ excess) * excess
    return best
