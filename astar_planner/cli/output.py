"""What the terminal shows: tables, JSON and progress."""

from __future__ import annotations

import json
import math
import sys
import threading
import time
from collections.abc import Sequence
from typing import Any

from astar_planner.explain.progress import Progress


class StatusLine:
    """Shows the latest stage on standard error once the work has taken a second.

    A terminal gets one line, rewritten and finally erased. A log gets at most a line a second.
    """

    def __init__(self, patience: float = 1.0) -> None:
        self._patience = patience
        self._stage = "working"
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> Progress:
        self._thread.start()
        return self._set

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._thread.join()

    def _set(self, stage: str) -> None:
        self._stage = stage

    def _show(self) -> None:
        began, shown, terminal = time.monotonic(), "", sys.stderr.isatty()
        while not self._done.wait(0.1 if shown and terminal else self._patience):
            stage, seconds = self._stage, time.monotonic() - began
            line = f"[{seconds:4.1f} s] {stage}"
            if terminal:
                # With wrapping off, a long line cannot leave its start behind.
                print(f"\r\x1b[?7l{line}\x1b[K\x1b[?7h", end="", file=sys.stderr, flush=True)
            elif stage != shown or int(seconds) % 5 == 0:
                print(line, file=sys.stderr, flush=True)
            shown = stage
        if shown and terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def table(rows: Sequence[dict[str, Any]], columns: dict[str, tuple[str, str]]) -> str:
    """`columns` maps a row's key to its heading and format. The first column is left-aligned."""
    lines = [[heading for heading, _ in columns.values()]]
    lines += [[_cell(row[key], style) for key, (_, style) in columns.items()] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines
    )


def as_json(value: Any) -> str:
    return json.dumps(value, allow_nan=False, default=list)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def finite(number: float) -> float | None:
    """JSON has no infinity, so it says null."""
    return number if math.isfinite(number) else None


def _cell(value: Any, style: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "NO"
    return "-" if value is None else format(value, style)
