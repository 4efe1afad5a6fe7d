"""The planning thread. Every request takes one way: wait for the map, place its poses, plan."""

from __future__ import annotations

import queue
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TypeVar

from rclpy.node import Node
from rclpy.task import Future

from astar_planner.errors import (
    InvalidRequest,
    NoViapointsGiven,
    OptionError,
    PlannerCancelled,
    PlanningError,
)
from astar_planner.planning import LivePlanner, Plan, Planner
from astar_planner.ros.inputs.frames import FramedPose, Frames, TransformError
from astar_planner.ros.inputs.live_map import LiveMap, NoCurrentMap, PlanningInputs
from astar_planner.ros.inputs.robot_pose import RobotPose
from astar_planner.ros.messages import DEFAULT_FRAME, NO_POSES, Poses
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.settings import NodeOptions

MAX_WAITING = 1024
_POLL_SECONDS = 0.005
_QUICK_SECONDS = 0.005
_Result = TypeVar("_Result")


class TooManyRequests(PlanningError):
    """MAX_WAITING requests are already waiting for their turn."""


@dataclass(eq=False, slots=True)
class Job:
    """One request, and then its answer."""

    interface: str
    start: FramedPose | None
    """None for the robot's pose. Only then is the earlier route to the same goal kept."""
    goals: list[FramedPose]
    tolerance: float | None = None
    any_order: bool = False
    record: bool = False
    publish: Callable[[Job], None] | None = None
    """Called on the planning thread with the answered job, unless it was cancelled."""
    cancelled: bool = False
    received: float = field(default_factory=time.monotonic)
    answered: Future = field(default_factory=Future)

    frame: str = DEFAULT_FRAME
    inputs: PlanningInputs | None = None
    planned_from: FramedPose | None = None
    plan: Plan | None = None
    error: PlanningError | None = None
    seconds: float = 0.0
    """From the job's turn coming to its path being ready, waits for the map included."""

    @property
    def poses(self) -> Poses:
        return NO_POSES if self.plan is None else self.plan.poses

    def cancel(self) -> None:
        """Answer at once, without waiting for a turn that may be behind a long search."""
        self.cancelled = True
        self.answered.set_result(None)


class Dispatcher:
    """Answers jobs one at a time, in the order received. The executor's thread submits them."""

    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        live_map: LiveMap,
        frames: Frames,
        robot: RobotPose,
    ) -> None:
        self._node, self._parameters = node, parameters
        self._live_map, self._frames, self._robot = live_map, frames, robot
        self.finished: deque[Job] = deque()
        """Answered jobs, for the node to report when it has time."""
        self._live = LivePlanner()
        self._adopted: PlanningInputs | None = None
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._has_answered = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._work, name="planning", daemon=True)
        self._thread.start()

    @property
    def prepared(self) -> bool:
        return bool(self._live.planner and self._live.planner.prepared)

    def submit(self, job: Job) -> None:
        job.frame = frame = self._live_map.frame
        if self._jobs.qsize() >= MAX_WAITING:
            self.refuse(job, TooManyRequests(f"{MAX_WAITING} requests are already waiting"))
            return
        job.goals = [self._frames.pinned(goal, frame) for goal in job.goals]
        job.start = job.start and self._frames.pinned(job.start, frame)
        is_next = self._jobs.empty()
        self._has_answered.clear()
        self._jobs.put(job)
        if is_next:
            # Most plans take less time than the executor would spend going back to sleep and
            # waking again, and meanwhile it would compete with them for Python's lock.
            self._has_answered.wait(_QUICK_SECONDS)

    def refuse(self, job: Job, error: PlanningError) -> None:
        job.error = error
        self._answer(job)

    def notice_inputs(self) -> None:
        """Take up a new map without waiting for a request, so that landmarks get built."""
        if self._jobs.empty():
            self._jobs.put(None)

    def planner_on(self, inputs: PlanningInputs) -> Planner:
        """A planner for checking paths, at once, even if a search on an older map is running."""
        if self._adopted is inputs and self._live.planner:
            return self._live.planner
        return Planner(inputs.costmap, **asdict(inputs.options))

    def close(self) -> None:
        self._closing = True
        self._jobs.put(None)
        self._thread.join()
        self._live.close()

    def _work(self) -> None:
        while not self._closing:
            job = self._jobs.get()
            try:
                if job:
                    self._serve(job)
                if self._jobs.empty() and isinstance(state := self._live_map.state, PlanningInputs):
                    self._adopt(state)
            except Exception as error:
                self._node.get_logger().error(traceback.format_exc())
                if job and not job.answered.done():
                    self.refuse(job, PlanningError(f"internal error: {error!r}"))

    def _serve(self, job: Job) -> None:
        began = time.perf_counter()
        try:
            job.plan = self._plan(job)
        except OptionError as error:
            job.error = InvalidRequest(str(error))
        except PlanningError as error:
            # Without its traceback, which would keep the search's arrays alive.
            job.error = error.with_traceback(None)
        job.seconds = time.perf_counter() - began
        self._answer(job)

    def _answer(self, job: Job) -> None:
        if job.publish and not job.cancelled:
            job.publish(job)
        self.finished.append(job)
        job.answered.set_result(None)
        self._has_answered.set()
        if executor := self._node.executor:
            executor.wake()  # It resumes the callback that awaits the answer.

    def _plan(self, job: Job) -> Plan:
        def cancel() -> bool:
            return job.cancelled or self._closing

        def retried(attempt: Callable[[], _Result]) -> _Result:
            while not cancel():
                try:
                    return attempt()
                except (NoCurrentMap, TransformError) as error:
                    options, is_map = self._parameters[NodeOptions], isinstance(error, NoCurrentMap)
                    patience = options.map_timeout if is_map else options.transform_tolerance
                    if time.monotonic() >= job.received + patience:
                        raise
                time.sleep(_POLL_SECONDS)
            raise PlannerCancelled("the request was withdrawn")

        if not job.goals:
            raise NoViapointsGiven("the list of goals is empty")
        start = retried(lambda: self._place(job))[:3]
        goals = [goal[:3] for goal in job.goals]
        assert job.inputs
        planner = self._adopt(job.inputs)
        if job.any_order:
            return planner.tour(start, goals, cancel=cancel)
        return self._live.plan(
            start,
            goals,
            from_robot=job.start is None,
            tolerance=job.tolerance,
            cancel=cancel,
            record=job.record and len(goals) == 1,
        )

    def _place(self, job: Job) -> FramedPose:
        """Give the job the current map, and bring its poses into that frame. Returns its start."""
        job.inputs = None
        job.inputs = self._live_map.current()
        job.frame = frame = job.inputs.frame
        count = len(job.goals)
        job.goals = [
            self._frames.expressed(
                goal, frame, f"waypoint {number} of {count}" if count > 1 else "the goal"
            )
            for number, goal in enumerate(job.goals, 1)
        ]
        if job.start is None:
            job.planned_from = self._robot.current(frame)
        else:
            job.planned_from = self._frames.expressed(job.start, frame, "the start")
        return job.planned_from

    def _adopt(self, inputs: PlanningInputs) -> Planner:
        if inputs is not self._adopted:
            self._adopted = None
            self._live.configure(inputs.options, inputs.route)
            self._live.update(inputs.costmap)
            self._adopted = inputs
        assert self._live.planner
        return self._live.planner
