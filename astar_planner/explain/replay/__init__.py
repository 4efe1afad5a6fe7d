"""A self-contained web page that replays recorded searches side by side.

`recording.py` packs the data. The scripts beside it are ES modules, starting from main.js.
"""

from __future__ import annotations

import base64
import html
import json
from collections.abc import Iterable
from importlib.resources import files
from string import Template

from astar_planner.errors import InvalidRequest
from astar_planner.explain.compare import Run
from astar_planner.explain.map_image import MAP_COLOURS
from astar_planner.explain.replay.recording import packed_map, packed_search
from astar_planner.maps import Costmap

MAX_EXPANSIONS = 40_000_000
"""In all the searches of one page; a browser holds about 30 bytes for each."""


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
        searches.append(packed_search(costmap, run))
    if not searches:
        raise InvalidRequest("a replay needs at least one search")
    boxes = [search.pop("box") for search in searches]
    recording = {**packed_map(costmap, boxes), "searches": searches}

    folder = files(__package__)
    # An import map of data URLs keeps the scripts as separate modules inside the one file.
    modules = {
        file.name: "data:text/javascript;base64," + base64.b64encode(file.read_bytes()).decode()
        for file in folder.iterdir()
        if file.name.endswith(".js")
    }
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        colours=" ".join(f"--{name}: rgb{colour};" for name, colour in MAP_COLOURS.items()),
        style=(folder / "page.css").read_text("utf-8"),
        modules=json.dumps({"imports": modules}, sort_keys=True),
        recording=json.dumps(recording, allow_nan=False).replace("<", "\\u003c"),
    )
