"""How smooth, cheap and clear the paths are."""

import math

import cv2
import numpy as np
import pytest
from grids import clearances, room
from path_measures import cells_under, chord_turns, cost_of, turns, zigzags
from scipy import ndimage

from astar_planner import Costmap, Planner

WIDE = {"inflation_radius": 1.75, "cost_scaling_factor": 2.58}
INFLATIONS = pytest.mark.parametrize("inflation", [{}, WIDE], ids=["default", "wide"])


def corridor(degrees, width=1.2, resolution=0.05):
    """A straight corridor through the middle of a map of 10 m, and two points on its axis."""
    along = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    y, x = (np.indices((round(10 / resolution),) * 2) + 0.5) * resolution - 5
    costs = np.where(np.abs(y * along[0] - x * along[1]) > width / 2, 254, 0).astype(np.uint8)
    return Costmap(costs, resolution), 5 - 4 * along, 5 + 4 * along


@INFLATIONS
@pytest.mark.parametrize("degrees", [4, 10, 25, 33, 45, 71])
@pytest.mark.parametrize("connectivity", [4, 8])
def test_a_straight_corridor_gives_a_straight_path(degrees, inflation, connectivity):
    costmap, start, goal = corridor(degrees)
    poses = (
        Planner(costmap.inflated(**inflation), connectivity=connectivity).plan(start, goal).poses
    )
    assert np.abs(turns(poses)).max() < 2
    assert chord_turns(poses).sum() < 20


def offices(seed, resolution):
    """12 m of rooms with doors and furniture, lying askew as on a SLAM map."""
    random = np.random.default_rng(seed)
    plan = np.zeros((1200, 1200), np.uint8)  # In centimetres.
    for view in (plan, plan.T):
        for wall in (300, 600, 900):
            view[wall : wall + 15] = 255
            for door in random.integers(30, 170, 4) + np.arange(0, 1200, 300):
                view[wall : wall + 15, door : door + 100] = 0
    for x, y in random.integers(0, 1200, (12, 2)).tolist():
        cv2.circle(plan, (x, y), 15, 255, -1)
    askew = cv2.warpAffine(
        plan, cv2.getRotationMatrix2D((600, 600), 10 + 17 * seed, 1), (1200, 1200)
    )
    walls = cv2.resize(askew, (round(12 / resolution),) * 2, interpolation=cv2.INTER_AREA) > 60
    return Costmap(np.where(walls, 254, 0).astype(np.uint8), resolution)


def plans_on(costmap, count):
    random, planner = np.random.default_rng(5), Planner(costmap)
    labels, _ = ndimage.label(costmap.costs < 253)
    cells = np.argwhere(labels == 1 + np.bincount(labels.ravel())[1:].argmax())
    pairs = random.choice(cells, (count, 2))
    return [planner.plan(costmap.centre(*a), costmap.centre(*b)) for a, b in pairs]


def assert_smooth(plans):
    assert np.mean([zigzags(plan.poses) for plan in plans]) <= 0.02
    assert np.mean([chord_turns(plan.poses).max(initial=0) for plan in plans]) <= 15


@INFLATIONS
@pytest.mark.parametrize("resolution", [0.02, 0.05, 0.1])
def test_paths_through_offices_are_smooth_cheap_and_clear(resolution, inflation):
    plans = []
    for seed in range(2):
        costmap = offices(seed, resolution).inflated(**inflation)
        clearance = clearances(costmap.costs)
        for plan in plans_on(costmap, 25):
            assert cost_of(costmap, plan.poses, 10) <= 1.02 * plan.cost
            route = min(clearance[tuple(plan.cells.T)].min(), 0.7 / resolution)
            assert clearance[cells_under(costmap, plan.poses)].min() >= route - 1.2
            plans.append(plan)
    assert_smooth(plans)


def test_a_corner_without_inflation_uses_the_room_that_it_has():
    costmap = room(200, 200, [np.s_[:100, :100]], inflate=False)
    poses = Planner(costmap).plan((0.5, 5.2), (5.2, 0.5)).poses
    assert chord_turns(poses).max() < 90 / 3


@INFLATIONS
@pytest.mark.parametrize(
    "name",
    [
        "aws_hospital/hospital.yaml",
        "aws_small_house/map.yaml",
        "fetch_office/3_1_16_localization.yaml",
        "willow_garage/willow-2010-02-18-0.10.yaml",
    ],
)
@pytest.mark.filterwarnings("ignore::astar_planner.errors.MapWarning")
def test_paths_on_real_maps_are_smooth(shared, name, inflation):
    assert_smooth(plans_on(Costmap.load(shared / "maps/ros" / name).inflated(**inflation), 100))


def test_the_valley_in_the_small_house_has_no_staircase(shared):
    costmap = Costmap.load(shared / "maps/ros/aws_small_house/map.yaml").inflated()
    poses = Planner(costmap).plan((4.975, 1.075), (8.525, 0.475)).poses
    assert np.abs(turns(poses)).max() < 8
    assert not zigzags(poses)


@pytest.mark.parametrize("name", ["nav2_depot", "nav2_warehouse"])
def test_paths_beat_those_of_nav2(shared, name):
    run = np.load(shared / "nav2-runs" / f"{name}.npz")
    costmap = Costmap(run["costs"], float(run["resolution"]), tuple(run["origin"]))
    planner, clearance = Planner(costmap), clearances(costmap.costs)
    others = ["navfn_dijkstra", "navfn_astar", "smac2d", "thetastar"]
    figures = []
    for index, pair in enumerate(run["pairs"]):
        paths = [planner.plan(pair[:2], pair[2:]).poses]
        paths += [run.get(f"{other}_{index}", []) for other in others]
        if all(map(len, paths)):
            figures.append(
                [
                    (
                        cost_of(costmap, path, 8),
                        chord_turns(path).sum(),
                        clearance[cells_under(costmap, path)].min(),
                    )
                    for path in paths
                ]
            )
    costs, turning, least = np.mean(figures, axis=0).T
    assert costs.argmin() == turning.argmin() == 0
    assert least[0] >= least[1] - 1


@pytest.mark.parametrize(
    ("resolution", "width", "inflation"),
    [
        (0.05, 1.45, {}),
        (0.1, 1.4, {}),
        (0.1, 1.1, {"inflation_radius": 1.75, "cost_scaling_factor": 10}),
    ],
    ids=["a ribbon of free cells", "a coarse ribbon", "steep banks"],
)
def test_a_narrow_valley_leaves_no_staircase(resolution, width, inflation):
    y, x = (np.indices((round(8 / resolution),) * 2) + 0.5) * resolution - 4
    for angle in np.radians(range(5, 46, 5)):
        along = np.array([np.cos(angle), np.sin(angle)])
        walls = np.abs(y * along[0] - x * along[1]) > width / 2
        planner = Planner(Costmap(254 * walls, resolution).inflated(**inflation))
        assert not zigzags(planner.plan(4 - 3 * along, 4 + 3 * along).poses)
