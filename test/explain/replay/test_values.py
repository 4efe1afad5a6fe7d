"""What the page shows and says about a search."""

import re

import numpy as np
import pytest
from explain.rooms import GOAL, START, walled_room

from astar_planner import Costmap
from astar_planner.errors import InvalidRequest
from astar_planner.explain import replay
from astar_planner.explain.compare import run_searches

SMALL = Costmap(
    [
        [0, 0, 0, 120, 0, 0],
        [0, 0, 0, 254, 0, 0],
        [0, 0, 0, 254, 0, 0],
        [0, 0, 0, 254, 0, 253],
        [255, 0, 0, 0, 0, 0],
    ],
    1.0,
).with_keepout(Costmap([[254]], 1.0, (5, 0, 0)), robot_radius=0, inflation_radius=0)


class Classroom:
    """The small map on 4 neighbours, from (row, col) (2, 0) to (2, 5)."""

    def __init__(self, open_page, *searches):
        self.page = open_page(SMALL, (0.5, 2.5), (5.5, 2.5), searches, connectivity=4)
        height, width = self.page.pixels().shape[:2]
        self.side = min(width / 6, height / 5)

    def offset(self, row, col):
        return round((col - 2.5) * self.side), round((2 - row) * self.side)

    def says(self, row, col):
        assert self.page.point(*self.offset(row, col)) == (row, col)
        return self.page.text(".status"), self.page.text(".values")

    def share(self, row, col, colour, reach=0.5):
        """How much of the square round a cell's centre has this colour."""
        pixels = self.page.pixels()
        x, y = np.add(self.offset(row, col), (pixels.shape[1] // 2, pixels.shape[0] // 2))
        half = int(self.side * reach)
        square = pixels[max(y - half, 0) : y + half, max(x - half, 0) : x + half]
        return (square == self.page.colour(colour)).all(axis=2).mean()


def test_a_small_grid_has_lines_a_border_and_values(open_page):
    room = Classroom(open_page, "manhattan")
    room.page.slide(0)
    pixels = room.page.pixels()
    line = pixels[pixels.shape[0] // 2 + round(1.25 * room.side)]
    dark = (line[:, 2] < 240) & (line[:, 3] > 100)
    assert (
        np.count_nonzero(np.diff(dark, prepend=False, append=False)) == 2 * 6
    )  # The wall joins two lines.
    spy = "window.written = []; CanvasRenderingContext2D.prototype.fillText = t => written.push(t)"
    room.page.run(spy)
    room.page.slide(1)
    written = np.reshape(room.page.run("return written"), (-1, 3)).tolist()
    beside = ["g 1", "h 6", "f 7"]
    assert written == [beside, ["g 0", "h 5", "f 5"], ["g 1", "h 4", "f 5"], beside]


def test_every_kind_of_cell_says_what_it_is(open_page):
    room = Classroom(open_page, "manhattan")
    assert room.says(2, 5) == ("the goal is reached, so the search ends", "f 9 = g 9 + h 0")
    last = room.page.runs[0].plan.trace.cells[-1].tolist()
    assert room.share(*last, "current") > 0
    room.page.slide(1)
    assert room.says(2, 0) == ("expanded at step 1", "f 5 = g 0 + h 5")
    assert room.says(3, 0) == ("on the frontier since step 1", "f 7 = g 1 + h 6")
    assert room.says(2, 1) == ("on the frontier, and next in line", "f 5 = g 1 + h 4")
    assert room.says(0, 3) == ("not reached yet", "a cell of cost 120")
    assert room.says(4, 0) == ("not reached yet", "unknown space")
    assert room.says(2, 3)[0] == "a wall"
    assert room.says(3, 5)[0] == "too near an obstacle"
    assert room.says(0, 5)[0] == "a keepout zone"
    assert room.share(3, 0, "frontier") > 0.8 and room.share(0, 5, "keepout") > 0.8
    assert room.share(0, 1, "frontier") == room.share(*last, "current") == 0
    assert room.share(2, 0, "current") > 0


def test_each_panel_gives_its_formula_and_the_legend_each_colour(open_page):
    room = Classroom(open_page, "dijkstra", "manhattan", "weighted", "greedy")
    page = room.page
    assert page.texts(".method") == ["f = g", "f = g + h", "f = g + 2 × h", "f = h"]  # noqa: RUF001
    room.says(2, 1)
    assert page.texts(".values") == [
        "f 1 = g 1 (h 0)",
        "f 5 = g 1 + h 4",
        "f 9 = g 1 + 2 × h 4",  # noqa: RUF001
        "f 4 = h 4 (g 1)",
    ]
    for name in "wall", "keepout", "unknown", "inscribed", "frontier", "jumped", "path":
        swatch = page.all(f".legend .{name}")[0].value_of_css_property("background-color")
        assert [*map(int, re.findall(r"\d+", swatch))][:3] == page.colour(name)[:3]
    assert "at most bound times" in " ".join(page.text("footer").split())


def test_a_jump_is_drawn_and_explained(open_page):
    page = open_page(Costmap(np.zeros((5, 21), np.uint8), 1.0), (2, 2), (18, 2), ["default"])
    assert page.point(0, 0) == (2, 10)
    assert page.text(".status") == "jumped over at step 1"
    assert page.text(".method").endswith("with jumps")
    shown = page.pixels()
    page.slide(0)
    assert page.text(".status") == "not reached yet"
    x, y = shown.shape[1] // 2, shown.shape[0] // 2 + 10
    assert (shown[y, x] != page.pixels()[y, x]).any()


def test_a_search_from_the_goal_ends_where_the_escape_does(open_page):
    page = open_page(walled_room().inflated(), (2.85, 1.05), GOAL, ["default"], landmark_memory=0)
    assert page.runs[0].plan.escaped and page.runs[0].plan.trace.from_goal
    assert page.text(".status") == "the start is reached, so the search ends"


def test_the_pointer_shows_the_kernels_own_values(open_page):
    page = open_page(walled_room(), START, GOAL)
    assert page.texts(".title") == [run.title for run in page.runs]
    assert page.text(".tally") == f"{page.step():,} of {page.runs[0].plan.expanded:,}"
    seen = set()
    for offset in (-100, 50), (-40, 20), (-8, -20), (90, 0):
        cell = page.point(*offset)
        for run, status, text in zip(
            page.runs, page.texts(".status"), page.texts(".values"), strict=True
        ):
            trace, weight = run.plan.trace, run.options.heuristic_weight
            steps = np.flatnonzero((trace.cells == cell).all(axis=1))
            if not status.startswith("expanded"):
                assert not steps.size or "frontier" in status
                continue
            assert status == f"expanded at step {steps[-1] + 1:,}"
            g, h = trace.g[steps[-1]], trace.h[steps[-1]]
            expected = {"g": g, "h": h, "f": h if run.name == "greedy" else g + weight * h}
            shown = {name: float(value) for name, value in re.findall(r"([fgh]) ([\d.]+)", text)}
            assert shown == pytest.approx(expected, abs=0.003)
            seen.add(run.name)
    assert seen >= {"dijkstra", "octile", "weighted"}


def test_a_million_expansions(open_page):
    costmap = Costmap(np.zeros((1010, 1010), np.uint8), 1.0)
    page = open_page(costmap, (0.5, 0.5), (1009.5, 1009.5), ["dijkstra", "octile"])
    assert page.step() > 1_000_000
    covered = []
    for step in 0, 250_000, 1_000_000:
        page.slide(step)
        covered.append((np.ptp(page.pixels()[..., :3], axis=2) > 40).sum())
    assert covered[0] < 1000
    assert covered[1] / covered[2] == pytest.approx(0.25, abs=0.02)


def test_a_file_name_stays_text(open_page):
    title = "</title></script><em>$script & 'map' é.yaml"
    page = open_page(walled_room(), START, START, title=title)
    assert page.text("h1 span") == title
    assert page.browser.title == f"Search replay: {title}"
    assert page.all("em") == []


def test_too_many_expansions_are_refused(monkeypatch):
    monkeypatch.setattr(replay, "MAX_EXPANSIONS", 100)
    with pytest.raises(InvalidRequest, match="at most 100 expansions"):
        replay.replay_page(walled_room(), run_searches(walled_room(), START, GOAL, record=True), "")
