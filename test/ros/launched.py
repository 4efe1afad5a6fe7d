"""Runs this checkout's launch files, whether or not the package is installed."""

import os
import shutil
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import astar_planner
from astar_planner.ros.sim.processes import private_domain

ROOT = Path(__file__).parents[2]
PROGRAMS = {"astar_planner_node": "ros.main", "astar_sim_robot": "ros.sim.robot"}


@contextmanager
def staged():
    """A private domain in which ROS finds this checkout as the package astar_planner."""
    with private_domain(), tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder)
        index = prefix / "share/ament_index/resource_index/packages"
        index.mkdir(parents=True)
        (index / "astar_planner").touch()
        for name in ("launch", "config"):
            shutil.copytree(ROOT / name, prefix / "share/astar_planner" / name)
        (prefix / "lib/astar_planner").mkdir(parents=True)
        for name, module in PROGRAMS.items():
            script = prefix / "lib/astar_planner" / name
            script.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m astar_planner.{module} "$@"')
            script.chmod(0o755)
        # `ros2` may run under another Python, which has to import the launch files' helpers.
        source = Path(astar_planner.__file__).parents[1]
        for name, first in (("AMENT_PREFIX_PATH", prefix), ("PYTHONPATH", source)):
            os.environ[name] = f"{first}:{os.environ.get(name, '')}".rstrip(":")
        os.environ["ROS_LOG_DIR"] = str(prefix / "log")
        yield prefix


def launch_test_of(file, **arguments):
    """The launch description for a launch_testing test of one of our launch files."""
    from launch import LaunchDescription
    from launch.actions import IncludeLaunchDescription, OpaqueFunction, RegisterEventHandler
    from launch.event_handlers import OnShutdown
    from launch.launch_description_sources import PythonLaunchDescriptionSource
    from launch_testing.actions import ReadyToTest

    stage = ExitStack()

    def start(context):
        prefix = stage.enter_context(staged())
        source = PythonLaunchDescriptionSource(str(prefix / "share/astar_planner/launch" / file))
        return [IncludeLaunchDescription(source, launch_arguments=arguments.items())]

    return LaunchDescription(
        [
            RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: stage.close())),
            OpaqueFunction(function=start),
            ReadyToTest(),
        ]
    )
