# cython: infer_types=True
"""A coarse view of the map, in square blocks that are measured only when asked for.

A block has the mean weight of its passable cells, and a set of 64 headings. A heading is left out
only if the body overlaps a lethal cell at every such pose in the block. Whatever these sets do not
connect, no robot of that shape can drive.

A view is of the whole map, or of a tube round a route. A tube leaves no heading out, for speed. A
*strict* view leaves out more: every heading that does not fit with room to spare. It proves
nothing, but it leads round gaps that are a hair too narrow.
"""

import cython
from cython.cimports.astar_planner.robot.motion import allocated
from cython.cimports.astar_planner.robot.obstacles import LETHAL_RIM, box_round
from cython.cimports.astar_planner.search.heading.course import Course
from cython.cimports.libc.math import INFINITY, M_PI, M_SQRT1_2, cos, hypot, sin
from cython.cimports.libc.stdlib import free

Word = cython.typedef(cython.ulonglong)
EVERY_HEADING = cython.declare(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
_FARTHEST_SHADOW = cython.declare(cython.int, 256)  # Cells. It limits the table of a huge outline.
_MOST_BLOCKS = 1 << 20


class Blocks:
    def __init__(self, course: Course, route: cython.int[:, :] = None) -> None:
        """The whole map, or a tube round a route of (row, col)."""
        self.course, self.whole_map = course, route is None
        width, height = course.terrain.width, course.terrain.height
        # A block wider than the inscribed radius could bridge a wall.
        inscribed = course.outline.depth_at(0, 0) if course.outline.count else 3.0
        self.size = max(int(min(inscribed, 0.6 * course.step)), 2)
        left, bottom, right, top = 0.0, 0.0, width + 0.0, height + 0.0
        beside = course.outline.radius + course.steering.radius + course.step
        round_ends = 2 * beside + course.steering.radius
        index: cython.int
        if self.whole_map:
            self.size = max(self.size, int((right * top / _MOST_BLOCKS) ** 0.5) + 1)
            # The body is tried in groups of cells, at most four groups each way.
            self.stride = (self.size + 3) // 4
            self.reach = min(int(course.outline.radius) + 2, _FARTHEST_SHADOW)
            side: cython.size_t = 2 * self.reach + 1
            self.shadows = cython.cast(cython.p_ulonglong, allocated(16 * side * side, True))
        else:
            left, bottom, right, top = right, top, 0, 0
            for index in range(route.shape[0]):
                left, right = min(left, route[index, 1]), max(right, route[index, 1])
                bottom, top = min(bottom, route[index, 0]), max(top, route[index, 0])
            left, right = max(left - round_ends, 0.0), min(right + round_ends, width)
            bottom, top = max(bottom - round_ends, 0.0), min(top + round_ends, height)
        # The outermost blocks are never wanted, so neighbours need no bounds checks.
        self.left, self.bottom = int(left) - self.size, int(bottom) - self.size
        self.width = int(right - self.left) // self.size + 2
        self.height = int(top - self.bottom) // self.size + 2
        count: cython.size_t = self.width * self.height
        self.blocks = cython.cast(
            cython.pointer(Block), allocated(count * cython.sizeof(Block), True)
        )
        if self.whole_map:
            self._mark(0, 0, max(width, height), WANTED)
            return
        last: cython.int = route.shape[0] - 1
        for index in range(0, last, max(int(beside / 3), 1)):
            self._mark(route[index, 1] + 1.5, route[index, 0] + 1.5, beside, WANTED)
        self._mark(route[0, 1] + 1.5, route[0, 0] + 1.5, round_ends, WANTED)
        self._mark(route[last, 1] + 1.5, route[last, 0] + 1.5, round_ends, WANTED)

    def __dealloc__(self) -> None:
        free(self.blocks)
        free(self.shadows)

    def be_strict(self, ends: list) -> None:
        """Make a new view of the whole map strict, except round these ends, as (x, y)."""
        self.strict = True
        reach = 2 * self.course.outline.radius
        for x, y in ends:
            self._mark(x, y, reach, LENIENT)

    def index_at(self, x, y):
        """The block that holds a point, or block 0, which is never wanted."""
        x, y = (x - self.left) / self.size, (y - self.bottom) / self.size
        if not (0 <= x < self.width and 0 <= y < self.height):
            return 0
        return cython.cast(cython.int, y) * self.width + cython.cast(cython.int, x)

    def measured(self, index):
        block = self.blocks + index
        if block.weight or not block.mark:
            return block
        left: cython.int = self.left + index % self.width * self.size
        bottom: cython.int = self.bottom + index // self.width * self.size
        total, count, last = 0.0, 0, self.size - 1
        x: cython.int
        y: cython.int
        for y in range(bottom, min(bottom + self.size, self.course.terrain.height)):
            cells = (
                self.course.terrain.cells
                + cython.cast(cython.size_t, y) * self.course.terrain.width
            )
            for x in range(left, min(left + self.size, self.course.terrain.width)):
                weight = self.course.terrain.weight[cells[x]]
                if weight < INFINITY:
                    total += weight
                    count += 1
                    column, row = x - left, y - bottom
                    if column == 0 or column == last:
                        block.gates[0 if column else 2] |= 1 << 16 * row // self.size
                    if row == 0 or row == last:
                        block.gates[1 if row else 3] |= 1 << 16 * column // self.size
        self.course.obstacles.charge(self.size * self.size)
        block.weight = total / count if count else INFINITY
        if count:
            block.headings = EVERY_HEADING
            if self.whole_map and block.mark != LENIENT:
                block.headings = self._headings(left, bottom)
        return block

    def _headings(self, left, bottom):
        half = self.size / 2.0
        box = box_round(left + half, bottom + half, self.reach + half)
        count = self.course.obstacles.gather(LETHAL_RIM, box) if self.course.outline.count else 0
        if not count:
            return EVERY_HEADING
        lethal = self.course.obstacles.found
        headings: Word = 0
        groups: cython.int = (self.size + self.stride - 1) // self.stride
        group: cython.int
        for group in range(groups * groups):
            x: cython.int = left + group % groups * self.stride
            y: cython.int = bottom + group // groups * self.stride
            if self.stride == 1 and self.course.weight_at(x, y) == INFINITY:
                continue
            blocked: Word = headings
            for index in range(count):
                blocked |= self._shadow(lethal[index].x - x, lethal[index].y - y)
                if blocked == EVERY_HEADING:
                    break
            self.course.obstacles.charge(2 * count)
            headings |= ~blocked
            if headings == EVERY_HEADING:
                break
        return headings

    def _shadow(self, x, y):
        """The headings that a lethal cell rules out, at this offset from a group's first cell."""
        if abs(x) > self.reach or abs(y) > self.reach:
            return 0
        entry = self.shadows + 2 * ((y + self.reach) * (2 * self.reach + 1) + x + self.reach)
        if not entry[1]:
            entry[1] = True
            run, rise = x - (self.stride - 1) / 2.0, y - (self.stride - 1) / 2.0
            # The cell's own square covers a shift of half a cell. The rest needs extra depth.
            depth = hypot(run, rise) * M_PI / 64 + (self.stride - 1) * M_SQRT1_2
            if self.strict:
                depth = -1
            heading: cython.int
            for heading in range(64):
                ahead, aside = cos(heading * M_PI / 32), sin(heading * M_PI / 32)
                inside = self.course.outline.depth_at(
                    run * ahead + rise * aside, rise * ahead - run * aside
                )
                entry[0] |= cython.cast(Word, inside > depth) << heading
            self.course.obstacles.charge(64 * (10 + 3 * self.course.outline.count))
        return entry[0]

    def _mark(self, x, y, reach, mark):
        x, y, reach = (x - self.left) / self.size, (y - self.bottom) / self.size, reach / self.size
        left = cython.cast(cython.int, max(x - reach, 1.0))
        right = cython.cast(cython.int, min(x + reach + 1, self.width - 1.0))
        bottom = cython.cast(cython.int, max(y - reach, 1.0))
        top = cython.cast(cython.int, min(y + reach + 1, self.height - 1.0))
        for row in range(bottom, top):
            for column in range(left, right):
                self.blocks[row * self.width + column].mark = mark
