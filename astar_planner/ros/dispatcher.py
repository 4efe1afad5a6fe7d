"""The one path that every request takes: wait for the map, place the poses, plan, answer."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from astar_planner.errors import (
    InvalidRequest,
    NoViapointsGiven,
    OptionError,
    PlannerCancelled,
    PlannerTimedOut,
    PlanningError,
)
from astar_planner.planning import Plan, Planner
from astar_planner.ros.frames import FramedPose, Frames, TransformError
from astar_planner.ros.live_map import LiveMap, Snapshot
from astar_planner.ros.messages import NO_POSES, Poses
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.robot_pose import RobotPose
from astar_planner.ros.settings import NodeOptions
from astar_planner.ros.threads import Worker

_POLL_SECONDS = 0.005
_Result = TypeVar("_Result")
Pose = tuple[float, float, float]
Cancel = Callable[[], bool]
Solver = Callable[[Planner, Pose, list[Pose], Cancel], Plan]


class NoCurrentMap(PlannerTimedOut):
    """No map arrived within `map_timeout`."""


class MapSource(Protocol):
    awaited: str
    """What to tell the user that the node is waiting for."""

    def confirm(self) -> bool:
        """Begin checking that the map is current; False if there is no way to."""

    def close(self) -> None: ...


@dataclass(eq=False, slots=True)
class Request:
    interface: str
    start: FramedPose | None
    """None for the robot's pose."""
    goals: list[FramedPose]
    solve: Solver
    answer: Callable[[Outcome], None]
    """Called exactly once, on the planning thread."""
    cancelled: bool = False
    received: float = field(default_factory=time.monotonic)


@dataclass(frozen=True, slots=True)
class Outcome:
    interface: str
    frame: str
    snapshot: Snapshot | None
    plan: Plan | None
    error: Exception | None
    seconds: float
    """From the request's turn coming to its path being ready, waits for the map included."""

    @property
    def poses(self) -> Poses:
        return NO_POSES if self.plan is None else self.plan.poses


class Dispatcher:
    """Answers requests in the order received, on the thread that also applies map changes."""

    def __init__(
        self,
        worker: Worker,
        parameters: Parameters,
        live_map: LiveMap,
        source: MapSource,
        frames: Frames,
        robot: RobotPose,
        report: Callable[[Outcome], None],
        logger: Any,
    ) -> None:
        self._worker, self._parameters, self._logger = worker, parameters, logger
        self._live_map, self._source, self._frames, self._robot = live_map, source, frames, robot
        self._report = report
        self._last_failed = False

    def submit(self, request: Request) -> None:
        frame = self._live_map.frame
        request.goals = [self._frames.pinned(goal, frame) for goal in request.goals]
        request.start = request.start and self._frames.pinned(request.start, frame)
        self._worker.submit(lambda: self._serve(request))

    def _serve(self, request: Request) -> None:
        began = time.perf_counter()
        plan = error = None
        try:
            plan = self._plan_on_current_map(request)
        except PlanningError as failure:
            # Without its traceback, which would keep the search's arrays alive.
            error = failure.with_traceback(None)
        except OptionError as failure:
            error = InvalidRequest(str(failure))
        except Exception as failure:
            self._logger.error(traceback.format_exc())
            error = PlanningError(f"internal error: {failure!r}")
        seconds = time.perf_counter() - began
        snapshot = self._live_map.snapshot
        frame = snapshot.frame if snapshot else self._live_map.frame
        outcome = Outcome(request.interface, frame, snapshot, plan, error, seconds)
        request.answer(outcome)
        self._report(outcome)

    def _plan_on_current_map(self, request: Request) -> Plan:
        # Nav2 answers a failure by clearing its costmap, and asks again at once.
        doubtful = self._last_failed or self._parameters[NodeOptions].always_fetch_costmap
        confirmed = doubtful and self._source.confirm()
        self._last_failed = False
        try:
            return self._plan(request)
        except (
            PlannerCancelled,
            PlannerTimedOut,
            TransformError,
            InvalidRequest,
            NoViapointsGiven,
        ):
            raise
        except PlanningError:
            self._last_failed = True
            if confirmed or not self._source.confirm():
                raise
        return self._plan(request)

    def _plan(self, request: Request) -> Plan:
        def cancel() -> bool:
            return request.cancelled or self._worker.closing

        if not request.goals:
            raise NoViapointsGiven("the list of goals is empty")
        options = self._parameters[NodeOptions]
        deadline = request.received + options.map_timeout
        snapshot = _retried(self._snapshot, NoCurrentMap, deadline, cancel, self._await_map)
        deadline = request.received + options.transform_tolerance
        start, goals = _retried(
            lambda: self._placed(request, snapshot.frame), TransformError, deadline, cancel
        )
        return request.solve(snapshot.planner, start, goals, cancel)

    def _snapshot(self) -> Snapshot:
        trusted = self._live_map.trusted.is_set()
        self._live_map.refresh()
        if not trusted or self._live_map.snapshot is None:
            raise NoCurrentMap(f"still waiting for {self._source.awaited}")
        return self._live_map.snapshot

    def _await_map(self, seconds: float) -> None:
        if self._live_map.snapshot is None:
            time.sleep(seconds)
        else:
            self._live_map.trusted.wait(seconds)

    def _placed(self, request: Request, frame: str) -> tuple[Pose, list[Pose]]:
        count = len(request.goals)
        request.goals = [
            self._frames.expressed(
                goal, frame, f"waypoint {number} of {count}" if count > 1 else "the goal"
            )
            for number, goal in enumerate(request.goals, 1)
        ]
        if request.start is None:
            start = self._robot.current(frame)
        else:
            start = self._frames.expressed(request.start, frame, "the start")
        return start[:3], [goal[:3] for goal in request.goals]


def _retried(
    attempt: Callable[[], _Result],
    passing: type[PlanningError],
    deadline: float,
    cancel: Cancel,
    pause: Callable[[float], object] = time.sleep,
) -> _Result:
    """Repeat `attempt` until `deadline` for as long as it fails with the `passing` error."""
    while not cancel():
        try:
            return attempt()
        except passing:
            if time.monotonic() >= deadline:
                raise
        pause(_POLL_SECONDS)
    raise PlannerCancelled("the request was withdrawn")
