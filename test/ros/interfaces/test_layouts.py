"""The stand-in interfaces are the real ones, and the node serves each distro's."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from ros import scenes, standins

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(
    bool(standins.missing_tools()), reason=f"needs {standins.missing_tools()}"
)


def type_hashes(prefix, package):
    descriptions = (Path(prefix) / "share" / package).glob("*/*.json")
    hashes = (each for path in descriptions for each in json.loads(path.read_text())["type_hashes"])
    return {each["type_name"]: each["hash_string"] for each in hashes}


@pytest.mark.parametrize("package", ["nav2_msgs", "map_msgs"])
def test_the_stand_ins_have_the_real_type_hashes(package):
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    real = next(filter(None, (type_hashes(prefix, package) for prefix in prefixes)), None)
    if real is None:
        pytest.skip(f"needs the real {package}, from Jazzy on")
    ours = type_hashes(standins.built(package, standins.native_distro()), package)
    assert ours and ours == {name: real.get(name) for name in ours}


def test_the_neighbouring_distros_fields():
    """Between them, runs on Jazzy and on Kilted cover all four layouts."""
    layout = {"jazzy": "humble", "kilted": "lyrical"}.get(standins.native_distro())
    if layout is None:
        pytest.skip("other layouts are tried from Jazzy and Kilted")
    paths = standins.search_paths(standins.built("nav2_msgs", layout))
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", HERE / "test_actions.py"],
        env={**os.environ, **paths, standins.LAYOUT_VARIABLE: layout},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0 and " passed" in run.stdout, run.stdout + run.stderr


def test_the_node_runs_on_a_bare_ros(start_planner, monkeypatch, tmp_path):
    """Without Nav2, map_msgs or TF."""
    hidden = ["nav2_msgs", "map_msgs", "map_msgs.msg", "tf2_ros"]
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({hidden}))\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    planner = start_planner()
    planner.logs("nav2_msgs is not installed")
    plans = planner.plans()
    planner.send_map(scenes.divided())
    planner.place_robot(*scenes.WEST)
    planner.send_goal_pose(*scenes.EAST)
    assert plans.next().poses
    assert scenes.goes_north(planner.make_plan(scenes.WEST, scenes.EAST))
