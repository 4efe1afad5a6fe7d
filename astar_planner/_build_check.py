"""Turns a missing build into a clear error, before any compiled module is imported."""

import os
from importlib.machinery import EXTENSION_SUFFIXES

_KERNEL = os.path.join(os.path.dirname(__file__), "search", "grid", "kernel")

if not any(os.path.exists(_KERNEL + suffix) for suffix in EXTENSION_SUFFIXES):
    raise ImportError(
        f"astar_planner in {os.path.dirname(__file__)} is not compiled for this Python. Install it "
        "(`pip install .` or `colcon build`) and run from outside its source folder, or run "
        "`make build` there."
    )
