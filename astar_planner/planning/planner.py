"""The planner that users hold."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import MapError, PlannerCancelled, PlannerTimedOut
from astar_planner.maps import INSCRIBED, Costmap
from astar_planner.options import PlannerOptions
from astar_planner.planning.ends import Pose
from astar_planner.planning.fields import guessed_costs, true_costs
from astar_planner.planning.knowledge import Knowledge, View
from astar_planner.planning.plan import Plan
from astar_planner.planning.request import Request, Revise
from astar_planner.planning.router import Router
from astar_planner.planning.snapshot import Snapshot
from astar_planner.planning.validity import blocked_poses
from astar_planner.search.kernel import Poll

Cancel = Callable[[], bool]

_TOLERANCE = next(each for each in PlannerOptions.declared() if each.name == "tolerance")


class Planner:
    """Plans on a costmap. The keywords are those of `PlannerOptions`.

    Any thread may call any method. Each plan sees one costmap, and searches take turns.
    """

    def __init__(self, costmap: Costmap, **options: Any) -> None:
        self._options = PlannerOptions.of(**options)
        self._knowledge = Knowledge(View(Snapshot(_checked(costmap), self._options)))
        self._router = Router()

    @property
    def options(self) -> PlannerOptions:
        return self._options

    @property
    def costmap(self) -> Costmap:
        return self._knowledge.view.snapshot.costmap

    @property
    def prepared(self) -> bool:
        """Whether landmark tables are in use."""
        return self._knowledge.view.landmarks is not None

    def with_options(self, **changes: Any) -> Planner:
        """A separate planner on the same costmap, which shares any tables that are still valid."""
        planner = copy.copy(self)
        planner._options = PlannerOptions.of(**asdict(self._options) | changes)
        planner._knowledge = self._knowledge.under(planner._options)
        planner._router = Router()
        return planner

    def update(self, costmap: Costmap) -> None:
        """Plan on this costmap from now on, keeping whatever is still valid."""
        self._knowledge.update(_checked(costmap))

    def prepare(self, cancel: Cancel | None = None) -> None:
        """Build the landmark tables that speed up `heuristic="auto"`, unless they are in order."""
        self._knowledge.prepare(_poller(cancel, 0), self._router.restart)

    def plan(
        self,
        start: Pose,
        goal: Pose,
        *,
        tolerance: float | None = None,
        cancel: Cancel | None = None,
        record: bool = False,
        revise: Revise | None = None,
    ) -> Plan:
        """The cheapest path from `start` to `goal`, or a PlanningError.

        `tolerance` overrides the option. `cancel` is polled every few milliseconds. `record` fills
        `Plan.trace`. `revise` is how a RouteKeeper puts its own route in place of the cheapest.
        """
        request = self._request(cancel, revise)
        if tolerance is not None:
            request.tolerance = _TOLERANCE.checked(tolerance)
        return request.leg(start, goal, record)

    def plan_through(
        self,
        start: Pose,
        goals: Iterable[Pose],
        *,
        cancel: Cancel | None = None,
        revise: Revise | None = None,
    ) -> Plan:
        """One path through the goals in the order given."""
        return self._request(cancel, revise).through(start, goals)

    def tour(self, start: Pose, goals: Iterable[Pose], *, cancel: Cancel | None = None) -> Plan:
        """One path through all the goals in the cheapest order, with no return."""
        return self._request(cancel, None).tour(start, goals)

    def blocked_poses(
        self, points: ArrayLike, *, max_cost: int = INSCRIBED, unknown_blocks: bool = False
    ) -> list[int]:
        """Indices of the (x, y) points that are off the map, blocked, or cost `max_cost` or more.

        A leading escape from a blocked start is not counted.
        """
        return blocked_poses(self._knowledge.view.snapshot, points, max_cost, unknown_blocks)

    def weights(self) -> NDArray[np.float64]:
        """Each cell's weight, infinite where blocked. Unknown cells count only with `cross`."""
        snapshot = self._knowledge.view.snapshot
        return np.asarray(snapshot.terrain.weights[snapshot.costmap.costs])

    def costs_to(self, goal: Pose) -> NDArray[np.float64]:
        """Each cell's true cost to the goal under `weights`, infinite where there is no route."""
        return true_costs(self._knowledge.view.snapshot, goal)

    def estimates_to(self, goal: Pose) -> NDArray[np.float64]:
        """The heuristic's guess of `costs_to`, before `heuristic_weight`."""
        return guessed_costs(self._knowledge.view, goal)

    def _request(self, cancel: Cancel | None, revise: Revise | None) -> Request:
        options = self._options
        poll = _poller(cancel, options.max_planning_time)
        return Request(self._knowledge.view, self._router, options.tolerance, poll, revise)


def _checked(costmap: Costmap) -> Costmap:
    if not isinstance(costmap, Costmap):
        raise MapError(f"a planner needs a Costmap, not {type(costmap).__name__}")
    return costmap


def _poller(cancel: Cancel | None, seconds: float) -> Poll | None:
    """A check that raises once the request is cancelled or has taken `seconds`."""
    if cancel is None and not seconds:
        return None
    deadline = time.monotonic() + (seconds or math.inf)

    def poll() -> None:
        if cancel is not None and cancel():
            raise PlannerCancelled("the request was cancelled")
        if time.monotonic() > deadline:
            raise PlannerTimedOut(f"no plan within max_planning_time ({seconds:g} s)")

    return poll
