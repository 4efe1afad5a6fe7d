"""The disc's true costs between many places, with no paths made.

Every search here is exact, whatever `heuristic` and `heuristic_weight` say. Costs are in cells.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from astar_planner.maps.geometry import Cell
from astar_planner.planning.ends.choice import admissible_heuristic
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.legs.seam import Conditions
from astar_planner.search.grid.heuristic import Heuristic
from astar_planner.search.grid.kernel import Search
from astar_planner.search.grid.terrain import UNIT, Terrain, route_cost

_FEW_TARGETS = 100  # With landmarks, so many fresh searches beat one that is turned to each.

Trip = tuple[Terrain, Cell, Cell]
"""Two cells, and a terrain that connects them."""


class Surveyor:
    """Serves one request, and measures each trip once."""

    def __init__(self, conditions: Conditions) -> None:
        self.expanded = 0
        self.search = Search()
        """Its own, so that no other request waits for it."""
        self._conditions = conditions
        self._heuristics: dict[Terrain, Heuristic] = {}
        self._measured: dict[Trip, float] = {}

    def has_landmarks(self, terrain: Terrain) -> bool:
        return self._heuristic(terrain).landmarks is not None

    def guesses(self, terrain: Terrain, target: Cell, cells: Sequence[Cell]) -> NDArray[np.float64]:
        """Lower bounds on the cost from each of the cells to the target."""
        return np.asarray(self._heuristic(terrain).towards(target, np.array(cells)) / UNIT)

    def costs(self, trips: Sequence[Trip]) -> list[float]:
        """Each trip's cost. Those that begin on the same cell share a search."""
        wanted: defaultdict[tuple[Terrain, Cell], set[Cell]] = defaultdict(set)
        for terrain, root, target in trips:
            if (terrain, root, target) not in self._measured:
                wanted[terrain, root].add(target)
        for (terrain, root), targets in wanted.items():
            left = [cell for cell in targets if (terrain, root, cell) not in self._measured]
            if left:
                self._measure(terrain, root, left)
        return [self._measured[trip] for trip in trips]

    def chosen(self, requests: Iterable[list[Ends]]) -> list[tuple[Ends, float]]:
        """From each list of possible ends, those that `plan` would use, and that plan's cost."""
        requests = list(requests)
        costs = iter(self.costs([_trip(ends) for possible in requests for ends in possible]))
        resolution = self._conditions.guided.snapshot.costmap.resolution
        found = []
        for possible in requests:
            routed = [(ends, next(costs)) for ends in possible]
            ends, cost = min(routed, key=lambda each: each[1] + each[0].surcharge(resolution))
            found.append((ends, ends.escape_cost + cost))
        return found

    def nearest(self, terrain: Terrain, target: Cell, cells: Sequence[Cell]) -> tuple[Cell, float]:
        """The cell from which the target costs least, and that cost, by a single search."""
        first, *others = (cells[at] for at in self.guesses(terrain, target, cells).argsort())
        self.search.begin(terrain, self._heuristic(terrain), first, target)
        for cell in others:
            self.search.add_root(cell)
        row, col = self._finish(terrain, target)[0].tolist()
        return (row, col), self._measured[terrain, target, (row, col)]

    def _measure(self, terrain: Terrain, root: Cell, targets: list[Cell]) -> None:
        heuristic = self._heuristic(terrain)
        if self.has_landmarks(terrain) and len(targets) <= _FEW_TARGETS:
            for target in targets:
                a, b = (target, root) if heuristic.preference(root, target) >= 0 else (root, target)
                self.search.begin(terrain, heuristic, a, b)
                self._finish(terrain, b)
            return
        first, *others = _chained(root, targets)
        self.search.begin(terrain, heuristic, root, first)
        self._finish(terrain, first)
        for target in others:
            self.search.retarget(target)
            self._finish(terrain, target)

    def _finish(self, terrain: Terrain, target: Cell) -> NDArray[np.int32]:
        self.search.finish(self._conditions.poll)
        self.expanded += self.search.expanded
        route: NDArray[np.int32] = self.search.route(True)
        row, col = route[0].tolist()
        cost = route_cost(terrain, route)
        self._measured[terrain, (row, col), target] = cost
        self._measured[terrain, target, (row, col)] = cost
        return route

    def _heuristic(self, terrain: Terrain) -> Heuristic:
        if terrain not in self._heuristics:
            self._heuristics[terrain] = admissible_heuristic(self._conditions.guided, terrain)
        return self._heuristics[terrain]


def _chained(root: Cell, targets: list[Cell]) -> list[Cell]:
    """The furthest target, and then always the closest to the last: a small turn costs least."""
    places = np.array(targets) @ (1, 1j)
    chain = [int(np.abs(places - complex(*root)).argmax())]
    for _ in targets[1:]:
        last, places[chain[-1]] = places[chain[-1]], np.inf
        chain.append(int(np.abs(places - last).argmin()))
    return [targets[index] for index in chain]


def _trip(ends: Ends) -> Trip:
    return ends.terrain, ends.first, ends.goal.cell
