"""Costmaps as a moving robot sees them: under laser noise, while mapping, and in a window."""

from dataclasses import dataclass

import cv2
import numpy as np

from astar_planner import Costmap, Planner
from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN
from benchmarks.workload import random_pairs

LASER_METRES = 8.0
STRIDE_METRES = 0.5  # How far the robot and each person move between two maps.
PERSON_METRES = 0.4
WINDOW_METRES = 20.0
WIDE = {"inflation_radius": 1.75, "cost_scaling_factor": 2.58}


@dataclass
class Scene:
    """One costmap, the robot's (row, col) on it, and cells that the robot can reach."""

    costmap: Costmap
    robot: tuple
    goals: list


def laser(raw, count, seed, **inflation):
    """Near the robot, a fresh tenth of the cells beside walls is marked, and three people walk."""
    random = np.random.default_rng(seed)
    walls = (raw.costs == LETHAL).view(np.uint8)
    beside = np.argwhere(cv2.dilate(walls, np.ones((5, 5), np.uint8)) > walls)
    reach = LASER_METRES / raw.resolution
    offsets = random.uniform(-reach / 2, reach / 2, (3, 2))
    for robot in _drive(raw, count, STRIDE_METRES, seed):
        cells = raw.costs.copy()
        seen = beside[np.hypot(*(beside - robot).T) <= reach]
        cells[tuple(seen[random.random(len(seen)) < 0.1].T)] = LETHAL
        offsets += random.normal(0, STRIDE_METRES / raw.resolution, (3, 2))
        offsets = offsets.clip(-0.7 * reach, 0.7 * reach)
        for row, col in (robot + offsets).astype(int).tolist():
            cv2.circle(cells, (col, row), round(PERSON_METRES / 2 / raw.resolution), LETHAL, -1)
        yield _scene(
            Costmap(cells, raw.resolution, raw.origin).inflated(**inflation), robot, random
        )


def wide_laser(raw, count, seed):
    return laser(raw, count, seed, **WIDE)


def slam(raw, count, seed):
    """The map holds what has been within the laser's range, and is just large enough for that."""
    random = np.random.default_rng(seed)
    seen = np.zeros(raw.shape, np.uint8)
    for robot in _drive(raw, count, 6 * STRIDE_METRES, seed):
        cv2.circle(seen, robot[::-1].tolist(), round(LASER_METRES / raw.resolution), 1, -1)
        left, top, width, height = cv2.boundingRect(seen)
        window = np.s_[top : top + height, left : left + width]
        cells = np.where(seen[window], raw.costs[window], np.uint8(UNKNOWN))
        yield _scene(_placed(raw, cells, top, left).inflated(), robot - (top, left), random)


def rolling(raw, count, seed):
    """A square of the inflated map, centred on the robot."""
    random = np.random.default_rng(seed)
    half = round(WINDOW_METRES / 2 / raw.resolution)
    padded = np.pad(raw.inflated().costs, half, constant_values=UNKNOWN)
    for row, col in _drive(raw, count, STRIDE_METRES, seed).tolist():
        cells = padded[row : row + 2 * half, col : col + 2 * half]
        yield _scene(_placed(raw, cells, row - half, col - half), (half, half), random)


def _drive(raw, count, stride, seed):
    """The robot's cells, `stride` metres apart on its way between random places."""
    costmap = raw.inflated()
    planner, route = Planner(costmap), np.empty((0, 2), int)
    every = max(round(stride / raw.resolution), 1)
    stops = [start for start, _ in random_pairs(costmap, 200, seed)]
    while len(route) < count * every:
        route = np.concatenate([route, planner.plan(stops.pop(), stops[-1]).cells])
    return route[::every][:count]


def _placed(raw, cells, top, left):
    return Costmap(cells, raw.resolution, (*raw.to_world(left, top), raw.origin[2]))


def _scene(costmap, robot, random):
    """The robot stands on the nearest cell of the largest region, and so do its three goals."""
    passable = (costmap.costs < INSCRIBED).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(passable, connectivity=4)
    region = labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    cells = cv2.findNonZero(region.view(np.uint8)).reshape(-1, 2)[:, ::-1]
    if not region[tuple(robot)]:
        robot = cells[np.abs(cells - robot).sum(axis=1).argmin()]
    goals = cells[random.integers(len(cells), size=3)].tolist()
    return Scene(costmap, tuple(map(int, robot)), list(map(tuple, goals)))
