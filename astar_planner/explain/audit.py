"""Whether heuristics are admissible and consistent: on a map, a puzzle or any finite graph."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import Any

import numpy as np

from astar_planner.errors import InvalidRequest, NoValidPath
from astar_planner.explain.discs import disc_planner
from astar_planner.explain.progress import Progress, quietly
from astar_planner.explain.puzzle import Puzzle
from astar_planner.explain.verdicts import Audit, Steps, Values, judge
from astar_planner.maps import Costmap
from astar_planner.options import OptionGroup, option
from astar_planner.search.graph import State, bad_step

MAX_STATES = 2_000_000
MAP_HEURISTICS = ("zero", "euclidean", "octile", "manhattan", "auto")

Heuristics = Mapping[str, Any] | Iterable[Any] | Callable[..., Any]
"""One function, or several as a list or by name. Built-in heuristics are given as strings."""

# Shares by which two values may differ and still be equal. The grid search rounds its steps.
_MAP_ROUNDING = 2e-5
_GRAPH_ROUNDING = 1e-9
_BATCH = 1 << 15


@dataclass(frozen=True)
class AuditOptions(OptionGroup):
    """What an audit adds to the Planner's options."""

    scale: float = option(1.0, "Factor on every audited heuristic", range=(0, 1e6))


def audit_graph(
    start: State,
    is_goal: Callable[[State], bool],
    successors: Callable[[State], Iterable[tuple[State, float]]],
    heuristics: Heuristics,
    *,
    scale: float = AuditOptions.scale,
    max_states: int = MAX_STATES,
    progress: Progress = quietly,
) -> Audit:
    """Audit `heuristics`, times `scale`, on every state that can be reached from `start`."""
    scale = AuditOptions(scale).scale
    states, indices = [start], {start: 0}
    sources, targets, costs = [], [], []
    for source, state in enumerate(states):
        if source % _BATCH == 0:
            progress(f"listing states: {len(states):,}")
        for successor, step in successors(state):
            if not step >= 0:
                raise bad_step(state, successor, step)
            if step == math.inf:
                continue
            target = indices.setdefault(successor, len(states))
            if target == len(states):
                states.append(successor)
                if target >= max_states:
                    raise InvalidRequest(f"the graph has more than {max_states:,} states")
            sources.append(source)
            targets.append(target)
            costs.append(step)
    goals = [index for index, state in enumerate(states) if is_goal(state)]
    if not goals:
        raise NoValidPath(f"no goal can be reached from {start!r}")

    progress("finding the true costs")
    steps: Steps = np.array(sources, np.intp), np.array(targets, np.intp), np.array(costs, float)
    truth = _costs_to(goals, steps, len(states))
    guesses = {}
    for name, heuristic in _named(heuristics).items():
        progress(f"evaluating {name}")
        guesses[name] = scale * np.fromiter(map(heuristic, states), float, len(states))
    return judge(truth, guesses, [steps], states.__getitem__, _GRAPH_ROUNDING)


def audit_puzzle(
    puzzle: Puzzle,
    heuristics: Heuristics | None = None,
    *,
    scale: float = AuditOptions.scale,
    progress: Progress = quietly,
) -> Audit:
    """Audit `heuristics`, times `scale`, on every board that can reach the puzzle's goal."""
    if puzzle.board_count > MAX_STATES:
        raise InvalidRequest(
            f"{puzzle.board_count:.2g} boards reach this goal; "
            f"the audit takes at most {MAX_STATES:,}, which is 10 squares"
        )
    functions = {
        name: puzzle.heuristic(each) if isinstance(each, str) else each
        for name, each in _named(heuristics or puzzle.heuristics).items()
    }
    return audit_graph(
        puzzle.goal, puzzle.is_goal, puzzle.successors, functions, scale=scale, progress=progress
    )


def audit_map(
    costmap: Costmap,
    goal: tuple[float, ...],
    heuristics: Heuristics = MAP_HEURISTICS,
    *,
    scale: float = AuditOptions.scale,
    progress: Progress = quietly,
    **options: Any,
) -> Audit:
    """Audit `heuristics`, times `scale`, on every cell that can reach `goal`.

    A function is called as `heuristic(x, y, goal_x, goal_y)` with cell centres in metres: once
    with arrays, or cell by cell if it cannot take them. `options` are the Planner's.
    """
    scale = AuditOptions(scale).scale
    progress("finding the true costs")
    planner = disc_planner(costmap, **options)
    truth = planner.costs_to(goal).ravel()
    cells = np.flatnonzero(np.isfinite(truth))
    truth = truth[cells]
    weights = planner.weights().ravel()[cells]
    diagonals = planner.options.connectivity == 8

    def centres(index: Any) -> Any:
        return costmap.centre(*divmod(cells[index], costmap.shape[1]))

    def state_at(index: int) -> tuple[float, ...]:
        return tuple(map(float, centres(index)))

    def evaluated(heuristic: Any) -> Values:
        if isinstance(heuristic, str):
            guesser = planner.with_options(heuristic=heuristic)
            if heuristic == "auto":
                progress("building landmarks")
                guesser.prepare()
            return guesser.estimates_to(goal).ravel()[cells]
        arguments = *centres(slice(None)), *state_at(int(truth.argmin()))
        try:
            return np.broadcast_to(heuristic(*arguments), truth.shape)
        except (TypeError, ValueError):
            return np.vectorize(heuristic, otypes=[float])(*arguments)

    guesses = {}
    for name, heuristic in _named(heuristics).items():
        progress(f"evaluating {name}")
        guesses[name] = scale * evaluated(heuristic).astype(float, copy=False)
    steps = _grid_steps(costmap, cells, weights, diagonals, progress)
    return judge(truth, guesses, steps, state_at, _MAP_ROUNDING)


def _named(heuristics: Heuristics) -> Mapping[str, Any]:
    if isinstance(heuristics, Mapping):
        return heuristics
    named: dict[str, Any] = {}
    for each in [heuristics] if callable(heuristics) or isinstance(heuristics, str) else heuristics:
        name = each if isinstance(each, str) else getattr(each, "__name__", "heuristic")
        named[f"{name} {len(named) + 1}" if name in named else name] = each
    return named


def _costs_to(goals: list[int], steps: Steps, count: int) -> Values:
    """Dijkstra's search backwards from all the goals at once, to exhaustion."""
    by_target = np.argsort(steps[1])
    sources, costs = steps[0][by_target].tolist(), steps[2][by_target].tolist()
    firsts = np.searchsorted(steps[1][by_target], np.arange(count + 1)).tolist()
    truth = [math.inf] * count
    for goal in goals:
        truth[goal] = 0.0
    queue = [(0.0, goal) for goal in goals]
    while queue:
        cost, target = heappop(queue)
        if cost == truth[target]:
            for step in range(firsts[target], firsts[target + 1]):
                if (through := cost + costs[step]) < truth[source := sources[step]]:
                    truth[source] = through
                    heappush(queue, (through, source))
    return np.array(truth)


def _grid_steps(
    costmap: Costmap, cells: Any, weights: Values, diagonals: bool, progress: Progress
) -> Iterator[Steps]:
    """Every step among `cells`, both ways, in batches that fit the processor's cache."""
    rows, cols = costmap.shape
    # A step off the map must find -1, "no such cell". One spare column and one spare row do for
    # all four sides, because a row's start follows the last row's end and index -1 wraps round.
    width = cols + 1
    padded = cells + cells // cols
    index_of = np.full((rows + 1) * width + 1, -1, np.int32)
    index_of[padded] = np.arange(len(cells))
    moves = [(0, 1), (1, 0), (1, 1), (1, -1)] if diagonals else [(0, 1), (1, 0)]
    for first in range(0, len(cells), _BATCH):
        progress(f"checking steps: {first / len(cells):.0%}")
        here = padded[first : first + _BATCH]
        for up, right in moves:
            targets = index_of[here + up * width + right]
            sides = np.minimum(index_of[here + up * width], index_of[here + right])
            allowed = np.flatnonzero(np.minimum(targets, sides) >= 0)
            sources, targets = first + allowed, targets[allowed].astype(np.intp)
            length = costmap.resolution * math.hypot(up, right)
            costs = length / 2 * (weights[sources] + weights[targets])
            yield sources, targets, costs
            yield targets, sources, costs
