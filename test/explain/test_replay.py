"""The replay page, in a real browser."""

import io
import os
import re
import shutil

import numpy as np
import pytest
from explain.rooms import GOAL, START, walled_room
from PIL import Image

from astar_planner import Costmap
from astar_planner.errors import InvalidRequest
from astar_planner.explain import replay
from astar_planner.explain.compare import run_searches

webdriver = pytest.importorskip("selenium.webdriver", reason="the browser tests need selenium")
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("the browser tests need chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1400,1000"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser, path, costmap, start, goal, *searches, title="room"):
        self.browser = browser
        self.runs = list(run_searches(costmap, start, goal, *searches, record=True))
        path.write_text(replay.replay_page(costmap, self.runs, title), "utf-8")
        browser.get(path.as_uri())
        self.wait(lambda: self.texts("#count") != ["Loading"])

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        return [element.text for element in self.all(selector)]

    def wait(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def step(self):
        return int(self.texts("#count")[0].split()[0].replace(",", ""))

    def slide(self, step):
        script = "step.value = arguments[0]; step.dispatchEvent(new Event('input'))"
        self.browser.execute_script(script, step)
        assert self.step() == step

    def point(self, across, down):
        """Return the row and column under the pointer."""
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.move_to_element_with_offset(self.all("canvas")[0], across, down).perform()
        return tuple(map(int, re.findall(r"(?:row|column) (\d+)", self.texts("#position")[0])))

    def pixels(self):
        png = self.all("canvas")[0].screenshot_as_png
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


@pytest.fixture
def open_page(browser, tmp_path):
    yield lambda *query, **title: Page(browser, tmp_path / "replay.html", *query, **title)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_pointer_shows_the_kernels_own_values(open_page):
    page = open_page(walled_room(), START, GOAL)
    assert page.texts(".title") == [run.title for run in page.runs]
    assert page.texts(".tally")[0] == f"{page.step():,} of {page.runs[0].plan.expanded:,}"
    seen = set()
    for offset in (-100, 50), (-40, 20), (-8, -20), (90, 0):
        cell = page.point(*offset)
        for run, text in zip(page.runs, page.texts(".values"), strict=True):
            trace, weight = run.plan.trace, run.options.heuristic_weight
            steps = np.flatnonzero((trace.cells == cell).all(axis=1))
            if not steps.size:
                assert text == "not expanded"
                continue
            g, h = trace.g[steps[-1]], trace.h[steps[-1]]
            expected = g, h, h if run.name == "greedy" else g + weight * h, steps[-1] + 1
            shown = [float(each.replace(",", "")) for each in re.findall(r"\d[\d,.]*\d|\d", text)]
            assert shown == pytest.approx(expected, abs=0.003)
            seen.add(run.name)
    assert seen >= {"dijkstra", "octile", "weighted"}


def test_the_slider_reveals_a_cell_at_its_own_step(open_page):
    page = open_page(walled_room(), START, GOAL, ["dijkstra"])
    cell = page.point(-200, 100)
    step = page.runs[0].plan.trace.cells.tolist().index(list(cell))
    colours = []
    for shown in step, step + 1:
        page.slide(shown)
        pixels = page.pixels()
        colours.append(pixels[pixels.shape[0] // 2 + 100, pixels.shape[1] // 2 - 200].tolist())
        assert (page.texts(".values") == ["not expanded"]) == (shown == step)
    assert colours == [[253, 253, 251], [240, 140, 20]]


def test_play_pause_and_finish(open_page):
    page = open_page(walled_room(), START, GOAL, ["dijkstra", "greedy"])
    last, button = page.step(), page.all("#play")[0]
    page.all("#pace option")[1].click()
    button.click()
    page.wait(lambda: 0 < page.step() < last)
    button.click()
    assert page.texts("#play") == ["Play"]
    assert page.step() == page.step() < last
    page.all("#pace option")[-1].click()
    button.click()
    page.wait(lambda: page.step() == last)
    assert page.texts("#play") == ["Play"]


def test_a_million_expansions(open_page):
    costmap = Costmap(np.zeros((1010, 1010), np.uint8), 1.0)
    page = open_page(costmap, (0.5, 0.5), (1009.5, 1009.5), ["dijkstra", "octile"])
    assert page.step() > 1_000_000
    covered = []
    for step in 0, 250_000, 1_000_000:
        page.slide(step)
        covered.append((np.ptp(page.pixels(), axis=2) > 30).sum())
    assert covered[0] < 1000
    assert covered[1] / covered[2] == pytest.approx(0.25, abs=0.02)

    def cells_across():
        return page.point(100, 0)[1] - page.point(0, 0)[1]

    fitted = cells_across()
    origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_element(page.all("canvas")[0])
    webdriver.ActionChains(page.browser).scroll_from_origin(origin, 0, -1000).perform()
    page.wait(lambda: cells_across() < fitted / 4)


def test_a_file_name_stays_text(open_page):
    title = "</title></script><b>$script & 'map' é.yaml"
    page = open_page(walled_room(), START, START, title=title)
    assert page.texts("h1 span") == [title]
    assert page.browser.title == f"Search replay: {title}"
    assert page.all("b") == []


def test_too_many_expansions_are_refused(monkeypatch):
    monkeypatch.setattr(replay, "MAX_EXPANSIONS", 100)
    with pytest.raises(InvalidRequest, match="at most 100 expansions"):
        replay.replay_page(walled_room(), run_searches(walled_room(), START, GOAL, record=True), "")
