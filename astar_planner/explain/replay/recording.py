"""The replay page's data, as JSON values. recording.js unpacks them.

A cell is sent as one number, `row * columns + col`. Steps count expansions from 1.
"""

from __future__ import annotations

import base64
import io
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import InvalidRequest
from astar_planner.explain.compare import Run
from astar_planner.explain.map_image import keepout_cells, map_image
from astar_planner.maps import Costmap
from astar_planner.planning.plan import Trace

_BACKDROP_SIDE = 4096
_STEP_BITS = 32


def packed_map(costmap: Costmap, boxes: ArrayLike) -> dict[str, Any]:
    """The part of the map around `boxes`, each the lowest and highest (row, col) of a search."""
    low, high = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1)) + 1
    margin = max(8, (high - low).max() // 20)
    bottom, left = np.maximum(low - margin, 0).tolist()
    top, right = np.minimum(high + margin, costmap.shape).tolist()
    window = np.s_[bottom:top, left:right]
    shrink = math.ceil(max(top - bottom, right - left) / _BACKDROP_SIDE)
    png = io.BytesIO()
    map_image(costmap, window, shrink).save(png, "PNG", compress_level=3)
    zones = keepout_cells(costmap, window)
    return {
        "cols": costmap.shape[1],
        "resolution": costmap.resolution,
        "origin": costmap.origin,
        "area": {"left": left, "bottom": bottom, "right": right, "top": top},
        "shrink": shrink,
        "backdrop": base64.b64encode(png.getvalue()).decode(),
        "costs": _deflated(costmap.costs[window]),
        "keepout": None if zones is None else _deflated(zones),
    }


def packed_search(costmap: Costmap, run: Run) -> dict[str, Any]:
    """One search: its result, its jumps, and every entry that its frontier ever held."""
    plan, trace, cols = run.plan, run.plan.trace, costmap.shape[1]
    if trace is None:
        raise InvalidRequest(f"{run.title} was run without record=True")
    expansions, path = _numbered(trace.cells, cols), _numbered(plan.cells, cols)
    cells, opened, waited, g, h = _frontier_entries(trace, expansions, path[-1], cols)
    largest = max(g.max(), h.max(), 1)
    decimals = min(math.ceil(math.log10(20 / costmap.resolution)), int(math.log10(2e9 / largest)))
    seen = np.divmod(np.concatenate([cells, path]), cols)
    numbers = {
        "path": path,
        "cells": cells,
        "opened": opened,
        "waited": waited,
        "g": np.rint(g * 10.0**decimals),
        "h": np.rint(h * 10.0**decimals),
        "jumps": _jumps(trace, cols) if run.options.jump else np.empty(0),
    }
    weight = run.options.heuristic_weight
    return {
        "title": run.title,
        "total": len(expansions),
        "cost": plan.cost,
        "bound": plan.bound if math.isfinite(plan.bound) else None,
        "weight": 0 if run.options.heuristic == "zero" else weight if weight < math.inf else None,
        "fromGoal": bool(trace.from_goal),
        "decimals": decimals,
        "box": [[each.min() for each in seen], [each.max() for each in seen]],
        "numbers": {name: _packed(values) for name, values in numbers.items()},
    }


def _frontier_entries(
    trace: Trace, expansions: NDArray[np.int64], goal: int, cols: int
) -> tuple[NDArray[Any], ...]:
    """Each entry's cell, the step that added it, the steps until it was expanded, its g and h.

    A cell has an entry for each cheaper way found to it. One that was never expanded waited 0.
    They are sorted by cell and then by step, so the page can look a cell up, and neighbours have
    similar values, which compress well.
    """
    openings = trace.openings
    root, root_h = (expansions[0], trace.h[0]) if len(expansions) else (goal, 0)
    cells = np.append(root, _numbered(openings.cells, cols))
    keys = cells << _STEP_BITS | np.append(0, openings.step)
    order = np.argsort(keys)
    keys = keys[order]
    cells, opened = np.divmod(keys, 1 << _STEP_BITS)
    # An expansion takes the latest entry of its cell.
    taken = np.sort(expansions << _STEP_BITS | np.arange(1, len(expansions) + 1))
    entries = np.searchsorted(keys, taken) - 1
    waited = np.zeros_like(opened)
    waited[entries] = taken - keys[entries]
    g, h = np.append(0, openings.g)[order], np.append(root_h, openings.h)[order]
    return cells, opened, waited, g, h


def _jumps(trace: Trace, cols: int) -> NDArray[np.int64]:
    """The step of each move that passed over cells, and after those, the cell where each ended."""
    ends, steps = trace.openings.cells, trace.openings.step
    long = np.abs(ends - trace.cells[steps - 1]).max(axis=1) > 1
    return np.concatenate([steps[long], _numbered(ends[long], cols)])


def _numbered(cells: NDArray[np.int32], cols: int) -> NDArray[np.int64]:
    return cells[:, 0].astype(np.int64) * cols + cells[:, 1]


def _packed(numbers: Any) -> str:
    """Differences as int32: all their lowest bytes first, as the higher ones mostly repeat."""
    differences = np.diff(numbers, prepend=0).astype("<i4")
    return _deflated(differences.view(np.uint8).reshape(-1, 4).T)


def _deflated(array: NDArray[Any]) -> str:
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return base64.b64encode(deflate.compress(array.tobytes()) + deflate.flush()).decode()
