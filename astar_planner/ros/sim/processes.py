"""Running nodes as child processes, out of reach of any real robot."""

from __future__ import annotations

import json
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

# Domain 0 is everyone's default, and those above 101 use Linux's ephemeral ports.
_DOMAINS = range(1, 102)
# ROS's own test tools reserve a domain by binding this port plus its id.
_RESERVATION_PORT = 22119
_LOCAL_DISCOVERY = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
_REMOTE_DISCOVERY = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
_SECONDS_TO_EXIT = 5


@contextmanager
def private_domain() -> Iterator[int]:
    """Confine this process's new ROS contexts, and its children, to a spare local domain."""
    before = dict(os.environ)
    with socket.socket() as reservation:
        domain = _reserve_domain(reservation)
        os.environ.update(_LOCAL_DISCOVERY, ROS_DOMAIN_ID=str(domain))
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        for name in _REMOTE_DISCOVERY:
            os.environ.pop(name, None)
        try:
            yield domain
        finally:
            os.environ.clear()
            os.environ.update(before)


def _reserve_domain(reservation: socket.socket) -> int:
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        if str(domain) != os.environ.get("ROS_DOMAIN_ID"):
            with suppress(OSError):
                reservation.bind(("127.0.0.1", _RESERVATION_PORT + domain))
                return domain
    raise OSError("every ROS domain id is reserved by another process")


def ros_arguments(namespace: str, parameters: Mapping[str, object]) -> list[str]:
    """The words that put a node, TF included, in a namespace and set its parameters."""
    arguments = ["-r", f"__ns:={namespace}", "-r", "/tf:=tf", "-r", "/tf_static:=tf_static"]
    for name, value in parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False, default=str)}"]
    return arguments


class NodeProcess:
    """`python -m module --ros-args ...`, with its output kept, stopped on leaving the block."""

    def __init__(self, module: str, ros_args: Sequence[str] = ()) -> None:
        self.module = module
        self._folder = tempfile.TemporaryDirectory(prefix="astar_planner_")
        self._log = Path(self._folder.name, "output.log")
        with self._log.open("wb") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", module, "--ros-args", *ros_args],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**os.environ, "ROS_LOG_DIR": self._folder.name},
            )

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def __enter__(self) -> NodeProcess:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.process.send_signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_SECONDS_TO_EXIT)
        finally:
            self.process.kill()
            self.process.wait()
            self._folder.cleanup()
