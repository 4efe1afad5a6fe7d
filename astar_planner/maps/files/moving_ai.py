"""The Moving AI benchmark format: a short header, then one character for each cell."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from astar_planner.errors import MapError
from astar_planner.maps.costs import FREE, LETHAL, UNKNOWN, Grid, check_size, looked_up

_PASSABLE, _BLOCKED = ".GS", "@OTW"
_COST_OF_BYTE = np.full(256, UNKNOWN)
_COST_OF_BYTE[list(_PASSABLE.encode())] = FREE
_COST_OF_BYTE[list(_BLOCKED.encode())] = LETHAL


def read_moving_ai(path: Path) -> Grid:
    """The file's costs. Its first line of cells is the top of the map, so the last row."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = ((number, line.strip()) for number, line in enumerate(file, 1) if line.strip())
        header = {}
        for _, line in lines:
            key, *value = line.lower().split()
            if key == "map":
                break
            header[key] = " ".join(value)
        else:
            raise MapError("the line 'map', which ends a Moving AI header, is missing")
        height, width = _dimension(header, "height"), _dimension(header, "width")
        check_size(height, width)
        costs = np.empty((height, width), np.uint8)
        row = height
        for number, line in lines:
            if row == 0:
                raise MapError(f"height is {height}, but line {number} holds a further row")
            row -= 1
            costs[row] = _row_costs(number, line, width)
    if row:
        raise MapError(f"height is {height}, but there are {height - row} rows")
    return costs


def _dimension(header: dict[str, str], key: str) -> int:
    try:
        return int(header[key])
    except KeyError:
        raise MapError(f"{key} is missing") from None
    except ValueError:
        raise MapError(f"{key} must be a whole number, not {header[key]!r}") from None


def _row_costs(number: int, line: str, width: int) -> Grid:
    if len(line) != width:
        raise MapError(f"width is {width}, but line {number} has {len(line)} cells")
    costs = looked_up(_COST_OF_BYTE, np.frombuffer(line.encode("ascii", "replace"), np.uint8))
    if costs.max() == UNKNOWN:
        raise MapError(
            f"line {number} has the cell {line[costs.argmax()]!r}; "
            f"cells are passable ({_PASSABLE}) or blocked ({_BLOCKED})"
        )
    return costs
