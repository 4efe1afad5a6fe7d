"""Parameters, start-up and shutdown."""

import math
import signal
from dataclasses import asdict
from pathlib import Path

import pytest
import yaml
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import DescribeParameters, GetParameters
from ros import scenes
from ros.harness import PATIENCE, Client, stamped
from ros.scenes import EAST, WEST

from astar_planner.ros.launching import OPTIONS
from astar_planner.ros.settings import FIXED_GROUPS, LIVE_GROUPS
from astar_planner.ros.sim.processes import NodeProcess

ROOT = Path(__file__).parents[2]
GROUPS = (*FIXED_GROUPS, *LIVE_GROUPS)


def test_the_config_file_holds_every_default():
    config = yaml.safe_load((ROOT / "config" / "planner.yaml").read_text())
    values = config["/**/astar_planner"]["ros__parameters"]
    assert values == {name: value for group in GROUPS for name, value in asdict(group()).items()}


def test_the_reference_page_lists_every_parameter_as_declared():
    page = (ROOT / "docs" / "node.md").read_text().partition("## Parameters")[2]
    rows = [line for line in page.partition("\n## ")[0].splitlines() if line.startswith("| `")]
    defaults = {each.name: yaml.safe_dump([each.default])[2:].strip() for each in OPTIONS}
    assert sorted(rows) == sorted(
        f"| `{each.name}` | `{defaults[each.name]}` | {each.valid} | {each.help} |"
        for each in OPTIONS
    )


def test_the_node_starts_from_the_config_file_and_describes_its_parameters(ros_context):
    arguments = ["--params-file", str(ROOT / "config" / "planner.yaml"), "-p", "toleranse:=1.0"]
    arguments += ["-p", "always_fetch_costmap:=true", "-p", "footprint:=[]"]
    with (
        NodeProcess("astar_planner.ros.main", arguments) as child,
        Client(ros_context, "/", "astar_planner") as client,
    ):
        names = [option.name for option in OPTIONS]
        reply = client.call(DescribeParameters, "astar_planner/describe_parameters", names=names)
        assert child.log.count("unknown parameter") == 2 and "'toleranse'" in child.log
        assert "'always_fetch_costmap'. Inside Nav2, set plugin" in child.log
    for option, described in zip(OPTIONS, reply.descriptors, strict=True):
        ranges = [*described.floating_point_range, *described.integer_range]
        assert described.description == option.help
        assert [(each.from_value, each.to_value) for each in ranges] == [option.range] * len(ranges)
        assert bool(ranges) == bool(option.range)


def test_parameters_take_effect_at_run_time(start_planner):
    planner = start_planner(cost_weight=3)
    planner.send_map(scenes.divided(gap=slice(100, 114)))
    assert scenes.goes_north(planner.make_plan(WEST, EAST))
    assert planner.set_parameter("robot_radius", 0.5).successful
    assert not len(planner.make_plan(WEST, EAST))
    assert planner.set_parameter("robot_radius", 0).successful
    assert planner.set_parameter("heuristic_weight", math.inf).successful
    assert len(planner.make_plan(WEST, EAST))
    planner.logs("bound inf")


def test_a_bad_value_is_refused_with_its_reason_and_the_old_one_kept(start_planner):
    planner = start_planner()
    for name, value, reason in [
        ("cost_weight", -1.0, "100"),
        ("cost_weight", -1, "from 0 to 100"),
        ("cost_weight", math.nan, "100"),
        ("cost_weight", "high", "from 0 to 100"),
        ("heuristic", "psychic", "one of auto, octile"),
        ("connectivity", 6, "one of 4, 8"),
        ("map_source", "scaled", "read-only"),
    ]:
        result = planner.set_parameter(name, value)
        assert not result.successful and reason in result.reason
    kept = planner.call(GetParameters, "astar_planner/get_parameters", names=["cost_weight"])
    assert kept.values[0].double_value == 2


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("robot_radius:=-1.0", "robot_radius must be a number from 0 to 100 m"),
        ("unknown:=maybe", "unknown must be one of last_resort, cross, forbid"),
        ("map_source:=nav2", "astar_planner::AStarPlanner"),
        ("keepout_file:=absent.yaml", "absent.yaml"),
    ],
)
def test_a_bad_value_at_start_up_ends_the_node_with_its_reason(ros_context, setting, cause):
    with NodeProcess("astar_planner.ros.main", ["-p", setting]) as child:
        assert child.process.wait(PATIENCE) == 2
        assert cause in child.log and "Traceback" not in child.log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_node_cleanly_in_mid_search(start_planner, number):
    planner = start_planner(**scenes.SLOW)
    planner.send_map(scenes.rough())
    planner.logs("Planning on")
    service = planner.service(GetPlan, "astar_planner/make_plan")
    for _ in range(8):
        service.call_async(GetPlan.Request(start=stamped(*WEST), goal=stamped(*scenes.FAR)))
    planner.logs("make_plan:")
    planner.process.send_signal(number)
    planner.process.send_signal(number)
    assert planner.process.wait(PATIENCE) == 0
    assert "Traceback" not in planner.log
