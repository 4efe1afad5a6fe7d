cimport cython

cdef enum:
    UNIT_BITS = 18

@cython.final
cdef class Terrain:
    cdef readonly object grid, weights, passable, regions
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
