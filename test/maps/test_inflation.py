import numpy as np
import pytest
from maps.oracles import nav2_inflation, random_costs

from astar_planner.errors import MapError, OptionError
from astar_planner.maps import Costmap


def ray(resolution=0.05, **options):
    """The costs at 0, 1, 2... cells from a wall."""
    return Costmap([[254] + [0] * 40], resolution).inflated(**options).costs[0].tolist()


def test_nav2_check_values():
    costs = ray(robot_radius=0.2255)
    assert costs[:9] == [254, 253, 253, 253, 253, 234, 201, 173, 149]
    assert (costs[11], costs[14], costs[15]) == (95, 60, 0)


@pytest.mark.parametrize("seed", range(150))
def test_equals_an_exact_distance_transform(seed):
    rng = np.random.default_rng(seed)
    costs = random_costs(rng, most=rng.choice([4, 90, 300]))
    resolution = rng.uniform(0.02, 0.2)
    options = {
        "robot_radius": rng.uniform(0, 0.6),
        "inflation_radius": rng.uniform(0, rng.choice([0.3, 1.5, 100])),
        "cost_scaling_factor": rng.choice([0, 0.5, 3, 10, 1000]),
    }
    inflated = Costmap(costs, resolution).inflated(**options)
    np.testing.assert_array_equal(inflated.costs, nav2_inflation(costs, resolution, **options))


@pytest.mark.parametrize("inflation_radius", [0, 0.1])
def test_the_whole_disc_is_blocked_whatever_the_inflation_radius(inflation_radius):
    assert ray(robot_radius=0.52, inflation_radius=inflation_radius)[1:12] == [253] * 10 + [0]


def test_zero_radii_change_nothing():
    assert ray(robot_radius=0, inflation_radius=0) == [254] + [0] * 40


@pytest.mark.parametrize("resolution", [0.05, float(np.float32(0.05))])
def test_a_float32_resolution_moves_no_boundary(resolution):
    costs = ray(resolution, robot_radius=0.2, inflation_radius=0.55)
    assert costs.count(253) == 4
    assert costs.index(0) == 12


def test_options_are_checked():
    with pytest.raises(OptionError, match="robot_radius must be a number from 0 to 100"):
        ray(robot_radius=float("nan"))
    with pytest.raises(OptionError, match="the options are robot_radius"):
        ray(radius=1)


def test_a_reach_past_the_limit_is_refused():
    with pytest.raises(MapError, match="32,000 cells"):
        Costmap(np.zeros((40_000, 1), np.uint8), 0.001).inflated(inflation_radius=39)


@pytest.mark.parametrize("name", ["depot", "warehouse"])
def test_reproduces_a_running_nav2(shared, name):
    costmap = Costmap.load(shared / f"maps/ros/nav2_{name}/{name}.yaml")
    recorded = np.load(shared / f"nav2-runs/nav2_{name}.npz")["costs"]
    assert (costmap.inflated(robot_radius=0.2255).costs == recorded).mean() >= 0.999


@pytest.mark.parametrize("seed", range(40))
def test_around_unknown_is_as_if_unknown_cells_and_all_beyond_the_edge_were_walls(seed):
    rng = np.random.default_rng(seed)
    costs = random_costs(rng, most=rng.choice([4, 90]))
    if seed % 2:
        costs[costs == 255] = 0
    radii = rng.uniform(0, [0.6, 2, 5])
    walled = np.pad(np.minimum(costs, 254), 1, constant_values=254)
    options = dict(
        zip(["robot_radius", "inflation_radius", "cost_scaling_factor"], radii, strict=True)
    )
    inflated = Costmap(costs).inflated(**options, inflate_around_unknown=True)
    np.testing.assert_array_equal(inflated.costs, nav2_inflation(walled, 0.05, *radii)[1:-1, 1:-1])
