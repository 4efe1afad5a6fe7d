"""What every test folder shares."""

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILT_IN_PLACE = any((ROOT / "astar_planner").rglob(f"*{EXTENSION_SUFFIXES[0]}"))

# `colcon test` starts Python in the source folder, where uncompiled sources would hide the
# installed package, from this process and from those that the tests start.
if not BUILT_IN_PLACE:
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]


@pytest.fixture(scope="session", autouse=True)
def _away_from_uncompiled_sources(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if not BUILT_IN_PLACE:
            patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party maps/ and nav2-runs/, which are not ours to distribute."""
    folder = os.environ.get("ASTAR_PLANNER_TEST_DATA")
    if not folder:
        pytest.skip("set ASTAR_PLANNER_TEST_DATA to a folder holding maps/ and nav2-runs/")
    return ROOT / folder


@pytest.fixture(scope="session")
def rsplan():
    """Another Reeds-Shepp solver. It has no rosdep key, and fails to import on NumPy 1.21."""
    pytest.importorskip("numpy", minversion="1.22")
    return pytest.importorskip("rsplan")
