cimport cython

from astar_planner.search.grid.planes cimport Planes

@cython.final
cdef class Layout:
    cdef readonly object shape, memory, stamps
    cdef readonly int least
    cdef readonly bint has_unknown
    cdef Planes planes
    cdef long long* block_stamps

    cpdef object compare(
        self,
        const unsigned char[:, ::1] costs,
        tuple window,
        long long[:, ::1] stamps,
        long long stamp,
        unsigned char unknown_level,
    )
    cpdef void refresh(self, const unsigned char[:, ::1] costs, long long[:, ::1] stamps)

cdef inline unsigned char level_of(unsigned char cost, unsigned char unknown_level) noexcept nogil:
    """The cost, with cells that weigh the same given the same value. 253 is any blocked cell."""
    cdef unsigned char level = cost if cost < 253 else 253
    return level - ((253 - unknown_level) & -(cost == 255))
