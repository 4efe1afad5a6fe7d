"""The maps and queries that every benchmark shares."""

from pathlib import Path

import cv2
import numpy as np

from astar_planner import Costmap
from astar_planner.maps import INSCRIBED, LETHAL


def load_maps(paths):
    """(name, uninflated costmap) for each file, or for generated maps if there are none."""
    if not paths:
        return [("generated_hall", hall(600, 400)), ("generated_offices", offices(1500, 1500))]
    return [(_name(Path(path)), Costmap.load(path)) for path in paths]


def _name(path):
    return path.stem if path.suffix == ".map" else path.resolve().parent.name


def hall(width, height, seed=1):
    """A walled floor strewn with round and square obstacles."""
    random = np.random.default_rng(seed)
    costs = np.zeros((height, width), np.uint8)
    cv2.rectangle(costs, (0, 0), (width - 1, height - 1), LETHAL, 2)
    for _ in range(width * height // 8000):
        x, y, size = (int(random.integers(*span)) for span in ((width,), (height,), (4, 22)))
        if random.random() < 0.5:
            cv2.circle(costs, (x, y), size, LETHAL, -1)
        else:
            cv2.rectangle(costs, (x, y), (x + 2 * size, y + size), LETHAL, -1)
    return Costmap(costs)


def offices(width, height, room=150, door=24, seed=1):
    """A lattice of rooms with a door in most walls, lying askew as a SLAM map would."""
    random = np.random.default_rng(seed)
    costs = np.zeros((height, width), np.uint8)
    for view in (costs, costs.T):
        for line in range(0, view.shape[0], room):
            view[line : line + 3] = LETHAL
            for begin in range(0, view.shape[1], room):
                if random.random() < 0.75:
                    gap = begin + random.integers(10, room - door - 10)
                    view[line : line + 3, gap : gap + door] = 0
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 17, 1)
    return Costmap(cv2.warpAffine(costs, turn, (width, height), flags=cv2.INTER_NEAREST))


def random_pairs(costmap, count, seed=1):
    """Seeded (start, goal) cell centres, uniform over the largest connected known region."""
    passable = (costmap.costs < INSCRIBED).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(passable, connectivity=4)
    cells = np.flatnonzero(labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
    rows, cols = np.divmod(np.random.default_rng(seed).choice(cells, 2 * count), costmap.shape[1])
    points = [
        costmap.centre(row, col) for row, col in zip(rows.tolist(), cols.tolist(), strict=True)
    ]
    return list(zip(points[::2], points[1::2], strict=True))
