import math

import cv2
import numpy as np
import pytest
from maps.oracles import random_costs
from PIL import Image

from astar_planner import MapError, Planner
from astar_planner.maps import Costmap, costs_from_mask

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
    assert costmap.with_keepout(mask, **BARE).costs.tolist() == [[0, 255, 254, 109, 255, 254, 254]]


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


@pytest.mark.parametrize("threshold", [30, 65, 100])
def test_only_100_is_a_wall_whether_the_mask_is_a_file_or_a_message(tmp_path, threshold):
    values = np.array([[0, 1, 50, 64, 65, 80, 99, 100, 255]], np.uint8)
    Image.fromarray(values).save(tmp_path / "mask.png")
    fields = "resolution: 0.1, origin: [0, 0, 0], negate: 0, free_thresh: 0, occupied_thresh: 1"
    (tmp_path / "mask.yaml").write_text(f"{{image: mask.png, mode: raw, {fields}}}")
    from_file = Costmap.load(tmp_path / "mask.yaml", threshold)
    from_message = Costmap(costs_from_mask(values.view(np.int8)), 0.1)
    for mask in from_file, from_file.transformed(0, 0, 0), from_message:
        costs = ROOM.with_keepout(mask, **BARE).costs
        assert costs[0, :9].tolist() == [0, 3, 127, 163, 165, 203, 251, 254, 0]


def test_mask_costs_add_to_inflation_in_either_order_and_never_block():
    costmap, mask = Costmap([[254] + [0] * 20]), Costmap([[100] * 21])
    inflation = costmap.inflated().costs.astype(int)
    expected = np.where(inflation < 253, np.minimum(inflation + 100, 252), inflation)
    for result in costmap.inflated().with_keepout(mask), costmap.with_keepout(mask).inflated():
        np.testing.assert_array_equal(result.costs, expected)


def test_a_preferred_lane_gives_no_clearance_back():
    cells = np.zeros((80, 120), np.uint8)
    cells[:30, 60] = 254
    costmap = Costmap(cells).inflated()
    off_the_lane = costmap.with_keepout(Costmap(costs_from_mask([[40]]), 10))

    def clearance(costmap):
        route = Planner(costmap).plan((0.5, 0.5), (5.5, 0.5)).cells
        return np.hypot(*(route - (29, 60)).T).min()

    assert clearance(off_the_lane) >= clearance(costmap) - 1


def test_a_mask_in_another_frame():
    # The frame lies at (2, 1) and is turned left, so its point (x, y) is at (2 - y, 1 + x).
    mask = Costmap([[254, 0, 254]], 0.1, (0.5, 0.3, 0)).transformed(2, 1, math.pi / 2)
    blocked = np.argwhere(ROOM.with_keepout(mask, **BARE).costs)
    assert blocked.tolist() == [[15, 16], [17, 16]]
    with pytest.raises(MapError, match="origin must be"):
        mask.transformed(0, 0, math.inf)


def test_a_transformed_costmap_keeps_its_zones():
    moved = ROOM.with_keepout(Costmap([[254]], 0.1), **BARE).transformed(5, 0, 0)
    assert moved.origin == moved.without_keepout.origin == (5, 0, 0)
    assert moved.patched(0, 0, [[0]]).costs[0, 0] == 254


def test_a_mask_does_not_inflate_the_edge_of_a_map_that_comes_inflated():
    assert not ROOM.with_keepout(Costmap([[0]]), inflate_around_unknown=True).costs.any()
