"""Tells a real alternative from a neighbour of one that is already known."""

from __future__ import annotations

from collections.abc import Iterable

from astar_planner.maps.geometry import Cell


def lie_apart(centre: tuple[float, float], cell: Cell, others: Iterable[Cell]) -> bool:
    """Whether, seen from a (row, col), the cell is at least a right angle from all the others."""
    row, col = centre
    down, right = cell[0] - row, cell[1] - col
    return all(down * (other[0] - row) + right * (other[1] - col) <= 0 for other in others)
