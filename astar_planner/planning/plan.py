"""The answer to a request."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Openings:
    """Each time that a search reached a cell more cheaply than before, in order."""

    cells: NDArray[np.int32]
    """(P, 2) row, col. The cell where the search began is not among them."""
    g: NDArray[np.float64]
    h: NDArray[np.float64]
    step: NDArray[np.int64]
    """The expansion that reached the cell, counting from 1."""


@dataclass(frozen=True, eq=False)
class Trace:
    """A search's expansions, in order, with costs in the unit of `Plan.cost`."""

    cells: NDArray[np.int32]
    """(K, 2) row, col."""
    g: NDArray[np.float64]
    h: NDArray[np.float64]
    """The heuristic, before `heuristic_weight`."""
    from_goal: bool
    """The search ran from the goal to the start, so g is the cost to the goal."""
    openings: Openings


@dataclass(eq=False, slots=True)
class Plan:
    """A path, and what is known about it."""

    poses: NDArray[np.float64]
    """(N, 3) x, y, yaw: what the robot drives."""
    cells: NDArray[np.int32]
    """(M, 2) row, col: the grid route."""
    cost: float
    """Cost of the grid route: metres times cell weight."""
    length: float
    """Metres along `poses`."""
    expanded: int
    bound: float
    """Proved limit on the ratio of `cost` to the optimum."""
    goal_offset: float = 0.0
    """Metres by which a blocked goal was moved; the largest, for several goals."""
    escaped: bool = False
    """The path begins by leaving a blocked start."""
    crosses_unknown: bool = False
    order: tuple[int, ...] = (0,)
    """Indices of the goals, as visited."""
    trace: Trace | None = None
    """Present after `record=True`."""
    partial: bool = False
    """The path stops short of its goal, by `goal_offset`."""
    reverse_flags: NDArray[np.bool_] | None = None
    """The store behind `reversing`; None for a robot that only drives forwards."""
    joints: tuple[int, ...] = ()
    """The store behind `leg_ends`: the poses at which one leg meets the next."""
    partial_legs: tuple[int, ...] = ()
    """The store behind `missed`, for a plan of several legs."""

    @property
    def leg_ends(self) -> tuple[int, ...]:
        """The index of the pose at each goal of `order`, and then at a tour's `end`."""
        return (*self.joints, len(self.poses) - 1)

    @property
    def missed(self) -> tuple[int, ...]:
        """Indices of the goals that a partial path only approaches. A tour's `end` comes last."""
        if not self.joints:
            return self.order if self.partial else ()
        goals = (*self.order, len(self.order))
        return tuple(goals[leg] for leg in self.partial_legs)

    @property
    def reversing(self) -> NDArray[np.bool_]:
        """(N,) whether the robot leaves each pose backwards. The last tells how it arrived."""
        if self.reverse_flags is None:
            return np.zeros(len(self.poses), bool)
        return self.reverse_flags
