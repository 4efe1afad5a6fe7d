cimport cython

from astar_planner.robot.motion cimport Pose
from astar_planner.search.frontier cimport Frontier
from astar_planner.search.heading.blocks cimport Blocks

cdef struct Arrival:
    unsigned long long headings
    long long cost

@cython.final
cdef class Guide:
    cdef Blocks blocks
    cdef Frontier frontier
    cdef Arrival* arrivals
    cdef long long settled
    cdef bint finished

    cdef void add_source(self, Pose* pose, bint any_yaw) noexcept nogil
    cdef bint has_reached(self, Pose* pose, bint any_yaw) noexcept nogil
    cdef double cost_at(self, Pose* pose) noexcept nogil
    cdef void advance(self) noexcept nogil
    cdef void _offer(self, int index, unsigned long long headings, long long cost) noexcept nogil
