"""The parameter files that the launch files derive from a user's."""

from pathlib import Path

import pytest
import yaml

from astar_planner.errors import OptionError
from astar_planner.ros import launching

OURS = launching.read_parameters(Path(__file__).parents[2] / "config" / "nav2.yaml")
USERS = yaml.safe_load("""
bt_navigator:
  ros__parameters: {default_server_timeout: 20, wait_for_service_timeout: 60000, odom_topic: odo}
global_costmap:
  global_costmap:
    ros__parameters: {robot_base_frame: chassis, robot_radius: 0.4, publish_frequency: $(var rate)}
planner_server:
  ros__parameters:
    planner_plugins: [Grid, Other]
    Grid: {tolerance: 0.25, allow_unknown: false, use_final_approach_orientation: true}
    Other: {tolerance: 9.0}
""")


def planner_values(users):
    return launching.for_planner(users, OURS)["/**/astar_planner"]["ros__parameters"]


def test_nav2s_values_are_raised_to_our_floors_and_otherwise_kept():
    navigator = {"default_server_timeout": 1000, "wait_for_service_timeout": 60000}
    expected = {**USERS, "bt_navigator": {"ros__parameters": {**navigator, "odom_topic": "odo"}}}
    assert launching.for_nav2(USERS, OURS) == expected


def test_no_section_is_added_that_could_override_a_wildcard():
    users = {"/**": {"ros__parameters": {"default_server_timeout": 5000}}}
    assert launching.for_nav2(users, OURS) == users


def test_the_planner_inherits_from_the_costmap_and_the_first_plugin():
    assert planner_values(USERS) == {
        **OURS["astar_planner"]["ros__parameters"],
        "planner_id": "Grid",
        "robot_radius": 0.4,
        "robot_base_frame": "chassis",
        "tolerance": 0.25,
        "unknown": "forbid",
        "use_final_approach_orientation": True,
    }


@pytest.mark.parametrize("key", ["astar_planner", "/astar_planner", "/**/astar_planner"])
def test_the_users_own_section_wins(key):
    values = planner_values({**USERS, key: {"ros__parameters": {"tolerance": 1.5}}})
    assert (values["tolerance"], values["map_source"]) == (1.5, "nav2")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text(yaml.dump(USERS), encoding="utf-8-sig", newline="\r\n")
    assert launching.read_parameters(path) == USERS


@pytest.mark.parametrize("text", [None, "a: [", "- a list"])
def test_a_missing_or_malformed_file_is_named(tmp_path, text):
    path = tmp_path / "params.yaml"
    if text:
        path.write_text(text)
    with pytest.raises(OptionError, match=r"params\.yaml"):
        launching.read_parameters(path)
