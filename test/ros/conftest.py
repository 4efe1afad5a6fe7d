"""Every ROS test talks to real processes, in a private domain and a namespace of its own."""

import itertools
import os
from contextlib import ExitStack

import pytest
from ros import standins

pytest.importorskip("rclpy", reason='needs ROS 2: source it, or pip install ".[ros]"')
standins.provide()
_namespaces = (f"/robot{os.getpid()}_{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def ros_context():
    from ros.harness import private_context

    with private_context() as context:
        yield context


@pytest.fixture
def start_planner(ros_context):
    """Starts a planner node with the given parameters, and returns its RunningPlanner."""
    from ros.harness import RunningPlanner

    with ExitStack() as cleanup:

        def start(**parameters):
            planner = RunningPlanner(ros_context, next(_namespaces), **parameters)
            cleanup.enter_context(planner)
            cleanup.callback(lambda: print(planner.log))
            planner.logs("Waiting for")
            return planner

        yield start
