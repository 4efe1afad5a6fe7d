"""Map files: which reader takes which, and errors that name the file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from astar_planner.errors import MapError
from astar_planner.maps.costs import Grid
from astar_planner.maps.map_server import read_map_server
from astar_planner.maps.moving_ai import read_moving_ai


def read_map(
    name: str | os.PathLike[str], occupied_threshold: int
) -> tuple[Grid, float, Sequence[float]]:
    """The costs, resolution and origin in a map file."""
    path = Path(os.path.expanduser(name))
    try:
        if path.suffix.lower() == ".map":
            return read_moving_ai(path), 1.0, (0.0, 0.0, 0.0)
        return read_map_server(path, occupied_threshold)
    except OSError as error:
        raise MapError(f"{path}: {error.strerror}") from error
    except MapError as error:
        raise MapError(f"{path}: {error}") from error
