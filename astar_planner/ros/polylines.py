"""Places along a path."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""Rows that begin with x and y."""

# A robot may stray this much further from its own stretch of a path than from a later one.
_STRAYING_METRES = 0.5


def distances_along(points: Points) -> Points:
    """Metres from the first point of a polyline to each of its points."""
    steps = np.hypot(*np.diff(points[:, :2], axis=0).T)
    return np.concatenate(([0.0], np.cumsum(steps)))


def points_at(points: Points, distances: Points) -> Points:
    """The (x, y) of a polyline at each of `distances` from its first point."""
    along = distances_along(points)
    return np.column_stack([np.interp(distances, along, points[:, axis]) for axis in (0, 1)])


def reversing_at(poses: Points) -> NDArray[np.bool_]:
    """Whether a robot leaves each (x, y, yaw) pose backwards. The last tells how it arrived."""
    steps, yaws = np.diff(poses[:, :2], axis=0), poses[:-1, 2]
    backwards = steps[:, 0] * np.cos(yaws) + steps[:, 1] * np.sin(yaws) < 0
    return np.append(backwards, backwards[-1:].any())


def first_pass(points: Points, position: Sequence[float]) -> int:
    """The index of the point at which a polyline first passes by (x, y).

    The nearest point of all will not do: on a path that comes back the same way it may be on the
    return leg, and everything before it would count as driven.
    """
    places = points[:, 0] + 1j * points[:, 1] - complex(*position[:2])
    moves = np.flatnonzero(np.diff(places))  # A turn on the spot repeats a position.
    if not len(moves):
        return 0
    starts, steps = places[moves], np.diff(places)[moves]
    shares = (-starts / steps).real.clip(0, 1)
    gaps = np.abs(starts + shares * steps)
    receding = np.append(np.diff(gaps) >= 0, True)
    step = np.argmax(receding & (gaps <= gaps.min() + _STRAYING_METRES))
    index = moves[step] + (shares[step] > 0.5)
    return int(np.argmax(places[: index + 1] == places[index]))
