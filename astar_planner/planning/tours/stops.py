"""A tour's stops on the map, and what is known so far of the costs between them."""

from __future__ import annotations

import numpy as np

from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.ends.settling import Ends
from astar_planner.planning.tours.ordering import Places
from astar_planner.planning.tours.surveyor import Surveyor, Trip
from astar_planner.search.grid.terrain import Terrain

_STOPS_PER_LANDMARK = 8


class Stops:
    """The `LegCosts` of a tour, in cells. With no end given, the last place is free to reach."""

    def __init__(
        self, snapshot: Snapshot, surveyor: Surveyor, possible: list[list[Ends]], has_end: bool
    ) -> None:
        chosen = surveyor.chosen(possible)
        self.ends = [ends for ends, _ in chosen]
        """For each goal and then any end, where a plan from the start would take it to be."""
        self._snapshot, self._surveyor = snapshot, surveyor
        self._cells = [ends.goal.cell for ends in self.ends]
        size, stops = len(chosen) + (1 if has_end else 2), slice(1, len(chosen) + 1)
        self.bounds = np.zeros((size, size))
        self._is_true = np.ones((size, size), bool)
        self._is_true[stops, stops] = np.eye(len(chosen), dtype=bool)
        self.bounds[0, stops] = self.bounds[stops, 0] = [cost for _, cost in chosen]
        self._between = self.bounds[stops, stops]
        # Costs through unknown space obey no triangle inequality with those that avoid it.
        regions = np.array([snapshot.terrain.regions.label(*cell) for cell in self._cells])
        self._is_known_ground = (regions == regions[:, None]) & (regions >= 0)
        self._upper = np.where(np.eye(len(chosen)), 0.0, np.inf)
        for terrain in snapshot.terrains():
            self._guess(terrain)
            if self._is_known_ground.all():
                break

    def measure(self, sequence: Places) -> bool:
        unsure = ~self._is_true[sequence[:-1], sequence[1:]]
        pairs = np.column_stack([sequence[:-1], sequence[1:]])[unsure].tolist()
        costs = self._surveyor.costs([self._trip(a - 1, b - 1) for a, b in pairs])
        for (a, b), cost in zip(pairs, costs, strict=True):
            self._is_true[a, b] = self._is_true[b, a] = True
            self._learn(a - 1, b - 1, cost)
        for (a, b), cost in zip(pairs, costs, strict=True):
            self.bounds[a, b] = self.bounds[b, a] = cost
        return bool(pairs)

    def _guess(self, terrain: Terrain) -> None:
        """Raise the bounds between the stops that this terrain connects, with few searches."""
        regions = np.array([terrain.regions.label(*cell) for cell in self._cells])
        for region in set(regions.tolist()) - {-1}:
            stops = np.flatnonzero(regions == region)
            cells = [self._cells[stop] for stop in stops]
            guesses = np.array([self._surveyor.guesses(terrain, cell, cells) for cell in cells])
            # A straight line knows nothing of walls, so some stops, far apart, serve as landmarks.
            apart = guesses[0]
            count = (
                0 if self._surveyor.has_landmarks(terrain) else len(cells) // _STOPS_PER_LANDMARK
            )
            for _ in range(count):
                landmark = cells[apart.argmax()]
                costs = np.array(self._surveyor.costs([(terrain, landmark, at) for at in cells]))
                apart = np.minimum(apart, costs)
                np.maximum(guesses, np.abs(costs - costs[:, None]), out=guesses)
            pairs = np.ix_(stops, stops)
            self._between[pairs] = np.maximum(self._between[pairs], guesses)

    def _learn(self, a: int, b: int, cost: float) -> None:
        """Tighten other bounds by a true cost: a wall between two stops parts their neighbours."""
        upper = self._upper
        if self._is_known_ground[a, b]:
            via = upper[a][:, None] + cost + upper[b]
            np.minimum(upper, np.minimum(via, via.T), out=upper)
        least = cost - upper[a][:, None] - upper[b]
        stops = slice(1, len(upper) + 1)
        unsure = ~self._is_true[stops, stops]
        np.maximum(self._between, np.maximum(least, least.T), out=self._between, where=unsure)

    def _trip(self, a: int, b: int) -> Trip:
        terrain = self._snapshot.terrain
        if not self._is_known_ground[a, b]:
            *_, terrain = self._snapshot.terrains()
        return terrain, self._cells[a], self._cells[b]
