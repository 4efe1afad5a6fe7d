import math

import numpy as np
import pytest
from outlines import Walls, star

from astar_planner import Costmap
from astar_planner.maps import LETHAL
from astar_planner.robot.obstacles import Obstacles
from astar_planner.robot.outline import Outline


def scattered(random):
    """Specks and slabs that cross the seams between tiles, on a map whose cells are 1 m."""
    costs = np.where(random.random((100, 140)) < 0.002, LETHAL, 0).astype(np.uint8)
    for row, col, height, width in random.integers(0, (100, 140, 25, 25), (5, 4)):
        costs[row : row + height, col : col + width] = LETHAL
    costs[random.random(costs.shape) < 0.01] = random.choice([253, 255])
    return costs


def along(pose, length, turn):
    shares = np.linspace(0, 1, 200)
    chords, bearings = (
        length * shares * np.sinc(turn * shares / math.tau),
        pose[2] + turn * shares / 2,
    )
    x, y = pose[0] + chords * np.cos(bearings), pose[1] + chords * np.sin(bearings)
    return np.column_stack([x, y, pose[2] + turn * shares])


@pytest.mark.parametrize("seed", range(12))
def test_poses_and_sweeps_agree_with_shapely(seed):
    random = np.random.default_rng(seed)
    costs, points = scattered(random), star(random, 2, 9)
    walls = Walls(Costmap(costs, 1.0, (1, 1)))
    obstacles = Obstacles(np.pad(costs, 1, constant_values=LETHAL), False, False, 200)
    outline = Outline(points, 0)
    poses = random.uniform(0, (142, 102, math.tau), (200, 3))
    fits = outline.fitting(obstacles, poses)
    assert np.array_equal(fits, walls.overlaps(points, poses) == 0)

    verdicts = []
    for pose, kind in zip(poses[fits][:30], random.integers(0, 3, 30), strict=True):
        length, turn = random.uniform(-1, 1, 2) * (30 * (kind != 0), 2 * (kind != 1))
        verdicts.append(outline.sweeps_clear(obstacles, tuple(pose), length, turn))
        assert verdicts[-1] == (not walls.touches(points, along(pose, length, turn)))
    assert any(verdicts) and not all(verdicts)


def test_corners_that_run_exactly_between_cells_still_hit_a_wall():
    costs = np.zeros((40, 80), np.uint8)
    costs[:, 60] = LETHAL
    outline = Outline([(8, 5), (-8, 5), (-8, -5), (8, -5)], 0)
    assert not outline.sweeps_clear(Obstacles(costs, False, False, 200), (20, 20, 0), 35, 0)


def test_a_body_may_slide_along_a_wall_but_not_into_a_post_of_its_own_width():
    costs = np.zeros((40, 80), np.uint8)
    costs[[14, 25]] = costs[15:25, 60] = LETHAL
    obstacles = Obstacles(costs, False, False, 200)
    outline = Outline([(8, 5), (-8, 5), (-8, -5), (8, -5)], -1e-7)
    assert outline.sweeps_clear(obstacles, (20, 20, 0), 32, 0)
    assert not outline.sweeps_clear(obstacles, (20, 20, 0), 32.01, 0)
