cimport cython

from astar_planner.search.frontier cimport Entry
from astar_planner.search.grid.table cimport MOST_LANDMARKS, MOST_STRAYS, Table

@cython.final
cdef class Heuristic:
    cdef readonly object landmarks
    cdef readonly double overestimate
    cdef bint euclidean, undercut
    cdef long long per_longer, per_shorter, quantum, slack
    cdef Table table
    cdef bytes strays
    cdef int x, y, shift_x, shift_y
    cdef int count  # The landmarks that know the target: all or none.
    cdef int onwards  # The least cost in quanta from an undercut cell to the target.
    cdef short target[MOST_LANDMARKS]
    cdef short low[MOST_LANDMARKS]
    cdef short high[MOST_LANDMARKS]
    cdef long long by_way_of[MOST_STRAYS]  # Scratch: the least cost of a route by each stray.

    cdef void set_target(self, int x, int y) noexcept nogil
    cdef long long at(self, int x, int y, long long slack) noexcept nogil
    cdef long long most_fall(self, int x, int y) noexcept nogil
    cdef void add_to_keys(self, Entry* entries, int count, long long slack) noexcept nogil
    cdef long long slack_for(self, int x, int y, long long cost) noexcept
