from dataclasses import asdict

import numpy as np
import pytest
from maps.oracles import random_costs

from astar_planner.errors import MapError
from astar_planner.maps import Costmap, LayeredMap
from astar_planner.options import InflationOptions


@pytest.mark.parametrize("seed", range(20))
def test_any_history_equals_a_fresh_start(seed):
    rng = np.random.default_rng(seed)
    options, inflate, mask = (
        InflationOptions(inflate_around_unknown=seed % 2 > 0),
        seed % 3 > 0,
        None,
    )
    source = Costmap(random_costs(rng, 200))
    layered = LayeredMap(options, inflate)
    layered.set_map(source)
    results = []
    for step in rng.choice(5, 30, p=[0.5, 0.2, 0.1, 0.1, 0.1]):
        row, col = rng.integers(source.shape)
        patch = random_costs(rng, 15)[: source.shape[0] - row, : source.shape[1] - col]
        if step == 0:
            source = source.patched(row, col, patch)
            layered.patch(row, col, patch)
        elif step in (1, 2):
            same_size = step == 1
            source = source.patched(row, col, patch) if same_size else Costmap(random_costs(rng))
            layered.set_map(source)
        elif step == 3:
            mask = Costmap(patch, 0.08, (1, 1, 0.3)) if rng.random() < 0.8 else None
            layered.set_keepout(mask)
        else:
            options = InflationOptions(*rng.uniform(0, [0.5, 2, 5]), rng.random() < 0.5)
            layered.configure(options)
        beneath = source.inflated(**asdict(options)) if inflate else source
        expected = beneath.with_keepout(mask, **asdict(options)) if mask else beneath
        results.append((layered.costmap, expected))
    # Compared at the end, because a later change must not reach into an earlier result.
    for result, expected in results:
        assert result.same_geometry(expected)
        np.testing.assert_array_equal(result.costs, expected.costs)
        if expected.without_keepout:
            assert np.array_equal(result.without_keepout.costs, expected.without_keepout.costs)
        else:
            assert result.without_keepout is None


def test_a_mask_may_arrive_before_the_map_but_a_patch_may_not():
    layered = LayeredMap(InflationOptions(), True)
    layered.set_keepout(Costmap([[254]]))
    with pytest.raises(MapError, match="none yet"):
        layered.patch(0, 0, [[0]])
    assert layered.costmap is None
    layered.set_map(Costmap([[0, 0]]))
    assert layered.costmap.costs.tolist() == [[254, 253]]


def test_repeats_and_refusals_leave_the_same_costmap():
    cells = np.zeros((40_000, 1), np.uint8)
    layered = LayeredMap(InflationOptions(), True)
    layered.set_map(Costmap(cells, 0.001))
    before = layered.costmap
    with pytest.raises(MapError, match="does not fit"):
        layered.patch(0, 0, [[254, 254]])
    with pytest.raises(MapError, match="at most"):
        layered.configure(InflationOptions(inflation_radius=39))
    layered.set_map(Costmap(cells, 0.001))
    layered.patch(0, 0, [[0]])
    layered.configure(InflationOptions())
    layered.set_keepout(None)
    assert layered.costmap is before
