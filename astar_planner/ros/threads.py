"""The threads that keep slow work off the executor."""

from __future__ import annotations

import queue
import threading
import traceback
from collections.abc import Callable
from typing import Any

Job = Callable[[], object]


def _run_guarded(job: Job, logger: Any) -> None:
    try:
        job()
    except Exception:
        logger.error(traceback.format_exc())


class Worker:
    """Runs jobs one at a time, in the order submitted. A job that fails is logged."""

    def __init__(self, name: str, logger: Any) -> None:
        self.closing = False
        self._logger = logger
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self.submit = self._jobs.put
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Wait for the running job, and drop the rest."""
        self.closing = True
        self.submit(lambda: None)
        self._thread.join()

    def _work(self) -> None:
        while not self.closing:
            _run_guarded(self._jobs.get(), self._logger)


class Ticker:
    """Runs a job periodically, in wall time, so that a paused simulation does not stop it."""

    def __init__(self, name: str, logger: Any, period: float, job: Job) -> None:
        self._closing = threading.Event()
        self._thread = threading.Thread(
            target=self._tick, args=(logger, period, job), name=name, daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _tick(self, logger: Any, period: float, job: Job) -> None:
        while not self._closing.wait(period):
            _run_guarded(job, logger)
