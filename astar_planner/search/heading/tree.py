# cython: infer_types=True
"""One tree of a hybrid A* search, which takes finer steps wherever coarse ones are blocked.

Nodes keep their exact poses, and a bin of position and heading admits one node. Each *level* halves
the step and the bins. A node takes the coarsest level whose bin is free, and may go finer only if
its parent was hemmed in. Every level has its own queue and gets half the turns of the one before.
Coarse nodes thus keep exploring, while fine ones work at the tight spot that is nearest the target.

The tree from the goal grows backwards in time: its `sense` is -1, and it plays moves in reverse.
"""

import cython
from cython.cimports.astar_planner.robot.motion import (
    Move,
    advanced,
    allocated,
    gear_after,
    scaled,
    trailing_zeros,
)
from cython.cimports.astar_planner.search.frontier import Frontier
from cython.cimports.astar_planner.search.heading.bins import Bins, bin_key
from cython.cimports.astar_planner.search.heading.course import Course
from cython.cimports.astar_planner.search.heading.guide import Guide
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdlib import free

_COARSEST_TURN = cython.declare(cython.double, 0.4)  # Radians: a little over a bin of 1 / 16 turn.
_NEVER = cython.declare(cython.longlong, 1 << 61)


class Tree:
    def __init__(self, course: Course, guide: Guide, sense: float, greed: float) -> None:
        """`guide` gives the costs to the other end, and `greed` is the factor on them."""
        self.greed = greed
        # Much greed would outweigh the penalty for reversing, and have the robot back all the way.
        self.surcharge = max(greed - 1.25, 0.0) * min(course.steering.reverse_penalty - 1, 2.0)
        self.course, self.guide, self.sense = course, guide, sense
        # Only a robot that can shuffle to and fro gains from steps much shorter than a cell.
        finest = 0.15 if course.steering.reverses and not course.steering.spins else 0.6
        self.levels, self.ceiling = 1, INFINITY
        while self.levels < MOST_LEVELS and course.step / (1 << self.levels) >= finest:
            self.levels += 1
        self.bins, self.crowds = Bins(), Bins()
        self.frontiers = [Frontier() for _ in range(self.levels)]
        queue: Frontier
        for level, queue in enumerate(self.frontiers):
            queue.reset(0, 0, False)
            self.queues[level] = cython.cast(cython.p_void, queue)
        self.nodes = cython.cast(
            cython.pointer(Node), allocated(MOST_NODES * cython.sizeof(Node), False)
        )

    def __dealloc__(self) -> None:
        free(self.nodes)

    def add_root(self, pose, effort, gear):
        self._offer(Node(pose, Move(0, 0), effort, 0, -1, gear, 0), self.levels - 1)

    def grow(self):
        """Expand one node and give its index, or -1 if there is none left."""
        self.turn += 1
        first: cython.int = trailing_zeros(self.turn)
        level: cython.int
        for level in range(self.levels):
            # An empty queue passes its turn to the coarsest that has work.
            queue = self.queues[first if level == 0 and first < self.levels else level]
            entry = cython.cast(Frontier, queue).pop(_NEVER)
            if not entry and level == 0:
                entry = cython.cast(Frontier, self.queues[0]).pop(_NEVER)
            if entry:
                index: cython.int = entry.x
                if self.nodes[index].effort + self.nodes[index].remaining < self.ceiling:
                    self._expand(index)
                return index
        return -1

    def _expand(self, index):
        node = self.nodes + index
        pose = cython.address(node.pose)
        level: cython.int = node.level
        step = self.course.step / (1 << level)
        turn = _COARSEST_TURN / (1 << level)
        arc = min(turn, step / self.course.steering.radius)
        moves = cython.declare(Move[8])
        count: cython.int = 0
        gear: cython.int
        for gear in range(1 + self.course.steering.reverses):
            way = self.sense * (1 - 2 * gear)
            moves[count] = Move(way * step, 0)
            moves[count + 1] = Move(way * arc * self.course.steering.radius, arc)
            moves[count + 2] = Move(way * arc * self.course.steering.radius, -arc)
            count += 3
        if self.course.steering.spins:
            moves[count], moves[count + 1] = Move(0, turn), Move(0, -turn)
            count += 2

        blocked: cython.int = 0
        choice: cython.int
        for choice in range(count):
            if not self.course.allows(pose, moves[choice]):
                moves[choice] = self._clear_part(pose, moves[choice])
                blocked += 1
        finest: cython.int = max(level - 1, 0)
        if blocked:
            finest = min(level + (level == 0 or 3 * blocked > count), self.levels - 1)
        for choice in range(count):
            move = moves[choice]
            if move.length or move.turn:
                driven = scaled(move, self.sense)
                cost = self.course.cost(pose, move)
                if cost == INFINITY:
                    continue  # A sample has strayed from the exact way into a barred cell.
                effort = node.effort + self.course.steering.effort(driven, cost, node.gear)
                if driven.length < 0:
                    effort += self.surcharge * cost
                gear = gear_after(driven, node.gear)
                child = Node(advanced(pose, move), move, effort, 0, index, gear, 0)
                self._offer(child, finest)
        if finest > level:
            node.level = finest
            self._queue(index)

    def _clear_part(self, pose, move):
        """Most of a blocked move's way to its obstacle, or nothing if that is very little."""
        here = pose[0]
        share = 0.0
        part = 0.5
        while part > 0.1:
            piece = scaled(move, part)
            if self.course.allows(cython.address(here), piece):
                here = advanced(cython.address(here), piece)
                share += part
            elif share == 0 and part < 0.3:
                break
            part /= 2
        return scaled(move, share)

    def _offer(self, node, finest):
        self.course.obstacles.charge(200)
        if self.count == MOST_NODES or self.bins.exhausted:
            self.full = True
            return
        level: cython.int
        for level in range(finest + 1):
            side = 0.7 * self.course.step / (1 << level)
            key = bin_key(cython.address(node.pose), side, 16 << level)
            rival = self.bins.find(key)
            if not rival.key or self._beats(cython.address(node), rival, side):
                node.remaining = self.guide.cost_at(cython.address(node.pose))
                if node.remaining == INFINITY:
                    self.clipped = True
                    return
                if node.effort + node.remaining >= self.ceiling:
                    return
                node.level = level
                self.nodes[self.count] = node
                self.bins.put(key, node.effort, self.count)
                if node.remaining < self.nodes[self.nearest].remaining:
                    self.nearest = self.count
                self._queue(self.count)
                self.count += 1
                return

    def _beats(self, node, rival, side):
        """Whether a node promises a better path than the one that holds its bin."""
        if node.effort > rival.effort + side:
            return False
        promise = node.effort + self.guide.cost_at(cython.address(node.pose))
        # A greedy search would otherwise redo much of its work for every small gain.
        gain = side * self.greed * self.greed / 4
        return promise < rival.effort + self.nodes[rival.node].remaining - gain

    def _queue(self, index):
        node = self.nodes + index
        rank = node.effort + self.greed * node.remaining
        if node.level:
            # Fine nodes would otherwise pile up in one spot, and never try the next.
            level: cython.int = max(node.level - 2, 0)
            patch = bin_key(
                cython.address(node.pose), 0.7 * self.course.step / (1 << level), 16 << level
            )
            patch ^= cython.cast(cython.ulonglong, node.level) << 61
            crowd: cython.int = self.crowds.find(patch).node
            self.crowds.put(patch, 0, crowd + 1)
            rank += self.course.step * crowd
        key = cython.cast(cython.longlong, 256 * rank)
        cython.cast(Frontier, self.queues[node.level]).push(key, 0, index, 0, 0)
        self.full |= cython.cast(Frontier, self.queues[node.level]).exhausted
