"""Finds a track between ends that have room, by ever more thorough means."""

from __future__ import annotations

import math
from dataclasses import dataclass

from astar_planner.planning.legs.heading.robot import ANY_YAW, Place, Track, last_place
from astar_planner.planning.router import Route
from astar_planner.search.heading.blocks import Blocks
from astar_planner.search.heading.course import Course
from astar_planner.search.heading.fitting import fitted
from astar_planner.search.heading.kernel import HeadingSearch, Outcome
from astar_planner.search.heading.knots import Knots, along_route, along_track
from astar_planner.search.polling import Poll

# Limits are in units of work, each a nanosecond or two, so that results are the same everywhere.
_TUBE_WORK = 6_000_000
_TUBE_WORK_PER_CELL = 4_000
_MAP_WORK = 150_000_000
_APPROACH_WORK = 30_000_000
_LEAST_CARE, _MOST_CARE = 1_500_000, 60_000_000  # Spent on beating a path that is not good.
_CARE_PER_EXCESS = 200_000  # For each cell of effort by which it is not even fair.
# The effort of a good and of a fair path: a multiple of the disc's cost, and so many half circles.
_GOOD, _FAIR = (1.08, 1.5), (1.3, 2.0)
_OFFSET_PRICE = 20  # The effort of each cell by which a goal is moved.
# For each pass that improves a track: how closely its knots lie, and by how many cells they stray.
_PASSES = ((1.2, 2.5), (1.7, 0.0))

_End = tuple[float, float, float, float]
"""A place, and the effort that ending there adds."""


@dataclass(slots=True)
class Found:
    track: Track
    effort: float


class Finder:
    """`route` is the disc's, from the start to the first goal."""

    def __init__(
        self, course: Course, start: Place, gear: int, route: Route, poll: Poll | None
    ) -> None:
        self.course, self.start, self.gear, self.route, self.poll = course, start, gear, route, poll
        self.expanded = 0
        self.outcome = Outcome.UNFINISHED
        """Why the last search found nothing."""

    def find(self, goals: list[Place], asked: Place, thorough: bool = True) -> Found | None:
        """A track to one of the goals, favouring those near the one that was `asked` for."""
        best = self._along_route([goal for goal in goals if _is_beside(goal, goals[0])])
        if best and best.effort <= self._par(*_GOOD):
            return best
        tube = Blocks(self.course, self.route.cells)
        least = _offset_price(goals[0], asked)
        ends = [(*goal, max(_offset_price(goal, asked) - least, 0)) for goal in goals]
        work = _TUBE_WORK + _TUBE_WORK_PER_CELL * len(self.route.cells)
        # Each move of a body that spans many cells takes more work.
        work *= math.ceil(self.course.outline.radius / 24) or 1
        if not best or best.effort > self._par(*_FAIR):
            best = _better(best, self._search(tube, ends, min(work, _MAP_WORK // 3)))
        if not best:
            unsettled = thorough and self.outcome is Outcome.UNFINISHED
            return self._search_whole_map(ends) if unsettled else None
        if thorough and best.effort > self._par(*_GOOD):
            work = _LEAST_CARE + int(_CARE_PER_EXCESS * max(best.effort - self._par(*_FAIR), 0))
            # The search's zigzags overstate what its paths will cost once they are improved.
            best = _better(best, self._search(tube, ends, min(work, _MOST_CARE), 1.1 * best.effort))
        return best

    def approach(self, goal: Place) -> Track | None:
        """The track that gets furthest towards a goal that cannot be reached."""
        tube = Blocks(self.course, self.route.cells)
        search = self._new_search(tube, [(*goal[:2], ANY_YAW, 0)])
        track = search.approach(_APPROACH_WORK, self.poll)
        self.expanded += search.expanded
        found = None if track is None else self.improved(track, [last_place(track)])
        return found.track if found else track

    def improved(self, track: Track, goals: list[Place], passes: int = 2) -> Found | None:
        """The best track that follows this one, if any is clear."""
        best = None
        for fineness, nudge in _PASSES[:passes]:
            knots = along_track(
                self.course, self.start, best.track if best else track, fineness, nudge
            )
            best = _better(best, self._fitted(knots, goals))
        return best

    def _along_route(self, goals: list[Place]) -> Found | None:
        course, cells = self.course, self.route.cells
        best = self._fitted(along_route(course, self.start, cells, False), goals)
        least_backwards = course.steering.reverse_penalty * self.route.cost
        if course.steering.reverses and not (best and best.effort <= least_backwards):
            best = _better(best, self._fitted(along_route(course, self.start, cells, True), goals))
        # Spins leave little to improve at the ends.
        return best and (self.improved(best.track, goals, 2 - course.steering.spins) or best)

    def _fitted(self, knots: Knots, goals: list[Place]) -> Found | None:
        if self.poll:
            self.poll()
        found = fitted(knots, self.gear, goals)
        return Found(*found) if found else None

    def _par(self, factor: float, turns: float) -> float:
        return float(factor * self.route.cost + turns * math.pi * self.course.steering.radius)

    def _search_whole_map(self, ends: list[_End]) -> Found | None:
        search = self._new_search(Blocks(self.course), ends)
        found = self._run(search, ends, _MAP_WORK // 4)
        if found or self.outcome is not Outcome.UNFINISHED:
            return found
        # The search is held up where the body all but fits, so try for a way round that.
        strict = Blocks(self.course)
        strict.be_strict([self.start[:2], ends[0][:2]])
        return self._search(strict, ends, _MAP_WORK // 5) or self._run(search, ends, _MAP_WORK)

    def _search(
        self, blocks: Blocks, ends: list[_End], work: int, to_beat: float = math.inf
    ) -> Found | None:
        return self._run(self._new_search(blocks, ends, to_beat), ends, work)

    def _new_search(
        self, blocks: Blocks, ends: list[_End], to_beat: float = math.inf
    ) -> HeadingSearch:
        return HeadingSearch(blocks, (*self.start, 0), self.gear, ends, to_beat)

    def _run(self, search: HeadingSearch, ends: list[_End], work: int) -> Found | None:
        self.outcome = search.run(work, self.poll)
        self.expanded += search.expanded
        if self.outcome is not Outcome.FOUND:
            return None
        track = search.track()
        last = last_place(track)
        reached = [end for end in ends if _is_beside(last, end)]
        goals = [end[:3] for end in reached]
        if math.isnan(goals[0][2]):
            goals.append(last)
        found = self.improved(track, goals) or Found(track, search.effort)
        return Found(found.track, found.effort + reached[0][3])


def _better(one: Found | None, other: Found | None) -> Found | None:
    return other if other and not (one and one.effort <= other.effort) else one


def _offset_price(goal: Place, asked: Place) -> float:
    return _OFFSET_PRICE * math.dist(goal[:2], asked[:2])


def _is_beside(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return math.dist(one[:2], other[:2]) < 0.01
