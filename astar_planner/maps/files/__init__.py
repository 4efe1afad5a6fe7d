"""Map files: which reader takes which, and errors that name the file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from astar_planner.errors import MapError
from astar_planner.maps.files.contents import MapContents
from astar_planner.maps.files.map_server import image_of, read_map_server
from astar_planner.maps.files.moving_ai import read_moving_ai


@contextmanager
def map_file(name: str | os.PathLike[str]) -> Iterator[Path]:
    """The file's path; whatever goes wrong with it becomes a MapError that starts with it."""
    if "\0" in os.fspath(name):
        raise MapError(f"{os.fspath(name)!r} is not a file name")
    path = Path(os.path.expanduser(name))
    try:
        yield path
    except OSError as error:
        raise MapError(f"{path}: {error.strerror}") from error
    except MapError as error:
        raise MapError(f"{path}: {error}") from error


def read_map(path: Path, occupied_threshold: int) -> MapContents:
    if is_moving_ai(path):
        return MapContents(read_moving_ai(path))
    return read_map_server(path, occupied_threshold)


def image_path(name: str | os.PathLike[str]) -> Path:
    """The file that holds a map's cells: a YAML file's image, or a Moving AI file itself."""
    with map_file(name) as path:
        return path if is_moving_ai(path) else image_of(path)


def is_moving_ai(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".map"
