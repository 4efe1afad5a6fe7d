"""Imports run one way, from each part to those of a lower rank."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "astar_planner"
RANKS = {
    "_build_check": 0,
    "errors": 0,
    "polygons": 1,
    "options": 2,
    "maps": 3,
    "robot": 4,
    "search": 5,
    "planning": 6,
    "__init__": 7,
    "explain": 8,
    "ros": 8,
    "nav2": 8,
    "cli": 9,
}
LIBRARIES = {"cv2", "cython", "numpy", "PIL", "yaml", *sys.stdlib_module_names}


def imported_names(path):
    """Dotted names, with Cython's cimports and the imports inside functions."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            module = module.replace("cython.cimports.astar_planner", "astar_planner")
            yield from (f"{module}.{alias.name}" for alias in node.names)


def may_import(part, name):
    top, _, rest = name.partition(".")
    if top != "astar_planner":
        return top in LIBRARIES or part == "ros"
    other = rest.partition(".")[0]
    return other == part or RANKS.get(other, RANKS["__init__"]) < RANKS[part]


def test_each_part_imports_only_those_before_it():
    sources = {path.relative_to(PACKAGE): path for path in PACKAGE.rglob("*.py")}
    parts = {source: source.parts[0].removesuffix(".py") for source in sources}
    assert set(parts.values()) <= set(RANKS)
    wrong = [
        f"{source} imports {name}"
        for source, path in sources.items()
        for name in imported_names(path)
        if not may_import(parts[source], name)
    ]
    assert not wrong


def test_the_library_and_the_command_line_load_no_ros():
    program = "import sys, astar_planner.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"rclpy", "astar_planner.ros"} & set(loaded)
