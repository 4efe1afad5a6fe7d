"""Keeps a robot under way to the manoeuvre that it has begun."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from astar_planner.maps.geometry import Geometry
from astar_planner.planning.legs.heading.finder import Finder, Found
from astar_planner.planning.legs.heading.robot import Place, Track, gear_of, last_gear, last_place
from astar_planner.search.heading.sampling import remainder

_REJOIN_METRES = 1.0  # A robot further than this from its track has left it.
_ARRIVED_CELLS = 2  # No controller stops more exactly than this at a change of gear.
_SAME_GOAL_RADIANS = 0.25
_ON_TRACK_CELLS = 1e-3
_WIDENING = 1.3
_METRES_PER_RADIAN = 0.5


class Remainder(NamedTuple):
    track: Track
    strayed: bool

    @property
    def gear(self) -> int:
        """The gear that the robot is in, or is about to take."""
        row = _runs(self.track)[0]
        arrived = abs(self.track[:row, 3].sum()) < _ARRIVED_CELLS and row < len(self.track) - 1
        return gear_of(self.track[row if arrived and self.strayed else 0, 3])


class KeptTrack(NamedTuple):
    track: Track
    geometry: Geometry
    goal_yaw: float | None

    def leads_to(self, yaw: float | None) -> bool:
        if yaw is None or self.goal_yaw is None:
            return yaw == self.goal_yaw
        return abs(math.remainder(yaw - self.goal_yaw, math.tau)) < _SAME_GOAL_RADIANS

    def ahead_of(self, start: Place, geometry: Geometry) -> Remainder | None:
        """What is left to drive, on a map that may since have moved; None if the robot has left."""
        if math.isnan(start[2]):
            return None
        track = self.track
        if not self.geometry.same_geometry(geometry):
            x, y, yaw, length, turn = track.T
            cols, rows = geometry.to_grid(*self.geometry.to_world(x - 1, y - 1))
            yaw = yaw + self.geometry.origin[2] - geometry.origin[2]
            length = length * self.geometry.resolution / geometry.resolution
            track = np.column_stack([cols + 1, rows + 1, yaw, length, turn])
        rest, gap = remainder(track, start, _METRES_PER_RADIAN / geometry.resolution)
        return (
            Remainder(rest, gap > _ON_TRACK_CELLS)
            if gap * geometry.resolution <= _REJOIN_METRES
            else None
        )


def resumed(finder: Finder, remainder: Remainder, goals: list[Place]) -> Found | None:
    """The kept track, mended to lead from where the robot now is; None if it is blocked.

    A robot that is a little off its tightest curve cannot rejoin it without a shuffle or a loop. So
    one that has been seen to stray gets wider curves, as long as those will do.
    """
    kept, steering = remainder.track, finder.course.steering
    mended = finder.improved(kept, goals)
    if steering.spins:
        return mended
    if mended and remainder.strayed:
        course = finder.course.steered_by(steering.steadier(_WIDENING))
        wider = Finder(course, finder.start, finder.gear, finder.route, finder.poll)
        wide = wider.improved(mended.track, goals)
        if wide and _is_alike(wide.track, mended.track, steering.radius):
            mended = Found(wide.track, mended.effort)
    if mended and _is_alike(mended.track, kept, steering.radius):
        return mended
    return _corrected_later(finder, kept, goals) or mended


def _corrected_later(finder: Finder, kept: Track, goals: list[Place]) -> Found | None:
    """The present run as it was planned, and only then whatever its error makes necessary."""
    radius = finder.course.steering.radius
    count = _runs(kept)[0]
    replayed = _moved_to(kept[: count + 1], finder.start)
    end = last_place(replayed)
    if not count or math.dist(end[:2], kept[count, :2]) > radius / 2:
        return None
    run = finder.improved(replayed, [end])
    if run is None or len(_runs(run.track)) > 1:
        return None
    after = Finder(finder.course, end, last_gear(run.track, finder.gear), finder.route, finder.poll)
    rest = after.improved(kept[count:], goals)
    if rest is None:
        return None
    return Found(np.concatenate([run.track[:-1], rest.track]), run.effort + rest.effort)


def _runs(track: Track) -> list[int]:
    """The row at which each run in one gear ends."""
    lengths = track[:-1, 3]
    return [*(np.flatnonzero(lengths[1:] * lengths[:-1] < 0) + 1).tolist(), len(lengths)]


def _is_alike(mended: Track, kept: Track, radius: float) -> bool:
    """Whether a track has no more gear changes or loops than the kept one, and none sooner."""
    runs, kept_runs = _runs(mended), _runs(kept)
    if len(runs) > len(kept_runs) or abs(mended[:, 3]).sum() > abs(kept[:, 3]).sum() + 2 * radius:
        return False
    first, kept_first = mended[: runs[0], 3].sum(), kept[: kept_runs[0], 3].sum()
    return bool(abs(kept_first) < _ARRIVED_CELLS or first / kept_first > 0.5)


def _moved_to(track: Track, start: Place) -> Track:
    """The same moves from another pose."""
    turn = start[2] - track[0, 2]
    cos, sin = math.cos(turn), math.sin(turn)
    moved = track.copy()
    moved[:, :2] = start[:2] + (track[:, :2] - track[0, :2]) @ np.array([[cos, sin], [-sin, cos]])
    moved[:, 2] += turn
    moved[-1, 3:] = 0
    return moved
