# cython: infer_types=True
"""The robot's filled outline, and whether it overlaps a lethal cell's square.

The test of a move is exact, with no sampling. A body that starts clear can begin to overlap in
only two ways: one of its corners enters a cell, or an obstacle's corner crosses one of its edges.
In a move, every point follows a line or an arc, so both are small problems of geometry.
"""

import math

import cython
import numpy as np
from cython.cimports.astar_planner.robot.motion import (
    Move,
    Pose,
    advanced,
    allocated,
    pose_at,
    scaled,
)
from cython.cimports.astar_planner.robot.obstacles import (
    LETHAL_CELLS,
    LETHAL_CORNERS,
    LETHAL_RIM,
    Box,
    Stroke,
    box_of,
    box_round,
    on_arc,
    segment_enters,
)
from cython.cimports.libc.math import INFINITY, M_SQRT1_2, ceil, sqrt
from cython.cimports.libc.stdlib import free

LONGEST_PIECE = 24
"""Cells. A move is tested piece by piece, so that each piece's box holds little else."""
_LONGEST_PIECE = cython.declare(cython.double, LONGEST_PIECE)
_SEAM = cython.declare(cython.double, 1e-9)  # Cells overlap by this, so no corner slips between.
_SHARPEST_PIECE = cython.declare(cython.double, 0.8)  # Radians.


def stroke_of(pose, end, move, x, y):
    """The way over the grid of the robot's point (x, y)."""
    radius = move.length / move.turn if move.turn else 0.0
    return Stroke(
        pose.x + x * pose.cos - y * pose.sin,
        pose.y + x * pose.sin + y * pose.cos,
        end.x + x * end.cos - y * end.sin,
        end.y + x * end.sin + y * end.cos,
        move.turn,
        pose.x - radius * pose.sin,
        pose.y + radius * pose.cos,
    )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def joined(a: Box, b: Box) -> Box:
    return Box(
        min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top)
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def area_under(stroke: Stroke) -> cython.double:
    """The area of the unit square below a segment; negative if the segment runs to the right."""
    left, right = max(min(stroke.x0, stroke.x1), 0.0), min(max(stroke.x0, stroke.x1), 1.0)
    if left >= right:
        return 0
    slope = (stroke.y1 - stroke.y0) / (stroke.x1 - stroke.x0)
    a, b = stroke.y0 + slope * (left - stroke.x0), stroke.y0 + slope * (right - stroke.x0)
    low, high = min(max(a, 0.0), 1.0), min(max(b, 0.0), 1.0)
    height = low
    if abs(b - a) > 1e-9:
        height = ((high * high - low * low) / 2 + max(b, 1.0) - max(a, 1.0)) / (b - a)
    return height * (right - left) * (1 if stroke.x1 < stroke.x0 else -1)


def _grown(points: list, margin: float) -> list:
    """An anticlockwise polygon with every edge moved outwards by `margin`."""
    moved = []
    for index, (x, y) in enumerate(points):
        before, after = points[(index or len(points)) - 1], points[(index + 1) % len(points)]
        arriving = math.atan2(y - before[1], x - before[0])
        bend = math.remainder(math.atan2(after[1] - y, after[0] - x) - arriving, math.tau)
        # The tip of a spike would otherwise move without limit.
        shift = margin / max(math.cos(bend / 2), 0.1)
        middle = arriving + bend / 2
        moved.append((x + shift * math.sin(middle), y - shift * math.cos(middle)))
    return moved


class Outline:
    def __init__(self, points: list, margin: float) -> None:
        """A simple polygon of (x, y) in cells, grown by `margin`. With no points, it is no body."""
        pairs = zip(points, points[1:] + points[:1], strict=True)
        if sum([a[0] * b[1] - a[1] * b[0] for a, b in pairs]) < 0:
            points = points[::-1]
        points = _grown(points, margin)
        self.margin, self.convex = margin, True
        self.count = len(points)
        self.vertices = cython.cast(
            cython.pointer(Vertex), allocated(self.count * cython.sizeof(Vertex), False)
        )
        self.bounds = Box(INFINITY, INFINITY, -INFINITY, -INFINITY)
        for index in range(self.count):
            (x0, y0), (x, y) = points[(index or self.count) - 1], points[index]
            x1, y1 = points[(index + 1) % self.count]
            length = math.hypot(x1 - x, y1 - y) or 1e-12
            convex = (x - x0) * (y1 - y) - (y - y0) * (x1 - x) >= -1e-9
            self.vertices[index] = Vertex(
                x, y, (x1 - x) / length, (y1 - y) / length, length, convex
            )
            self.convex &= convex
            self.radius = max(self.radius, math.hypot(x, y))
            self.bounds = joined(self.bounds, box_round(x, y, 0))

    def __dealloc__(self) -> None:
        free(self.vertices)

    def fitting(self, obstacles: Obstacles, poses: cython.double[:, :]) -> np.ndarray:
        """For each (x, y, yaw), whether the body overlaps no lethal cell."""
        found = np.empty(poses.shape[0], bool)
        fits: cython.uchar[::1] = found.view(np.uint8)
        for index in range(poses.shape[0]):
            pose = pose_at(poses[index, 0], poses[index, 1], poses[index, 2])
            fits[index] = self.fits(obstacles, cython.address(pose))
        return found

    def sweeps_clear(self, obstacles: Obstacles, start: tuple, length: float, turn: float) -> bool:
        """`passes`, for callers in Python."""
        pose = pose_at(start[0], start[1], start[2])
        return self.passes(obstacles, cython.address(pose), Move(length, turn))

    def depth_at(self, x, y):
        """How far inside the outline a point in the robot's frame lies; negative if outside."""
        nearest = INFINITY if self.count else x * x + y * y
        inside: cython.bint = False
        for index in range(self.count):
            vertex = self.vertices + index
            next_y = self.vertices[index + 1 if index + 1 < self.count else 0].y
            along = (x - vertex.x) * vertex.along_x + (y - vertex.y) * vertex.along_y
            left = (y - vertex.y) * vertex.along_x - (x - vertex.x) * vertex.along_y
            beyond = max(-along, along - vertex.length, 0.0)
            nearest = min(nearest, left * left + beyond * beyond)
            if (vertex.y > y) != (next_y > y) and (left > 0) == (next_y > y):
                inside = not inside
        return sqrt(nearest) if inside else -sqrt(nearest)

    def box_at(self, pose):
        box = box_round(pose.x, pose.y, 0)
        for index in range(self.count):
            corner = stroke_of(
                pose, pose, Move(0, 0), self.vertices[index].x, self.vertices[index].y
            )
            box = joined(box, box_round(corner.x0, corner.y0, 0))
        return box

    def fits(self, obstacles, pose):
        if not self.count:
            return True
        for index in range(obstacles.gather(LETHAL_RIM, self.box_at(pose))):
            if self._covers(pose, obstacles.found[index].x + 0.5, obstacles.found[index].y + 0.5):
                return False
        # A body that meets no rim lies wholly in the open, or wholly inside an obstacle.
        corner = stroke_of(pose, pose, Move(0, 0), self.vertices.x, self.vertices.y)
        return not obstacles.touches(LETHAL_CELLS, box_round(corner.x0, corner.y0, 0))

    def passes(self, obstacles, pose, move):
        """Whether a body that fits at `pose` stays clear throughout the move."""
        if not self.count:
            return True
        pieces = ceil(max(abs(move.length) / _LONGEST_PIECE, abs(move.turn) / _SHARPEST_PIECE))
        here = pose[0]
        for _ in range(cython.cast(cython.int, pieces)):
            piece = scaled(move, 1 / pieces)
            end = advanced(cython.address(here), piece)
            if not self._passes_between(
                obstacles, cython.address(here), cython.address(end), piece
            ):
                return False
            here = end
        return True

    def area_within(self, pose, x, y):
        """The share of cell (x, y) that the body covers."""
        local = Pose(pose.x - x, pose.y - y, pose.yaw, pose.cos, pose.sin)
        area = 0.0
        for index in range(self.count):
            area += area_under(edge_at(self, cython.address(local), index))
        return area

    def _covers(self, pose, x, y):
        """Whether the body overlaps the cell whose centre is (x, y)."""
        ahead = (x - pose.x) * pose.cos + (y - pose.y) * pose.sin
        left = (y - pose.y) * pose.cos - (x - pose.x) * pose.sin
        if not (
            self.bounds.left - M_SQRT1_2 < ahead < self.bounds.right + M_SQRT1_2
            and self.bounds.bottom - M_SQRT1_2 < left < self.bounds.top + M_SQRT1_2
        ):
            return False
        if self.depth_at(ahead, left) > 0:
            return True
        for index in range(self.count):
            edge = edge_at(self, pose, index)
            if segment_enters(cython.address(edge), x, y, 0.5):
                return True
        return False

    def _passes_between(self, obstacles, pose, end, move):
        box = Box(INFINITY, INFINITY, -INFINITY, -INFINITY)
        for index in range(self.count):
            stroke = stroke_of(pose, end, move, self.vertices[index].x, self.vertices[index].y)
            box = joined(box, box_of(cython.address(stroke), 0))
        obstacles.charge(8 * self.count)
        if not obstacles.touches(LETHAL_RIM, box):
            return True
        for index in range(self.count):
            if self.vertices[index].convex:
                stroke = stroke_of(pose, end, move, self.vertices[index].x, self.vertices[index].y)
                if obstacles.stops(LETHAL_RIM, cython.address(stroke), _SEAM):
                    return False
        # Seen from the robot, it is the obstacles' corners that move.
        stroke = Stroke(0, 0, 0, 0, -move.turn, 0, move.length / move.turn if move.turn else 0.0)
        for index in range(obstacles.gather(LETHAL_CORNERS, box)):
            x, y = obstacles.found[index].x, obstacles.found[index].y
            stroke.x0 = (x - pose.x) * pose.cos + (y - pose.y) * pose.sin
            stroke.y0 = (y - pose.y) * pose.cos - (x - pose.x) * pose.sin
            stroke.x1 = (x - end.x) * end.cos + (y - end.y) * end.sin
            stroke.y1 = (y - end.y) * end.cos - (x - end.x) * end.sin
            box = box_of(cython.address(stroke), 0)
            if (
                box.left <= self.bounds.right
                and box.right >= self.bounds.left
                and box.bottom <= self.bounds.top
                and box.top >= self.bounds.bottom
            ):
                obstacles.charge(4 * self.count)
                if self._edges_stop(cython.address(stroke)):
                    return False
        return True

    def _edges_stop(self, stroke):
        """Whether a point that moves in the robot's frame crosses an edge inwards."""
        squared = stroke.x0**2 + (stroke.y0 - stroke.pivot_y) ** 2
        for index in range(self.count):
            vertex = self.vertices + index
            if stroke.turn == 0:
                if vertex.along_y * (stroke.x1 - stroke.x0) >= 0:
                    continue
                along = (stroke.y0 - vertex.y) / vertex.along_y
                x = vertex.x + along * vertex.along_x
                if -1e-9 <= along <= vertex.length + 1e-9 and (
                    min(stroke.x0, stroke.x1) - 1e-9 <= x <= max(stroke.x0, stroke.x1) + 1e-9
                ):
                    return True
                continue
            # Where the edge's line lies from the pivot: how far out, and where the edge begins.
            y = vertex.y - stroke.pivot_y
            out = vertex.x * vertex.along_y - y * vertex.along_x
            begin = vertex.x * vertex.along_x + y * vertex.along_y
            if out * out >= squared:
                continue
            # The circle crosses the line twice, and the sense of the turn says which is inwards.
            along = sqrt(squared - out * out) * (1 if stroke.turn > 0 else -1)
            if begin - 1e-9 <= along <= begin + vertex.length + 1e-9 and on_arc(
                stroke,
                out * vertex.along_y + along * vertex.along_x,
                along * vertex.along_y - out * vertex.along_x,
            ):
                return True
        return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def edge_at(outline: Outline, pose: cython.pointer(Pose), index: cython.int) -> Stroke:
    """One edge of the outline, laid on the grid."""
    vertex = outline.vertices + index
    edge = stroke_of(pose, pose, Move(0, 0), vertex.x, vertex.y)
    edge.x1 += vertex.length * (vertex.along_x * pose.cos - vertex.along_y * pose.sin)
    edge.y1 += vertex.length * (vertex.along_x * pose.sin + vertex.along_y * pose.cos)
    return edge
