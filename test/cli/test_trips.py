"""Outlines, partial paths, several goals and the matrix, from the command line."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from astar_planner import Costmap, Planner
from astar_planner.cli import main
from astar_planner.explain.picture import GREY, ORANGE, PURPLE, RED

CART = "[[0.5, 0.15], [0.5, -0.15], [-0.3, -0.15], [-0.3, 0.15]]"
SHUT = "room.yaml --keepout gap.yaml --start -2.5 -1.5"


def pixels_of(colour):
    with Image.open("out.png") as image:
        return (np.asarray(image)[:-86] == colour).all(axis=2).sum()


def test_a_car_backs_up_on_a_map_inflated_by_its_inscribed_radius(run):
    flags = f"--footprint '{CART}' --minimum-turning-radius 1 --allow-reversing"
    line = f"plan room.yaml --start 2.2 -1 0 --goal 0.7 -1 0 {flags}"
    costmap = Costmap.load("room.yaml").inflated(robot_radius=0.15)
    planner = Planner(costmap, footprint=CART, minimum_turning_radius=1, allow_reversing=True)
    plan = planner.plan((2.2, -1, 0), (0.7, -1, 0))
    found = run(f"{line} --json")
    assert (found["poses"], found["cost"]) == (plan.poses.tolist(), plan.cost)
    assert found["reversing"] == [True] * len(plan.poses)
    text = run(f"{line} --image out.png")
    assert "reversing 1.50 m, with 0 changes of gear" in text and "route of a disc" in text
    assert pixels_of(PURPLE) > 500


def test_a_partial_path_says_so(run):
    line = f"plan {SHUT} --goal 2.5 -1 --allow-partial"
    found = run(f"{line} --json")
    assert found["partial"] and found["missed"] == [0] and found["poses"][-1][0] < 0
    assert f"stops {found['goal_offset']:.2f} m short" in run(f"{line} --image out.png")
    assert pixels_of(GREY) > 100 and pixels_of(ORANGE) > 100 and not pixels_of(RED)


def test_a_failed_waypoint_is_named(run):
    line = f"plan {SHUT} --goal -2 1 --goal 2.5 -1 --goal -1 1"
    found = run(f"{line} --json", 1)
    assert (found["error"], found["waypoint"]) == ("NoValidPath", 1)
    assert "waypoint 2 of 3" in found["message"] and found["message"] in run(line, 1)
    assert re.findall(r"goal (\d) at [^,]*, not reached", run(f"{line} --allow-partial")) == ["2"]


def test_each_leg_ends_at_its_goal(run):
    line = "plan room.yaml --start -2.5 -1.5 --goal 2 1 --goal -2 1"
    found = run(f"{line} --json")
    assert [found["poses"][index][:2] for index in found["leg_ends"]] == [[2, 1], [-2, 1]]
    assert re.findall(r"at pose (\d+)", run(line)) == [str(end + 1) for end in found["leg_ends"]]


def test_the_nearest_goal_is_the_cheapest_and_not_the_closest(run):
    line = "plan room.yaml --start -0.5 -1.5 --goal 0.6 -1.5 --goal -2.5 0 --goal 9 9 --nearest"
    found = run(f"{line} --json --image out.png")
    assert (found["order"], found["poses"][-1][:2]) == ([1], [-2.5, 0])
    assert pixels_of(GREY) > 100 and pixels_of(RED) > 100
    assert "goal 2 at -2.5 0" in run(line)


@pytest.mark.parametrize(("flag", "end"), [("--round-trip", (-2, -1)), ("--end -1 -1e0", (-1, -1))])
def test_a_tour_with_an_end(run, flag, end):
    goals = [(2, -1), (-2, 1), (2, 1)]
    line = f"tour room.yaml --start -2 -1 {flag}" + "".join(f" --goal {x} {y}" for x, y in goals)
    planner = Planner(Costmap.load("room.yaml").inflated())
    best = min(
        planner.plan_through((-2, -1), [*order, end]).cost
        for order in itertools.permutations(goals)
    )
    found = run(f"{line} --json")
    assert found["cost"] == pytest.approx(best, 1e-4)
    assert (tuple(found["poses"][-1][:2]), len(found["leg_ends"])) == (end, 4)
    assert "end       at {} {}".format(*end) in run(f"{line} --image out.png")


def test_the_matrix_holds_the_costs_of_plan(run):
    line = "matrix room.yaml --keepout gap.yaml --pose -2.5 -1.5 --pose -1 1 --pose 2 1"
    cost = pytest.approx(run(f"plan {SHUT} --goal -1 1 --json")["cost"], 1e-4)
    assert run(f"{line} --json")["costs"] == [[0, cost, None], [cost, 0, None], [None, None, 0]]
    *_, last, note = run(line).splitlines()
    assert last.split() == ["3", "at", "2", "1", "-", "-", "0.000"] and "no path" in note


def test_a_misleading_map_warns_in_one_plain_line(run, capsys):
    Image.new("L", (60, 40), 205).save("room.png")
    Path("room.yaml").write_text(Path("room.yaml").read_text().replace("0.196", "0.25"))
    assert main(["matrix", "room.yaml", "--keepout", "room.yaml", "--pose", "0", "0"]) == 0
    (line,) = [each for each in capsys.readouterr().err.splitlines() if not each.startswith("[")]
    assert line.startswith("astar-planner: warning: room.yaml: grey 205")
