"""Drives host/, which runs the ROS-free half of the C++ adapter."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

import astar_planner

SECONDS_TO_EXIT = 20


class Host:
    """One host process. Leaving the block checks that it exits cleanly."""

    def __init__(self, built, folder, first_on_path=None, **environment):
        self._folder = folder
        path = [first_on_path, Path(astar_planner.__file__).parents[1], os.getenv("PYTHONPATH")]
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [built / "host", built / "libcommands.so"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ
                | {"PYTHONPATH": ":".join(str(each) for each in path if each), **environment},
            )
        assert self.say("load") == "ok"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=SECONDS_TO_EXIT)
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.log

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def say(self, line):
        print(line, file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        assert reply, f"the host died: {self.log}"
        return reply.strip()

    def together(self, *commands):
        return json.loads(self.say("&".join(commands)))

    def run(self, *words):
        return self.together(" ".join(map(str, words)))[0]

    def create(self, name="a", declared=None, **in_file):
        return self.run("create", name, _values(in_file), "/", _values(declared or {}))

    def change(self, name="a", **changes):
        return self.run("change", name, _values(changes))

    def read(self, costs, resolution=0.05, origin=(0, 0), name="a"):
        costs.tofile(self._folder / "cells")
        self.run("read", name, f'"{self._folder}/cells"', *costs.shape, resolution, *origin)

    def plan(self, *arguments, **keywords):
        reply = self.run(plan_command(*arguments, **keywords))
        if "poses" in reply:
            reply["poses"] = np.reshape(reply["poses"], (-1, 3))
            reply["expanded"] = np.reshape(reply["expanded"], (-1, 2))
        return reply


def plan_command(start, *goals, name="a", outline=(), from_robot=False, record=False, cancel=False):
    lists = [word for rows in ([start], goals, outline) for word in (len(rows), *np.ravel(rows))]
    return " ".join(map(str, ["plan", name, int(from_robot), int(record), int(cancel), *lists]))


def _values(values):
    return " ".join(f'{name} {type(value).__name__[0]} "{value}"' for name, value in values.items())
