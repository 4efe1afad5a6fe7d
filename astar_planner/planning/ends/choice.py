"""Chooses between a route's possible ends, by what each would cost."""

from __future__ import annotations

import math

import numpy as np

from astar_planner.maps.geometry import Pose
from astar_planner.planning.cache.map_cache import GuidedSnapshot
from astar_planner.planning.ends.settling import Departure, Ends
from astar_planner.planning.legs.seam import Conditions
from astar_planner.planning.router import Route, Router
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.terrain import UNIT, Terrain


def routed_ends(
    conditions: Conditions, router: Router, start: Pose, goal: Pose
) -> tuple[Ends, Route]:
    """The ends of the disc's route from `start` to `goal`, and that route; or a PlanningError."""
    guided, history = conditions.guided, conditions.history
    snapshot = guided.snapshot
    possible = Departure(conditions, start).ends_for(goal, snapshot.options.allow_partial)
    ends, route = possible[0], None
    if len(possible) > 1:
        # A recorded search must be whole, and not what is left after trying the other ends.
        ends, route = _cheapest_routed(
            conditions, Router() if conditions.record else router, possible
        )
    if route is None or conditions.record:
        route = router.route(
            guided, ends.terrain, ends.first, ends.goal.cell, conditions.poll, conditions.record
        )
    if history and ends.goal_offset and not ends.partial:
        history.keep_substitute((goal[0], goal[1]), (ends.goal.x, ends.goal.y))
    return ends, route


def admissible_heuristic(guided: GuidedSnapshot, terrain: Terrain) -> Heuristic:
    """The best guess that never overstates a cost, whatever the `heuristic` option says."""
    landmarks = guided.landmarks if terrain is guided.snapshot.terrain else None
    return Heuristic("auto", terrain, landmarks)


def _cheapest_routed(
    conditions: Conditions, router: Router, possible: list[Ends]
) -> tuple[Ends, Route]:
    guided, terrain = conditions.guided, possible[0].terrain
    heuristic = admissible_heuristic(guided, terrain)
    surcharges = [ends.surcharge(guided.snapshot.costmap.resolution) for ends in possible]
    guesses = [
        heuristic.towards(ends.first, np.array([ends.goal.cell]))[0] / UNIT + surcharge
        for ends, surcharge in zip(possible, surcharges, strict=True)
    ]
    best, least, expanded = None, math.inf, 0
    for index in sorted(range(len(possible)), key=guesses.__getitem__):
        if guesses[index] < least:
            ends = possible[index]
            route = router.route(guided, terrain, ends.first, ends.goal.cell, conditions.poll)
            expanded += route.expanded
            if route.cost + surcharges[index] < least:
                best, least = (ends, route), route.cost + surcharges[index]
    assert best
    best[1].expanded = expanded
    return best
