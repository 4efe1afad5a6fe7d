"""One robot's planning over time. The node and the Nav2 plugin are both thin callers of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from astar_planner.errors import MapError
from astar_planner.maps import Costmap
from astar_planner.maps.costs import Grid, checked_grid
from astar_planner.maps.geometry import Geometry, Pose
from astar_planner.maps.windows import Window, clipped
from astar_planner.options import PlannerOptions, RouteOptions
from astar_planner.planning.cache.preparer import BackgroundPreparer
from astar_planner.planning.keeper import RouteKeeper
from astar_planner.planning.plan import Plan
from astar_planner.planning.planner import Planner
from astar_planner.search.polling import Cancel


class LivePlanner:
    """Takes costmaps and options as they come, and keeps landmark tables up in the background.

    Calls must not overlap, but may come from any thread. `planner` itself is always safe to use.
    """

    def __init__(
        self, options: PlannerOptions | None = None, route: RouteOptions | None = None
    ) -> None:
        self.planner: Planner | None = None
        """None until the first costmap."""
        self._options = options or PlannerOptions()
        self._keeper = RouteKeeper(**asdict(route or RouteOptions()))
        self._preparer = BackgroundPreparer()

    def update(self, costmap: Costmap) -> None:
        """Plan on this costmap from now on."""
        if self.planner is None:
            self.planner = Planner(costmap, **asdict(self._options))
        elif costmap is not self.planner.costmap:
            self.planner.update(costmap)
        self._preparer.request(self.planner)

    def update_cells(
        self, cells: Grid, resolution: float, origin: Sequence[float], changed: Window | None = None
    ) -> None:
        """The same for a caller that keeps its own array, and may overwrite it afterwards.

        `changed`, if known, holds every cell that differs from the last call's.
        """
        if self.planner is None:
            self.update(Costmap(cells, resolution, origin))
            return
        cells = checked_grid(cells)
        if changed is not None:
            changed = clipped(changed, cells.shape)
        self.planner._cache.update(cells, Geometry(cells.shape, resolution, origin), changed)
        self._preparer.request(self.planner)

    def configure(self, options: PlannerOptions, route: RouteOptions) -> None:
        """Use these options from now on. Kept routes are forgotten, so a change shows at once."""
        if (options, route) == (self._options, self._keeper.options):
            return
        if self.planner and options != self._options:
            self.planner = self.planner.with_options(**asdict(options))
            self._preparer.request(self.planner)
        self._options, self._keeper = options, RouteKeeper(**asdict(route))

    def plan(
        self,
        start: Pose,
        goals: Sequence[Pose],
        *,
        from_robot: bool = False,
        tolerance: float | None = None,
        cancel: Cancel | None = None,
        record: bool = False,
    ) -> Plan:
        """One path through the goals, in order.

        With `from_robot`, the start is where the robot is, and the path keeps to its earlier route.
        Any other request has no history and leaves none.
        """
        if self.planner is None:
            raise MapError("there is no costmap to plan on yet")
        history = self._keeper.history if from_robot else None
        request = self.planner._request(cancel, tolerance, record, history)
        return request.leg(start, goals[0]) if len(goals) == 1 else request.through(start, goals)

    def close(self) -> None:
        """Stop the background work."""
        self._preparer.close()
