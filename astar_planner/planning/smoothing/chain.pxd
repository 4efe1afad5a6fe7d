cimport cython
from libc.math cimport sqrt

cdef struct Bead:
    double x  # In cells of the ground, as is y.
    double y
    float limit  # The greatest weight that the path may run over here.
    float margin  # Cells that it keeps from blocked cells here, along either axis.

@cython.final
cdef class Chain:
    cdef Bead* beads
    cdef Py_ssize_t count

    cdef Chain copy(self)
    cdef Chain evenly_spaced(self)
    cdef Chain subdivided(self)
    cdef Chain _corners(self)

cdef Chain new_chain(Py_ssize_t count)
cdef void* allocate(Py_ssize_t size) except NULL

cdef inline bint is_corner(Bead* bead) noexcept:
    """Whether the step from this bead differs from the step to it."""
    cdef Bead* before = bead - 1
    return abs(before.x - 2 * bead.x + bead[1].x) + abs(before.y - 2 * bead.y + bead[1].y) > 1e-8

cdef inline double distance(Bead* a, Bead* b) noexcept:
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))
