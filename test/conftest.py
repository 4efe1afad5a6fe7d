"""Fixtures for every test folder."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party maps/ and nav2-runs/, which are not ours to distribute."""
    folder = os.environ.get("ASTAR_PLANNER_TEST_DATA")
    if not folder:
        pytest.skip("set ASTAR_PLANNER_TEST_DATA to a folder holding maps/ and nav2-runs/")
    return Path(folder)
