"""Collects what a search did, for `Plan.trace`."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.geometry import Cell
from astar_planner.planning.plan import Openings, Trace
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.terrain import UNIT


class Recording:
    def __init__(self) -> None:
        self._expansions: list[NDArray[np.int64]] = [np.empty((0, 3), np.int64)]
        self._openings: list[NDArray[np.int64]] = [np.empty((0, 4), np.int64)]
        self.logs = self._expansions.append, self._openings
        """The `log` and `openings` to give to `Search.finish`."""

    def trace(
        self, heuristic: Heuristic, target: Cell, from_goal: bool, resolution: float
    ) -> Trace:
        scale = resolution / UNIT

        def cells_g_h(
            rows: NDArray[np.int64],
        ) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.float64]]:
            cells = rows[:, :2].astype(np.int32)
            return cells, rows[:, 2] * scale, heuristic.towards(target, cells) * scale

        opened = np.concatenate(self._openings)
        openings = Openings(*cells_g_h(opened), opened[:, 3])
        return Trace(*cells_g_h(np.concatenate(self._expansions)), from_goal, openings)
