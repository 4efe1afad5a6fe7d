cimport cython

from astar_planner.planning.smoothing.chain cimport Bead, Chain
from astar_planner.search.grid.terrain cimport Terrain

cdef double MARGIN, DEAR_MARGIN

cdef struct Square:  # A cell, by its centre.
    double x
    double y
    double weight

@cython.final
cdef class Ground:
    cdef Terrain terrain
    cdef object window, _poll
    cdef unsigned char* cells
    cdef double* weight
    cdef double _own_weight[256]
    cdef Py_ssize_t width, height, top, left, _work

    cdef int spend(self, Py_ssize_t work) except -1
    cdef bint allows_shortcut(self, Bead* start, Bead* end, double most, Bead** abreast) noexcept
    cdef bint find_obstacle(self, Bead* step, double strictness, Square* found) noexcept
    cdef bint meets_unknown(self, Bead* step) noexcept
    cdef double cost_of(self, Chain chain) noexcept

cdef inline unsigned char* cell_at(Ground ground, Bead* bead) noexcept:
    return ground.cells + <Py_ssize_t>bead.y * ground.width + <Py_ssize_t>bead.x
