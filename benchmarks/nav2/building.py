"""Compiles this checkout's C++ into build/nav2, and lets the processes that we start find it."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import astar_planner

ROOT = Path(__file__).resolve().parents[2]
PREFIX = ROOT / "build" / "nav2" / f"{os.getenv('ROS_DISTRO')}-{Path(sys.prefix).name}"


def has_package(name):
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return any(Path(prefix, "share", name, "package.xml").exists() for prefix in prefixes)


def compile_project(source, folder, install=False):
    """Build a CMake project against this Python. The output is shown only after a failure."""
    options = [f"-DPython3_EXECUTABLE={sys.executable}"]
    if pybind11 := find_spec("pybind11"):
        options.append(f"-Dpybind11_ROOT={Path(pybind11.origin).parent}")
    if install:
        options += ["-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_INSTALL_PREFIX={PREFIX}"]
    steps = [["--build", folder, "--parallel", "2", "--target", "install" if install else "all"]]
    if not Path(folder, "Makefile").exists():
        steps.insert(0, ["-S", source, "-B", folder, "-G", "Unix Makefiles", *options])
    # pip puts its cmake beside Python, which need not be on the path.
    env = {**os.environ, "PATH": f"{os.environ['PATH']}:{Path(sys.executable).parent}"}
    for step in steps:
        done = subprocess.run(["cmake", *step], env=env, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{source} did not build:\n{done.stdout}{done.stderr}")


def provide_plugin():
    """Build the plugin, and put it ahead of any installed one in this process's environment."""
    compile_project(ROOT / "nav2_plugin", PREFIX / "plugin", install=True)
    index = PREFIX / "share/ament_index/resource_index/packages"
    index.mkdir(exist_ok=True)
    (index / "astar_planner").touch()
    (PREFIX / "share/astar_planner/package.xml").write_bytes((ROOT / "package.xml").read_bytes())
    source = Path(astar_planner.__file__).parents[1]
    for name, first in (("AMENT_PREFIX_PATH", PREFIX), ("PYTHONPATH", source)):
        os.environ[name] = f"{first}:{os.environ.get(name, '')}".rstrip(":")


def provide_client():
    compile_project(Path(__file__).parent, PREFIX / "client", install=True)
