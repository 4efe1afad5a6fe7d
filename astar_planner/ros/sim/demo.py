"""The demos: both nodes as processes, a goal, perhaps an obstacle, and a record of the run."""

from __future__ import annotations

import math
import signal
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from astar_planner.maps import Costmap
from astar_planner.maps.geometry import Pose
from astar_planner.options import InflationOptions
from astar_planner.planning import Plan
from astar_planner.ros.polylines import Points, distances_along
from astar_planner.ros.sim import WAREHOUSE, forklift
from astar_planner.ros.sim.director import DemoError, Director
from astar_planner.ros.sim.processes import NodeProcess, private_domain, ros_arguments
from astar_planner.ros.sim.scenario import Drop, box_side, choose_drop, choose_trip
from astar_planner.ros.sim.world import collides, square_around, with_box

__all__ = ["DemoError", "DemoRun", "run_demo", "run_forklift_demo"]

StageReport = Callable[[str, float], None]

# Whatever the map's scale, the robot's speeds are set to spend this long on the first plan.
_DRIVING_SECONDS = 8.0
_TURNING_SECONDS = 2.0
_FORKLIFT_SPEED = 3.0
_SHARE_BEFORE_DRIVING = 0.15


@dataclass(eq=False)
class DemoRun:
    """What happened. Paths and the track are rows of x, y and yaw in the map's frame."""

    costmap: Costmap
    """Inflated, and without the obstacle."""
    start: tuple[float, ...]
    goal: tuple[float, ...]
    first_path: Points
    service_seconds: float
    goal_seconds: float
    track: Points
    footprint: str = ""
    # The rest stay None on a map with no room to get round an obstacle.
    obstacle: Points | None = None
    """(4, 2) corners."""
    dropped_at: tuple[float, ...] | None = None
    """Where the robot was when the obstacle fell."""
    second_path: Points | None = None
    replan_seconds: float | None = None

    @property
    def driven(self) -> float:
        return float(distances_along(self.track)[-1])

    @property
    def goal_error(self) -> float:
        return math.dist(self.track[-1, :2], self.goal[:2])


def run_demo(map_path: str | Path | None = None, progress: StageReport | None = None) -> DemoRun:
    """Drive the simulated robot across a map, calling `progress(stage, share of the demo done)`."""
    report = progress or (lambda stage, share: None)
    map_path = Path(map_path or WAREHOUSE)
    report("Choosing a trip", 0.0)
    world = Costmap.load(map_path)
    inflated = world.inflated()
    trip = choose_trip(inflated)
    side = box_side(trip, world.resolution)

    start, goal = tuple(trip.poses[0].tolist()), tuple(trip.poses[-1].tolist())
    with _nodes({}, _robot_parameters(map_path, trip, side), report) as director:
        preview, service_seconds = _preview(director, start, goal, report)
        # Chosen while the robot still stands, so that a slow machine does not miss the moment.
        drop = choose_drop(world, preview, side)
        path, goal_seconds = _first_plan(director, goal, report)
        if drop and not collides(with_box(world, *drop.box), path):
            drop = choose_drop(world, path, side)  # It took another route of equal cost.
        run = DemoRun(inflated, start, goal, path, service_seconds, goal_seconds, path[:1])
        _drive(director, world, run, drop, report)
        return run


def run_forklift_demo(progress: StageReport | None = None) -> DemoRun:
    """Back a forklift into a bay."""
    report = progress or (lambda stage, share: None)
    world, start, goal = Costmap.load(forklift.MAP), forklift.START, forklift.GOAL
    inflation = InflationOptions(inflation_radius=forklift.PLANNER_PARAMETERS["inflation_radius"])
    inflated = world.inflated(**asdict(inflation.fitted_to(forklift.FOOTPRINT)))
    robot = {**forklift.ROBOT_PARAMETERS, "speed": _FORKLIFT_SPEED}
    with _nodes(forklift.PLANNER_PARAMETERS, robot, report) as director:
        _, service_seconds = _preview(director, start, goal, report)
        path, goal_seconds = _first_plan(director, goal, report)
        run = DemoRun(inflated, start, goal, path, service_seconds, goal_seconds, path[:1])
        run.footprint = forklift.FOOTPRINT
        _drive(director, world, run, None, report)
        return run


@contextmanager
def _nodes(
    planner: Mapping[str, object], robot: Mapping[str, object], report: StageReport
) -> Iterator[Director]:
    """Run both nodes with these parameters."""
    report("Starting the planner and the robot", 0.05)
    with ExitStack() as cleanup:
        if threading.current_thread() is threading.main_thread():
            # Being terminated cleans up as Ctrl-C does.
            handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
            cleanup.callback(signal.signal, signal.SIGTERM, handler)
        cleanup.enter_context(private_domain())
        namespace = f"/demo_{uuid.uuid4().hex[:8]}"
        programs = {"astar_planner.ros.main": planner, "astar_planner.ros.sim.robot": robot}
        nodes = [
            cleanup.enter_context(NodeProcess(module, ros_arguments(namespace, parameters)))
            for module, parameters in programs.items()
        ]
        yield cleanup.enter_context(Director(namespace, nodes))


def _preview(
    director: Director, start: Pose, goal: Pose, report: StageReport
) -> tuple[Points, float]:
    director.wait_for_nodes(start, goal)
    report("Calling the make_plan service", 0.1)
    return director.make_plan(start, goal)


def _first_plan(director: Director, goal: Pose, report: StageReport) -> tuple[Points, float]:
    report("Sending the goal", _SHARE_BEFORE_DRIVING)
    director.send_goal(goal)
    return director.next_plan()


def _robot_parameters(map_path: Path, trip: Plan, side: float) -> dict[str, object]:
    x, y, yaw = trip.poses[0].tolist()
    turning = np.abs(np.diff(np.unwrap(trip.poses[:, 2]))).sum()
    return {
        "map": str(map_path),
        "start_x": x,
        "start_y": y,
        "start_yaw": yaw,
        "speed": max(trip.length / _DRIVING_SECONDS, 0.1),
        "turn_rate": max(turning / _TURNING_SECONDS, math.pi),
        "box_size": side,
    }


def _drive(
    director: Director, world: Costmap, run: DemoRun, drop: Drop | None, report: StageReport
) -> None:
    length = distances_along(run.first_path)[-1]

    def drive_until(stage: str, done: Callable[[], bool]) -> None:
        def reported() -> bool:
            share = min(director.driven / length, 1.0) if length else 1.0
            report(stage, _SHARE_BEFORE_DRIVING + (1 - _SHARE_BEFORE_DRIVING) * share)
            return done()

        director.wait("the robot to move", reported)

    stage = "Driving to the goal"
    if drop:
        drive_until(stage, lambda: director.driven >= drop.after)
        blocked = with_box(world, *drop.box)
        run.obstacle = _corners(world, *square_around(world, *drop.box))
        run.dropped_at = director.track[-1][:2]
        director.drop_box(*drop.box[:2])
        path, run.replan_seconds = director.next_plan(lambda path: not collides(blocked, path))
        run.second_path = path
        length = director.driven + distances_along(path)[-1]
        stage = "An obstacle fell on the route: driving round it"
    drive_until(stage, lambda: director.stands_at(run.goal))
    run.track = np.array(director.track)
    report("At the goal", 1.0)


def _corners(costmap: Costmap, rows: slice, cols: slice) -> Points:
    u = np.array([cols.start, cols.stop, cols.stop, cols.start])
    v = np.array([rows.start, rows.start, rows.stop, rows.stop])
    return np.column_stack(costmap.to_world(u, v))
