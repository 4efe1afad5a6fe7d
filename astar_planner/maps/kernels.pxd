# Signatures, here because Cython 3.0 annotations cannot say `const`, which read-only arrays need.

cpdef void inflate(
    const unsigned char[:, ::1] costs,
    const unsigned char[:, ::1] profile,
    unsigned char[:, ::1] inflated,
    Py_ssize_t top,
    Py_ssize_t bottom,
    Py_ssize_t left,
    Py_ssize_t right,
    bint around_unknown,
)
cpdef object merged(const unsigned char[:, ::1] costs, const unsigned char[:, ::1] added)
cpdef object changed_box(const unsigned char[:, ::1] before, const unsigned char[:, ::1] after)
cpdef void paint_overlaps(
    const unsigned char[:, ::1] mask,
    unsigned char[:, ::1] zones,
    double u0,
    double v0,
    double scale,
    double yaw,
)

cdef Py_ssize_t _clipped(double coordinate, Py_ssize_t size) noexcept nogil
cdef void _step_gaps(
    const unsigned char* costs,
    const short* previous,
    short* gaps,
    Py_ssize_t width,
    short far,
    unsigned char span,
) noexcept nogil
cdef void _spread(
    const short* gaps,
    Py_ssize_t width,
    short far,
    const unsigned char* profile,
    Py_ssize_t reach,
    unsigned char* added,
) noexcept nogil
cdef void _raise(unsigned char* cells, const unsigned char* costs, Py_ssize_t count) noexcept nogil
cdef void _merge(
    const unsigned char* costs, const unsigned char* added, unsigned char* result, Py_ssize_t count
) noexcept nogil
