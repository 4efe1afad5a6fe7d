"""What the node tells its user, in the log and on `/diagnostics`."""

from __future__ import annotations

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from astar_planner.errors import PlannerCancelled, PlanningError
from astar_planner.planning import Plan
from astar_planner.ros.dispatcher import Dispatcher, Job
from astar_planner.ros.inputs.keepout import MaskNotPlaced
from astar_planner.ros.inputs.live_map import LiveMap, NoCurrentMap
from astar_planner.ros.inputs.map_topics import MapTopics
from astar_planner.ros.inputs.robot_pose import NoPoseYet, RobotLost, RobotPose
from astar_planner.ros.qos import quiet_publisher

_HEARTBEAT_SECONDS = 1.0
_AWAITED: dict[type, str] = {
    MaskNotPlaced: "the keepout mask to be placed",
    NoPoseYet: "a pose",
    RobotLost: "a usable pose",
}


class Diagnostics:
    def __init__(
        self,
        node: Node,
        dispatcher: Dispatcher,
        live_map: LiveMap,
        topics: MapTopics,
        robot: RobotPose,
    ) -> None:
        self._clock, self._logger = node.get_clock(), node.get_logger()
        self._name, self._map_topic = (
            node.get_fully_qualified_name(),
            node.resolve_topic_name("map"),
        )
        self._dispatcher, self._live_map = dispatcher, live_map
        self._topics, self._robot = topics, robot
        self._publisher = quiet_publisher(node, DiagnosticArray, "/diagnostics", 10)
        self._beat_at = -_HEARTBEAT_SECONDS
        self._lacking: type | None = None
        self._waiting = ""
        self._warnings: list[str] = []
        self._last = {"last_outcome": "none"}
        self._summary, self._fell_short = "No request yet", False

    def record(self, job: Job) -> None:
        plan, error = job.plan, job.error
        self._fell_short = plan.partial if plan else not isinstance(error, PlannerCancelled)
        self._last = {
            "last_interface": job.interface,
            "last_outcome": type(error).__name__,
            "planning_time_ms": f"{job.seconds * 1e3:.3f}",
        }
        if plan:
            self._last.update(_figures(plan), last_outcome="partial" if plan.partial else "success")
            self._summary = f"{job.interface}: {_description(plan, job.seconds)}"
        else:
            self._last["error"] = str(error)
            self._summary = f"{job.interface}: {type(error).__name__}: {error}"
        if self._fell_short:
            self._logger.warning(self._summary)
        else:
            self._logger.info(self._summary)
        self._publish()

    def beat(self) -> None:
        """Publish the status once a second, and at once when what the node lacks has changed."""
        before = self._lacking
        self._lacking, self._waiting = self._lack()
        if self._lacking is not before:
            self._logger.info(self._waiting or "Ready: the map and the robot's pose are known")
        elif time.monotonic() - self._beat_at < _HEARTBEAT_SECONDS:
            return
        self._beat_at = time.monotonic()
        logged, self._warnings = self._warnings, self._topics.warnings()
        for warning in self._warnings:
            if warning not in logged:
                self._logger.warning(warning)
        self._publish()

    def _lack(self) -> tuple[type | None, str]:
        """The kind of thing missing, and a sentence about it whose details may keep changing."""
        try:
            self._robot.current(self._live_map.current().frame)
        except NoCurrentMap:
            return NoCurrentMap, f"Waiting for a map on {self._map_topic}"
        except PlanningError as error:
            return type(error), f"Waiting for {_AWAITED[type(error)]}: {error}"
        return None, ""

    def _publish(self) -> None:
        if not self._publisher.get_subscription_count():
            return
        age = self._live_map.age
        values = {
            "map_age_s": "none" if age is None else f"{age:.1f}",
            "landmarks_ready": str(self._dispatcher.prepared).lower(),
            "waiting": self._waiting,
            **self._last,
        }
        problems = [self._summary if self._fell_short else self._waiting, *self._warnings]
        problem = ". ".join(filter(None, problems))
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
            name=self._name,
            hardware_id="none",
            message=problem or self._summary,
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
        f"goal moved by {plan.goal_offset:.2f} m": plan.goal_offset > 0 and not plan.partial,
        f"partial: stops {plan.goal_offset:.2f} m short": plan.partial,
        "crosses unknown space": plan.crosses_unknown,
    }
    return ", ".join(note for note, applies in notes.items() if applies)
