"""These tests build C++ and start Nav2 as the benchmark does."""

import os
import sys
from pathlib import Path

import pytest

# Last, so that an installed astar_planner still comes before uncompiled sources.
sys.path.append(str(Path(__file__).resolve().parents[2]))


@pytest.fixture(scope="session")
def plugin():
    """Lets a planner_server that a test starts find this checkout's plugin."""
    from benchmarks.nav2.building import provide_plugin

    with pytest.MonkeyPatch.context() as patch:
        for name in ("AMENT_PREFIX_PATH", "PYTHONPATH"):
            patch.setenv(name, os.environ.get(name, ""))
        provide_plugin()
        yield
