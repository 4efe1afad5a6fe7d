"""PNG and the other images that Pillow reads."""

from __future__ import annotations

import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from astar_planner.errors import MapError
from astar_planner.maps.costs import Grid, check_size
from astar_planner.maps.files.pgm import as_bytes

_STRIP_PIXELS = 1 << 20
_PILLOW_LIMIT = threading.Lock()

Flags = NDArray[np.bool_]


def read_with_pillow(path: Path) -> tuple[Grid, Flags | None]:
    # Pillow's own size limit, a global, is lower than ours.
    with _PILLOW_LIMIT:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            with Image.open(path) as image:
                check_size(image.height, image.width)
                _scale_transparent_grey(image)
                return _decoded(image)
        except Image.UnidentifiedImageError as error:
            raise MapError("it is empty, damaged or of an unknown format") from error
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _scale_transparent_grey(image: ImageFile.ImageFile) -> None:
    """Pillow scales a 2- or 4-bit PNG's pixels to 8 bits, but not its transparent level."""
    if image.format == "PNG" and image.mode == "L" and "transparency" in image.info:
        white = {"L;2": 3, "L;4": 15}.get(str(image.tile[0][3]), 255)
        if image.info["transparency"] <= white:
            image.info["transparency"] *= 255 // white


def _decoded(image: Image.Image) -> tuple[Grid, Flags | None]:
    """Convert a strip at a time, so that the decoded image is the only large temporary."""
    width, height = image.size
    grey = np.empty((height, width), np.uint8)
    transparent = np.zeros((height, width), bool)
    step = max(_STRIP_PIXELS // width, 1)
    for top in range(0, height, step):
        strip = image.crop((0, top, width, min(top + step, height)))
        grey[top : top + step], transparent[top : top + step] = _grey_and_transparent(strip)
    return grey, transparent if transparent.any() else None


def _grey_and_transparent(image: Image.Image) -> tuple[Grid, Flags]:
    if image.mode == "F":
        raise MapError("its pixels must be whole numbers, not floating point")
    # Pillow's `convert` would clip 16-bit grey to white, and its older versions drop transparency.
    if image.mode == "L" or image.mode.startswith("I"):
        levels = np.asarray(image).astype(np.uint16)
        white = 255 if image.mode == "L" else 65535
        return as_bytes(levels, white), levels == image.info.get("transparency", -1)
    is_grey = image.mode == "LA"
    pixels = np.asarray(image if is_grey else image.convert("RGBA"))
    return pixels[..., 0] if is_grey else _luma(pixels), pixels[..., -1] < 255


def _luma(pixels: Grid) -> Grid:
    """Rec. 601 rounded to 16 bits and cut to 8 as in map_server, for colours near a threshold."""
    red, green, blue = (pixels[..., channel].astype(np.uint32) for channel in range(3))
    return (((299 * red + 587 * green + 114 * blue) * 257 + 500) // 257_000).astype(np.uint8)
