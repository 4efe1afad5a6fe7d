"""A robot's outline as users write it, checked to be a simple polygon."""

from __future__ import annotations

import json
import math
from itertools import combinations
from typing import Any

from astar_planner.errors import OptionError

Vertex = tuple[float, float]
"""(x, y) in metres, in the robot's frame."""

MAX_VERTICES = 256
MAX_METRES = 100


def checked_polygon(footprint: Any) -> tuple[Vertex, ...]:
    """The vertices of a list of (x, y) or of Nav2's text for one. None or empty is a disc: ()."""
    try:
        points = json.loads(footprint.strip() or "[]") if isinstance(footprint, str) else footprint
        given = [(float(x), float(y)) for x, y in (() if points is None else points)]
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise OptionError(
            f"footprint must be a list of points such as [[0.5, 0.3], ...], not {footprint!r}"
        ) from None
    if not given:
        return ()
    if not all(abs(value) <= MAX_METRES for vertex in given for value in vertex):
        raise OptionError(f"footprint must lie within {MAX_METRES} m of the robot's centre")
    # People often close the ring by repeating its first point.
    vertices = tuple(a for a, b in _edges(tuple(given)) if a != b)
    if not 3 <= len(vertices) <= MAX_VERTICES:
        raise OptionError(f"footprint must have 3 to {MAX_VERTICES} corners, not {len(vertices)}")
    edges = _edges(vertices)
    for (i, one), (j, other) in combinations(enumerate(edges), 2):
        if j - i not in (1, len(edges) - 1) and _touch(*one, *other):
            raise OptionError(f"footprint must not cross itself, as {one} and {other} do")
    if abs(sum(_turn((0, 0), *edge) for edge in edges)) < 1e-12:
        raise OptionError("footprint must have an area, but its corners lie on one line")
    return vertices


def polygon_text(footprint: Any) -> str:
    """The checked footprint in Nav2's form, which flags and parameters share. A disc is empty."""
    vertices = checked_polygon(footprint)
    return json.dumps(vertices) if vertices else ""


def inscribed_radius(vertices: tuple[Vertex, ...]) -> float:
    """The radius of the largest disc round the robot's centre that fits inside the outline."""
    edges = _edges(vertices)
    crossings = sum(
        (a[1] > 0) != (b[1] > 0) and (_turn(a, b, (0, 0)) > 0) == (b[1] > 0) for a, b in edges
    )
    return min(_distance_from_centre(*edge) for edge in edges) if crossings % 2 else 0.0


def _edges(vertices: tuple[Vertex, ...]) -> list[tuple[Vertex, Vertex]]:
    return list(zip(vertices, vertices[1:] + vertices[:1], strict=True))


def _turn(a: Vertex, b: Vertex, c: Vertex) -> float:
    """Positive if c lies to the left of the line from a to b."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _touch(a: Vertex, b: Vertex, c: Vertex, d: Vertex) -> bool:
    boxes_meet = all(
        min(a[k], b[k]) <= max(c[k], d[k]) and min(c[k], d[k]) <= max(a[k], b[k]) for k in (0, 1)
    )
    return boxes_meet and max(_turn(a, b, c) * _turn(a, b, d), _turn(c, d, a) * _turn(c, d, b)) <= 0


def _distance_from_centre(a: Vertex, b: Vertex) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    share = min(max(-(a[0] * dx + a[1] * dy) / (dx * dx + dy * dy), 0), 1)
    return math.hypot(a[0] + share * dx, a[1] + share * dy)
