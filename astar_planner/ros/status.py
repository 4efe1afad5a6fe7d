"""What the node tells its user, in the log and on `/diagnostics`."""

from __future__ import annotations

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from astar_planner.errors import PlannerCancelled
from astar_planner.planning import Plan
from astar_planner.ros.dispatcher import MapSource, Outcome
from astar_planner.ros.live_map import LiveMap
from astar_planner.ros.robot_pose import NoPoseYet, RobotLost, RobotPose

_HEARTBEAT_SECONDS = 1.0


class Status:
    def __init__(self, node: Node, live_map: LiveMap, source: MapSource, robot: RobotPose) -> None:
        self._clock, self._logger = node.get_clock(), node.get_logger()
        self._name = node.get_fully_qualified_name()
        self._live_map, self._source, self._robot = live_map, source, robot
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._beat_at = -_HEARTBEAT_SECONDS
        self._waiting: tuple[type, str] | None = None
        self._last = {"last_outcome": "none"}
        self._summary, self._failed = "No request yet", False

    def record(self, outcome: Outcome) -> None:
        plan, error = outcome.plan, outcome.error
        self._failed = plan is None and not isinstance(error, PlannerCancelled)
        self._last = {
            "last_interface": outcome.interface,
            "last_outcome": "success" if plan else type(error).__name__,
            "planning_time_ms": f"{outcome.seconds * 1e3:.3f}",
        }
        if plan:
            self._last.update(_figures(plan))
            self._summary = f"{outcome.interface}: {_description(plan, outcome.seconds)}"
        else:
            self._last["error"] = str(error)
            self._summary = f"{outcome.interface}: {type(error).__name__}: {error}"
        if self._failed:
            self._logger.warning(self._summary)
        else:
            self._logger.info(self._summary)
        self._publish()

    def beat(self) -> None:
        """Once a second, publish the status, and log any change in what the node lacks."""
        if time.monotonic() - self._beat_at < _HEARTBEAT_SECONDS:
            return
        self._beat_at = time.monotonic()
        before, self._waiting = self._waiting, self._lack()
        if self._waiting and (before is None or before[0] is not self._waiting[0]):
            self._logger.info(self._waiting[1])
        elif before and not self._waiting:
            self._logger.info("Ready: the map and the robot's pose are known")
        self._publish()

    def _lack(self) -> tuple[type, str] | None:
        """The kind of thing missing, and a sentence about it whose details may keep changing."""
        snapshot = self._live_map.snapshot
        if snapshot is None or not self._live_map.trusted.is_set():
            return LiveMap, f"Waiting for {self._source.awaited}"
        try:
            self._robot.current(snapshot.frame)
        except NoPoseYet as error:
            return NoPoseYet, f"Waiting for a pose: {error}"
        except RobotLost as error:
            return RobotLost, f"Waiting for a usable pose: {error}"
        return None

    def _publish(self) -> None:
        if not self._publisher.get_subscription_count():
            return
        age, snapshot = self._live_map.age, self._live_map.snapshot
        waiting = self._waiting[1] if self._waiting else ""
        values = {
            "map_age_s": "none" if age is None else f"{age:.1f}",
            "landmarks_ready": str(bool(snapshot and snapshot.planner.prepared)).lower(),
            "waiting": waiting,
            **self._last,
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if self._failed or waiting else DiagnosticStatus.OK,
            name=self._name,
            hardware_id="none",
            message=self._summary if self._failed else waiting or self._summary,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._clock.now().to_msg()
        self._publisher.publish(message)


def _figures(plan: Plan) -> dict[str, str]:
    return {
        "expansions": str(plan.expanded),
        "bound": f"{plan.bound:.6g}",
        "cost": f"{plan.cost:.6g}",
        "length_m": f"{plan.length:.3f}",
        "goal_offset_m": f"{plan.goal_offset:.3f}",
        "escaped": str(plan.escaped).lower(),
        "crosses_unknown": str(plan.crosses_unknown).lower(),
    }


def _description(plan: Plan, seconds: float) -> str:
    notes = {
        f"{plan.length:.2f} m in {seconds * 1e3:.2f} ms": True,
        f"{plan.expanded} expansions": True,
        f"bound {plan.bound:.4g}": True,
        "escapes from a blocked start": plan.escaped,
        f"goal moved by {plan.goal_offset:.2f} m": plan.goal_offset > 0,
        "crosses unknown space": plan.crosses_unknown,
    }
    return ", ".join(note for note, applies in notes.items() if applies)
