cdef enum:
    BLOCK_ROWS = 8
    BLOCK_COLS = 64
    MOST_OPENNESS = 16

cdef struct Planes:
    Py_ssize_t width, height, row_words, col_words, block_rows
    unsigned char* cells
    unsigned long long* known
    unsigned long long* unknown
    unsigned long long* stops_by_row
    unsigned long long* stops_by_col
    unsigned char* openness
    unsigned char* extremes  # Each block's least cost, and then whether each has unknown cells.

cdef void derive_block(Planes* planes, Py_ssize_t row, Py_ssize_t word) noexcept nogil
cdef void measure_openness(
    Planes* planes, Py_ssize_t top, Py_ssize_t bottom, Py_ssize_t left, Py_ssize_t right
) noexcept nogil
