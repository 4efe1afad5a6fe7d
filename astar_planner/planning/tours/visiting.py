"""Plans the legs through several goals, each from the pose at which the last one ended."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from astar_planner.maps.geometry import Pose
from astar_planner.planning.ends.point import Point
from astar_planner.planning.ends.settling import UNREACHABLE
from astar_planner.planning.legs.seam import Conditions, LegPlanner
from astar_planner.planning.plan import Plan
from astar_planner.planning.tours.waypoints import naming_waypoint

_TURNS = [math.radians(degrees) for degrees in (0, 45, -45, 90, -90, 135, -135, 180)]


def legs_through(
    planner: LegPlanner,
    conditions: Conditions,
    start: Pose,
    goals: Sequence[Pose],
    visits: Sequence[int],
    count: int,
) -> list[Plan]:
    """A leg to each of `goals` in the order of `visits`. Any beyond `count` is a tour's end."""
    snapshot = conditions.guided.snapshot
    Point(snapshot.costmap, start, "start")  # A malformed start is no waypoint's fault.
    legs: list[Plan] = []
    for step, index in enumerate(visits):
        goal = goals[index]
        # A robot that cannot turn on the spot may have arrived with no room to drive on.
        can_redo = bool(legs) and snapshot.options.has_heading and not legs[-1].partial
        redo = (planner, conditions, legs, goals[visits[step - 1]], goal)
        with naming_waypoint(index, count):
            try:
                leg = planner.plan(conditions, legs[-1].poses[-1].tolist() if legs else start, goal)
            except UNREACHABLE:
                if not (can_redo and _arrive_otherwise(*redo)):
                    raise
            else:
                if not (leg.partial and can_redo and _arrive_otherwise(*redo)):
                    legs.append(leg)
    return legs


def _arrive_otherwise(
    planner: LegPlanner, conditions: Conditions, legs: list[Plan], waypoint: Pose, goal: Pose
) -> bool:
    """Redo the last leg with another yaw that its waypoint allows, and add a leg to the goal."""
    guided = conditions.guided
    options = guided.snapshot.options
    exact = replace(
        options, goal_heading="exact", use_final_approach_orientation=False, allow_partial=False
    )
    strict = replace(conditions, guided=guided._replace(snapshot=guided.snapshot.under(exact)))
    x, y, yaw = legs[-1].poses[-1].tolist()
    if (
        len(waypoint) == 2
        or options.goal_heading == "any"
        or options.use_final_approach_orientation
    ):
        try:
            free = planner.plan(replace(conditions, history=None), (x, y), goal)
        except UNREACHABLE:
            return False
        yaws = [] if free.partial else [free.poses[0, 2] + turn for turn in _TURNS]
    else:
        yaws = [yaw + math.pi] if options.goal_heading == "either" else []
    for yaw in yaws:
        with suppress(*UNREACHABLE):
            pose = waypoint[0], waypoint[1], math.remainder(yaw, math.tau)
            arrival = planner.plan(strict, legs[-1].poses[0].tolist(), pose)
            onward = planner.plan(conditions, arrival.poses[-1].tolist(), goal)
            if not onward.partial:
                legs[-1:] = arrival, onward
                return True
    return False
