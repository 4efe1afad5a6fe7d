"""Path quality: length, cost, turning and clearance, beside recorded paths of other planners."""

import cv2
import numpy as np

from astar_planner import Costmap, Planner
from astar_planner.maps import LETHAL, MAX_PASSABLE
from benchmarks.report import table

COLUMNS = ("Length, m", "Cost", "Turning, degrees", "Least clearance, m")
CHORD = 0.1  # Metres over which headings are taken.


class Judge:
    """Measures any planner's (x, y) polyline on one costmap."""

    def __init__(self, costmap):
        self._costmap = costmap
        free = (costmap.costs != LETHAL).view(np.uint8)
        self._clearance = cv2.distanceTransform(free, cv2.DIST_L2, 0) * costmap.resolution

    def __call__(self, path):
        """The values under COLUMNS."""
        along = np.append(0, np.cumsum(np.hypot(*np.diff(path[:, :2], axis=0).T)))
        length = along[-1]

        def points(distances):
            return [np.interp(distances, along, path[:, axis]) for axis in (0, 1)]

        count = int(8 * length / self._costmap.resolution) + 1
        cols, rows = self._costmap.to_grid(*points((np.arange(count) + 0.5) * length / count))
        cells = rows.astype(int), cols.astype(int)
        weights = 1 + 2 * (np.minimum(self._costmap.costs[cells], MAX_PASSABLE) / MAX_PASSABLE)
        dx, dy = np.diff(points(np.arange(0, length, CHORD)))
        turning = np.abs(np.diff(np.unwrap(np.arctan2(dy, dx)))).sum()
        return length, length * weights.mean(), np.degrees(turning), self._clearance[cells].min()


def smoothing_row(costmap, pairs):
    """Our smoothed paths' mean figures, then their mean and worst cost over the grid route's."""
    judge, planner = Judge(costmap), Planner(costmap)
    plans = [plan for pair in pairs if (plan := planner.plan(*pair)).cost]
    figures = np.array([judge(plan.poses) for plan in plans])
    ratios = figures[:, 1] / [plan.cost for plan in plans]
    return [*map(float, figures.mean(axis=0)), f"{ratios.mean():.3f}", f"{ratios.max():.3f}"]


def recorded_table(path):
    """Compare with an .npz of `costs`, `resolution`, `origin`, `pairs` and `<planner>_<index>`."""
    run = np.load(path)
    costmap = Costmap(run["costs"], float(run["resolution"]), tuple(run["origin"]))
    judge, planner = Judge(costmap), Planner(costmap)
    paths = {}
    for key in run.files:
        name, _, index = key.rpartition("_")
        if index.isdigit() and len(run[key]):
            paths.setdefault(name, {})[int(index)] = run[key]
    paths["astar_planner"] = {
        index: planner.plan(pair[:2], pair[2:]).poses for index, pair in enumerate(run["pairs"])
    }
    solved_by_all = set.intersection(*map(set, paths.values()))
    rows = [
        [
            name,
            *(f"{value:.2f}" for value in np.mean([judge(own[i]) for i in solved_by_all], axis=0)),
            len(run["pairs"]) - len(own),
        ]
        for name, own in paths.items()
    ]
    return table(["Planner", *COLUMNS, "Failures"], rows)
