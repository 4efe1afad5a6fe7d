"""Buttons, keys, the mouse, fingers and the window's size."""

import time

import pytest
from explain.rooms import GOAL, START, walled_room

NARROW = 500, 800
LEFT, RIGHT, HOME, END = "\ue012", "\ue014", "\ue011", "\ue010"
SHIFT, CONTROL = "\ue008", "\ue009"

BOXES = """return [...document.querySelectorAll("header, section, canvas, footer")]
    .map((each) => each.getBoundingClientRect().toJSON())"""
CUT_OFF = """return [...document.querySelectorAll("html, h1, h2, p, output, .tally")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.textContent)"""


def touch(page, *fingers):
    """Drag each finger through its points, given from the first canvas's middle."""
    from selenium.webdriver.common.actions.pointer_input import PointerInput

    canvas, actions = page.all("canvas")[0], page.actions().w3c_actions
    for number, ((x, y), *points) in enumerate(fingers):
        finger = PointerInput("touch", f"finger {number}")
        actions.devices.append(finger)
        finger.create_pointer_move(0, x, y, canvas)
        finger.create_pointer_down(button=0)
        for x, y in points:
            finger.create_pointer_move(30, x, y, canvas)
        finger.create_pointer_up(0)
    actions.perform()


def wheel(page, pixels, *keys):
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

    origin = ScrollOrigin(page.all("canvas")[0], 0, 0)
    for key in keys:
        page.actions().key_down(key).perform()
    page.actions().scroll_from_origin(origin, 0, pixels).perform()
    for key in keys:
        page.actions().key_up(key).perform()


def test_buttons_and_keys_step_wherever_the_focus_is(open_page):
    page = open_page(walled_room(), START, GOAL, ["dijkstra"])
    last = page.step()
    for button, step in ("forward", last), ("back", last - 1), ("first", 0), ("forward", 1):
        page.all(f"#{button}")[0].click()
        assert page.step() == step
    for focus in "#play", "#step", "#pace", "canvas":
        page.run("document.activeElement.blur(); arguments[0].focus()", page.all(focus)[0])
        page.actions().send_keys(HOME, RIGHT, RIGHT, RIGHT, LEFT).perform()
        assert page.step() == 2
    page.actions().key_down(SHIFT).send_keys(RIGHT).key_up(SHIFT).perform()
    assert page.step() == 12
    page.actions().send_keys(END).perform()
    assert page.step() == last
    assert page.all("#pace")[0].get_property("value") == "0"


def test_play_pause_and_finish(open_page):
    page = open_page(walled_room(), START, GOAL, ["dijkstra", "greedy"])
    last, button = page.step(), page.all("#play")[0]
    page.all("#pace option[value='1']")[0].click()
    began = time.monotonic()
    button.click()
    page.wait(lambda: 0 < page.step() < last)
    page.actions().send_keys(" ").perform()
    assert page.text("#play") == "Play"
    assert page.step() == page.step() <= time.monotonic() - began
    page.all("#pace option")[-1].click()
    button.click()
    page.wait(lambda: page.step() == last)
    assert page.text("#play") == "Play"


def test_playing_a_search_of_no_steps(open_page):
    page = open_page(walled_room(), START, START)
    page.all("#play")[0].click()
    assert set(page.texts("#count, .tally")) == {"0 of 0"}
    assert page.text("#play") == "Play"
    assert "NaN" not in page.text("main")


@pytest.mark.parametrize("size", [NARROW, (700, 600), (1050, 800)])
def test_the_page_is_steady_and_no_text_is_cut_off(open_page, size):
    costmap = walled_room(origin=(-1000.0, -1000.0, 0.0))
    title = "a_very_long_name_" * 8
    page = open_page(costmap, (-999.5, -999.5), (-994.5, -999), title=title, size=size)
    boxes = page.run(BOXES)
    for step in 0, 9, 1000:
        page.slide(step)
        assert page.point(-60, 20)
        assert page.run(BOXES) == boxes
        assert page.run(CUT_OFF) == []


def test_a_page_that_fits_zooms_with_the_wheel_and_pans_with_the_mouse(open_page):
    page = open_page(walled_room(), START, GOAL, ["octile", "greedy", "weighted", "default"])
    assert page.run("return document.documentElement.scrollHeight <= innerHeight")
    fitted = page.cells_across()
    wheel(page, -1000)
    page.wait(lambda: page.cells_across() < fitted / 4)
    middle = page.point(0, 0)
    page.actions().click_and_hold().move_by_offset(120, 0).release().perform()
    assert page.point(120, 0) == middle
    page.actions().send_keys("0").perform()
    assert page.cells_across() == fitted


def test_on_a_narrow_screen_the_wheel_scrolls_and_a_resize_keeps_the_zoom(open_page):
    page = open_page(walled_room(), START, GOAL, size=NARROW)
    fitted = page.cells_across()
    wheel(page, -700, CONTROL)
    page.wait(lambda: page.cells_across() < fitted / 2)
    view = page.point(7, 7), page.point(107, 7)
    page.resize(620, 800)
    assert (page.point(7, 7), page.point(107, 7)) == view
    wheel(page, 100)
    page.wait(lambda: page.run("return scrollY") > 0)


def test_a_tap_keeps_its_values_and_a_pinch_zooms(open_page):
    page = open_page(walled_room(), START, GOAL, size=NARROW)
    fitted = page.cells_across()
    touch(page, [(-100, 50)])
    assert page.pointed() and page.text(".status").startswith("expanded")
    touch(page, [(0, -20), (0, -40), (0, -80)], [(0, 20), (0, 40), (0, 80)])
    assert page.cells_across() == pytest.approx(fitted / 4, abs=1.5)
    assert page.run("return scrollY") == 0


def test_a_swipe_over_a_map_scrolls_the_page(open_page):
    page = open_page(walled_room(), START, GOAL, size=NARROW)
    assert page.all("canvas")[0].value_of_css_property("touch-action") == "pan-y"
    if page.browser.name == "firefox":
        return  # Its driver's fingers scroll no page at all.
    touch(page, [(0, 80), (0, 40), (0, 0), (0, -80)])
    page.wait(lambda: page.run("return scrollY") > 0)
