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
