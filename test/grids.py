"""Random grids, and judges of routes and paths that share no code with the planner."""

import math

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from astar_planner import Costmap


def random_costs(random, largest=60):
    """Flat ground, plateaus, noise, inflation, walls and unknown patches, in varying mixes."""
    shape = tuple(random.integers(1 if random.random() < 0.1 else 12, largest, 2))
    costs = np.full(shape, random.choice([0, 0, 0, 90, 252]), np.uint8)
    for _ in range(random.integers(0, 10)):
        costs[random_box(random, shape)] = random.choice([254, 254, 253, 255, 1, 60, 130, 252])
    if random.random() < 0.4:
        box = random_box(random, shape, largest)
        costs[box] = random.integers(0, 253, costs[box].shape)
    costs[random.random(shape) < random.choice([0, 0, 0.01, 0.1, 0.25])] = 254
    if random.random() < 0.4:
        costs = Costmap(costs).inflated(robot_radius=0.05, inflation_radius=0.25).costs.copy()
    costs[tuple(random.integers(0, shape))] = costs.min() % 253
    return costs


def random_box(random, shape, largest=14):
    corner = random.integers(0, shape)
    return tuple(map(slice, corner, corner + random.integers(1, largest, 2)))


def random_cell(random, mask):
    cells = np.argwhere(mask)
    return tuple(cells[random.integers(len(cells))].tolist())


def weights_of(costs, cost_weight=2.0, cross=False):
    weights = np.where(costs < 253, 1 + cost_weight * (costs / 252), np.inf)
    return np.where(cross & (costs == 255), 1 + cost_weight, weights)


def true_costs(weights, source, connectivity=8):
    """Every cell's cost from `source`, in cells, by SciPy."""
    padded = np.pad(weights, 1, constant_values=np.inf)
    index = np.pad(np.arange(weights.size).reshape(weights.shape), 1)

    def moved(array, down, right):
        return np.roll(array, (-down, -right), (0, 1))[1:-1, 1:-1]

    edges = []
    for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)][: connectivity // 2]:
        cost = math.hypot(down, right) * (weights + moved(padded, down, right)) / 2
        legal = np.isfinite(cost + moved(padded, down, 0) + moved(padded, 0, right))
        edges.append((cost[legal], moved(index, 0, 0)[legal], moved(index, down, right)[legal]))
    cost, tails, heads = map(np.concatenate, zip(*edges, strict=True))
    graph = sparse.csr_matrix((cost, (tails, heads)), (weights.size, weights.size))
    first = np.ravel_multi_index(source, weights.shape)
    return dijkstra(graph, directed=False, indices=first).reshape(weights.shape)


def cost_of_route(weights, cells, connectivity=8):
    """The route's cost in cells, once every step has been found legal."""
    a, b = cells[:-1], cells[1:]
    lengths = np.hypot(*(b - a).T)
    assert ((lengths >= 1) & (lengths < (1.5 if connectivity == 8 else 1.1))).all()
    assert (cells >= 0).all()
    assert np.isfinite(weights[a[:, 0], b[:, 1]] + weights[b[:, 0], a[:, 1]]).all()
    return lengths @ (weights[tuple(a.T)] + weights[tuple(b.T)]) / 2


def along(costmap, poses, per_step=40):
    """Dense (row, col) positions along the path, and the length in cells that each stands for."""
    points = np.column_stack(costmap.to_grid(poses[:, 0], poses[:, 1])[::-1])
    steps = np.diff(points, axis=0)
    shares = (np.arange(per_step) + 0.5) / per_step
    dense = points[:-1, None] + shares[:, None] * steps[:, None]
    return dense.reshape(-1, 2), np.repeat(np.hypot(*steps.T) / per_step, per_step)


def touches(blocked, costmap, poses):
    """Whether the path meets the closed square of any blocked cell, by separating axes."""
    points = np.column_stack(costmap.to_grid(poses[:, 0], poses[:, 1])[::-1])
    centres = np.argwhere(blocked) + 0.5
    for a, b in zip(points[:-1], points[1:], strict=True):  # noqa: RUF007
        half, offsets = (b - a) / 2, centres - (a + b) / 2
        across = np.abs(offsets[:, 0] * half[1] - offsets[:, 1] * half[0])
        overlap = (np.abs(offsets) <= 0.5 + np.abs(half)).all(axis=1)
        if (overlap & (across <= np.abs(half).sum() / 2)).any():
            return True
    return False


def clearances(costs):
    """Each cell's distance in cells to the nearest lethal one."""
    return ndimage.distance_transform_edt(costs != 254)


def room(rows=80, cols=120, walls=(), inflate=True, **geometry):
    """An open floor of 5 cm cells with lethal boxes, each given as a NumPy index."""
    costs = np.zeros((rows, cols), np.uint8)
    for wall in walls:
        costs[wall] = 254
    costmap = Costmap(costs, **geometry)
    return costmap.inflated() if inflate else costmap
