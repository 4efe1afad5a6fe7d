"""The planner that users hold."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import MapError
from astar_planner.maps import INSCRIBED, Costmap
from astar_planner.maps.geometry import Pose
from astar_planner.options import PlannerOptions
from astar_planner.planning.cache.map_cache import MapCache
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.fields import guessed_costs, true_costs
from astar_planner.planning.legs.disc import DiscLegs
from astar_planner.planning.legs.heading.legs import HeadingLegs
from astar_planner.planning.legs.history import History
from astar_planner.planning.legs.seam import Conditions, LegPlanner
from astar_planner.planning.plan import Plan
from astar_planner.planning.request import Request
from astar_planner.planning.router import Router
from astar_planner.planning.validity import blocked_poses
from astar_planner.search.polling import Cancel, poller

_TOLERANCE = next(each for each in PlannerOptions.declared() if each.name == "tolerance")


class Planner:
    """Plans on a costmap. The keywords are those of `PlannerOptions`.

    Any thread may call any method. Each plan sees one costmap, and searches take turns.
    """

    def __init__(self, costmap: Costmap, **options: Any) -> None:
        self._options = PlannerOptions.of(**options)
        self._cache = MapCache(Snapshot(_checked(costmap), self._options))
        self._start_afresh()

    @property
    def options(self) -> PlannerOptions:
        return self._options

    @property
    def costmap(self) -> Costmap:
        return self._cache.current.snapshot.costmap

    @property
    def prepared(self) -> bool:
        """Whether landmark tables are in use."""
        return bool(self._cache.current.guides)

    def with_options(self, **changes: Any) -> Planner:
        """A separate planner on the same costmap, which shares any tables that are still valid."""
        planner = copy.copy(self)
        planner._options = PlannerOptions.of(**asdict(self._options) | changes)
        planner._cache = self._cache.under(planner._options)
        planner._start_afresh()
        return planner

    def update(self, costmap: Costmap) -> None:
        """Plan on this costmap from now on, keeping whatever is still valid."""
        self._cache.update(_checked(costmap).costs, costmap, costmap=costmap)

    def prepare(self, cancel: Cancel | None = None) -> None:
        """Build the landmark tables that speed up `heuristic="auto"`, unless they are in order."""
        self._cache.prepare(poller(cancel, 0), self._router.restart)

    def plan(
        self,
        start: Pose,
        goal: Pose,
        *,
        tolerance: float | None = None,
        cancel: Cancel | None = None,
        record: bool = False,
    ) -> Plan:
        """The cheapest path from `start` to `goal`, or a PlanningError.

        `tolerance` overrides the option. `cancel` is polled every few milliseconds. `record` fills
        `Plan.trace`.
        """
        return self._request(cancel, tolerance, record).leg(start, goal)

    def plan_through(
        self, start: Pose, goals: Iterable[Pose], *, cancel: Cancel | None = None
    ) -> Plan:
        """One path through the goals in the order given."""
        return self._request(cancel).through(start, goals)

    def tour(
        self,
        start: Pose,
        goals: Iterable[Pose],
        *,
        end: Pose | None = None,
        cancel: Cancel | None = None,
    ) -> Plan:
        """One path through all the goals in the cheapest order, and then to any `end`."""
        return self._request(cancel).tour(start, goals, end)

    def nearest(self, start: Pose, goals: Iterable[Pose], *, cancel: Cancel | None = None) -> Plan:
        """The plan to the goal that costs least, whose index is `plan.order[0]`."""
        return self._request(cancel).nearest(start, goals)

    def cost_matrix(
        self, poses: Iterable[Pose], *, cancel: Cancel | None = None
    ) -> NDArray[np.float64]:
        """At [i, j], the cost of a plan from pose i to pose j; infinite where there is none."""
        return self._request(cancel).cost_matrix(poses)

    def blocked_poses(
        self, points: ArrayLike, *, max_cost: int = INSCRIBED, unknown_blocks: bool | None = None
    ) -> list[int]:
        """Indices of the (x, y) points that are off the map, blocked, or cost `max_cost` or more.

        Given (x, y, yaw), a pose is also blocked if the footprint overlaps a lethal cell.
        A leading escape from a blocked start is not counted. Unknown cells are blocked if the
        `unknown` option forbids them, unless `unknown_blocks` says otherwise.
        """
        return blocked_poses(self._cache.current.snapshot, points, max_cost, unknown_blocks)

    def weights(self) -> NDArray[np.float64]:
        """Each cell's weight, infinite where blocked. Unknown cells count only with `cross`."""
        snapshot = self._cache.current.snapshot
        return np.asarray(snapshot.terrain.weights[snapshot.costmap.costs])

    def costs_to(self, goal: Pose) -> NDArray[np.float64]:
        """Each cell's true cost to the goal under `weights`, infinite where there is no route."""
        return true_costs(self._cache.current.snapshot, goal)

    def estimates_to(self, goal: Pose) -> NDArray[np.float64]:
        """The heuristic's guess of `costs_to`, before `heuristic_weight`."""
        return guessed_costs(self._cache.current, goal)

    def _request(
        self,
        cancel: Cancel | None,
        tolerance: float | None = None,
        record: bool = False,
        history: History | None = None,
    ) -> Request:
        options = self._options
        tolerance = options.tolerance if tolerance is None else _TOLERANCE.checked(tolerance)
        poll = poller(cancel, options.max_planning_time)
        conditions = Conditions(self._cache.current, tolerance, poll, history, record)
        return Request(conditions, self._legs, self._router)

    def _start_afresh(self) -> None:
        """Take search memory that no other planner shares."""
        self._router = Router()
        legs = HeadingLegs if self._options.has_heading else DiscLegs
        self._legs: LegPlanner = legs(self._router)


def _checked(costmap: Costmap) -> Costmap:
    if not isinstance(costmap, Costmap):
        raise MapError(f"a planner needs a Costmap, not {type(costmap).__name__}")
    return costmap
