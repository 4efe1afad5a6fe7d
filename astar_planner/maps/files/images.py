"""Map images, as the 8-bit grey levels that map_server sees."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from astar_planner.errors import MapError
from astar_planner.maps.costs import Grid
from astar_planner.maps.files.pgm import read_pgm


def read_image(path: Path) -> tuple[Grid, NDArray[np.bool_] | None]:
    """Each pixel's grey level, top row first, and which pixels are not fully opaque, if any."""
    try:
        if (grey := read_pgm(path)) is not None:
            return grey, None
        # Most maps are PGM files, which need not wait for this import.
        from astar_planner.maps.files.pillow import read_with_pillow

        return read_with_pillow(path)
    except (OSError, MapError, ImportError) as error:
        raise MapError(f"image {path}: {error}") from error
    except Exception as error:
        # Pillow's decoders fail on damaged files with almost any error, MemoryError included.
        raise MapError(f"image {path} is damaged: {error!r}") from error
