"""One query, answered by each kind of search."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from astar_planner.errors import OptionError
from astar_planner.explain.branching import branching_factor
from astar_planner.explain.discs import disc_planner
from astar_planner.explain.progress import Progress, quietly
from astar_planner.maps import Costmap
from astar_planner.options import OptionGroup, PlannerOptions, option
from astar_planner.planning import Plan

SEARCHES = (
    "dijkstra",
    "euclidean",
    "octile",
    "manhattan",
    "landmarks",
    "weighted",
    "greedy",
    "default",
)
CHOSEN_BY_SEARCH = ("heuristic", "heuristic_weight", "jump", "smooth")
"""The Planner's options that a comparison sets itself."""


@dataclass(frozen=True)
class CompareOptions(OptionGroup):
    """What a comparison adds to the Planner's options."""

    weight: float = option(2.0, "Factor on the heuristic of weighted A*", range=(1, 1000))


@dataclass(frozen=True)
class Run:
    """One search's answer."""

    name: str
    title: str
    options: PlannerOptions
    plan: Plan
    seconds: float

    @property
    def branching(self) -> float | None:
        """The effective branching factor b*; none where jumps expand less than the route itself."""
        expanded, depth = self.plan.expanded, len(self.plan.cells) - 1
        return branching_factor(expanded, depth) if expanded >= depth else None


def run_searches(
    costmap: Costmap,
    start: Sequence[float],
    goal: Sequence[float],
    searches: Sequence[str] = SEARCHES,
    *,
    weight: float = CompareOptions.weight,
    record: bool = False,
    progress: Progress = quietly,
    **options: Any,
) -> Iterator[Run]:
    """Run `searches` in turn, with the Planner's `options`.

    All expand cell by cell, as in a textbook, except `default`: the prepared planner as it ships.
    """
    weight = CompareOptions(weight).weight
    base = disc_planner(costmap, **{**options, "heuristic": "auto", "smooth": False})
    distance = "manhattan" if base.options.connectivity == 4 else "octile"
    kinds: dict[str, tuple[str, str, float]] = {
        "dijkstra": ("Dijkstra", "zero", 1),
        "euclidean": ("A* Euclidean", "euclidean", 1),
        "octile": ("A* octile", "octile", 1),
        "manhattan": ("A* Manhattan", "manhattan", 1),
        "landmarks": ("A* landmarks", "auto", 1),
        "weighted": (f"Weighted A* x{weight:g}", distance, weight),
        "greedy": ("Greedy", distance, math.inf),
        "default": ("Default planner", "auto", 1),
    }
    if unknown := [name for name in searches if name not in kinds]:
        raise OptionError(f"a search must be one of {', '.join(SEARCHES)}, not {unknown[0]!r}")
    # A bad query fails here, at once, and no search's time includes the map's lazy set-up.
    base.with_options(heuristic_weight=math.inf).plan(start, goal)
    for name in dict.fromkeys(searches):
        title, heuristic, factor = kinds[name]
        if heuristic == "auto":
            progress("building landmarks")
            base.prepare()
            title += "" if base.prepared else " (no tables fit)"
        jump = name == "default"
        planner = base.with_options(heuristic=heuristic, heuristic_weight=factor, jump=jump)
        progress(f"searching: {title}")
        began = time.perf_counter()
        plan = planner.plan(start, goal, record=record)
        yield Run(name, title, planner.options, plan, time.perf_counter() - began)


def excesses(runs: Sequence[Run]) -> list[float | None]:
    """Each cost's excess over the optimum, as a share of it; None if no run was optimal."""
    optimal = [run.plan.cost for run in runs if run.plan.bound == 1]
    if not optimal:
        return [None] * len(runs)
    return [max(run.plan.cost / optimal[0] - 1, 0) if optimal[0] else 0 for run in runs]
