import itertools
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from astar_planner import Costmap, Planner
from astar_planner.cli.commands import COMMANDS
from astar_planner.cli.output import StatusLine
from astar_planner.explain.picture import BLUE, ORANGE, PALE_BLUE
from astar_planner.options import InflationOptions, OccupancyOptions, PlannerOptions

ROOT = Path(__file__).parents[2]
QUERY = "room.yaml --start -2.5 -1.5 --goal 2.5 -1"
WEDGE = "[[0.3,0],[-0.2,0.2],[-0.2,-0.2]]"


def test_plan_is_the_librarys_plan_on_the_inflated_map(run):
    plan = Planner(Costmap.load("room.yaml").inflated()).plan((-2.5, -1.5), (2.5, -1, -1.2))
    found = run(f"plan {QUERY} -1.2 --json")
    for name in "cost", "length", "expanded", "bound":
        assert found[name] == getattr(plan, name)
    assert found["poses"] == plan.poses.tolist()
    assert f"cost      {plan.cost:.3f} (optimal)" in run(f"plan {QUERY}")


@pytest.mark.parametrize(
    "line",
    [
        "--start -2.5 -1.5 --goal 2.5 -1 room.yaml",
        "--goal +2.5 -1. room.yaml --start -25e-1 -.15E1 0",
        "room.yaml --start=-2.5 -1.5 --goal '2.5 -1'",
        "room.yaml --start \N{MINUS SIGN}2.5 \N{MINUS SIGN}1.5 --goal 2.5 -1",
    ],
)
def test_ways_to_type_a_query(run, line):
    poses = run(f"plan {line} --json")["poses"]
    assert (poses[0][:2], poses[-1][:2]) == ([-2.5, -1.5], [2.5, -1])


def test_flags_reach_the_map_and_the_planner(run):
    costmap = Costmap.load("room.yaml").inflated(robot_radius=0.4)
    planner = Planner(costmap, connectivity=4, cost_weight=5, smooth=False)
    flags = "--robot-radius 0.4 --connectivity 4 --cost-weight 5 --no-smooth"
    found = run(f"plan {QUERY} {flags} --json")
    assert found["poses"] == planner.plan((-2.5, -1.5), (2.5, -1)).poses.tolist()


def test_greedy_has_no_bound(run):
    assert run(f"plan {QUERY} --heuristic-weight inf --json")["bound"] is None
    assert "no bound" in run(f"plan {QUERY} --heuristic-weight inf")


def test_a_moving_ai_map_is_inflated_only_on_request(run):
    query = "plan grid.map --start 0.5 1.5 --goal 4.5 1.5 --json"
    assert run(query)["cost"] == pytest.approx(6)
    assert run(f"{query} --inflation-radius 1")["cost"] > 6.5


def test_a_moved_goal_and_an_escape_are_reported(run):
    text = run("plan room.yaml --start -0.1 -1 --goal 0.2 -1")
    assert "escape" in text
    assert "goal was moved" in text


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        (f"plan {QUERY} --keepout gap.yaml", 1, "goal"),
        ("plan room.yaml --start 0 9 --goal 1 1", 1, "start"),
        ("plan room.yaml --start 1 1 --goal 0.05 -1 --tolerance 0", 1, "goal"),
        ("plan missing.yaml --start 0 0 --goal 1 1", 2, "missing.yaml"),
        ("plan room.yaml --start 0 --goal 1 1", 2, "--start: expected X Y"),
        ("plan room.yaml --start 1,5 2 --goal 1 1", 2, "--start: expected X Y"),
        ("plan room.yaml --start 1 1 --goal 1 2 3 4", 2, "--goal: expected X Y"),
        ("plan room.yaml --start nan -inf --goal 1 1", 2, "start"),
        (f"plan {QUERY} --cost-weight -1", 2, "from 0 to 100"),
        (f"plan {QUERY} --image out.txt", 2, "must end in .png"),
        (f"plan {QUERY} --image nowhere/out.png", 2, "no folder 'nowhere'"),
        (f"plan {QUERY} --image room.png", 2, "is the image of room.yaml"),
        (f"replay {QUERY} -o room.yaml", 2, "must end in .html"),
        ("audit room.yaml --puzzle", 2, "either"),
        ("audit --goal 1 1", 2, "either"),
        ("audit room.yaml --goal 1 1 --heuristic best", 2, "one of auto"),
        ("puzzle 213/456/780", 1, "unsolvable"),
        ("puzzle 113/456/780", 2, "each of 0 to 8"),
        ("puzzle 867/254/301 --max-expansions 9", 1, "within 9 expansions"),
        (f"plan {QUERY} --footprint '[[0, 0], [1, 1]]'", 2, "3 to 256 corners"),
        (f"plan {QUERY} --footprint {WEDGE} --robot-radius 1", 2, "not both"),
        (f"compare {QUERY} --footprint {WEDGE}", 2, "search for a disc"),
        (f"replay {QUERY} --minimum-turning-radius 1", 2, "search for a disc"),
        (f"audit room.yaml --goal 1 1 --footprint {WEDGE}", 2, "search for a disc"),
        (f"tour {QUERY} --end 1 1 --round-trip", 2, "not allowed with"),
        ("matrix room.yaml --pose 1 1 --pose nan 1", 2, "nan"),
        ("fly", 2, "invalid choice"),
    ],
)
def test_failures_are_one_line(run, line, code, cause):
    assert cause in run(line, code)


@pytest.mark.parametrize("name", ["out.png", "out.JPG"])
def test_image(run, name):
    run(f"plan {QUERY} --image {name}")
    with Image.open(name) as image:
        assert image.width > 1000


def test_tour_takes_the_cheapest_order(run):
    goals = [(2, -1), (-2, 1), (2, 1), (-1, -1)]
    line = "tour room.yaml --start -2.5 -1.5" + "".join(f" --goal {x} {y}" for x, y in goals)
    planner = Planner(Costmap.load("room.yaml").inflated())

    def cost(order):
        stops = [(-2.5, -1.5), *(goals[index] for index in order)]
        return sum(planner.plan(*leg).cost for leg in itertools.pairwise(stops))

    best = min(itertools.permutations(range(4)), key=cost)
    found = run(f"{line} --json --image tour.png")
    assert (found["order"], found["bound"]) == (list(best), 1)
    assert found["cost"] == pytest.approx(cost(best), 1e-4)
    assert re.findall(r"goal (\d) at", run(line)) == [str(index + 1) for index in best]
    as_given = run(line.replace("tour", "plan") + " --json")
    assert as_given["cost"] == pytest.approx(cost(range(4)), 1e-4)


def test_compare(run):
    heading, *rows = run(f"compare {QUERY}").splitlines()
    assert heading.split()[1:] == ["cost", "excess", "bound", "expanded", "time,", "ms", "b*"]
    assert len(rows) == 8
    optimal, greedy = run(f"compare {QUERY} --searches octile greedy --json")
    assert (optimal["bound"], greedy["bound"]) == (1, None)
    assert greedy["excess"] == pytest.approx(greedy["cost"] / optimal["cost"] - 1)


def test_replay_writes_one_page(run):
    assert "replay.html" in run(f"replay {QUERY}")
    assert "<title>Search replay: room.yaml</title>" in Path("replay.html").read_text()


def test_audit(run):
    text = run("audit room.yaml --goal 2.5 -1")
    assert "manhattan is not admissible" in text
    assert "octile dominates zero, euclidean" in text
    scaled = run("audit room.yaml --goal 2.5 -1 --heuristic octile --scale 1.1 --json")
    assert scaled["verdicts"]["octile"]["admissible"] is False
    text = run("audit --puzzle 123/450")
    assert "360 boards" in text
    doubled = run("audit --puzzle 123/450 --scale 2 --json")["verdicts"]["manhattan"]
    assert sorted(doubled["overestimate"]["state"]) == list(range(6))
    assert "manhattan dominates zero, misplaced" in text


def test_puzzle(run):
    line = "puzzle 283/164/705 --goal 123804765 --tie-break fifo"
    assert "up, up, left, down, right" in run(line)
    assert [row["expanded"] for row in run(f"{line} --json")["searches"]][1:] == [7, 6]
    limited = run(f"{line} --max-expansions 6 --json")["searches"]
    assert [row["cost"] for row in limited] == [None, None, 5]
    assert run("puzzle 1 2 3 4 / 5 6 7 8 / 9 10 0 11 --json")["moves"] == ["right"]


def test_demo_draws_its_run(run, monkeypatch):
    # The nodes must find the package from the maps' folder, even where it is not installed.
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    pytest.importorskip("rclpy", reason="the demo needs ROS 2")
    assert "reached the goal" in run("demo --map room.yaml")
    with Image.open("demo.png") as image:
        above_legend = np.asarray(image)[:-86]
    for colour in PALE_BLUE, BLUE, ORANGE:
        assert (above_legend == colour).all(axis=2).sum() > 100


def test_demo_without_ros(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    assert "needs ROS 2" in run("demo", 1)


def test_every_command_has_help_and_every_option_a_flag(run):
    helps = {command: run(f"{command} --help") for command in COMMANDS}
    for group in InflationOptions, OccupancyOptions, PlannerOptions:
        for option in group.declared():
            command = "compare" if option.name == "landmark_memory" else "plan"
            assert "--" + option.name.replace("_", "-") in helps[command]


def test_a_command_loads_only_what_it_needs(run):
    script = "import sys; from astar_planner.cli import main; main(); print(*sys.modules)"
    paths = f"import sys; sys.path[:0] = {sys.path!r}; "
    command = [sys.executable, "-c", paths + script, "plan", *QUERY.split()]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "astar_planner.cli.plan" in loaded
    assert not {"rclpy", "astar_planner.explain.picture", "astar_planner.cli.audit"} & set(loaded)


def test_only_slow_work_shows_progress(capsys):
    with StatusLine(patience=60) as progress:
        progress("quick")
    with StatusLine(patience=0.001) as progress:
        progress("slow")
        shown = ""
        while "slow" not in shown:
            time.sleep(0.01)
            shown += capsys.readouterr().err
    assert "quick" not in shown
