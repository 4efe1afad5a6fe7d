"""Measures of any planner's path that share no code with ours. Angles are in degrees."""

import numpy as np
from grids import along, weights_of


def on_grid(costmap, poses):
    """Continuous (row, col) positions."""
    return np.column_stack(costmap.to_grid(poses[:, 0], poses[:, 1])[::-1])


def cells_under(costmap, poses, per_step=10):
    """An index of the cells that the path runs over."""
    return tuple(along(costmap, poses, per_step)[0].astype(int).T)


def cost_of(costmap, poses, per_step=40):
    places, lengths = along(costmap, poses, per_step)
    costs = np.minimum(costmap.costs[tuple(places.astype(int).T)], 252)
    return lengths @ weights_of(costs) * costmap.resolution


def step_lengths(poses):
    return np.hypot(*np.diff(poses[:, :2], axis=0).T)


def turns(points):
    """The signed turn at each inner point."""
    dx, dy = np.diff(points[:, :2], axis=0).T
    return np.degrees(np.diff(np.unwrap(np.arctan2(dy, dx))))


def chord_turns(poses, chord=0.1):
    """The size of each turn between chords of this many metres."""
    travelled = np.append(0, step_lengths(poses).cumsum())
    marks = np.arange(0, travelled[-1], chord)
    points = np.column_stack([np.interp(marks, travelled, poses[:, axis]) for axis in (0, 1)])
    return np.abs(turns(points))


def zigzags(poses):
    """Whether consecutive poses turn opposite ways, each by over 5 degrees."""
    each = turns(poses)
    return bool((((each[1:] > 5) & (each[:-1] < -5)) | ((each[1:] < -5) & (each[:-1] > 5))).any())


def margin_from(blocked, costmap, poses):
    """The least distance in cells, along either axis, from the path to a blocked cell's square."""
    places = along(costmap, poses, 20)[0]
    return (np.abs(places[:, None] - np.argwhere(blocked) - 0.5).max(axis=2) - 0.5).min()
