"""An independent judge of paths for robots with an outline, built on Shapely."""

import numpy as np
import shapely

from astar_planner import Costmap, Planner
from astar_planner.maps import INSCRIBED, LETHAL
from astar_planner.polygons import checked_polygon, inscribed_radius

BOX = ((0.6, 0.25), (0.6, -0.25), (-0.6, -0.25), (-0.6, 0.25))
CAR = {"minimum_turning_radius": 1.0, "allow_reversing": True}


def wrapped(angles):
    return (np.asarray(angles) + np.pi) % (2 * np.pi) - np.pi


def bodies(footprint, poses):
    x, y, yaw = np.asarray(poses, float).reshape(-1, 3).T[:, :, None]
    ahead, left = np.asarray(footprint, float).T
    cos, sin = np.cos(yaw), np.sin(yaw)
    corners = [x + ahead * cos - left * sin, y + ahead * sin + left * cos]
    return shapely.polygons(np.stack(corners, -1))


def between(poses, parts):
    """The poses, with each step cut into equal parts."""
    steps = np.diff(poses, axis=0)
    steps[:, 2] = wrapped(steps[:, 2])
    shares = np.arange(parts)[:, None] / parts
    return np.vstack([(poses[:-1, None] + steps[:, None] * shares).reshape(-1, 3), poses[-1:]])


class Walls:
    """A costmap's lethal squares, merged into one rectangle for each run in a row."""

    def __init__(self, costmap):
        edges = np.diff(np.pad(costmap.costs == LETHAL, ((0, 0), (1, 1))).astype(np.int8))
        (rows, left), (_, right) = np.nonzero(edges > 0), np.nonzero(edges < 0)
        corners = (left, rows), (right, rows), (right, rows + 1), (left, rows + 1)
        rings = np.array([costmap.to_world(*corner) for corner in corners]).transpose(2, 0, 1)
        self.runs = shapely.polygons(rings)
        self.tree = shapely.STRtree(self.runs)

    def touches(self, footprint, poses):
        return self.tree.query(bodies(footprint, poses), "intersects").size > 0

    def overlaps(self, footprint, poses):
        """The area in square metres by which the body overlaps lethal cells at each pose."""
        shapes = bodies(footprint, poses)
        body, run = self.tree.query(shapes, "intersects")
        areas = shapely.area(shapely.intersection(shapes[body], self.runs[run]))
        return np.bincount(body, areas, len(shapes))


def faults(planner, footprint, plan, walls=None):
    """The rules for a robot with a heading that a plan breaks, in words."""
    costmap, options, poses = planner.costmap, planner.options, plan.poses
    steps, turns = np.diff(poses[:, :2], axis=0), wrapped(np.diff(poses[:, 2]))
    lengths = np.hypot(*steps.T)
    moving = lengths > 1e-9
    course = poses[:-1, 2] + turns / 2 + np.pi * plan.reversing[:-1]
    slides = wrapped(np.arctan2(steps[:, 1], steps[:, 0]) - course)
    fine = between(poses, 4)
    cols, rows = np.array(costmap.to_grid(fine[:, 0], fine[:, 1]), int)
    barred = np.isin(costmap.costs[rows, cols], (INSCRIBED, LETHAL))
    areas = (walls or Walls(costmap)).overlaps(footprint, fine) if footprint else 0 * rows
    overlapping = areas > 1e-9
    deepens = False
    if plan.escaped:
        clear = 4 * int((barred | overlapping)[::4].argmin())
        deepens = (np.diff(areas[: clear + 1 : 4]) > 1e-4).any()
        barred[:clear] = overlapping[:clear] = False
    chords = 2 * options.minimum_turning_radius * np.abs(np.sin(turns / 2))
    broken = {
        "overlaps a lethal cell": overlapping.any(),
        "deepens the overlap at its start": deepens,
        "takes the centre into a barred cell": barred.any(),
        "slides": (np.abs(slides[moving]) > 0.05).any(),
        "turns too tightly": (chords > lengths * 1.0001 + 1e-6).any(),
        "spins too fast": (np.abs(turns) > 0.2).any(),
        "leaves a gap": (lengths > 1.5 * costmap.resolution).any(),
        "reverses": plan.reversing.any() and not options.allow_reversing,
    }
    return [rule for rule, is_broken in broken.items() if is_broken]


def star(random, least, most):
    """A random simple polygon round the origin, often concave, listed either way round."""
    count = random.integers(4, 9)
    angles = (np.arange(count) + random.uniform(0, 0.8, count)) * 2 * np.pi / count
    radii = random.uniform(least, most, count)
    points = list(zip(radii * np.cos(angles), radii * np.sin(angles), strict=True))
    return points[:: random.choice([1, -1])]


def floor(width, height, *walls):
    """Costs for a walled floor of 5 cm cells. Each wall is (left, bottom, right, top) in metres."""
    costs = np.zeros((round(height * 20), round(width * 20)), np.uint8)
    costs[[0, -1]] = costs[:, [0, -1]] = LETHAL
    for left, bottom, right, top in np.rint(np.multiply(walls, 20)).astype(int):
        costs[bottom:top, left:right] = LETHAL
    return costs


def inflated(costs, footprint=BOX, origin=(0, 0, 0)):
    radius = inscribed_radius(tuple(footprint))
    return Costmap(costs, origin=origin).inflated(robot_radius=radius)


def planner_on(costs, footprint=BOX, **options):
    return Planner(inflated(costs, footprint), footprint=footprint, **options)


def driven(planner, start, goal, **keywords):
    """A plan that has been checked against every rule."""
    plan = planner.plan(start, goal, **keywords)
    assert not faults(planner, checked_polygon(planner.options.footprint), plan)
    assert tuple(plan.poses[0, : len(start)]) == tuple(start)
    if not plan.goal_offset:
        exact = len(goal) if planner.options.goal_heading == "exact" else 2
        assert tuple(plan.poses[-1, :exact]) == tuple(goal[:exact])
    return plan


def gear_changes(plan):
    moving = np.diff(plan.poses[:, :2], axis=0).any(axis=1)
    return np.count_nonzero(np.diff(plan.reversing[:-1][moving]))
