"""What `plan` would cost between every two of many poses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import GoalOutsideMap, InvalidRequest, StartOccupied
from astar_planner.maps.geometry import Pose
from astar_planner.planning.ends.point import Point
from astar_planner.planning.ends.settling import UNREACHABLE, Departure, Destination
from astar_planner.planning.legs.seam import Conditions
from astar_planner.planning.tours.surveyor import Surveyor
from astar_planner.planning.tours.waypoints import naming_waypoint

MAX_POSES = 1000


def cost_matrix(conditions: Conditions, poses: Sequence[Pose]) -> NDArray[np.float64]:
    if len(poses) > MAX_POSES:
        raise InvalidRequest(f"a cost matrix takes at most {MAX_POSES} poses, not {len(poses)}")
    costmap = conditions.guided.snapshot.costmap
    destinations: dict[int, Destination] = {}
    for index, pose in enumerate(poses):
        with naming_waypoint(index, len(poses)), suppress(GoalOutsideMap):
            destinations[index] = Destination(conditions, Point(costmap, pose, "goal"))

    matrix = np.full((len(poses), len(poses)), np.inf)
    surveyor = Surveyor(conditions)
    for row in _outermost_first(destinations):
        departure, possible = Departure(conditions, poses[row]), {}
        for col, destination in destinations.items():
            with suppress(StartOccupied, *UNREACHABLE):
                possible[col] = departure.ends_to(destination)
        matrix[row, list(possible)] = [cost for _, cost in surveyor.chosen(possible.values())]
        if conditions.poll:
            conditions.poll()
    return matrix * costmap.resolution


def _outermost_first(destinations: dict[int, Destination]) -> Iterator[int]:
    """A row's search need only reach the later poses, which this order keeps close together."""
    indices = list(destinations)
    places = np.array([complex(*each.point.cell) for each in destinations.values()])
    while indices:
        outermost = int(np.abs(places - places.mean()).argmax())
        places = np.delete(places, outermost)
        yield indices.pop(outermost)
