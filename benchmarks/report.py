"""Collects timings and prints them as Markdown."""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from astar_planner import PlanningError


@dataclass
class Timings:
    """Durations in seconds. A failure keeps its duration, if it has one, and is counted."""

    seconds: list[float] = field(default_factory=list)
    failures: int = 0

    COLUMNS = ("Mean, ms", "Median", "p95", "Failures")

    def add(self, seconds):
        self.seconds.append(seconds)

    def fail(self, seconds=None):
        self.failures += 1
        if seconds is not None:
            self.add(seconds)

    def time(self, call, *arguments):
        """Time one call by the wall clock, and return its result or None."""
        began = time.perf_counter()
        try:
            result = call(*arguments)
        except (PlanningError, LookupError):
            self.fail(time.perf_counter() - began)
            return None
        self.add(time.perf_counter() - began)
        return result

    @property
    def mean(self):
        return float(np.mean(self.seconds)) if self.seconds else math.nan

    def cells(self):
        """The values under COLUMNS."""
        median, p95 = np.percentile(self.seconds or [math.nan], [50, 95])
        return [self.mean * 1e3, median * 1e3, p95 * 1e3, self.failures]


def table(header, rows):
    """A Markdown table, with floats to three significant digits."""
    lines = [header, ["---"] * len(header), *([_text(value) for value in row] for row in rows)]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines) + "\n"


def _text(value):
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 999.5 else f"{value:.3g}"
    return str(value)
