"""Finds a track between ends that have room, by ever more thorough means."""

from __future__ import annotations

import math
from dataclasses import dataclass

from astar_planner.planning.legs.heading.robot import ANY_YAW, Place, Track, last_place
from astar_planner.planning.router import Route
from astar_planner.search.heading.blocks import Blocks
from astar_planner.search.heading.chain import Chain
from astar_planner.search.heading.course import Course
from astar_planner.search.heading.kernel import HeadingSearch, Outcome
from astar_planner.search.polling import Poll

# The limits are in units of work, so that a request has the same result on every machine.
_TUBE_WORK = 6_000_000
_TUBE_WORK_PER_CELL = 4_000
_MAP_WORK = 600_000_000
_APPROACH_WORK = 30_000_000
_OFFSET_PRICE = 20  # The effort of each cell by which a goal is moved.
_FINENESS = (1.0, 1.7)  # Of the knots, in each pass that improves a track.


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
        self._chain = Chain(course, start, gear)

    def find(self, goals: list[Place], asked: Place, whole_map: bool = True) -> Found | None:
        """A track to one of the goals, favouring those near the one that was `asked` for."""
        best = self._along_route(_beside(goals[0], goals))
        if best and best.effort <= self._fair_effort():
            return best
        work = _TUBE_WORK + _TUBE_WORK_PER_CELL * len(self.route.cells)
        found = self._search(Blocks(self.course, self.route.cells), goals, asked, work)
        if not (best or found) and whole_map and self.outcome is Outcome.UNFINISHED:
            found = self._search(Blocks(self.course), goals, asked, _MAP_WORK)
        return found if found and not (best and best.effort <= found.effort) else best

    def approach(self, goal: Place) -> Track | None:
        """The track that gets furthest towards a goal that cannot be reached."""
        search = self._new_search(Blocks(self.course, self.route.cells), [(*goal[:2], ANY_YAW, 0)])
        track = search.approach(_APPROACH_WORK, self.poll)
        self.expanded += search.expanded
        found = None if track is None else self.improved(track, [last_place(track)])
        return found.track if found else track

    def improved(self, track: Track, goals: list[Place]) -> Found | None:
        """The best track that follows this one, if any is clear."""
        best = None
        for fineness in _FINENESS:
            if self.poll:
                self.poll()
            better = self._chain.improved(self.start, track, goals, fineness)
            if better is not None and not (best and best.effort <= self._chain.effort):
                best, track = Found(better, self._chain.effort), better
        return best

    def _along_route(self, goals: list[Place]) -> Found | None:
        steering = self.course.steering
        track = self._chain.along(self.start, self.route.cells, goals, False)
        effort = self._chain.effort
        if steering.reverses and steering.reverse_penalty * self.route.cost < effort:
            backwards = self._chain.along(self.start, self.route.cells, goals, True)
            if self._chain.effort < effort:
                track, effort = backwards, self._chain.effort
        return None if track is None else self.improved(track, goals) or Found(track, effort)

    def _fair_effort(self) -> float:
        """What the disc's route would cost with a turn at each end. A search seldom beats it."""
        steering = self.course.steering
        turning = 2 * steering.stop_penalty if steering.spins else math.tau * steering.radius
        return float(1.1 * self.route.cost + turning)

    def _search(self, blocks: Blocks, goals: list[Place], asked: Place, work: int) -> Found | None:
        ends = [(*goal, _OFFSET_PRICE * math.dist(goal[:2], asked[:2])) for goal in goals]
        search = self._new_search(blocks, ends)
        self.outcome = search.run(work, self.poll)
        self.expanded += search.expanded
        if self.outcome is not Outcome.FOUND:
            return None
        track = search.track()
        end = last_place(track)
        reached = _beside(end, goals)
        if math.isnan(reached[0][2]):
            reached.append(end)
        return self.improved(track, reached) or Found(track, math.inf)

    def _new_search(self, blocks: Blocks, goals: list[tuple[float, ...]]) -> HeadingSearch:
        return HeadingSearch(self.course, blocks, (*self.start, 0), self.gear, goals)


def _beside(place: Place, goals: list[Place]) -> list[Place]:
    """The goals at this place's position."""
    return [goal for goal in goals if math.dist(goal[:2], place[:2]) < 0.01]
