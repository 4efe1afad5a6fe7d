"""Slow, plain statements of what the maps package must compute."""

import math

import numpy as np
from scipy.ndimage import distance_transform_edt


def random_costs(rng, most=90):
    """Free space with scattered walls, a solid block, unknown cells and graded costs."""
    shape = rng.integers(1, most, 2)
    walls = rng.choice([0, 0.002, 0.02, 0.4])
    costs = rng.choice([0, 254, 255, 120], shape, p=[0.9 - walls, walls, 0.05, 0.05])
    row, col = rng.integers(shape)
    costs[row : row + rng.integers(12), col : col + rng.integers(12)] = 254
    return costs.astype(np.uint8)


def nav2_inflation(costs, resolution, robot_radius, inflation_radius, cost_scaling_factor):
    if not (costs == 254).any():
        return costs
    cells = distance_transform_edt(costs != 254)
    decay = np.exp(-cost_scaling_factor * np.maximum(cells * resolution - robot_radius, 0))
    added = np.where(cells <= math.ceil(inflation_radius / resolution), (252 * decay), 0)
    added = np.where(cells * resolution <= robot_radius, 253, added).astype(np.uint8)
    return np.where((costs == 255) & (added == 253), added, np.maximum(costs, added))
