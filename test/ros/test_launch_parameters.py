"""The parameter files that the launch files read."""

import pytest
import yaml

from astar_planner.errors import OptionError
from astar_planner.ros import launching

USERS = {"astar_planner": {"ros__parameters": {"tolerance": 1.5}}}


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


def test_every_parameter_can_be_an_argument():
    arguments = {option.name: str(option.default) for option in launching.OPTIONS}
    values = launching.with_arguments({}, arguments)["/**/astar_planner"]["ros__parameters"]
    assert values == {each.name: each.default for each in launching.OPTIONS if each.default != ""}


def test_an_argument_wins_over_every_section_and_leaves_the_rest():
    users = {
        "/**": {"ros__parameters": {"robot_radius": 0.1}},
        "amr": {"astar_planner": {"ros__parameters": {"robot_radius": 0.2, "tolerance": 1.5}}},
    }
    arguments = {"robot_radius": "5e-1", "tolerance": "", "planner_id": "7", "map": "a.yaml"}
    assert launching.with_arguments(users, arguments) == {
        "amr": {"astar_planner": {"ros__parameters": {"tolerance": 1.5}}},
        "/**/astar_planner": {"ros__parameters": {"robot_radius": 0.5, "planner_id": "7"}},
    }


@pytest.mark.parametrize(
    ("name", "text"), [("robot_radius", "wide"), ("smooth", "maybe"), ("footprint", "[[1, 2]]")]
)
def test_a_bad_argument_is_named(name, text):
    with pytest.raises(OptionError, match=f"{name} must"):
        launching.with_arguments({}, {name: text})
