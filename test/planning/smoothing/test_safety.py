"""What a smoothed path never touches."""

import math

import numpy as np
import pytest
from grids import clearances, random_cell, random_costs, room, touches
from path_measures import (
    cells_under,
    chord_turns,
    margin_from,
    on_grid,
    step_lengths,
    turns,
)
from scipy import ndimage

from astar_planner import Costmap, Planner, PlannerCancelled, PlanningError
from astar_planner.maps import LayeredMap
from astar_planner.options import InflationOptions, PlannerOptions
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.smoothing.ground import Ground
from astar_planner.planning.smoothing.poses import route_poses


def as_ros_sends_it(costmap):
    """An OccupancyGrid's resolution is a float32."""
    return Costmap(costmap.costs, float(np.float32(costmap.resolution)), costmap.origin)


@pytest.mark.parametrize("yaw", [0, 0.3, math.pi / 2, 2.0, -3.1])
@pytest.mark.parametrize("x", [4.0, 4.01, 4.5, 4.999])
def test_the_margin_holds_between_a_wall_and_a_pillar(x, yaw):
    costs = np.zeros((60, 9), np.uint8)
    costs[:, 5] = costs[30, 3] = 254
    costmap = Costmap(costs, 1.0, (0, 0, yaw))
    planner = Planner(costmap)
    poses = planner.plan(costmap.to_world(x, 5.5), costmap.to_world(x, 55.5)).poses
    assert margin_from(costs == 254, costmap, poses[20:-20]) > 0.44
    assert not touches(costs == 254, costmap, poses)
    assert planner.blocked_poses(poses) == planner.blocked_poses(poses.astype(np.float32)) == []


def awkward_requests(seed):
    """Ends on the sides and corners of any cells, blocked or not, of turned and distant maps."""
    random = np.random.default_rng(seed)
    origin = (*random.uniform(-40, 40, 2), random.choice([0, math.pi / 2, random.uniform(-3, 3)]))
    costmap = Costmap(random_costs(random), random.choice([0.03, 0.05, 0.1, 1.0]), origin)
    unknown = random.choice(["forbid", "last_resort", "cross"])
    planner = Planner(costmap, unknown=str(unknown), connectivity=4 if seed % 5 == 0 else 8)
    for _ in range(8):
        cells = np.array([random_cell(random, costmap.costs != 254) for _ in range(2)], float)
        if random.random() < 0.3:
            cells[1, seed % 2] = cells[0, seed % 2]
        offsets = random.choice([-0.5 + 1e-7, 0.5 - 1e-7, 0, random.uniform(-0.5, 0.5)], (2, 2))
        try:
            yield planner, planner.plan(*(costmap.centre(*cell) for cell in cells + offsets))
        except PlanningError:
            continue


def test_every_plan_is_valid_also_after_rounding_to_float32():
    plans = escapes = 0
    for seed in [*range(200), 1286, 1652]:  # The last two leave pockets by winding ways.
        for planner, plan in awkward_requests(seed):
            plans, escapes = plans + 1, escapes + plan.escaped
            assert planner.blocked_poses(plan.poses) == []
            assert (step_lengths(plan.poses) <= planner.costmap.resolution).all()
            # The two ends are the caller's, and may themselves be rounded into the next cell.
            rounded = plan.poses.astype(np.float32).astype(float)
            cells = on_grid(as_ros_sends_it(planner.costmap), rounded[1:-1])
            assert ((cells >= 0) & (cells < planner.costmap.shape)).all()
            costs = planner.costmap.costs[tuple(cells.astype(int).T)]
            assert 254 not in costs
            assert plan.escaped or 253 not in costs
            assert planner.options.unknown != "forbid" or 255 not in costs
    assert plans > 1000
    assert escapes > 50


@pytest.mark.parametrize("density", [0.1, 0.25])
def test_a_twentieth_of_a_cell_is_kept_among_dense_pillars(density):
    random = np.random.default_rng(0)
    costmap = Costmap(254 * (random.random((30, 30)) < density), 1.0)
    labels, _ = ndimage.label(costmap.costs == 0)
    floor = labels == 1 + np.bincount(labels.ravel())[1:].argmax()
    planner = Planner(costmap)
    for _ in range(40):
        poses = planner.plan(*(costmap.centre(*random_cell(random, floor)) for _ in range(2))).poses
        assert len(poses) == 1 or margin_from(costmap.costs == 254, costmap, poses) >= 0.05


def test_a_path_through_speckled_unknown_space_does_not_weave():
    sharpest = []
    for seed in range(30):
        costs = room(60, 120).costs.copy()
        costs[:, 40:80][np.random.default_rng(seed).random((60, 40)) < 0.9] = 255
        plan = Planner(Costmap(costs)).plan((0.5, 1.5), (5.5, 1.5))
        assert plan.crosses_unknown
        sharpest.append(np.abs(turns(plan.poses)).max())
    assert np.mean(sharpest) < 30


def test_slipping_between_two_unknown_cells_is_crossing_unknown_space():
    costmap = Costmap(255 * np.eye(20, dtype=np.uint8)[::-1])
    plan = Planner(costmap, unknown="cross").plan(costmap.centre(2, 2), costmap.centre(17, 17))
    assert 255 not in costmap.costs[tuple(plan.cells.T)]
    assert plan.crosses_unknown


def scattered_zones(seed, cost):
    """An inflated floor with a few walls, and discs and boxes of `cost` that add to it."""
    random = np.random.default_rng(seed)
    walls = [np.s_[r : r + 3, c : c + 25] for r, c in random.integers(0, 120, (3, 2))]
    costs = room(120, 120, walls).costs.astype(int)
    rows, cols = np.indices(costs.shape)
    zones = np.zeros(costs.shape, bool)
    for row, col, size in zip(*random.integers(10, 110, (2, 8)), range(3, 11), strict=True):
        zones |= np.linalg.norm([rows - row, cols - col], (2, np.inf)[size % 2], axis=0) <= size
    zones &= costs < 253
    costs[zones] = cost if cost == 255 else np.minimum(costs[zones] + cost, 252)
    return random, Costmap(costs.astype(np.uint8)), zones


@pytest.mark.parametrize(
    ("cost", "unknown"), [(165, "forbid"), (250, "forbid"), (255, "last_resort"), (255, "cross")]
)
def test_a_path_stays_out_of_the_zones_that_its_route_avoids(cost, unknown):
    avoided = 0
    for seed in range(25):
        random, costmap, zones = scattered_zones(seed, cost)
        planner, costs = Planner(costmap, unknown=unknown), costmap.costs
        for _ in range(6):
            ends = [costmap.centre(*random_cell(random, costmap.costs == 0)) for _ in range(2)]
            plan = planner.plan(*ends)
            rows, cols = plan.cells.T
            beside = np.minimum(costs[rows[1:], cols[:-1]], costs[rows[:-1], cols[1:]])
            own = np.maximum(costs[rows[1:], cols[1:]], costs[rows[:-1], cols[:-1]])
            # A diagonal step between two dearer cells passes through a gap of no width.
            if not (zones[rows, cols].any() or (beside > own).any()):
                avoided += 1
                assert not zones[cells_under(costmap, plan.poses)].any()
                assert not plan.crosses_unknown
    assert avoided > 100


def test_an_escape_is_one_even_curve_that_never_nears_a_wall():
    sharpest = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        walls = [
            np.s_[r : r + h, c : c + w]
            for r, c, h, w in random.integers(1, (90, 90, 20, 20), (5, 4))
        ]
        costmap = room(100, 100, walls)
        planner, clearance = Planner(costmap), clearances(costmap.costs)
        goal = costmap.centre(*random_cell(random, costmap.costs == 0))
        for _ in range(5):
            cell = random_cell(random, costmap.costs == 253)
            try:
                plan = planner.plan(costmap.centre(*cell + random.uniform(-0.5, 0.5, 2)), goal)
            except PlanningError:
                continue
            assert planner.blocked_poses(plan.poses) == []
            lengths = step_lengths(plan.poses)
            assert lengths.min() > 0.9 * lengths.max()
            places = on_grid(costmap, plan.poses)
            assert clearance[tuple(places.astype(int).T)].min() >= clearance[cell]
            # Between cell centres, clearance is known to a small part of a cell.
            exact = ndimage.map_coordinates(clearance, places.T - 0.5, order=1, mode="nearest")
            leaving = exact[: (exact < 4.4).argmin() + 1]
            assert (leaving > np.maximum.accumulate(leaving) - 0.25).all()
            sharpest.append(np.abs(turns(plan.poses[:20])).max(initial=0))
    assert len(sharpest) > 150
    assert np.mean(sharpest) < 12
    assert max(sharpest) < 45


def test_an_escape_that_is_out_of_the_band_stays_out_and_is_never_left_unsmoothed():
    escapes = dips = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        costmap = Costmap(254 * (random.random((80, 80)) < 0.004)).inflated()
        planner = Planner(costmap)
        for _ in range(20):
            cells = [
                random_cell(random, which) for which in (costmap.costs == 253, costmap.costs < 99)
            ]
            try:
                plan = planner.plan(
                    *(costmap.centre(*cell + random.uniform(-0.5, 0.5, 2)) for cell in cells)
                )
            except PlanningError:
                continue
            on_route = costmap.costs[tuple(plan.cells.T)] == 253
            if on_route[on_route.argmin() :].any() or len(plan.poses) < 10:
                continue  # It leaves by way of a pocket.
            escapes += 1
            in_band = costmap.costs[cells_under(costmap, plan.poses)] == 253
            dips += in_band[in_band.argmin() :].any()
            assert np.median(step_lengths(plan.poses)) > 0.85 * costmap.resolution
    assert escapes > 500
    assert dips <= 2  # Some corners leave no other curve.


def test_an_escape_from_a_keepout_zone_is_smooth_and_keeps_off_the_wall_inside():
    mask = np.zeros((120, 160), np.uint8)
    mask[20:100, 30:110] = 254
    layers = LayeredMap(InflationOptions(), inflate=True)
    layers.set_map(room(120, 160, [np.s_[55:75, 40:42]], inflate=False))
    layers.set_keepout(Costmap(mask))
    planner = Planner(layers.costmap)
    plan = planner.plan((2.62, 3.13), (7.5, 0.5))
    assert plan.escaped
    assert planner.blocked_poses(plan.poses) == []
    assert not touches(layers.costmap.without_keepout.costs >= 253, layers.costmap, plan.poses)
    assert chord_turns(plan.poses).max() < 30
    assert np.ptp(step_lengths(plan.poses)) < 0.002


def test_an_escape_passes_between_forbidden_unknown_cells():
    costs = room(60, 60, [np.s_[:, 10]]).costs.copy()
    costs[29, 11:16] = costs[31, 11:16] = 255
    costmap = Costmap(costs)
    planner = Planner(costmap, unknown="forbid")
    plan = planner.plan(costmap.centre(30, 11), costmap.centre(55, 25))
    assert plan.escaped
    assert not touches(costs >= 254, costmap, plan.poses)


def test_the_escape_in_the_small_house_has_no_hairpin(shared):
    costmap = Costmap.load(shared / "maps/ros/aws_small_house/map.yaml").inflated()
    plan = Planner(costmap).plan((-8.216, 2.451), (-0.906, -0.627))
    assert plan.escaped
    assert np.abs(turns(plan.poses)).max() < 25
    assert np.ptp(step_lengths(plan.poses)) < 0.002


def serpentine(lanes, length):
    """A costmap with a route that runs along every one of its lanes."""
    costs = np.zeros((8 * lanes, length), np.uint8)
    costs[7::16, :-8] = costs[15::16, 8:] = 254
    costmap = Costmap(costs)
    ends = costmap.centre(3, 3), costmap.centre(8 * lanes - 4, length // 2)
    return costmap, ends, Planner(costmap, smooth=False).plan(*ends).cells


def test_a_long_route_polls_in_proportion_to_its_length_and_can_be_cancelled():
    def polls_on(lanes, poll=lambda: None):
        costmap, ends, cells = serpentine(lanes, 500)
        calls = []
        terrain = Snapshot(costmap, PlannerOptions()).terrain
        route_poses(Ground(terrain, lambda: calls.append(poll())), cells, *ends, costmap, True)
        return len(calls)

    def cancel():
        raise PlannerCancelled("stop")

    # Polls come at a fixed amount of work, so their number measures it.
    few, many = polls_on(50), polls_on(200)
    assert 3 <= few < many <= 4 * (few + 1)
    with pytest.raises(PlannerCancelled):
        polls_on(50, cancel)
