import cv2
import numpy as np
import pytest
from maps.oracles import random_costs

from astar_planner.maps import Costmap

BARE = {"robot_radius": 0, "inflation_radius": 0}
ROOM = Costmap(np.zeros((30, 30), np.uint8), 0.1)


def square(costmap, row, col):
    u, v = np.array([0, 1, 1, 0]) + col, np.array([0, 0, 1, 1]) + row
    return np.column_stack(costmap.to_world(u, v)).astype(np.float32)


@pytest.mark.parametrize("seed", range(25))
def test_blocks_the_cells_that_a_zone_overlaps(seed):
    rng = np.random.default_rng(seed)
    costmap = Costmap(np.zeros((12, 14), np.uint8), 1, (0, 0, rng.choice([0, 0.4])))
    origin = (*rng.uniform(-1, 9, 2), rng.choice([0, rng.uniform(-4, 4)]))
    mask = Costmap(254 * (rng.random((6, 7)) < 0.2), rng.choice([0.3, 1, 2.3]), origin)
    blocked = costmap.with_keepout(mask, **BARE).costs == 254
    zones = [square(mask, *cell) for cell in np.argwhere(mask.costs)]
    for cell in np.ndindex(costmap.shape):
        overlap = max(cv2.intersectConvexConvex(square(costmap, *cell), z)[0] for z in zones)
        assert overlap > 0 if blocked[cell] else overlap < 0.01 * min(mask.resolution, 1) ** 2


def test_a_thin_line_of_a_finer_mask_is_kept():
    cells = np.zeros((300, 300), np.uint8)
    cells[:, 101] = 254
    costs = ROOM.with_keepout(Costmap(cells, 0.01), **BARE).costs
    assert (costs[:, 10] == 254).all() and np.count_nonzero(costs) == 30


def test_rounded_geometry_does_not_widen_a_zone():
    cells = np.zeros((3, 9000), np.uint8)
    cells[1, -5] = 254
    mask = Costmap(cells, np.float32(0.05), np.float32([-15.1, -25.3, 0]))
    costmap = Costmap(0 * cells, 0.05, (-15.1, -25.3, 0))
    np.testing.assert_array_equal(costmap.with_keepout(mask, **BARE).costs, cells)


def test_a_mask_never_frees_a_cell():
    costmap = Costmap([[0, 255, 254, 9, 255, 0, 255]])
    mask = Costmap([[255, 0, 0, 100, 100, 254, 254]])
    assert costmap.with_keepout(mask, **BARE).costs.tolist() == [[0, 255, 254, 100, 255, 254, 254]]


def test_a_mask_far_away_changes_nothing():
    assert not ROOM.with_keepout(Costmap([[254]], 1, (-1e9, 1e9, 2))).costs.any()


@pytest.mark.parametrize("seed", range(10))
def test_zones_are_inflated_like_walls_in_either_order(seed):
    rng = np.random.default_rng(seed)
    costmap = Costmap(random_costs(rng))
    mask = Costmap(254 * (rng.random(costmap.shape) < 0.003))
    as_walls = Costmap(np.where(mask.costs, mask.costs, costmap.costs)).inflated()
    for result in (
        costmap.inflated().with_keepout(mask),
        costmap.with_keepout(mask).inflated(),
        costmap.with_keepout(mask, **BARE).inflated(),
    ):
        np.testing.assert_array_equal(result.costs, as_walls.costs)
        np.testing.assert_array_equal(result.without_keepout.costs, costmap.inflated().costs)


def test_zones_add_up_and_outlive_a_patch():
    first, second = Costmap([[254]], 0.1), Costmap([[254]], 0.1, (1, 0, 0))
    both = ROOM.with_keepout(first, **BARE).with_keepout(second, **BARE)
    assert both.without_keepout is ROOM and ROOM.without_keepout is None
    patched = both.patched(0, 0, [[5] * 11])
    assert patched.costs[0, :11].tolist() == [254] + [5] * 9 + [254]
    assert patched.without_keepout.costs[0, :11].tolist() == [5] * 11
