"""The planner that users hold."""

from __future__ import annotations

import itertools
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import (
    GoalOccupied,
    InvalidRequest,
    MapError,
    NoViapointsGiven,
    PlannerCancelled,
    PlannerTimedOut,
    PlanningError,
)
from astar_planner.maps import INSCRIBED, Costmap
from astar_planner.options import PlannerOptions
from astar_planner.planning.assembly import assemble, join
from astar_planner.planning.ends import Ends, Point, Pose, settle_ends
from astar_planner.planning.ordering import MAX_GOALS, cheapest_order
from astar_planner.planning.plan import Plan
from astar_planner.planning.router import Route, Router
from astar_planner.planning.snapshot import Cell, Snapshot
from astar_planner.planning.tables import Tables, build_tables, next_floor
from astar_planner.planning.validity import blocked_poses
from astar_planner.search.heuristic import Heuristic
from astar_planner.search.kernel import Poll, Search
from astar_planner.search.landmarks import Landmarks
from astar_planner.search.terrain import UNIT

Cancel = Callable[[], bool]
Revise = Callable[[Snapshot, Ends, Route], Route]


class _Knowledge(NamedTuple):
    """What one request sees from start to finish."""

    snapshot: Snapshot
    tables_hold: bool = False
    landmarks: Landmarks | None = None


class Planner:
    """Plans on a costmap. The keywords are those of `PlannerOptions`.

    Any thread may call any method. Each plan sees one costmap, and searches take turns.
    """

    def __init__(self, costmap: Costmap, **options: Any) -> None:
        self._options = PlannerOptions.of(**options)
        self._knowledge = _Knowledge(Snapshot(_checked(costmap), self._options))
        self._tables: Tables | None = None
        self._router = Router()
        self._updating = threading.Lock()
        self._preparing = threading.Lock()

    @property
    def options(self) -> PlannerOptions:
        return self._options

    @property
    def costmap(self) -> Costmap:
        return self._knowledge.snapshot.costmap

    @property
    def prepared(self) -> bool:
        """Whether landmark tables are in use."""
        return self._knowledge.landmarks is not None

    def update(self, costmap: Costmap) -> None:
        """Plan on this costmap from now on, keeping whatever is still valid."""
        with self._updating:
            earlier, tables_held, _ = self._knowledge
            snapshot = Snapshot(_checked(costmap), self._options, earlier)
            self._adopt(snapshot, snapshot.drops_since(earlier.serial) if tables_held else None)

    def prepare(self, cancel: Cancel | None = None) -> None:
        """Build the landmark tables that speed up `heuristic="auto"`, unless they are in order."""
        if self._options.heuristic != "auto" or not self._options.landmark_memory:
            return
        with self._preparing:
            snapshot = self._knowledge.snapshot
            floor = next_floor(snapshot, self._tables)
            if self._knowledge.tables_hold and self._tables:
                if np.array_equal(floor, self._tables.floor):
                    return
            # The old tables go first, so that two sets never share the memory.
            self._install(None)
            self._install(build_tables(snapshot, floor, _poller(cancel, 0)))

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
        options = self._options
        if tolerance is not None:
            options = replace(options, tolerance=tolerance)
        poll = _poller(cancel, options.max_planning_time)
        return self._leg(self._knowledge, start, goal, options.tolerance, poll, record, revise)

    def plan_through(
        self,
        start: Pose,
        goals: Iterable[Pose],
        *,
        cancel: Cancel | None = None,
        revise: Revise | None = None,
    ) -> Plan:
        """One path through the goals in the order given."""
        goals = _listed(goals)
        poll = _poller(cancel, self._options.max_planning_time)
        order = range(len(goals))
        return join(self._legs(self._knowledge, start, goals, order, poll, revise), order)

    def tour(self, start: Pose, goals: Iterable[Pose], *, cancel: Cancel | None = None) -> Plan:
        """One path through all the goals in the cheapest order, with no return."""
        goals = _listed(goals)
        if len(goals) > MAX_GOALS:
            raise InvalidRequest(f"a tour takes at most {MAX_GOALS} goals, not {len(goals)}")
        knowledge = self._knowledge
        snapshot = knowledge.snapshot
        poll = _poller(cancel, self._options.max_planning_time)
        stops: list[Ends] = []
        for index, goal in enumerate(goals):
            with _naming_waypoint(index, len(goals)):
                origin = snapshot.costmap.centre(*stops[0].first) if stops else start
                stops.append(settle_ends(snapshot, origin, goal, self._options.tolerance, poll))
        costs, expanded = self._costs_between(
            knowledge, [stops[0].first, *(stop.goal.cell for stop in stops)], poll
        )
        order, order_bound = cheapest_order(costs, poll or (lambda: None))
        settled = [stop.goal.pose for stop in stops]
        plan = join(self._legs(knowledge, start, settled, order, poll, None), order, order_bound)
        plan.expanded += expanded
        plan.goal_offset = max(stop.goal_offset for stop in stops)
        return plan

    def blocked_poses(
        self, points: ArrayLike, *, max_cost: int = INSCRIBED, unknown_blocks: bool = False
    ) -> list[int]:
        """Indices of the (x, y) points that are off the map, blocked, or cost `max_cost` or more.

        A leading escape from a blocked start is not counted.
        """
        return blocked_poses(self._knowledge.snapshot, points, max_cost, unknown_blocks)

    def weights(self) -> NDArray[np.float64]:
        """Each cell's weight, infinite where blocked. Unknown cells count only with `cross`."""
        snapshot = self._knowledge.snapshot
        weights: NDArray[np.float64] = snapshot.terrain.weights[snapshot.costmap.costs]
        return weights

    def costs_to(self, goal: Pose) -> NDArray[np.float64]:
        """Each cell's true cost to the goal under `weights`, infinite where there is no route."""
        snapshot = self._knowledge.snapshot
        costs = np.full(snapshot.costmap.shape, math.inf)

        def store(batch: NDArray[np.int64]) -> None:
            costs[batch[:, 0], batch[:, 1]] = batch[:, 2] * (snapshot.costmap.resolution / UNIT)

        Search().flood(snapshot.terrain, _passable_cell(snapshot, goal), store)
        return costs

    def estimates_to(self, goal: Pose) -> NDArray[np.float64]:
        """The heuristic's guess of `costs_to`, before `heuristic_weight`."""
        snapshot, _, landmarks = self._knowledge
        heuristic = Heuristic(self._options.heuristic, snapshot.terrain, landmarks)
        shape = snapshot.costmap.shape
        cells = np.indices(shape, np.intc).reshape(2, -1).T
        guesses: NDArray[np.int64] = heuristic.towards(_passable_cell(snapshot, goal), cells)
        return guesses.reshape(shape) * (snapshot.costmap.resolution / UNIT)

    def _adopt(self, snapshot: Snapshot, drops: list[Any] | None = None) -> None:
        if self._tables and self._tables.hold_for(snapshot, drops):
            self._knowledge = _Knowledge(snapshot, True, self._tables.landmarks)
        else:
            self._knowledge = _Knowledge(snapshot)

    def _install(self, tables: Tables | None) -> None:
        with self._updating:
            self._tables = tables
            self._adopt(self._knowledge.snapshot)
        self._router.forget()

    def _leg(
        self,
        knowledge: _Knowledge,
        start: Pose,
        goal: Pose,
        tolerance: float,
        poll: Poll | None,
        record: bool,
        revise: Revise | None,
    ) -> Plan:
        snapshot, _, landmarks = knowledge
        ends = settle_ends(snapshot, start, goal, tolerance, poll)
        route = self._router.route(
            snapshot, landmarks, ends.terrain, ends.first, ends.goal.cell, poll, record
        )
        return assemble(snapshot, ends, revise(snapshot, ends, route) if revise else route)

    def _legs(
        self,
        knowledge: _Knowledge,
        start: Pose,
        goals: list[Pose],
        order: Iterable[int],
        poll: Poll | None,
        revise: Revise | None,
    ) -> list[Plan]:
        legs = []
        tolerance = self._options.tolerance
        for index in order:
            with _naming_waypoint(index, len(goals)):
                leg = self._leg(knowledge, start, goals[index], tolerance, poll, False, revise)
            legs.append(leg)
            start = leg.poses[-1].tolist()
        return legs

    def _costs_between(
        self, knowledge: _Knowledge, cells: list[Cell], poll: Poll | None
    ) -> tuple[NDArray[np.float64], int]:
        """The cost between every two of these connected cells, and the expansions it took."""
        snapshot, _, landmarks = knowledge
        costs = np.zeros((len(cells), len(cells)))
        expanded = 0
        # Runs of pairs share a goal, and so one search tree.
        for (a, goal), (b, start) in itertools.combinations(enumerate(cells), 2):
            terrain = next(
                terrain
                for terrain in snapshot.terrains()
                if terrain.regions.label(*start) == terrain.regions.label(*goal) >= 0
            )
            route = self._router.route(snapshot, landmarks, terrain, start, goal, poll)
            costs[a, b] = costs[b, a] = route.cost
            expanded += route.expanded
        return costs, expanded


def _checked(costmap: Costmap) -> Costmap:
    if not isinstance(costmap, Costmap):
        raise MapError(f"a planner needs a Costmap, not {type(costmap).__name__}")
    return costmap


def _listed(goals: Iterable[Pose]) -> list[Pose]:
    goals = list(goals)
    if not goals:
        raise NoViapointsGiven("the list of goals is empty")
    return goals


def _passable_cell(snapshot: Snapshot, pose: Pose) -> Cell:
    goal = Point(snapshot.costmap, pose, "goal")
    if snapshot.terrain.regions.label(*goal.cell) < 0:
        raise GoalOccupied(f"the goal {goal} is on a blocked or unknown cell")
    return goal.cell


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


@contextmanager
def _naming_waypoint(index: int, count: int) -> Iterator[None]:
    try:
        yield
    except PlanningError as error:
        raise type(error)(f"waypoint {index + 1} of {count}: {error}") from None
