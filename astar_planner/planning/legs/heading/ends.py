"""Where a body's path can begin and end."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from astar_planner.maps import LETHAL, UNKNOWN
from astar_planner.maps.geometry import polyline_length
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.legs.heading.robot import (
    ANY_YAW,
    Place,
    Robot,
    Track,
    cell_of,
    last_place,
)
from astar_planner.robot.obstacles import Obstacles
from astar_planner.robot.outline import LONGEST_PIECE
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.heading.course import Course
from astar_planner.search.heading.escape import SLACK, Escape
from astar_planner.search.polling import Poll

_MOST_ESCAPES = 3
_RING_STEPS = 16  # Lattice points from a moved goal to the edge of each ring round it.
_STEPS = [step / _RING_STEPS for step in range(-_RING_STEPS, _RING_STEPS + 1)]
_LATTICE = sorted((math.hypot(x, y), x, y) for x in _STEPS for y in _STEPS if math.hypot(x, y) <= 1)
_MOST_SUBSTITUTES = 100  # From each ring.


def courses(robot: Robot, terrain: Terrain, start: Place, goals: list[Place]) -> Iterator[Course]:
    """A course on which the whole body stays on the map, and then one on which it need not."""
    walled, fitting = _snuggest(robot, terrain, start, goals, True)
    if fitting == 2:
        yield walled
    # Where the first course never came to the map's edge, the second is the same.
    if fitting < 2 or walled.obstacles.met_edge:
        unwalled, fitting_unwalled = _snuggest(robot, terrain, start, goals, False)
        if fitting_unwalled == fitting < 2:
            yield walled
            if not walled.obstacles.met_edge:
                return
        yield unwalled


def _snuggest(
    robot: Robot, terrain: Terrain, start: Place, goals: list[Place], walled: bool
) -> tuple[Course, int]:
    """A course, with no margin if an end needs that, and how many of the two ends have room."""
    found = []
    for outline in (robot.outline, robot.exact):
        course = Course(terrain, outline, robot.padded, robot.steering, walled)
        fitting = course.has_room(*start) + any(course.has_room(*goal) for goal in goals)
        if fitting == 2:
            return course, fitting
        found.append((course, fitting))
    return max(found, key=lambda each: each[1])


def goal_places(goal: Place, snapshot: Snapshot) -> list[Place]:
    """The poses that count as this goal."""
    (x, y, yaw), options = goal, snapshot.options
    if math.isnan(yaw) or options.goal_heading == "any" or options.use_final_approach_orientation:
        return [(x, y, ANY_YAW)]
    return [goal, (x, y, yaw + math.pi)] if options.goal_heading == "either" else [goal]


def substitutes(
    course: Course, ends: Ends, goals: list[Place], reach: float, poll: Poll | None
) -> list[Place]:
    """Poses within `reach` of a goal that does not fit, nearest first.

    None lies behind a wall, as seen from where the disc would end. The robot may be unable to
    drive to the nearest, so the list goes on, ever thinner.
    """
    (x, y, _), label = goals[0], course.terrain.regions.label
    region, seen_from = label(*ends.first), (ends.goal.on_grid[0] + 1, ends.goal.on_grid[1] + 1)
    found: list[Place] = []
    inner, outer = 0.0, min(reach, _RING_STEPS / 2)
    while inner < reach and not (found and inner > 2 * course.outline.radius):
        if poll:
            poll()
        ring = [
            place
            for distance, run, rise in _LATTICE
            if distance * outer > inner
            for _, _, yaw in goals
            if course.has_room(*(place := (x + outer * run, y + outer * rise, yaw)))
            and label(*cell_of(*place[:2])) == region
            and course.in_sight(*seen_from, *place[:2])
        ]
        found += ring[:: len(ring) // _MOST_SUBSTITUTES + 1]
        inner, outer = outer, min(2 * outer, reach)
    return found


def ways_out(
    course: Course, snapshot: Snapshot, ends: Ends, start: Place, gear: int, poll: Poll | None
) -> Iterator[Track]:
    """Tracks from a start that is blocked to poses in the goal's region, best first."""
    label, region = course.terrain.regions.label, course.terrain.regions.label(*ends.first)
    target = None if ends.escape is None else (ends.first[1] + 1.5, ends.first[0] + 1.5)
    if math.isnan(start[2]):
        x, y = target or (ends.goal.on_grid[0] + 1, ends.goal.on_grid[1] + 1)
        start = start[0], start[1], math.atan2(y - start[1], x - start[0])
    reach = longest_escape(snapshot, course.outline.radius)
    rules: list[tuple[float, float, Obstacles | None]] = [
        (reach, slack, None) for slack in (0, SLACK) if reach
    ]
    if ground := ground_beneath(snapshot, course.terrain, course.outline.radius):
        way = 0.0 if ends.escape is None else polyline_length(ends.escape)
        rules.append((reach + way + math.tau * course.steering.radius, 0, ground))
        if snapshot.terrain.grid.costs[ends.start.cell] == LETHAL:
            del rules[:-1]
    exits: list[Place] = []

    def is_exit(*place: float) -> bool:
        # Another exit is wanted only after a dead end, so one beside that is no use.
        return label(*cell_of(*place[:2])) == region and all(
            math.dist(place[:2], other[:2]) + abs(place[2] - other[2]) * course.step
            > course.step / 2
            for other in exits
        )

    for longest, slack, obstacles in rules:
        escape = Escape(course, start, gear, longest, target, slack, obstacles)
        for _ in range(_MOST_ESCAPES):
            track = escape.next_way(is_exit, poll)
            if track is None:
                break
            exits.append(last_place(track))
            yield track


def longest_escape(snapshot: Snapshot, radius: float) -> float:
    """In cells. A body must move by its own length to clear what lies beside it."""
    max_escape = snapshot.options.max_escape / snapshot.geometry.resolution
    return max_escape + 2 * radius if max_escape else 0.0


def ground_beneath(snapshot: Snapshot, terrain: Terrain, radius: float) -> Obstacles | None:
    """The obstacles that are not keepout zones, if there are zones."""
    beneath = snapshot.costmap.without_keepout
    if beneath is None:
        return None
    costs = np.pad(beneath.costs, 1, constant_values=LETHAL)
    return Obstacles(
        costs, terrain.weights[UNKNOWN] == math.inf, False, 3 * (radius + LONGEST_PIECE)
    )
