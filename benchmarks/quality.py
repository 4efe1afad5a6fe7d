"""Judges paths: on each map at two inflations, and beside other planners' recorded paths."""

import argparse
import warnings
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from astar_planner import Costmap, Planner
from astar_planner.errors import MapWarning
from astar_planner.maps import LETHAL, MAX_PASSABLE
from benchmarks.report import table
from benchmarks.workload import load_maps, random_pairs

INFLATIONS = {"default": {}, "wide": {"inflation_radius": 1.75, "cost_scaling_factor": 2.58}}
CHORD = 0.1  # Metres over which directions are taken.
ZIGZAG = 5  # Degrees that two consecutive poses must each turn, opposite ways.
SAMPLES = 8  # To a cell, for cost and clearance.
NOT_FLOORS = ("keepout", "limit")  # Words in the names of masks that lie beside their maps.


class Figures(NamedTuple):
    """Of one path. Their means stand under COLUMNS."""

    length: float
    cost: float
    turning: float
    sharpest_turn: float
    zigzags: float
    clearance: float


COLUMNS = (
    "Length, m",
    "Cost",
    "Turning, degrees",
    "Sharpest turn, degrees",
    "Paths that zigzag, %",
    "Least clearance, m",
)


class Judge:
    """Measures any planner's (x, y) polyline on one costmap."""

    def __init__(self, costmap):
        self._costmap = costmap
        free = (costmap.costs != LETHAL).view(np.uint8)
        self.clearance = cv2.distanceTransform(free, cv2.DIST_L2, 0) * costmap.resolution

    def __call__(self, path):
        steps = np.hypot(*np.diff(path[:, :2], axis=0).T)
        along = np.append(0, steps.cumsum())
        length = along[-1]

        def points(distances):
            return [np.interp(distances, along, path[:, axis]) for axis in (0, 1)]

        count = int(SAMPLES * length / self._costmap.resolution) + 1
        cols, rows = self._costmap.to_grid(*points((np.arange(count) + 0.5) * length / count))
        cells = rows.astype(int), cols.astype(int)
        weights = 1 + 2 * (np.minimum(self._costmap.costs[cells], MAX_PASSABLE) / MAX_PASSABLE)
        chords = np.abs(_turns(points(np.arange(0, length, CHORD))))
        turns = _turns(path[np.append(True, steps > 0), :2].T)
        sides = np.sign(turns) * (np.abs(turns) > ZIGZAG)
        return Figures(
            length,
            length * weights.mean(),
            chords.sum(),
            chords.max(initial=0),
            100 * (sides[1:] * sides[:-1] < 0).any(),
            self.clearance[cells].min(),
        )


def _turns(points):
    dx, dy = np.diff(points)
    return np.degrees(np.diff(np.unwrap(np.arctan2(dy, dx))))


def smoothing_table(maps, count, seed):
    """Our paths on each (name, uninflated costmap), beside the grid routes that they smooth."""
    rows, paths = [], {inflation: [] for inflation in INFLATIONS}
    for name, raw in maps:
        for inflation, options in INFLATIONS.items():
            costmap = raw.inflated(**options)
            if costmap.costs.min() <= MAX_PASSABLE:
                figures = _beside_routes(costmap, random_pairs(costmap, count, seed))
                paths[inflation] += figures
                rows.append([name, inflation, *_summary(figures)])
    rows += [["All", inflation, *_summary(figures)] for inflation, figures in paths.items()]
    against = ["Cost over the route's", "Worst", "Clearance lost, cells"]
    return table(["Map", "Inflation", *COLUMNS[2:], *against], rows)


def _beside_routes(costmap, pairs):
    """For each path, its Figures, its cost over its route's, and the clearance that it loses."""
    judge, planner = Judge(costmap), Planner(costmap)
    found = []
    for pair in pairs:
        if (plan := planner.plan(*pair)).cost:
            figures = judge(plan.poses)
            lost = judge.clearance[tuple(plan.cells.T)].min() - figures.clearance
            found.append([*figures, figures.cost / plan.cost, lost / costmap.resolution])
    return found


def _summary(figures):
    _, _, turning, sharpest, zigzags, clearance, ratio, lost = np.transpose(figures)
    return [
        f"{turning.mean():.0f}",
        f"{sharpest.mean():.1f}",
        f"{zigzags.mean():.1f}",
        f"{clearance.mean():.2f}",
        f"{ratio.mean():.3f}",
        f"{ratio.max():.3f}",
        f"{lost.mean():.2f}",
    ]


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


def _found_in(path):
    """The file itself; or a folder's recordings, and the first map in each of its folders."""
    if not path.is_dir():
        return [path]
    maps = {}
    for each in sorted(path.rglob("*.yaml")):
        if not any(word in each.name for word in NOT_FLOORS):
            maps.setdefault(each.parent, each)
    return [*maps.values(), *sorted(path.rglob("*.npz"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="maps, recordings, or their folders")
    parser.add_argument("--pairs", type=int, default=100, help="queries on each map")
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args()
    files = [found for path in arguments.files for found in _found_in(path)]
    recordings = [path for path in files if path.suffix == ".npz"]
    maps = [path for path in files if path not in recordings]
    warnings.simplefilter("ignore", MapWarning)
    if maps or not recordings:
        print(f"## Paths\n\n{smoothing_table(load_maps(maps), arguments.pairs, arguments.seed)}")
    for path in recordings:
        print(f"## Paths beside those in {path.name}\n\n{recorded_table(path)}")


if __name__ == "__main__":
    main()
