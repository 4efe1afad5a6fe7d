"""The demo's forklift, and the bay that it backs into."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from astar_planner.polygons import polygon_text

MAP = Path(__file__).with_name("loading_bays.yaml")
START = (1.8, 2.0, 0.0)
GOAL = (12.95, 9.9, -math.pi / 2)  # Facing out of the empty bay

# The left side, from tail to nose: the body, then one fork.
_LEFT = [(-0.65, 0.5), (0.65, 0.5), (0.65, 0.35), (1.5, 0.35), (1.5, 0.2), (0.65, 0.2)]
FOOTPRINT = polygon_text([*_LEFT, *((x, -y) for x, y in reversed(_LEFT))])
PLANNER_PARAMETERS: dict[str, Any] = {
    "footprint": FOOTPRINT,
    "minimum_turning_radius": 1.5,
    "allow_reversing": True,
    "inflation_radius": 1.2,
}
ROBOT_PARAMETERS: dict[str, Any] = {
    "map": str(MAP),
    "footprint": FOOTPRINT,
    **dict(zip(("start_x", "start_y", "start_yaw"), START, strict=True)),
}
