cimport cython

@cython.final
cdef class Surroundings:
    cdef readonly object costs
    cdef unsigned char* first_cell
    cdef Py_ssize_t stride
    cdef int rows, cols, horizon
    cdef double resolution

    cdef inline bint holds(self, int row, int col) noexcept:
        return 0 <= row < self.rows and 0 <= col < self.cols

    cdef inline int cost(self, int row, int col) noexcept:
        return self.first_cell[row * self.stride + col]

    cdef long long squared_clearance(self, int row, int col, long long most) noexcept
    cdef bint _is_small(self, int row, int col, bint through_unknown, long long least) except -1
