"""Asks for paths through client.cpp, since Python would add its slow decoding to the time."""

import subprocess
import time
from typing import NamedTuple

import numpy as np

from benchmarks.nav2.building import PREFIX

# A robot's requests come after a pause, and so meet cold caches.
PAUSE = 0.05


class Reply(NamedTuple):
    round_trip: float
    planning_time: float
    poses: np.ndarray
    """Empty after a failure."""


class Client(subprocess.Popen):
    def __init__(self):
        super().__init__(
            [PREFIX / "bin/client"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __exit__(self, kind, *rest):
        if kind:  # It may still be waiting for the server.
            self.kill()
        super().__exit__(kind, *rest)

    def ask(self, planner_id, start, goal):
        """Poses are (x, y, yaw). With no start, the path is from the robot."""
        time.sleep(PAUSE)
        where = (0, 0, 0, 0) if start is None else (1, *start)
        print(planner_id, *where, *goal, file=self.stdin, flush=True)
        numbers = np.array(self.stdout.readline().split(), float)
        if not len(numbers):
            raise RuntimeError(f"planner_server did not answer for {planner_id}")
        return Reply(numbers[0], numbers[1], numbers[2:].reshape(-1, 3))


def mean_ms(replies, field="round_trip"):
    return 1e3 * float(np.mean([getattr(reply, field) for reply in replies] or [np.nan]))


def failures(replies):
    return sum(not len(reply.poses) for reply in replies)
