"""A self-contained web page that replays recorded searches side by side."""

from __future__ import annotations

import base64
import html
import io
import json
import math
import zlib
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from astar_planner.errors import InvalidRequest
from astar_planner.explain.compare import Run
from astar_planner.explain.picture import map_image
from astar_planner.maps import Costmap

MAX_EXPANSIONS = 40_000_000
"""In all the searches of one page; a browser holds 16 bytes for each."""

_BACKDROP_SIDE = 4096


def replay_page(costmap: Costmap, runs: Iterable[Run], title: str) -> str:
    """The HTML for `runs`, which come from `run_searches(..., record=True)`."""
    searches = []
    total = 0
    for run in runs:
        total += run.plan.expanded
        if total > MAX_EXPANSIONS:
            raise InvalidRequest(
                f"a replay holds at most {MAX_EXPANSIONS:,} expansions; "
                "choose fewer searches or a nearer goal"
            )
        searches.append(_search(costmap, run))
    if not searches:
        raise InvalidRequest("a replay needs at least one search")

    boxes = np.array([search.pop("box") for search in searches])
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0) + 1
    margin = max(8, (high - low).max() // 20)
    bottom, left = np.maximum(low - margin, 0).tolist()
    top, right = np.minimum(high + margin, costmap.shape).tolist()
    shrink = math.ceil(max(top - bottom, right - left) / _BACKDROP_SIDE)
    png = io.BytesIO()
    map_image(costmap.costs[bottom:top, left:right], shrink).save(png, "PNG", compress_level=3)
    recording = {
        "cols": costmap.shape[1],
        "resolution": costmap.resolution,
        "origin": costmap.origin,
        "window": {"left": left, "bottom": bottom, "right": right, "top": top},
        "shrink": shrink,
        "backdrop": base64.b64encode(png.getvalue()).decode(),
        "searches": searches,
    }
    page, style, script = (
        (files(__package__) / f"replay.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    return Template(page).substitute(
        title=html.escape(title),
        style=style,
        script=script,
        recording=json.dumps(recording, allow_nan=False).replace("<", "\\u003c"),
    )


def _search(costmap: Costmap, run: Run) -> dict[str, Any]:
    plan, trace, cols = run.plan, run.plan.trace, costmap.shape[1]
    if trace is None:
        raise InvalidRequest(f"{run.title} was run without record=True")
    cells = trace.cells[:, 0].astype(np.int64) * cols + trace.cells[:, 1]
    # In map order, neighbours have similar values, whose differences compress well.
    cells, steps = np.divmod(np.sort(cells << 32 | np.arange(len(cells))), 1 << 32)
    largest = max(trace.g.max(initial=1), trace.h.max(initial=1))
    decimals = min(math.ceil(math.log10(20 / costmap.resolution)), int(math.log10(2e9 / largest)))
    g, h = (np.rint(values[steps] * 10.0**decimals) for values in (trace.g, trace.h))
    rows_and_cols = [np.concatenate([trace.cells[:, i], plan.cells[:, i]]) for i in (0, 1)]
    return {
        "title": run.title,
        "cost": plan.cost,
        "bound": plan.bound if math.isfinite(plan.bound) else None,
        "weight": None if math.isinf(weight := run.options.heuristic_weight) else weight,
        "fromGoal": bool(trace.from_goal),
        "decimals": decimals,
        "box": [[each.min() for each in rows_and_cols], [each.max() for each in rows_and_cols]],
        "path": _packed(plan.cells[:, 0] * cols + plan.cells[:, 1]),
        "cells": _packed(cells),
        "steps": _packed(steps),
        "g": _packed(g),
        "h": _packed(h),
    }


def _packed(numbers: Any) -> str:
    """Differences as int32, in deflated byte planes; `unpack` in replay.js undoes it."""
    differences = np.diff(numbers, prepend=0).astype("<i4")
    planes = differences.view(np.uint8).reshape(-1, 4).T.tobytes()
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return base64.b64encode(deflate.compress(planes) + deflate.flush()).decode()
