"""Grids that are updated block by block, in memory that is used again."""

import numpy as np
import pytest
from grids import random_box, random_costs
from scipy import ndimage

from astar_planner.maps import changed_window
from astar_planner.search.grid.padded import PaddedGrid
from astar_planner.search.grid.terrain import Terrain
from astar_planner.search.grid.weights import cell_weights


def planes_of(grid):
    """The layout's arrays, read from its memory: three by row, one by column, and the openness."""
    height, width = grid.cells.shape
    tiles = -(-height // 8), -(-width // 64) * 8
    start = (height * width + 512) // 64 * 64
    sizes = [height * tiles[1]] * 3 + [width * -(-height // 64) * 8, tiles[0] * tiles[1]]
    *by_row, by_col, openness, _ = np.split(grid.layout.memory[start:], np.cumsum(sizes))

    def bits(plane, rows, cols):
        return np.unpackbits(plane.reshape(rows, -1), axis=1, bitorder="little")[:, :cols] > 0

    by_row = [bits(plane, height, width) for plane in by_row]
    return *by_row, bits(by_col, width, height).T, openness.reshape(tiles)


def check(grid, costs):
    cells = np.pad(costs, 1, constant_values=254)
    known, unknown, stops, stops_by_col, openness = planes_of(grid)
    np.testing.assert_array_equal(grid.cells, cells)
    np.testing.assert_array_equal(known, cells < 253)
    np.testing.assert_array_equal(unknown, cells == 255)
    rough = ndimage.maximum_filter(cells, 3) != ndimage.minimum_filter(cells, 3)
    np.testing.assert_array_equal(stops[cells != 254], rough[cells != 254])
    np.testing.assert_array_equal(stops, stops_by_col)
    assert grid.has_unknown == (costs == 255).any()
    assert min(grid.layout.least, 253) == min(costs.min(), 253)

    spare = 8 * np.array(openness.shape) - stops.shape
    tiles = np.pad(stops, [(0, spare[0]), (0, spare[1])], constant_values=True)
    flat = ~tiles.reshape(openness.shape[0], 8, -1, 8).any(axis=(1, 3))
    furthest = ndimage.distance_transform_cdt(np.pad(flat, 1))[1:-1, 1:-1]
    np.testing.assert_array_equal(openness, np.minimum(furthest, 16))

    expected, count = ndimage.label(costs < 253)
    sizes, seeds = Terrain(grid, cell_weights(2), 8).regions.by_size()
    assert len(sizes) == count == len(set(expected[tuple(seeds.T)]))
    assert (np.bincount(expected.ravel())[expected[tuple(seeds.T)]] == sizes).all()


@pytest.mark.parametrize("seed", range(12))
def test_every_version_stays_right_for_as_long_as_it_is_held(seed):
    random = np.random.default_rng(seed)
    costs = random_costs(random, 200) if seed > 1 else np.zeros((700, 318 + seed), np.uint8)
    held = [(PaddedGrid(costs), costs)]
    for _ in range(25):
        grid, before = held[random.integers(len(held))]
        costs = before.copy()
        for _ in range(random.integers(3)):
            costs[random_box(random, costs.shape, random.choice([2, 40]))] = random.choice(
                [0, 0, 70, 253, 254, 255]
            )
        window = changed_window(before, costs) if random.random() < 0.5 else None
        grid, cheaper = grid.updated(costs, window, 253)
        lower = np.minimum(costs, 253) < np.minimum(before, 253)
        assert cheaper == ndimage.find_objects(lower.astype(int))
        held = [*held[-random.integers(1, 4) :], (grid, costs)]
        check(*held[0])
        check(grid, costs)


def test_memory_is_used_again_but_not_while_a_view_of_it_lives():
    costs = np.zeros((50, 50), np.uint8)
    grid = PaddedGrid(costs)
    view, layouts = grid.costs[:5], []
    for cost in range(1, 9):
        grid, _ = grid.updated(costs + cost, None, 253)
        layouts.append(grid.layout)
    assert len(set(map(id, layouts))) == 2
    assert not view.any()


def test_an_update_builds_on_the_spare_layout():
    costs = np.zeros((50, 150), np.uint8)
    grid = PaddedGrid(costs)
    grid.lay_out_spare(costs)
    [spare] = grid._spares
    changed = costs.copy()
    changed[20, 100] = 254
    later, _ = grid.updated(changed, None, 253)
    assert later.layout is spare
    check(later, changed)
    check(grid, costs)
