cimport cython
from libc.math cimport INFINITY, M_SQRT2

cdef enum:
    UNIT_BITS = 18

@cython.final
cdef class Terrain:
    cdef readonly object grid, weights
    cdef object _regions
    cdef readonly int connectivity, width, height
    cdef readonly double least_weight
    cdef unsigned char* cells
    cdef unsigned char* openness
    cdef unsigned long long* stops_by_row
    cdef unsigned long long* stops_by_col
    cdef Py_ssize_t row_words, col_words
    cdef double weight[256]
    cdef long long straight[256]
    cdef long long diagonal[256]
    cdef long long blocked, least_straight, least_diagonal, dearest_route

    cdef void _place_on(self, object grid) except *

cdef inline double step_cost(Terrain terrain, unsigned char* cell, int rows, int cols) noexcept nogil:
    """The cost in cells from `cell` to its neighbour `rows` and `cols` away, or INFINITY.

    It is the step's length times the mean of its ends' weights. A diagonal may cut no blocked corner.
    """
    cdef Py_ssize_t down = <Py_ssize_t>rows * terrain.width
    cdef double mean = (terrain.weight[cell[0]] + terrain.weight[cell[down + cols]]) / 2
    if not (rows and cols):
        return mean
    if terrain.weight[cell[down]] + terrain.weight[cell[cols]] == INFINITY:
        return INFINITY
    return M_SQRT2 * mean
