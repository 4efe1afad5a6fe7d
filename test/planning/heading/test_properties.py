"""Random outlines on random maps, judged by Shapely."""

import math

import numpy as np
import pytest
from outlines import Walls, driven, floor, inflated, star

from astar_planner import Costmap, GoalOccupied, NoValidPath, Planner, StartOccupied
from astar_planner.maps import MAX_PASSABLE

STEERINGS = [(0, False), (0, True), (0.3, False), (0.7, True)]


def scene(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(0, (9, 7), (12, 2))
    costs = floor(9, 7, *np.hstack([corners, corners + random.uniform(0.05, 1, (12, 2))]))
    footprint, origin = star(random, 0.15, 0.6), random.uniform(-3, 3, 3)
    # Safety must not rest on the inflation.
    costmap = inflated(costs, footprint, origin) if seed % 3 else Costmap(costs, origin=origin)
    radius, reverses = STEERINGS[seed % 4]
    planner = Planner(
        costmap,
        footprint=footprint,
        minimum_turning_radius=radius,
        allow_reversing=reverses,
        goal_heading=["exact", "exact", "exact", "either", "any"][seed % 5],
    )
    x, y = costmap.to_world(*random.uniform(10, (170, 130), (12, 2)).T)
    return planner, footprint, np.column_stack([x, y, random.uniform(-math.pi, math.pi, 12)])


@pytest.mark.parametrize("seed", range(20))
def test_every_plan_keeps_the_rules(seed):
    planner, footprint, poses = scene(seed)
    costmap, plans = planner.costmap, 0
    overlaps = Walls(costmap).overlaps(footprint, poses) > 0
    barred = np.array([costmap.costs[costmap.cell_at(x, y)] > MAX_PASSABLE for x, y, _ in poses])
    assert [bool(planner.blocked_poses([pose])) for pose in poses] == list(overlaps | barred)
    for index in range(0, len(poses), 2):
        start, goal = poses[index : index + 2]
        try:
            plan = driven(planner, start, goal)
        except (GoalOccupied, NoValidPath, StartOccupied):
            continue
        plans += 1
        assert plan.escaped == (overlaps | barred)[index]
        assert plan.goal_offset <= planner.options.tolerance + 1e-9
        assert planner.blocked_poses(plan.poses) == []

        steps = np.hypot(*np.diff(plan.poses[:, :2], axis=0).T)
        costs = np.array([costmap.costs[costmap.cell_at(x, y)] for x, y, _ in plan.poses])
        weights = 1 + 2 * (costs.clip(0, MAX_PASSABLE) / MAX_PASSABLE)
        assert plan.length == pytest.approx(steps.sum())
        assert plan.cost == pytest.approx(steps @ (weights[1:] + weights[:-1]) / 2, rel=2e-3)
        disc = Planner(costmap).plan(start, plan.poses[-1])
        assert plan.bound == pytest.approx(max(plan.cost / disc.cost, 1), rel=0.01)
    assert plans
