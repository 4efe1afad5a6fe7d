"""Pictures of routes on a map. The map lies as in its file, and axes show where x and y point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from astar_planner.explain.map_image import MAP_COLOURS, Colour, map_image
from astar_planner.maps import UNKNOWN, Costmap
from astar_planner.polygons import checked_polygon

if TYPE_CHECKING:
    from astar_planner.planning import Plan

INK, WHITE = (38, 45, 58), (255, 255, 255)
BLUE, GREEN, RED = (23, 105, 224), (18, 150, 90), (217, 48, 62)
ORANGE, PALE_BLUE = (240, 140, 20), (130, 195, 245)
PURPLE, GREY = (170, 40, 190), (130, 136, 148)

_LONG_SIDE = 1400
_LEAST_WIDTH = 960
_FOOTER = 76
# Pillow's NEAREST and HAMMING, whose names have moved between its versions.
_CRISP, _SMOOTH = 0, 5
_FONT = cv2.FONT_HERSHEY_SIMPLEX
# OpenCV draws at fractions of a pixel if given whole numbers of 1 / 2**_SHIFT pixels.
_SHIFT = 4


class Picture:
    """The part of a map around the world points in `focus`, to draw on in world coordinates."""

    def __init__(self, costmap: Costmap, focus: ArrayLike) -> None:
        self._costmap = costmap
        low, high = _window(costmap, self._cells(focus))
        size = high - low
        self._scale = _LONG_SIDE / size.max()
        if self._scale >= 2:
            self._scale = math.floor(self._scale)
        shrink = max(1, int(1 / self._scale))
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        colours = np.array(map_image(costmap, window, shrink).convert("RGB"))
        self._legend: dict[str, Colour] = {}
        if costmap.without_keepout:
            self._legend["keepout"] = MAP_COLOURS["keepout"]
        width, height = np.maximum(np.rint(size * self._scale), 1).astype(int).tolist()
        blend = _CRISP if self._scale >= 2 else _SMOOTH
        pixels = np.array(Image.fromarray(colours).resize((width, height), blend))
        left, top = max(20, (_LEAST_WIDTH - width) // 2), 20
        self._pixels: Any = cv2.copyMakeBorder(
            pixels, top, _FOOTER + 10, left, left, cv2.BORDER_CONSTANT, value=WHITE
        )
        cv2.rectangle(self._pixels, (left - 1, top - 1), (left + width, top + height), (200,) * 3)
        # The pixel position of the grid's origin; OpenCV counts from the first pixel's centre.
        self._origin = np.array([left - low[0] * self._scale, top + high[1] * self._scale]) - 0.5

    def pixels_at(self, points: ArrayLike) -> NDArray[np.float64]:
        """(N, 2) column and row in the picture of each world x, y."""
        return self._origin + self._cells(points) * (self._scale, -self._scale)

    def line(self, points: ArrayLike, colour: Colour, width: int, label: str = "") -> None:
        self._stroke(self.pixels_at(points), colour, width)
        self._legend[label] = colour

    def path(self, poses: ArrayLike, reversing: ArrayLike = False, footprint: Any = "") -> None:
        """The line through (x, y, yaw) poses, and the robot's outline at intervals along it.

        `reversing` is as in a Plan: whether the robot leaves each pose backwards.
        """
        poses = np.asarray(poses, dtype=np.float64)
        backwards = np.broadcast_to(reversing, len(poses))
        gear_changes = (np.flatnonzero(backwards[1:] != backwards[:-1]) + 1).tolist()
        stops = [0, *gear_changes, len(poses) - 1]
        stretches = [(poses[a : b + 1], backwards[a]) for a, b in pairwise(stops)]
        outline = np.array(checked_polygon(footprint))
        for stretch, back in stretches if outline.size else ():
            self._outlines(stretch, outline, PURPLE if back else BLUE)
        self.line(poses, WHITE, 6)
        for stretch, back in stretches:
            self.line(stretch, PURPLE if back else BLUE, 3, "reversing" if back else "path")

    def area(self, corners: ArrayLike, colour: Colour, label: str = "") -> None:
        cv2.fillPoly(self._pixels, [_fixed(self.pixels_at(corners))], colour, cv2.LINE_AA, _SHIFT)
        self._legend[label] = colour

    def marker(self, pose: Any, colour: Colour, label: str = "", text: str = "") -> None:
        """A disc at x, y, with an arrow if the pose has a yaw and `text` written inside."""
        centre = self.pixels_at([pose[:2]])[0]
        radius = 12 if text else 8
        if len(pose) > 2:
            self._arrow(centre, pose[2], radius + 20, colour, 2)
        for fill, reach in (WHITE, radius + 2), (colour, radius):
            at = _fixed(centre).tolist()
            cv2.circle(self._pixels, at, reach << _SHIFT, fill, cv2.FILLED, cv2.LINE_AA, _SHIFT)
        self._write(text, centre, WHITE, centred=True)
        self._legend[label] = colour

    def finished(self, caption: str) -> Image.Image:
        """Add the caption, legend, scale and axes, and return the image."""
        height, width = self._pixels.shape[:2]
        upper, lower = height - _FOOTER + 18, height - _FOOTER + 48
        self._write(caption, (20, upper), INK)
        left = 20
        for label, colour in self._legend.items():
            if label:
                self._stroke([(left + 2, lower), (left + 14, lower)], colour, 4)
                left += 44 + self._write(label, (left + 24, lower), INK)

        per_metre = self._scale / self._costmap.resolution
        decade = 10 ** math.floor(math.log10(120 / per_metre))
        metres = max(step * decade for step in (1, 2, 5) if step * decade * per_metre < 121)
        right, left = width - 110, width - 110 - round(metres * per_metre)
        bar = [(left, lower - 5), (left, lower), (right, lower), (right, lower - 5)]
        self._stroke(bar, INK, 1)
        self._write(f"{metres:g} m", ((left + right) / 2, lower - 16), INK, centred=True)

        hub = np.array([width - 55, height - _FOOTER / 2 - 5])
        for name, yaw in ("x", 0.0), ("y", math.pi / 2):
            tip = self._arrow(hub, yaw, 20, INK, 1)
            self._write(name, hub + (tip - hub) * 1.45, INK, centred=True)
        return Image.fromarray(self._pixels)

    def _outlines(self, poses: NDArray[np.float64], outline: Any, colour: Colour) -> None:
        """Draw the outline at both ends, and about once for each of its lengths between them."""
        reach = np.hypot(*outline.T).max()
        steps = np.diff(np.column_stack([poses[:, :2], reach * np.unwrap(poses[:, 2])]), axis=0)
        moved = np.append(0, np.linalg.norm(steps, axis=1).cumsum())
        spacing = max(1.3 * np.ptp(outline[:, 0]), 12 * self._costmap.resolution / self._scale)
        marks = np.linspace(0, moved[-1], math.ceil(moved[-1] / spacing) + 1)
        for pose in poses[np.unique(np.searchsorted(moved, marks))]:
            corners = self.pixels_at(_placed(outline, pose))
            self._stroke([*corners, corners[0]], colour, 1)

    def _cells(self, points: ArrayLike) -> NDArray[np.float64]:
        points = np.asarray(points, dtype=np.float64)
        return np.column_stack(self._costmap.to_grid(points[:, 0], points[:, 1]))

    def _stroke(self, pixels: ArrayLike, colour: Colour, width: int) -> None:
        cv2.polylines(self._pixels, [_fixed(pixels)], False, colour, width, cv2.LINE_AA, _SHIFT)

    def _arrow(self, tail: Any, yaw: float, length: float, colour: Colour, width: int) -> Any:
        angles = yaw - self._costmap.origin[2] + np.array([0, 0.5, -0.5])
        ahead, left, right = np.column_stack([np.cos(angles), -np.sin(angles)])
        tip = tail + ahead * length
        self._stroke([tail, tip, tip - left * 7, tip, tip - right * 7], colour, width)
        return tip

    def _write(self, text: str, at: Any, colour: Colour, centred: bool = False) -> int:
        width = cv2.getTextSize(text, _FONT, 0.5, 1)[0][0]
        corner = round(at[0] - centred * width / 2), round(at[1] + 5)
        cv2.putText(self._pixels, text, corner, _FONT, 0.5, colour, 1, cv2.LINE_AA)
        return width


def draw_plan(
    costmap: Costmap, plan: Plan, goals: Sequence[Sequence[float]] = (), footprint: Any = ""
) -> Image.Image:
    """The plan on its map. Visits are numbered, and the `goals` that it leaves out are grey."""
    reach = np.hypot(*np.reshape(checked_polygon(footprint), (-1, 2)).T).max(initial=0)
    points = np.array([*plan.poses[:, :2], *(goal[:2] for goal in goals)])
    picture = Picture(costmap, np.concatenate([points - reach, points + reach]))
    picture.path(plan.poses, plan.reversing, footprint)
    reached = set(plan.order) - set(plan.missed)
    for index, goal in enumerate(goals):
        if index not in reached and costmap.cell_at(*goal[:2]):
            picture.marker(goal, GREY, "not visited")
    for leg, last in enumerate(plan.leg_ends):
        if leg == len(plan.order) or plan.order[leg] in plan.missed:
            picture.marker(plan.poses[last], ORANGE, "other stop")
        else:
            picture.marker(plan.poses[last], RED, "goal", str(leg + 1) * (len(plan.order) > 1))
    picture.marker(plan.poses[0], GREEN, "start")
    return picture.finished(
        f"{plan.length:.2f} m, cost {plan.cost:.2f}, {plan.expanded:,} expanded"
    )


def _placed(outline: NDArray[np.float64], pose: NDArray[np.float64]) -> Any:
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    return pose[:2] + outline @ np.array([[cos, sin], [-sin, cos]])


def _window(costmap: Costmap, focus: NDArray[np.float64]) -> tuple[Any, Any]:
    """The lowest and highest (column, row) to show: the known map, unless that dwarfs `focus`."""
    low, high = focus.min(axis=0), focus.max(axis=0)
    reach = max(2 * (high - low).max(), 350)
    whole = costmap.shape[::-1]
    near, far = (np.clip(end, 0, whole).astype(int) for end in (low - reach, high + reach))
    known = costmap.costs[near[1] : far[1], near[0] : far[0]] != UNKNOWN
    col, row, cols, rows = cv2.boundingRect(known.view(np.uint8))
    if cols:
        low = np.minimum(low, np.add(near, (col, row)))
        high = np.maximum(high, np.add(near, (col + cols, row + rows)))
    margin = 2 + 0.02 * (high - low).max()
    return np.maximum(low - margin, 0).astype(int), np.minimum(high + margin, whole).astype(int)


def _fixed(pixels: ArrayLike) -> NDArray[np.int32]:
    return np.rint(np.asarray(pixels) * (1 << _SHIFT)).astype(np.int32)
