"""The effective branching factor, which compares searches of different depths."""

from __future__ import annotations

import math


def branching_factor(expanded: int, depth: int) -> float | None:
    """The b for which expanded + 1 = 1 + b + ... + b**depth, or None where there is none."""
    if depth < 1 or expanded < 1:
        return None
    low, high = 0.0, expanded ** (1 / depth)
    for _ in range(60):
        b = (low + high) / 2
        total = depth if b == 1 else b * math.expm1(depth * math.log(b)) / (b - 1)
        low, high = (b, high) if total < expanded else (low, b)
    return high
