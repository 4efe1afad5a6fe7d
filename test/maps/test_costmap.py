import math

import numpy as np
import pytest

from astar_planner.errors import MapError, OptionError
from astar_planner.maps import (
    Costmap,
    changed_window,
    costs_from_occupancy,
    costs_from_scaled,
    occupancy_from_costs,
)

EMPTY = np.zeros((4, 6), np.uint8)


def test_cannot_be_changed():
    cells = EMPTY.copy()
    costmap = Costmap(cells)
    cells[0, 0] = 254
    assert not costmap.costs.any()
    for each in (costmap, costmap.inflated(), costmap.patched(0, 0, [[1]])):
        with pytest.raises(ValueError, match="read-only"):
            each.costs[0, 0] = 1
    with pytest.raises(AttributeError):
        costmap.resolution = 1


@pytest.mark.parametrize("convert", [np.asfortranarray, np.float32, np.int64, np.ndarray.tolist])
def test_takes_any_array_of_whole_costs(convert):
    cells = np.array([[0, 1, 2], [253, 254, 255]], np.uint8)
    costs = Costmap(convert(cells)).costs
    assert costs.flags.c_contiguous and costs.dtype == np.uint8
    np.testing.assert_array_equal(costs, cells)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "2-D"),
        (([[]],), "from 1 to 200,000,000 cells"),
        ((np.broadcast_to(0, (20_000, 20_000)),), "from 1 to 200,000,000 cells"),
        (([[-1]],), "from 0 to 255, not -1"),
        (([[256]],), "from 0 to 255, not 256"),
        (([[0.5]],), "from 0 to 255, not 0.5"),
        (([[math.nan]],), "from 0 to 255, not nan"),
        (([[True]],), "not bool"),
        ((EMPTY, 0), "resolution must be a number from"),
        ((EMPTY, math.inf), "resolution"),
        ((EMPTY, None), "resolution"),
        ((EMPTY, 1, (0, math.nan, 0)), "origin"),
        ((EMPTY, 1, (0, 0, 0, 1)), "origin"),
        ((EMPTY, 1, 0), "origin"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(MapError, match=message):
        Costmap(*arguments)


def test_edges():
    costmap = Costmap(EMPTY, 0.5, (1, 2, 0))
    assert costmap.cell_at(1, 2) == (0, 0)
    assert costmap.cell_at(4 - 1e-9, 4 - 1e-9) == (3, 5)
    for outside in [(1 - 0.15, 3), (2, 2 - 0.15), (4, 3), (2, 4), (math.nan, 3), (math.inf, 3)]:
        assert costmap.cell_at(*outside) is None


def test_yaw_turns_the_grid_about_its_origin():
    costmap = Costmap(EMPTY, 0.5, (1, 2, math.pi / 2))
    assert costmap.centre(0, 5) == pytest.approx((0.75, 4.75))
    assert costmap.cell_at(0.75, 4.75) == (0, 5)
    u, v = np.random.default_rng(0).uniform(-9, 9, (2, 20))
    np.testing.assert_allclose(costmap.to_grid(*costmap.to_world(u, v)), (u, v))


def test_same_geometry_ignores_only_the_costs():
    costmap = Costmap(EMPTY)
    assert costmap.same_geometry(Costmap(EMPTY + 1))
    for other in (Costmap(EMPTY.T), Costmap(EMPTY, 0.1), Costmap(EMPTY, origin=(0, 0, 1))):
        assert not costmap.same_geometry(other)


def test_patched_replaces_a_rectangle_of_a_copy():
    costmap = Costmap(EMPTY)
    patched = costmap.patched(3, 4, [[7, 8]])
    assert patched.costs[3, 4:].tolist() == [7, 8] and patched.costs.sum() == 15
    assert not costmap.costs.any()


@pytest.mark.parametrize("corner", [(-1, 0), (0, -2), (4, 0), (0, 5), (0.5, 0)])
def test_a_patch_must_fit(corner):
    with pytest.raises(MapError, match="does not fit the map of 6 x 4"):
        Costmap(EMPTY).patched(*corner, [[7, 8]])


@pytest.mark.parametrize("seed", range(30))
def test_changed_window_is_the_bounding_box(seed):
    rng = np.random.default_rng(seed)
    old = rng.integers(0, 256, rng.integers(1, 40, 2), np.uint8)
    new = old.copy()
    assert changed_window(old, new) is None
    rows, cols = rng.integers(old.shape, size=(rng.integers(1, 5), 2)).T
    new[rows, cols] ^= 1
    box = slice(rows.min(), rows.max() + 1), slice(cols.min(), cols.max() + 1)
    assert changed_window(old, new) == box


def test_occupancy_is_a_wall_from_the_threshold_up():
    values = np.array([-1, 0, 13, 64, 65, 70, 100, 127, -2], np.int8)
    assert costs_from_occupancy(values).tolist() == [255, 0, 50, 250] + [254] * 5
    assert costs_from_occupancy(np.array([[70, 99, 100]]), 100).tolist() == [[177, 251, 254]]
    with pytest.raises(OptionError, match="from 1 to 100"):
        costs_from_occupancy(values, 0)


def test_costs_scale_as_nav2_publishes_them():
    costs = np.array([0, 1, 4, 128, 251, 252, 253, 254, 255], np.uint8)
    assert occupancy_from_costs(costs).tolist() == [0, 1, 2, 50, 97, 98, 99, 100, -1]


def test_a_scaled_value_reads_as_the_lowest_cost_behind_it():
    scaled = occupancy_from_costs(np.arange(256, dtype=np.uint8))
    assert costs_from_scaled(scaled).tolist() == [scaled.tolist().index(each) for each in scaled]
