cimport cython

from astar_planner.robot.outline cimport Outline
from astar_planner.search.heading.course cimport Course

cdef enum:
    WANTED = 1
    LENIENT = 2

cdef struct Block:
    unsigned long long headings  # Bit k stands for the yaws nearest to k / 64 of a turn.
    float weight  # 0 until measured.
    unsigned short gates[4]  # The passable parts of its east, north, west and south sides.
    int mark  # 0 outside the view.

@cython.final
cdef class Blocks:
    cdef Course course
    cdef Block* blocks
    cdef unsigned long long* shadows
    cdef readonly int size
    cdef int left, bottom, width, height, stride, reach
    cdef bint whole_map, strict

    cdef int index_at(self, double x, double y) noexcept nogil
    cdef Block* measured(self, int index) noexcept nogil
    cdef unsigned long long _headings(self, int left, int bottom) noexcept nogil
    cdef unsigned long long _shadow(self, int x, int y) noexcept nogil
    cdef void _mark(self, double x, double y, double reach, int mark) noexcept
