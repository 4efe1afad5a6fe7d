"""The Python pages stay true."""

import ast
import re
from pathlib import Path

import pytest

from astar_planner.options import PlannerOptions

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


@pytest.fixture
def printed_by(monkeypatch, capsys):
    """Runs a page's examples, and gives what they print."""
    monkeypatch.chdir(ROOT)

    def run(name):
        page = (ROOT / "docs" / name).read_text(encoding="utf-8")
        exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
        return capsys.readouterr().out

    return run


def test_the_outline_examples_run(printed_by):
    assert ast.literal_eval(printed_by("outlines.md"))


def test_the_examples_run(printed_by):
    printed = printed_by("python.md")
    assert "at most 1.0 times the optimum" in printed
    assert "off the map" in printed


def test_the_fleet_examples_run(printed_by):
    printed = printed_by("fleets.md")
    assert "nearest: (5, 16)" in printed
    assert "drop goal 1" in printed
    assert re.search(r"True \d+\.\d m short", printed)


def test_the_keywords_are_those_declared():
    table = PAGE.partition("| Keyword |")[2].partition("\n\n")[0]
    listed = re.findall(r"^\| `(\w+)` \| `(.*?)` \|", table, re.MULTILINE)
    assert {name: ast.literal_eval(default) for name, default in listed} == {
        option.name: option.default for option in PlannerOptions.declared()
    }
