"""What a reader finds in a map file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from astar_planner.maps.costs import Grid


class MapContents(NamedTuple):
    costs: Grid
    resolution: float = 1.0
    origin: Sequence[float] = (0.0, 0.0, 0.0)
    mask_costs: Grid | None = None
    """The cells as a keepout mask, where that can differ from `costs`."""
    warning: str = ""
