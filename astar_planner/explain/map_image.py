"""A costmap's colours, which pictures and the replay page share."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from astar_planner.maps import INSCRIBED, LETHAL, UNKNOWN, Costmap
from astar_planner.maps.keepout import forbidden_cells
from astar_planner.maps.windows import Window

Colour = tuple[int, int, int]

MAP_COLOURS: dict[str, Colour] = {
    "free": (253, 253, 251),
    "costly": (205, 217, 232),
    "inscribed": (172, 187, 208),
    "wall": (38, 45, 58),
    "unknown": (222, 221, 216),
    "keepout": (226, 150, 165),
}


def map_image(costmap: Costmap, window: Window, shrink: int = 1) -> Image.Image:
    """A palette image, top row first, with a pixel for every `shrink` by `shrink` cells."""
    # Adding one wraps unknown to the lowest value, so a maximum keeps even the thinnest wall.
    indices = _shrunk(costmap.costs[window] + np.uint8(1), shrink)
    palette = np.linspace(MAP_COLOURS["free"], MAP_COLOURS["costly"], 256)
    palette[[INSCRIBED, LETHAL, UNKNOWN]] = [
        MAP_COLOURS[name] for name in ("inscribed", "wall", "unknown")
    ]
    palette = np.roll(palette, 1, axis=0)
    if (zones := keepout_cells(costmap, window)) is not None:
        # A palette has no 257th colour, so zones take that of cost 1, which looks free anyway.
        indices[indices == 2] = 1
        indices[_shrunk(zones.view(np.uint8), shrink) > 0] = 2
        palette[2] = MAP_COLOURS["keepout"]
    image = Image.fromarray(np.ascontiguousarray(indices[::-1]))
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image


def keepout_cells(costmap: Costmap, window: Window) -> NDArray[np.bool_] | None:
    """The cells that only a keepout mask makes lethal, or None if there is no mask."""
    if (beneath := costmap.without_keepout) is None:
        return None
    return forbidden_cells(costmap.costs[window], beneath.costs[window])


def _shrunk(values: Any, shrink: int) -> Any:
    """The highest value in each block of `shrink` by `shrink` cells."""
    if shrink == 1:
        return values
    block = np.ones((shrink, shrink), np.uint8)
    return cv2.dilate(values, block, anchor=(0, 0))[::shrink, ::shrink]
