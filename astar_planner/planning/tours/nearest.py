"""Goals in the order of their cost, with no search for those that are never asked for."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping

from astar_planner.maps.geometry import Cell
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.legs.seam import Conditions
from astar_planner.planning.router import Router
from astar_planner.planning.tours.surveyor import Surveyor
from astar_planner.search.grid.terrain import Terrain

_GOAL, _GROUP = 0, 1  # At equal cost, a goal goes before the group that might only match it.


def cheapest_first(
    conditions: Conditions, router: Router, possible: Mapping[int, list[Ends]]
) -> Iterator[tuple[int, int]]:
    """Each goal's index, given its possible ends, with the cells expanded so far."""
    # The goals of a group share a terrain and a way out of the start, and so one search.
    groups: dict[tuple[Terrain, Cell, float], dict[Cell, list[int]]] = {}
    for index, choices in possible.items():
        for ends in choices:
            cells = groups.setdefault((ends.terrain, ends.first, ends.escape_cost), {})
            cells.setdefault(ends.goal.cell, []).append(index)
    listed = list(groups.items())
    surveyor = Surveyor(conditions)
    queue = [
        (escape_cost + float(surveyor.guesses(terrain, first, list(cells)).min()), _GROUP, number)
        for number, ((terrain, first, escape_cost), cells) in enumerate(listed)
    ]
    heapq.heapify(queue)
    waiting = set(possible)
    while queue:
        _, kind, number = heapq.heappop(queue)
        if kind == _GOAL:
            yield number, surveyor.expanded
            continue
        (terrain, first, escape_cost), cells = listed[number]
        # This is as short as a plan, and fresh memory would take longer than the search.
        with router.lent_search() as surveyor.search:
            cell, cost = surveyor.nearest(terrain, first, list(cells))
            for index in waiting.intersection(cells.pop(cell)):
                waiting.remove(index)
                heapq.heappush(queue, (surveyor.chosen([possible[index]])[0][1], _GOAL, index))
        if cells:
            heapq.heappush(queue, (escape_cost + cost, _GROUP, number))
