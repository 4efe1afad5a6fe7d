cimport cython

cdef enum:
    TILE_BITS = 3
    MOST_LANDMARKS = 32

@cython.final
cdef class Heuristic:
    cdef readonly object landmarks
    cdef readonly double overestimate
    cdef bint euclidean
    cdef long long per_longer, per_shorter, quantum
    cdef int x, y, count, tiles_per_row
    cdef int* tiles
    cdef short* table
    cdef short target[MOST_LANDMARKS]

    cdef void set_target(self, int x, int y) noexcept nogil
    cdef long long at(self, int x, int y) noexcept nogil
    cdef short* distances(self, int x, int y) noexcept nogil
