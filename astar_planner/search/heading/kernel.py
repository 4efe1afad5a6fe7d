# cython: infer_types=True
"""The search over position and heading: two trees, one from each end, joined by a curve.

The trees take turns, so the more confined end is never left to a lucky shot, and an end that is
shut in ends the search as soon as its tree has nowhere to go.
"""

import enum

import cython
import numpy as np
from cython.cimports.astar_planner.robot.motion import (
    AT_REST,
    BACKWARD,
    FORWARD,
    Move,
    Pose,
    advanced,
    pose_at,
)
from cython.cimports.astar_planner.robot.steering import FREE_END, FREE_START, MIXED, Curve
from cython.cimports.astar_planner.search.heading.bins import Bins, bin_key
from cython.cimports.astar_planner.search.heading.blocks import Blocks
from cython.cimports.astar_planner.search.heading.course import Course, Wish
from cython.cimports.astar_planner.search.heading.guide import Guide
from cython.cimports.astar_planner.search.heading.tree import Node, Tree
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.math import INFINITY, M_PI, hypot, isnan

from astar_planner.search.polling import Poll

_HASTY_GREED, _CAREFUL_GREED = 2.0, 1.1
_SLICE = cython.declare(cython.longlong, 2_000_000)  # Work between polls: a millisecond or two.
_MOST_AFTERTHOUGHT = cython.declare(cython.double, 5e6)  # Work after the answer is known.


class Outcome(enum.Enum):
    FOUND = enum.auto()
    CUT_OFF = enum.auto()
    """The body fits through no way between the ends."""
    START_SHUT_IN = enum.auto()
    GOAL_SHUT_IN = enum.auto()
    UNFINISHED = enum.auto()
    """The work, the memory or the tube ran out."""


@cython.final
@cython.cclass
class Side:
    """One end's tree, and the nodes at which the other tree may aim."""

    tree: Tree
    ends: list
    landings: Bins
    aim: Node  # The preferred end.
    any_yaw: cython.bint
    finished: cython.bint
    wait: cython.double  # Expansions until its next long shot.

    def __init__(self, tree: Tree, ends: list, gear: int) -> None:
        self.tree, self.landings, self.ends = tree, Bins(), ends
        x, y, yaw, effort = ends[0]
        self.any_yaw = isnan(yaw)
        self.aim = Node(
            pose_at(x, y, 0 if self.any_yaw else yaw), Move(0, 0), effort, 0, -1, gear, 0
        )

    @cython.cfunc
    def plant(self) -> cython.int:
        for x, y, yaw, effort in self.ends:
            for turn in range(64 if isnan(yaw) else 1):
                pose = pose_at(x, y, turn * M_PI / 32 if isnan(yaw) else yaw)
                if self.tree.course.holds(cython.address(pose)):
                    self.tree.add_root(pose, effort, self.aim.gear)
        return 0

    @cython.cfunc
    def is_reached(self) -> cython.bint:
        """Whether the flood from the other end has come to this one."""
        for x, y, yaw, _ in self.ends:
            pose = pose_at(x, y, yaw)
            if self.tree.guide.has_reached(cython.address(pose), isnan(yaw)):
                return True
        return False


@cython.final
@cython.cclass
class HeadingSearch:
    """One search. An end is (x, y, yaw, effort), with a yaw of NaN if any will do."""

    expanded = cython.declare(cython.longlong, visibility="readonly")
    course: Course
    blocks: Blocks
    start: Side
    goal: Side
    limit: cython.longlong  # The work at which the search ends.
    began: cython.longlong
    winding_down: cython.bint
    effort = cython.declare(cython.double, visibility="readonly")
    """That of the best path so far: the next two nodes, and the curve between them."""
    first: Node
    last: Node
    curve: Curve
    found: cython.bint
    patient: cython.bint

    def __init__(
        self, blocks: Blocks, start: tuple, gear: int, goals: list, to_beat: float = INFINITY
    ) -> None:
        """With an effort `to_beat`, the search is slow and careful. Otherwise it wants any path."""
        self.course, self.blocks, self.effort = blocks.course, blocks, to_beat
        self.patient = to_beat < INFINITY
        greed = _CAREFUL_GREED if self.patient else _HASTY_GREED
        forwards = Tree(self.course, _guide_to(blocks, goals), 1, greed)
        backwards = Tree(self.course, _guide_to(blocks, [start]), -1, greed)
        self.start, self.goal = Side(forwards, [start], gear), Side(backwards, goals, AT_REST)
        self.start.tree.ceiling = self.goal.tree.ceiling = to_beat

    def run(self, work: cython.longlong, poll: Poll | None) -> Outcome:
        """Search, or go on searching, for at most this much work."""
        if not self.start.tree.count:
            if self.blocks.whole_map and not self._floods_meet(poll):
                return Outcome.CUT_OFF
            self.start.plant()
            self.goal.plant()
        self.expanded = 0
        self.began = self.course.obstacles.work
        self.limit = self.began + work
        while self.course.obstacles.work < self.limit:
            _check(poll)
            with cython.nogil:
                self._grow_some()
        if self.found:
            return Outcome.FOUND
        if self.start.finished and (self.blocks.whole_map or not self.start.tree.clipped):
            return Outcome.START_SHUT_IN
        if self.goal.finished and (self.blocks.whole_map or not self.goal.tree.clipped):
            return Outcome.GOAL_SHUT_IN
        return Outcome.UNFINISHED

    def approach(self, work: cython.longlong, poll: Poll | None) -> np.ndarray | None:
        """In place of `run`: the path to the nearest pose to the goal that this much work finds."""
        tree: Tree = self.start.tree
        self.start.plant()
        limit = self.course.obstacles.work + work
        while self.course.obstacles.work < limit and not tree.full and tree.grow() >= 0:
            self.expanded += 1
            if not self.expanded & 511:
                _check(poll)
        if not tree.count:
            return None
        node: Node = tree.nodes[tree.nearest]
        rows = _rows_from_root(tree, node)
        return np.array([*rows, (node.pose.x, node.pose.y, node.pose.yaw, 0, 0)])

    def track(self) -> np.ndarray:
        """The path that `run` found."""
        rows = _rows_from_root(self.start.tree, self.first)
        pose = pose_at(self.first.pose.x, self.first.pose.y, self.curve.start_yaw)
        for index in range(self.curve.count):
            move = self.curve.moves[index]
            rows.append((pose.x, pose.y, pose.yaw, move.length, move.turn))
            pose = advanced(cython.address(pose), move)
        node: Node = self.last
        while node.parent >= 0:
            pose = node.pose
            rows.append((pose.x, pose.y, pose.yaw, -node.move.length, -node.move.turn))
            node = self.goal.tree.nodes[node.parent]
            pose = node.pose
        return np.array([*rows, (pose.x, pose.y, pose.yaw, 0, 0)])

    @cython.cfunc
    def _floods_meet(self, poll: object) -> cython.bint:
        """Flood from both ends by turns, so that a small closed room is soon known as such."""
        one: Guide = self.start.tree.guide
        other: Guide = self.goal.tree.guide
        while not (self.start.is_reached() and self.goal.is_reached()):
            if (one.finished and not self.start.is_reached()) or (
                other.finished and not self.goal.is_reached()
            ):
                return False
            _check(poll)
            with cython.nogil:
                for _ in range(512):
                    one.advance()
                    other.advance()
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _grow_some(self) -> cython.void:
        pause = self.course.obstacles.work + _SLICE
        while self.course.obstacles.work < min(pause, self.limit):
            self._grow(self.start, self.goal)
            self._grow(self.goal, self.start)
            # A tree that has got nowhere is the one that needs the work.
            for _ in range(4):
                if 8 * self.start.landings.count < self.goal.landings.count:
                    self._grow(self.start, self.goal)
                elif 8 * self.goal.landings.count < self.start.landings.count:
                    self._grow(self.goal, self.start)
            if (
                self.start.tree.full
                or self.goal.tree.full
                or (self.start.finished and self.goal.finished)
            ):
                self.limit = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _wind_down(self) -> cython.void:
        """Go on only for half as much work as was done so far."""
        if not self.winding_down:
            self.winding_down = True
            work = self.course.obstacles.work
            more = min((work - self.began) / 2.0 + 100_000, _MOST_AFTERTHOUGHT)
            self.limit = min(self.limit, work + cython.cast(cython.longlong, more))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _grow(self, side: Side, other: Side) -> cython.void:
        if side.finished:
            return
        index = side.tree.grow()
        if index < 0:
            side.finished = True
            self._wind_down()  # The other tree may still be on its way to this one.
            return
        self.expanded += 1
        node = side.tree.nodes + index
        if node.effort + node.remaining >= self.effort:
            return
        step = self.course.step
        key = bin_key(cython.address(node.pose), 2 * step, 16)
        rival = side.landings.find(key)
        fresh: cython.bint = not rival.key or node.effort < rival.effort - step
        if fresh:
            side.landings.put(key, node.effort, index)
        side.wait -= 4 if fresh else 0.25
        if side.wait <= 0 or node.parent < 0:
            side.wait = 4 + node.remaining / step
            self._join(side, node, cython.address(other.aim), other.any_yaw)
        if not fresh and side.tree.turn % 3:
            return
        # Where there is little room, only a near node of the other tree is in reach.
        probe: cython.int
        for probe in range(-2 * self.course.steering.reverses, 3):
            way = Move(1.5 * probe * step * side.tree.sense, 0)
            ahead = advanced(cython.address(node.pose), way)
            landing = other.landings.find(bin_key(cython.address(ahead), 2 * step, 16))
            if landing.key:
                self._join(side, node, other.tree.nodes + landing.node, False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _join(
        self,
        side: Side,
        node: cython.pointer(Node),
        target: cython.pointer(Node),
        any_yaw: cython.bint,
    ) -> cython.void:
        """Try a curve between a node of this side and one of the other."""
        first, last = node, target
        freedom: cython.int = FREE_END * any_yaw
        if side.tree.sense < 0:
            first, last, freedom = target, node, FREE_START * any_yaw
        spare = self.effort - first.effort - last.effort
        if hypot(first.pose.x - last.pose.x, first.pose.y - last.pose.y) >= spare:
            return
        longest = 2 * node.remaining + 8 * self.course.steering.radius + 4 * self.course.step
        wish = Wish(
            FORWARD | BACKWARD | MIXED, freedom, first.gear, last.gear, spare, longest, False
        )
        curve = cython.address(self.curve)
        if not self.course.connect(
            cython.address(first.pose), cython.address(last.pose), wish, curve
        ):
            return
        self.first, self.last, self.found = first[0], last[0], True
        self.effort = first.effort + curve.effort + last.effort
        self.start.tree.ceiling = self.goal.tree.ceiling = self.effort
        if not self.patient:
            self._wind_down()  # The first path to be found is seldom the best.


def _check(poll: Poll | None) -> None:
    PyErr_CheckSignals()
    if poll is not None:
        poll()


def _guide_to(blocks: Blocks, ends: list) -> Guide:
    guide: Guide = Guide(blocks)
    for x, y, yaw, _ in ends:
        pose: Pose = pose_at(x, y, yaw)
        guide.add_source(cython.address(pose), isnan(yaw))
    return guide


@cython.cfunc
def _rows_from_root(tree: Tree, node: Node) -> list:
    rows = []
    while node.parent >= 0:
        move = node.move
        node = tree.nodes[node.parent]
        rows.append((node.pose.x, node.pose.y, node.pose.yaw, move.length, move.turn))
    return rows[::-1]
