"""The examples in the pages on the command line and on heuristics run as shown."""

import re
import shlex
from pathlib import Path

import pytest

from astar_planner.cli import main

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.mark.parametrize("page", ["cli.md", "heuristics.md"])
def test_commands(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    map_file = str(ROOT / re.search(r"MAP=(.*)", script)[1])
    # The demo has tests of its own, with ROS.
    for line in re.findall(r"astar-planner (?!demo)(.*)", script):
        assert main([word.replace("$MAP", map_file) for word in shlex.split(line)]) == 0, line
    printed = capsys.readouterr().out
    assert all(shown in printed for shown in blocks(page, "text"))


@pytest.mark.parametrize("code", blocks("heuristics.md", "python"), ids=["map", "graph"])
def test_python_examples_hold_their_own_assertions(code, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "assert " in code
    exec(code, {})


def test_the_maps_page_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("".join(blocks("maps.md", "python")), {})
    assert "<Costmap of " in capsys.readouterr().out
