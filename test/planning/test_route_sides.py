"""Whether two routes pass an obstacle on different sides, against the angle that they sweep."""

import numpy as np
from grids import random_cell

from astar_planner import Costmap, Planner
from astar_planner.options import PlannerOptions
from astar_planner.planning.cache.snapshot import Snapshot
from astar_planner.planning.legs.route_sides import other_way


def test_routes_differ_if_their_loop_winds_round_a_blocked_cell():
    answers = []
    for seed in range(150):
        random = np.random.default_rng(seed)
        costs = np.zeros((30, 40), np.uint8)
        costs[random.integers(1, 29, 6), random.integers(3, 37, 6)] = random.integers(253, 256, 6)
        costmap = Costmap(costs, 1.0)
        start, goal = costmap.centre(15, 0), costmap.centre(15, 39)
        planner = Planner(costmap, unknown="forbid")
        via = costmap.centre(*random_cell(random, costs == 0))
        earlier = planner.plan_through(start, [via, goal]).cells
        best = planner.plan(start, goal).cells

        loop = np.concatenate([earlier, best[::-1]])
        offsets = loop[None] - np.argwhere(costs)[:, None]
        angles = np.unwrap(np.arctan2(offsets[..., 0], offsets[..., 1]))
        expected = (np.rint((angles[:, -1] - angles[:, 0]) / (2 * np.pi)) % 2).any()
        terrain = Snapshot(costmap, PlannerOptions(unknown="forbid")).terrain
        assert (other_way(terrain, earlier, best, 2) is not None) == expected
        answers.append(expected)
    assert 0.2 < np.mean(answers) < 0.8
