"""Map images, as the 8-bit grey levels that map_server sees."""

from __future__ import annotations

import re
import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from astar_planner.errors import MapError
from astar_planner.maps.costs import Grid, check_size

_COMMENT = rb"#[^\r\n]*"
_PGM_HEADER = re.compile(rb"P([25])" + rb"(?:\s|%b[\r\n])+(\d+)" % _COMMENT * 3 + rb"\s")
_MAX_HEADER_BYTES = 1 << 16
_STRIP_PIXELS = 1 << 20
_PILLOW_LIMIT = threading.Lock()

Mask = NDArray[np.bool_]


def read_image(path: Path) -> tuple[Grid, Mask | None]:
    """Each pixel's grey level, top row first, and which pixels are not fully opaque, if any."""
    try:
        with path.open("rb") as file:
            header = _PGM_HEADER.match(file.read(_MAX_HEADER_BYTES))
        return (_read_pgm(path, header), None) if header else _read_with_pillow(path)
    except Image.UnidentifiedImageError as error:
        raise MapError(f"image {path} is empty, damaged or of an unknown format") from error
    except (OSError, MapError) as error:
        raise MapError(f"image {path}: {error}") from error
    except Exception as error:
        # Pillow's decoders fail on damaged files with almost any error, MemoryError included.
        raise MapError(f"image {path} is damaged: {error!r}") from error


def _read_pgm(path: Path, header: re.Match[bytes]) -> Grid:
    """Pillow reads ASCII and odd depths a pixel at a time in Python, and before 9.2 not at all."""
    kind, width, height, white = map(int, header.groups())
    check_size(height, width)
    if not 0 < white < 1 << 16:
        raise MapError(f"its maximum grey must be from 1 to 65535, not {white}")
    count = width * height
    if kind == 5:
        levels = np.fromfile(path, "u1" if white < 256 else ">u2", count, offset=header.end())
    else:
        text = re.sub(_COMMENT, b"", path.read_bytes()[header.end() :])
        if text.translate(None, b"0123456789 \t\r\n"):
            raise MapError("its pixels must be whole numbers")
        levels = np.fromstring(text.strip(), np.uint32, sep=" ")[:count]
    if levels.size < count:
        raise MapError(f"it is truncated, with {levels.size:,} of {count:,} pixels")
    if levels.max() > white:
        raise MapError(f"it has a pixel of {levels.max()}, above its maximum grey of {white}")
    return _as_bytes(levels, white).reshape(height, width)


def _read_with_pillow(path: Path) -> tuple[Grid, Mask | None]:
    # Pillow's own size limit, a global, is lower than ours.
    with _PILLOW_LIMIT:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            with Image.open(path) as image:
                check_size(image.height, image.width)
                _scale_transparent_grey(image)
                return _decoded(image)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _scale_transparent_grey(image: ImageFile.ImageFile) -> None:
    """Pillow scales a 2- or 4-bit PNG's pixels to 8 bits, but not its transparent level."""
    if image.format == "PNG" and image.mode == "L" and "transparency" in image.info:
        white = {"L;2": 3, "L;4": 15}.get(str(image.tile[0][3]), 255)
        if image.info["transparency"] <= white:
            image.info["transparency"] *= 255 // white


def _decoded(image: Image.Image) -> tuple[Grid, Mask | None]:
    """Convert a strip at a time, so that the decoded image is the only large temporary."""
    width, height = image.size
    grey = np.empty((height, width), np.uint8)
    transparent = np.zeros((height, width), bool)
    step = max(_STRIP_PIXELS // width, 1)
    for top in range(0, height, step):
        strip = image.crop((0, top, width, min(top + step, height)))
        grey[top : top + step], transparent[top : top + step] = _grey_and_transparent(strip)
    return grey, transparent if transparent.any() else None


def _grey_and_transparent(image: Image.Image) -> tuple[Grid, Mask]:
    if image.mode == "F":
        raise MapError("its pixels must be whole numbers, not floating point")
    # Pillow's `convert` would clip 16-bit grey to white, and its older versions drop transparency.
    if image.mode == "L" or image.mode.startswith("I"):
        levels = np.asarray(image).astype(np.uint16)
        white = 255 if image.mode == "L" else 65535
        return _as_bytes(levels, white), levels == image.info.get("transparency", -1)
    is_grey = image.mode == "LA"
    pixels = np.asarray(image if is_grey else image.convert("RGBA"))
    return pixels[..., 0] if is_grey else _luma(pixels), pixels[..., -1] < 255


def _luma(pixels: Grid) -> Grid:
    """Rec. 601 rounded to 16 bits and cut to 8 as in map_server, for colours near a threshold."""
    red, green, blue = (pixels[..., channel].astype(np.uint32) for channel in range(3))
    return (((299 * red + 587 * green + 114 * blue) * 257 + 500) // 257_000).astype(np.uint8)


def _as_bytes(levels: NDArray, white: int) -> Grid:
    """Scale levels from 0..white to 0..255."""
    if white == 255:
        return levels.astype(np.uint8, copy=False)
    return (np.arange(white + 1) * 255 // white).astype(np.uint8)[levels]
