"""What the C++ adapter calls: one of these for each plugin in a planner_server."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.geometry import Pose
from astar_planner.nav2.block import Block, Values, description
from astar_planner.options import PlannerOptions
from astar_planner.planning import LivePlanner, Plan
from astar_planner.polygons import Vertex, checked_polygon, polygon_text
from astar_planner.search.polling import Cancel

Log = Callable[[bool, str], None]
"""Takes whether the text is a warning, and the text."""

_CORNERS_OF_A_DISC = 16  # Nav2 stores robot_radius as a regular polygon with this many.
_MOST_CELLS_SHOWN = 100_000


class PluginPlanner:
    """Calls may come from any thread, and only `report` may overlap another."""

    def __init__(self, in_file: Values, declared: Values, log: Log) -> None:
        """`declared` has the node's parameters, which keep their changes through a reset."""
        self._log = log
        self._block = Block.read(in_file)
        for remark in _remarks(in_file, self._block):
            log(True, remark)
        self._block = self._block.changed(declared)
        self._footprint = ""
        self._live = LivePlanner(*self._block.options(self._footprint))
        self._motion = ""
        self._unreported: deque[tuple[Plan, float]] = deque()

    def parameters(self) -> list[tuple[str, Any, str]]:
        """The name, value and description of each parameter."""
        return [(name, value, description(name)) for name, value in self._block.values.items()]

    def change(self, changes: Values) -> None:
        """Use these parameter values, or raise OptionError and change nothing."""
        self._configure(self._block.changed(changes), self._footprint)

    def set_outline(self, outline: Sequence[Vertex], padded: Sequence[Vertex]) -> None:
        """Take the costmap's footprint, without and with its padding."""
        self._configure(self._block, "" if _is_disc(outline) else polygon_text(padded))

    def update(
        self,
        cells: memoryview,
        geometry: tuple[int, int, float, Sequence[float]],
        changed: tuple[int, int, int, int],
    ) -> None:
        """Take the adapter's copy of the costmap, with the box of rows and columns that differ."""
        rows, cols, resolution, (x, y) = geometry
        top, bottom, left, right = changed
        grid = np.ndarray((rows, cols), np.uint8, cells)
        window = None
        if (bottom - top, right - left) != (rows, cols):
            window = slice(top, bottom), slice(left, right)
        self._live.update_cells(grid, resolution, (x, y, 0.0), window)

    def plan(
        self, start: Pose, goals: Sequence[Pose], from_robot: bool, cancel: Cancel, record: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
        """The poses and, with `record`, the (x, y) of the expanded cells."""
        began = time.perf_counter()
        plan = self._live.plan(start, goals, from_robot=from_robot, cancel=cancel, record=record)
        self._unreported.append((plan, time.perf_counter() - began))
        poses = np.ascontiguousarray(plan.poses, np.float64)
        return poses, self._expanded(plan) if record else None

    def report(self) -> None:
        """Log the plans made since the last call."""
        while self._unreported:
            self._log(False, _summary(*self._unreported.popleft()))

    def close(self) -> None:
        self._live.close()

    def _configure(self, block: Block, footprint: str) -> None:
        options, route = block.options(footprint)
        self._live.configure(options, route)
        self._block, self._footprint = block, footprint
        if (motion := _motion(options)) != self._motion:
            self._motion = motion
            self._log(False, motion)

    def _expanded(self, plan: Plan) -> NDArray[np.float64]:
        if plan.trace is None or self._live.planner is None:
            return np.empty((0, 2))
        cells = plan.trace.cells[:: len(plan.trace.cells) // _MOST_CELLS_SHOWN + 1]
        costmap = self._live.planner.costmap
        return np.column_stack(costmap.to_world(cells[:, 1] + 0.5, cells[:, 0] + 0.5))


def _is_disc(outline: Sequence[Vertex]) -> bool:
    """Nav2's own flag for this stays set when an outline arrives on the footprint topic."""
    if len(outline) != _CORNERS_OF_A_DISC:
        return not outline
    radius, step = outline[0][0], math.tau / _CORNERS_OF_A_DISC
    return all(
        math.dist(corner, (radius * math.cos(index * step), radius * math.sin(index * step))) < 1e-4
        for index, corner in enumerate(outline)
    )


def _remarks(in_file: Values, block: Block) -> list[str]:
    """What the file says that has no effect."""
    remarks = [
        f"{name} is {block.values[name]}, not {value}, as the block also sets it by another name"
        for name, value in in_file.items()
        if block.values.get(name, value) != value
    ]
    if unused := sorted(in_file.keys() - block.values.keys() - {"plugin"}):
        remarks.append(f"These parameters are not used: {', '.join(unused)}")
    return remarks


def _motion(options: PlannerOptions) -> str:
    shape = "a disc"
    if corners := checked_polygon(options.footprint):
        shape = "an outline of {:.2f} x {:.2f} m".format(*np.ptp(corners, axis=0))
    radius = options.minimum_turning_radius
    turns = f"has a turning radius of {radius:g} m" if radius else "turns on the spot"
    reverses = " and may reverse" if options.has_heading and options.allow_reversing else ""
    return f"Planning for {shape} that {turns}{reverses}"


def _summary(plan: Plan, seconds: float) -> str:
    text = (
        f"Planned {plan.length:.2f} m in {seconds * 1e3:.2f} ms: "
        f"{plan.expanded} expanded, bound {plan.bound:.3f}"
    )
    if plan.partial:
        text += f"; the path is partial, and ends {plan.goal_offset:.2f} m from the goal"
    elif plan.goal_offset:
        text += f"; the blocked goal moved by {plan.goal_offset:.2f} m"
    if plan.escaped:
        text += "; the path begins by leaving a blocked start"
    if plan.crosses_unknown:
        text += "; the path crosses unknown space"
    return text
