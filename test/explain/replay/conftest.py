"""The replay page, in real browsers."""

import base64
import io
import os
import re
import shutil
import time

import numpy as np
import pytest
from PIL import Image

from astar_planner.explain.compare import run_searches
from astar_planner.explain.replay import replay_page

WIDE = 1400, 1000


def installed(name):
    return shutil.which(name) or pytest.skip(f"the browser tests need {name} on PATH")


def chromium(webdriver):
    options = webdriver.ChromeOptions()
    options.binary_location = installed("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(installed("chromedriver")))


def firefox(webdriver):
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("dom.w3c_touch_events.enabled", 1)
    return webdriver.Firefox(options, webdriver.FirefoxService(installed("geckodriver")))


@pytest.fixture(scope="session")
def webdriver():
    return pytest.importorskip("selenium.webdriver", reason="the browser tests need selenium")


@pytest.fixture(scope="package", params=[chromium, firefox])
def browser(request, webdriver):
    with request.param(webdriver) as browser:
        yield browser


class Page:
    def __init__(self, webdriver, browser, path, runs):
        self.webdriver, self.browser, self.runs = webdriver, browser, runs
        browser.get(path.as_uri())
        self.run("window.errors = []; onerror = (message) => errors.push(message)")
        self.wait(lambda: self.text("#count") != "Loading")

    def run(self, script, *arguments):
        """Run a script once the page has drawn its next frame."""
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        return self.browser.execute_script(script, *arguments)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def wait(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline

    def actions(self, **devices):
        return self.webdriver.ActionChains(self.browser, duration=0, **devices)

    def resize(self, width, height):
        before = self.run("return innerWidth")
        self.browser.set_window_size(width, height)
        self.wait(lambda: self.run("return innerWidth") != before)

    def step(self):
        return int(self.text("#count").split()[0].replace(",", ""))

    def slide(self, step):
        self.run("step.value = arguments[0]; step.dispatchEvent(new Event('input'))", step)
        assert self.step() == step

    def pointed(self):
        return tuple(map(int, re.findall(r"(?:row|column) (\d+)", self.text("#position"))))

    def point(self, across, down):
        """Put the mouse that far from the first canvas's middle, and return the cell there."""
        self.actions().move_to_element_with_offset(self.all("canvas")[0], across, down).perform()
        return self.pointed()

    def cells_across(self):
        return self.point(100, 0)[1] - self.point(0, 0)[1]

    def pixels(self):
        png = self.run("return document.querySelector('canvas').toDataURL()")
        file = io.BytesIO(base64.b64decode(png.partition(",")[2]))
        return np.asarray(Image.open(file).convert("RGBA"))

    def colour(self, name):
        script = "return getComputedStyle(document.body).getPropertyValue(arguments[0])"
        return [*map(int, re.findall(r"\d+", self.run(script, f"--{name}"))), 255]


@pytest.fixture
def open_page(webdriver, browser, tmp_path):
    def opened(costmap, start, goal, *searches, title="room", size=WIDE, **options):
        runs = list(run_searches(costmap, start, goal, *searches, record=True, **options))
        path = tmp_path / "replay.html"
        path.write_text(replay_page(costmap, runs, title), "utf-8")
        browser.set_window_size(*size)
        return Page(webdriver, browser, path, runs)

    yield opened
    assert browser.execute_script("return errors") == []
    fetched = browser.execute_script("return performance.getEntriesByType('resource')")
    assert [each["name"] for each in fetched if not each["name"].startswith("data:")] == []
