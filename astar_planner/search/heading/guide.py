# cython: infer_types=True
"""The search's heuristic: each block's cost from one end, by a flood that runs only as needed.

It is Dijkstra's algorithm on blocks. Each entry carries the headings with which it arrived, so the
flood stops at a bend or a gap that the body cannot pass, although its inscribed disc can.
"""

import cython
from cython.cimports.astar_planner.robot.motion import Pose, allocated
from cython.cimports.astar_planner.search.frontier import Frontier
from cython.cimports.astar_planner.search.heading.blocks import Block, Blocks
from cython.cimports.libc.math import INFINITY, M_PI, M_SQRT2, floor, sqrt
from cython.cimports.libc.stdlib import free

Word = cython.typedef(cython.ulonglong)
_UNIT_BITS = cython.declare(cython.int, 8)  # A block's side at weight 1 costs 2 to this power.
_NEVER = cython.declare(cython.longlong, 1 << 61)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def headings_of(pose: cython.pointer(Pose), any_yaw: cython.bint) -> Word:
    if any_yaw:
        return ~cython.cast(Word, 0)
    return cython.cast(Word, 1) << (
        cython.cast(cython.long, floor(pose.yaw * 32 / M_PI + 0.5)) & 63
    )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def turned_within(headings: Word, room: Word) -> Word:
    """These headings, and all that can be reached from them by turning within `room`."""
    if not ~room:
        return room
    while True:
        wider: Word = headings | headings << 1 | headings >> 63 | headings >> 1 | headings << 63
        if wider & room == headings:
            return headings
        headings = wider & room


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def meet(one: cython.pointer(Block), other: cython.pointer(Block), side: cython.int) -> cython.bint:
    """Whether the centre can cross this side of one block into the other."""
    return one.gates[side] & other.gates[side ^ 2] != 0


class Guide:
    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.frontier = Frontier()
        self.frontier.reset(0, _UNIT_BITS - 1, True)
        count: cython.size_t = blocks.width * blocks.height
        self.arrivals = cython.cast(
            cython.pointer(Arrival), allocated(count * cython.sizeof(Arrival), True)
        )

    def __dealloc__(self) -> None:
        free(self.arrivals)

    def add_source(self, pose, any_yaw):
        self._offer(self.blocks.index_at(pose.x, pose.y), headings_of(pose, any_yaw), 0)

    def has_reached(self, pose, any_yaw):
        index = self.blocks.index_at(pose.x, pose.y)
        return self.arrivals[index].headings & headings_of(pose, any_yaw) != 0

    def cost_at(self, pose):
        """The cost in cells from the sources, or infinity if the flood never gets there."""
        index = self.blocks.index_at(pose.x, pose.y)
        block = self.blocks.measured(index)
        if not block.headings:
            return INFINITY
        arrival = self.arrivals + index
        while not self.finished and not (arrival.headings and arrival.cost <= self.settled):
            self.advance()
        if not arrival.headings:
            return INFINITY
        # Going by way of the neighbours' centres makes the cost slope within a block, too.
        x = (pose.x - self.blocks.left) / self.blocks.size - index % self.blocks.width - 0.5
        y = (pose.y - self.blocks.bottom) / self.blocks.size - index // self.blocks.width - 0.5
        least = INFINITY
        corner: cython.int
        for corner in range(4):
            across: cython.int = (corner & 1) * (1 if x > 0 else -1)
            up: cython.int = (corner >> 1) * (1 if y > 0 else -1)
            near = arrival + up * self.blocks.width + across
            if near.headings:
                way = sqrt((x - across) ** 2 + (y - up) ** 2) * block.weight
                least = min(least, near.cost / cython.cast(cython.double, 1 << _UNIT_BITS) + way)
        return least * self.blocks.size

    def advance(self):
        entry = self.frontier.pop(_NEVER)
        if not entry:
            self.finished = True
            return
        index: cython.int = entry.x
        headings: Word = entry.state
        cost: cython.longlong = entry.key
        self.settled = cost
        if entry.y and cost > self.arrivals[index].cost:
            return  # A cheaper entry has brought the same headings.
        self.blocks.course.obstacles.charge(40)
        width = self.blocks.width
        here = self.blocks.blocks + index
        offsets = cython.declare(cython.int[4], [1, width, -1, -width])
        side: cython.int
        for side in range(4):
            beside = self.blocks.measured(index + offsets[side])
            passing: Word = headings & beside.headings
            if not (passing and meet(here, beside, side)):
                continue
            step = (here.weight + beside.weight) / 2 * (1 << _UNIT_BITS)
            self._offer(index + offsets[side], passing, cost + cython.cast(cython.longlong, step))
            # A diagonal goes on to the left from there, if its other flank is open too.
            left: cython.int = (side + 1) & 3
            corner: cython.int = index + offsets[side] + offsets[left]
            beyond = self.blocks.measured(corner)
            passing &= beyond.headings & self.blocks.measured(index + offsets[left]).headings
            if passing and meet(beside, beyond, left):
                step = (here.weight + beyond.weight) / M_SQRT2 * (1 << _UNIT_BITS)
                self._offer(corner, passing, cost + cython.cast(cython.longlong, step))

    def _offer(self, index, headings, cost):
        arrival = self.arrivals + index
        if cost >= arrival.cost and not headings & ~arrival.headings:
            return
        room: Word = self.blocks.measured(index).headings
        headings = turned_within(headings & room, room)
        if not headings:
            return
        if cost < arrival.cost or not arrival.headings:
            arrival.cost = cost
        arrival.headings |= headings
        self.frontier.push(cost, headings, index, not ~room, 0)
