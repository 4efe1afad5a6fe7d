"""Builds nav2_msgs and map_msgs from standin_packages/, for a ROS that lacks them.

In a definition, a trailing `# humble jazzy` or `# kilted+` names the distros that have the line.
Builds are cached under build/, where colcon is told not to look.
"""

import ctypes
import fcntl
import hashlib
import importlib
import importlib.util
import os
import re
import shutil
import string
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

DISTROS = ("humble", "jazzy", "kilted", "lyrical")
LAYOUT_VARIABLE = "ASTAR_PLANNER_NAV2_LAYOUT"
DEFINITIONS = Path(__file__).parent / "standin_packages"
CACHE = Path(__file__).parents[2] / "build" / "interfaces"


def missing_tools():
    """What generating a package needs and this machine lacks."""
    programs = [name for name in ("cmake", "c++") if not shutil.which(name)]
    modules = ("ament_package", "catkin_pkg", "rosidl_generator_py")
    return programs + [name for name in modules if not importlib.util.find_spec(name)]


def native_distro():
    """The distro of the ROS in use. The wheels name it only in their package names."""
    wheels = Path(sysconfig.get_path("purelib"))
    found = (name for name in DISTROS if any(wheels.glob(f"ros_{name}_rclpy-*")))
    distro = next(found, os.environ.get("ROS_DISTRO"))
    return distro if distro in DISTROS else DISTROS[-1]


def layout():
    """The distro whose nav2_msgs this run uses."""
    return os.environ.get(LAYOUT_VARIABLE) or native_distro()


def provide():
    """Make both packages importable here and in child processes; real ones come first."""
    if missing_tools():
        return
    for package in ("nav2_msgs", "map_msgs"):
        if not importlib.util.find_spec(package):
            _activate(built(package, native_distro()))


def built(package, distro):
    """The install prefix of `package` with `distro`'s fields, built on first use."""
    sources = _sources(package, distro)
    identity = repr((sources, sys.prefix, sys.version, native_distro(), np.__version__))
    prefix = CACHE / f"{package}-{distro}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / "COLCON_IGNORE").touch()
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            print(f"Generating {package} with {distro}'s fields, once", file=sys.stderr, flush=True)
            shutil.rmtree(prefix, ignore_errors=True)
            _build(sources, prefix)
            (prefix / "complete").touch()
    return prefix


def _has_line(distro, line):
    tags = line.partition("#")[2].split()
    named = [DISTROS[DISTROS.index(tag[:-1]) :] if tag.endswith("+") else [tag] for tag in tags]
    return not tags or any(distro in names for names in named)


def _sources(package, distro):
    sources = {}
    for path in sorted((DEFINITIONS / package).glob("*/*")):
        lines = [line for line in path.read_text().splitlines() if _has_line(distro, line)]
        if lines:
            sources[f"{path.parent.name}/{path.name}"] = "\n".join(lines) + "\n"
    names = {"package": package, "files": " ".join(sources)}
    for path in sorted(DEFINITIONS.glob("*.in")):
        sources[path.stem] = string.Template(path.read_text()).substitute(names)
    return sources


def _build(sources, prefix):
    work = prefix / "work"
    for name, text in sources.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(text)
    environment = dict(os.environ)
    if (Path(sys.prefix) / "share" / "nav_msgs").is_dir():
        wheels = str(_usable_wheel_prefix(work / "wheels"))
        environment.update(AMENT_PREFIX_PATH=wheels, CMAKE_PREFIX_PATH=wheels)
    settings = {
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_PREFIX": prefix,
        "CMAKE_INSTALL_RPATH": prefix / "lib",
        "PYTHON_INSTALL_DIR": "python",
        "Python3_EXECUTABLE": sys.executable,
        "Python3_FIND_VIRTUALENV": "FIRST",
    }
    for arguments in (
        ["-S", work, "-B", work / "build", *(f"-D{k}={v}" for k, v in settings.items())],
        ["--build", work / "build", "--target", "install", "--parallel", "2"],
    ):
        step = subprocess.run(
            ["cmake", *arguments], env=environment, capture_output=True, text=True, check=False
        )
        if step.returncode:
            raise RuntimeError(f"generating {prefix.name} failed:\n{step.stderr[-3000:]}")
    shutil.rmtree(work)


def _usable_wheel_prefix(prefix):
    """Mirror the wheels, whose CMake exports name folders of the machine that built them."""
    shutil.copytree(Path(sys.prefix) / "share", prefix / "share")
    for name in ("bin", "include", "lib", "tools"):
        (prefix / name).symlink_to(Path(sys.prefix) / name)
    repairs = {
        r'/opt/python/[^;"]*/numpy/_core/include': np.get_include(),
        r'/opt/python/[^;"]*/include/python[\d.]+': sysconfig.get_path("include"),
        r"/usr/lib64/libtinyxml2\.so|lttng-ust": "",
    }
    for export in (prefix / "share").rglob("*.cmake"):
        text = export.read_text()
        for pattern, replacement in repairs.items():
            text = re.sub(pattern, replacement, text)
        export.write_text(text)
    return prefix


def search_paths(prefix):
    """The environment variables that put a build first."""
    return {
        name: os.pathsep.join(filter(None, [str(prefix / folder), os.environ.get(name)]))
        for name, folder in (("PYTHONPATH", "python"), ("LD_LIBRARY_PATH", "lib"))
    }


def _activate(prefix):
    os.environ.update(search_paths(prefix))
    sys.path.insert(0, str(prefix / "python"))
    importlib.invalidate_caches()
    # The loader read LD_LIBRARY_PATH at start-up, but it also finds what is loaded already.
    for library in (prefix / "lib").glob("*_c.so"):
        ctypes.CDLL(str(library))


if __name__ == "__main__":
    provide()
