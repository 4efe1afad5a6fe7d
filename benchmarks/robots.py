"""The robots of the outline benchmarks, their recorded queries, and how a path is judged."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from astar_planner import Costmap
from astar_planner.maps import MAX_PASSABLE


@dataclass(frozen=True)
class Robot:
    footprint: list[list[float]]
    turning_radius: float = 0.0
    reverses: bool = False
    inflation_radius: float = 0.7
    cost_scaling_factor: float = 3.0


def _box(back, front, side):
    return [[front, side], [front, -side], [-back, -side], [-back, side]]


ROBOTS = {
    "cart": Robot(_box(0.454, 0.506, 0.32)),
    "forklift": Robot(_box(0.454, 0.506, 0.32), 1.0, reverses=True),
    "tug": Robot(_box(0.454, 0.506, 0.32), 0.4),
    "jackal": Robot(_box(0.254, 0.254, 0.215)),
    "car": Robot(_box(0.929, 3.76, 0.971), 3.0, True, 4.0, 1.0),
}


def recorded_rows(data):
    """{"MAP.ROBOT": its files in data/smac-runs}. Numbered cases, as in parking, share a row."""
    rows = {}
    for path in sorted(Path(data, "smac-runs").glob("*.npz")):
        place, robot = path.stem.split(".")
        rows.setdefault(
            f"{'parking' if place.startswith('parking') else place}.{robot}", []
        ).append(path)
    return rows


def recorded_map(path):
    """The uninflated map of a file in smac-runs."""
    data, place = path.parents[1], path.stem.split(".")[0]
    files = [*data.glob(f"scenarios/{place}.yaml"), *sorted(data.glob(f"maps/ros/{place}/*.yaml"))]
    return Costmap.load(files[0])


def path_cost(costmap, poses):
    """The integral of 1 + 2c / 252 along the poses."""
    cols, rows = costmap.to_grid(poses[:, 0], poses[:, 1])
    places = np.ravel_multi_index(np.array([rows, cols], int), costmap.shape, mode="clip")
    weights = 1 + 2.0 * costmap.costs.take(places).clip(0, MAX_PASSABLE) / MAX_PASSABLE
    return float(np.hypot(*np.diff(poses[:, :2], axis=0).T) @ (weights[1:] + weights[:-1])) / 2


def gear_changes(poses):
    """How often the robot switches between driving forwards and backwards."""
    steps, yaws = np.diff(poses[:, :2], axis=0), poses[:-1, 2]
    ahead = steps[:, 0] * np.cos(yaws) + steps[:, 1] * np.sin(yaws)
    return int(np.count_nonzero(np.diff(ahead[np.abs(ahead) > 1e-4] > 0)))
