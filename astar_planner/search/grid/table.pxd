cimport cython

cdef enum:
    TILE_BITS = 3
    MOST_LANDMARKS = 32
    MOST_STRAYS = 512
    LARGEST_ENTRY = 32767

cdef struct Stray:  # A cell of the table's padded grid, and the most that a route can gain there.
    int x
    int y
    long long gain

@cython.final
cdef class Table:
    cdef readonly object places, memory
    cdef readonly int count, width, height
    cdef readonly long long quantum
    cdef int tiles_per_row
    cdef int* tiles
    cdef short* entries

cdef inline Py_ssize_t row_of(Table table, int x, int y) noexcept nogil:
    """The row for a cell of the padded grid. A cell beyond it gets an empty one."""
    if <unsigned int>x >= <unsigned int>table.width or <unsigned int>y >= <unsigned int>table.height:
        return 0
    cdef Py_ssize_t tile = table.tiles[(y >> TILE_BITS) * table.tiles_per_row + (x >> TILE_BITS)]
    return (tile << 2 * TILE_BITS) + ((y & 7) << TILE_BITS) + (x & 7)
