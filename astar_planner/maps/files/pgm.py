"""PGM images, which map_saver writes.

Pillow reads ASCII and odd depths a pixel at a time in Python, and before 9.2 not at all.
"""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import MapError
from astar_planner.maps.costs import Grid, check_size

_COMMENT = rb"#[^\r\n]*"
_HEADER = re.compile(rb"P([25])" + rb"(?:\s|%b[\r\n])+(\d+)" % _COMMENT * 3 + rb"\s")
_MAX_HEADER_BYTES = 1 << 16


def read_pgm(path: Path) -> Grid | None:
    """Each pixel's grey level, top row first, or None if the file is not a PGM."""
    with path.open("rb") as file:
        header = _HEADER.match(file.read(_MAX_HEADER_BYTES))
    if not header:
        return None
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
    return as_bytes(levels, white).reshape(height, width)


def as_bytes(levels: NDArray, white: int) -> Grid:
    """Scale levels from 0..white to 0..255."""
    if white == 255:
        return levels.astype(np.uint8, copy=False)
    return (np.arange(white + 1) * 255 // white).astype(np.uint8)[levels]
