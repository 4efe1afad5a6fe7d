"""True and guessed costs to a goal, for every cell at once."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import GoalOccupied
from astar_planner.maps.geometry import Cell, Pose
from astar_planner.planning.cache.map_cache import GuidedSnapshot
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.point import Point
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.terrain import UNIT

_STRIP_CELLS = 1 << 16


def true_costs(snapshot: Snapshot, goal: Pose) -> NDArray[np.float64]:
    costs = np.full(snapshot.costmap.shape, math.inf)

    def store(batch: NDArray[np.int64]) -> None:
        costs[batch[:, 0], batch[:, 1]] = batch[:, 2] * (snapshot.costmap.resolution / UNIT)

    Search().flood(snapshot.terrain, _passable_cell(snapshot, goal), store)
    return costs


def guessed_costs(guided: GuidedSnapshot, goal: Pose) -> NDArray[np.float64]:
    snapshot = guided.snapshot
    heuristic = Heuristic(snapshot.options.heuristic, snapshot.terrain, guided.landmarks)
    target = _passable_cell(snapshot, goal)
    guesses = np.empty(snapshot.costmap.shape)
    step = _STRIP_CELLS // guesses.shape[1] + 1
    for top in range(0, len(guesses), step):
        strip = guesses[top : top + step]
        cells = np.indices(strip.shape, np.intc).reshape(2, -1).T + np.array([top, 0], np.intc)
        strip[:] = heuristic.towards(target, cells).reshape(strip.shape)
    guesses *= snapshot.costmap.resolution / UNIT
    return guesses


def _passable_cell(snapshot: Snapshot, pose: Pose) -> Cell:
    goal = Point(snapshot.costmap, pose, "goal")
    if snapshot.terrain.regions.label(*goal.cell) < 0:
        raise GoalOccupied(f"the goal {goal} is on a blocked or unknown cell")
    return goal.cell
