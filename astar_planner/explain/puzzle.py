"""Sliding puzzles: the worked example of `astar` on a graph that is never built."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import getitem
from typing import Any

from astar_planner.errors import InvalidRequest, NoValidPath, OptionError
from astar_planner.search.graph import SearchResult, astar

MAX_SQUARES = 100
HEURISTICS = ("zero", "misplaced", "manhattan")

Board = bytes
"""The tiles row by row, with 0 for the blank. Bytes take a quarter of a tuple's memory."""


class Puzzle:
    """A start and a goal, each written like 283/164/705 or 1,2,3,4/5,6,7,8/9,10,11,0.

    The default goal has the tiles in order and the blank last.
    """

    def __init__(self, start: str, goal: str | None = None) -> None:
        self.start, self.width = _parse(start)
        size = len(self.start)
        in_order = bytes([*range(1, size), 0])
        self.goal, width = (in_order, self.width) if goal is None else _parse(goal)
        if (len(self.goal), width) != (size, self.width):
            raise InvalidRequest(f"the boards {start!r} and {goal!r} differ in shape")
        squares = range(size)
        self._beside = [[b for b in squares if self._distance(a, b) == 1] for a in squares]
        self._swaps = [bytes.maketrans(bytes([0, tile]), bytes([tile, 0])) for tile in squares]
        homes = [self.goal.index(tile) for tile in squares]
        # Both heuristics are sums over [square][tile], in which the blank counts for nothing.
        away = [[0, *(self._distance(square, home) for home in homes[1:])] for square in squares]
        misplaced = [[min(steps, 1) for steps in tiles] for tiles in away]
        self.heuristics: dict[str, Callable[[Board], float]] = {
            "zero": lambda board: 0,
            "misplaced": lambda board: sum(map(getitem, misplaced, board)),
            "manhattan": lambda board: sum(map(getitem, away, board)),
        }

    def heuristic(self, name: str) -> Callable[[Board], float]:
        if name not in self.heuristics:
            raise OptionError(f"heuristic must be one of {', '.join(HEURISTICS)}, not {name!r}")
        return self.heuristics[name]

    def is_goal(self, board: Board) -> bool:
        return board == self.goal

    def successors(self, board: Board) -> Iterator[tuple[Board, int]]:
        for square in self._beside[board.index(0)]:
            yield board.translate(self._swaps[board[square]]), 1

    @property
    def solvable(self) -> bool:
        """Each move swaps two squares and takes the blank one step, so the two parities agree."""
        homes = [self.goal.index(tile) for tile in self.start]
        swaps = sum(a > b for index, a in enumerate(homes) for b in homes[index:])
        return swaps % 2 == self._distance(self.start.index(0), self.goal.index(0)) % 2

    @property
    def board_count(self) -> int:
        """How many boards can reach the goal."""
        return math.factorial(len(self.goal)) // 2

    def solve(self, heuristic: str = "manhattan", **options: Any) -> SearchResult[Board]:
        """Search with `astar`'s `options`; an unsolvable board raises NoValidPath at once."""
        guess = None if heuristic == "zero" else self.heuristic(heuristic)
        if not self.solvable:
            raise NoValidPath(
                f"{self.text(self.start)} is unsolvable: no moves lead to {self.text(self.goal)}"
            )
        return astar(self.start, self.is_goal, self.successors, guess, **options)

    def moves(self, path: list[Board]) -> list[str]:
        """Where the blank goes at each step."""
        names = {-self.width: "up", self.width: "down", -1: "left", 1: "right"}
        return [names[after.index(0) - before.index(0)] for before, after in pairwise(path)]

    def text(self, board: Board) -> str:
        comma = "," if len(board) > 10 else ""
        rows = (board[first : first + self.width] for first in range(0, len(board), self.width))
        return "/".join(comma.join(map(str, row)) for row in rows)

    def _distance(self, a: int, b: int) -> int:
        return abs(a // self.width - b // self.width) + abs(a % self.width - b % self.width)


def _parse(text: str) -> tuple[Board, int]:
    """Return the board and its width. Without slashes, the board is square."""
    if not re.fullmatch(r"[0-9,/\s]+", text):
        raise InvalidRequest(f"write a board like 283/164/705, with 0 for the blank, not {text!r}")
    tile = r"\d" if len(re.findall(r"\d", text)) <= 10 else r"\d{1,9}"
    rows = [re.findall(tile, row) for row in text.split("/")]
    board = [int(number) for row in rows for number in row]
    width = len(rows[0]) if len(rows) > 1 else math.isqrt(len(board))
    if len(board) > MAX_SQUARES:
        raise InvalidRequest(f"a board has at most {MAX_SQUARES} squares, not {len(board)}")
    if width < 2 or {len(row) for row in rows} != {width if len(rows) > 1 else width**2}:
        raise InvalidRequest(
            f"{text!r} needs two or more equal rows of two or more tiles; "
            "put / between rows, and commas between tiles if any is above 9"
        )
    if sorted(board) != list(range(len(board))):
        raise InvalidRequest(f"{text!r} must hold each of 0 to {len(board) - 1} once")
    return bytes(board), width
