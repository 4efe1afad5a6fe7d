import numpy as np
import pytest
from explain.rooms import GOAL, START, walled_room

from astar_planner import Costmap, Planner
from astar_planner.explain.map_image import MAP_COLOURS
from astar_planner.explain.picture import BLUE, GREEN, INK, RED, Picture, draw_plan
from astar_planner.maps import LETHAL, UNKNOWN


def where(image, colour):
    """Columns and rows of a colour, above the legend."""
    return np.argwhere((np.asarray(image)[:-86] == colour).all(axis=2)).T[::-1]


def drawn(costmap):
    start, goal = (costmap.to_world(x * 10, y * 10) for x, y in (START, GOAL))
    return draw_plan(costmap, Planner(costmap).plan(start, goal))


def test_the_path_goes_over_the_wall_from_start_to_goal():
    image = drawn(walled_room())
    wall, path = where(image, INK), where(image, BLUE)
    assert where(image, GREEN)[0].max() < wall[0].min() < where(image, RED)[0].min()
    assert path[1][path[0] == wall[0].min()].max() < wall[1].min()


def test_a_turned_origin_draws_the_same_route():
    level, turned = drawn(walled_room()), drawn(walled_room(origin=(-7, 3, 2.5)))
    for colour in INK, BLUE, GREEN:
        centre = where(level, colour).mean(axis=1)
        assert where(turned, colour).mean(axis=1) == pytest.approx(centre, abs=2)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (1, 9000), (5000, 4000)])
def test_a_single_blocked_cell_shows_in_its_place_at_any_size(shape):
    costs = np.zeros(shape, np.uint8)
    cell = shape[0] // 3, shape[1] // 2
    costs[cell] = LETHAL
    costmap = Costmap(costs, origin=(4, -2, 1))
    picture = Picture(costmap, [costmap.centre(0, 0), costmap.to_world(*shape[::-1])])
    image = picture.finished("")
    dark = np.argwhere(np.asarray(image)[:-86, :, 0] < 190).mean(axis=0)[::-1]
    assert max(image.size) < 1600
    assert dark == pytest.approx(picture.pixels_at([costmap.centre(*cell)])[0], abs=1.5)


@pytest.mark.parametrize(("around", "least_pixels"), [(0, 100), (UNKNOWN, 800)])
def test_a_short_trip_on_a_huge_map_is_shown_close_up(around, least_pixels):
    costs = np.full((4000, 4000), around, np.uint8)
    costs[2000:2100, 2000:2100] = 0
    trip = [(100.5, 100.5), (104.5, 100.5)]
    start, goal = Picture(Costmap(costs), trip).pixels_at(trip)
    assert goal[0] - start[0] > least_pixels


def test_keepout_zones_differ_from_walls():
    mask = Costmap(np.full((5, 5), LETHAL, np.uint8), 0.1, (1, 3, 0))
    image = drawn(walled_room().with_keepout(mask))
    assert np.ptp(where(image, MAP_COLOURS["keepout"]), axis=1) + 1 == pytest.approx(
        5 * (1400 // 60)
    )


def test_the_outline_follows_the_yaw_and_reversing_has_its_own_colour():
    # Two metres along y, then half a metre back.
    ahead = [(3, y, np.pi / 2) for y in np.linspace(1, 3, 21)]
    back = [(3, y, np.pi / 2) for y in np.linspace(2.9, 2.5, 5)]
    picture = Picture(Costmap(np.zeros((40, 60), np.uint8), 0.1), ahead + back)
    outline = [(0.6, 0.2), (-0.2, 0.2), (-0.2, -0.2), (0.6, -0.2)]
    picture.path(ahead + back, np.arange(26) >= 20, outline)
    pixels = np.asarray(picture.finished(""))[:-86].astype(int)
    red, green, blue = np.moveaxis(pixels, 2, 0)
    for drawn_with, corners in (
        (blue > red + 100, [(2.8, 2.6), (3.2, 0.8)]),
        (red > green + 60, [(2.8, 3.6), (3.2, 2.3)]),
    ):
        seen = np.argwhere(drawn_with)[:, ::-1]
        expected = picture.pixels_at(corners)
        assert (seen.min(axis=0) < expected[0] + 3).all()
        assert seen.max(axis=0) == pytest.approx(expected[1], abs=3)
