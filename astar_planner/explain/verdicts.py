"""Judging heuristics against the true costs, on arrays with one entry per state."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Steps = tuple[NDArray[Any], NDArray[Any], Values]
"""A batch of steps: the indices of the states that they leave and reach, and their costs."""


@dataclass(frozen=True)
class Overestimate:
    """A state whose guess is above its true cost to the goal."""

    state: Any
    guess: float
    truth: float


@dataclass(frozen=True)
class Drop:
    """A step over which the guess falls by more than the step costs."""

    state: Any
    guess: float
    successor: Any
    next_guess: float
    step: float


@dataclass(frozen=True)
class Verdict:
    """What the audit found out about one heuristic. Each counterexample is the worst one."""

    admissible: bool
    consistent: bool
    closeness: float
    """Mean of guess / true cost, over the states whose true cost is above zero."""
    worst_ratio: float
    """The largest such ratio."""
    overestimates: int
    overestimate: Overestimate | None
    drop: Drop | None


@dataclass(frozen=True)
class Audit:
    """Verdicts by the heuristics' names."""

    states: int
    """How many states can reach the goal."""
    verdicts: dict[str, Verdict]
    dominates: list[tuple[str, str]]
    """Pairs of admissible heuristics: the first is nowhere lower, and somewhere higher."""
    equal: list[tuple[str, str]]
    """Pairs of admissible heuristics that agree everywhere."""


def judge(
    truth: Values,
    guesses: Mapping[str, Values],
    steps: Iterable[Steps],
    state_at: Callable[[int], Hashable],
    rounding: float,
) -> Audit:
    """Differences under `rounding`, as a share of the values compared, do not count."""
    slack = 1 + rounding
    for name, guess in guesses.items():
        if not (guess >= 0).all():
            index = int(np.argmin(guess >= 0))
            raise ValueError(
                f"heuristic {name!r} gives {guess[index]} at {state_at(index)!r}; "
                "guesses must be 0 or more"
            )

    drops = _worst_drops(guesses, steps, state_at, slack)
    reaching = np.isfinite(truth)
    away: Any = reaching & (truth > 0)
    ceiling = truth * slack
    verdicts = {}
    for name, guess in guesses.items():
        over = np.flatnonzero(guess > ceiling)
        worst = None
        if over.size:
            index = int(over[np.argmax(guess[over] - truth[over])])
            worst = Overestimate(state_at(index), float(guess[index]), float(truth[index]))
        ratios = guess[away] / truth[away] if away.any() else np.ones(1)
        verdicts[name] = Verdict(
            admissible=worst is None,
            # With no drop, only a guess above zero at a goal can cause an overestimate, and a
            # consistent heuristic must be zero there.
            consistent=worst is None and name not in drops,
            closeness=float(ratios.mean()),
            worst_ratio=float(ratios.max()),
            overestimates=over.size,
            overestimate=worst,
            drop=drops.get(name),
        )

    dominates, equal = [], []
    for a, b in combinations([name for name in guesses if verdicts[name].admissible], 2):
        a_higher = (guesses[a] > guesses[b] * slack).any()
        b_higher = (guesses[b] > guesses[a] * slack).any()
        if a_higher != b_higher:
            dominates.append((a, b) if a_higher else (b, a))
        elif not a_higher:
            equal.append((a, b))
    return Audit(int(reaching.sum()), verdicts, dominates, equal)


def _worst_drops(
    guesses: Mapping[str, Values],
    steps: Iterable[Steps],
    state_at: Callable[[int], Hashable],
    slack: float,
) -> dict[str, Drop]:
    drops: dict[str, Drop] = {}
    worst = dict.fromkeys(guesses, 0.0)
    for sources, targets, costs in steps:
        for name, guess in guesses.items():
            before, allowed = guess[sources], (guess[targets] + costs) * slack
            broken = np.flatnonzero(before > allowed)
            if not broken.size:
                continue
            excess = before[broken] - allowed[broken]
            if excess.max() > worst[name]:
                worst[name] = excess.max()
                step = broken[excess.argmax()]
                source, target = int(sources[step]), int(targets[step])
                drops[name] = Drop(
                    state_at(source),
                    float(guess[source]),
                    state_at(target),
                    float(guess[target]),
                    float(costs[step]),
                )
    return drops
