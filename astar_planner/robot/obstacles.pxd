cimport cython

cdef enum:
    # The planes of a tile.
    LETHAL_CELLS = 0
    LETHAL_RIM = 1
    LETHAL_CORNERS = 2
    BARRED_RIM = 3
    TILE_ROWS = 32

cdef struct Tile:
    unsigned long long planes[4][TILE_ROWS]
    bint filled[4]

cdef struct Box:
    double left
    double bottom
    double right
    double top

cdef struct Spot:
    int x
    int y

cdef struct Row:
    unsigned long long middle
    unsigned long long west  # Each cell's neighbour on that side.
    unsigned long long east

# A point's way from (x0, y0) to (x1, y1): straight, or by `turn` round a pivot.
cdef struct Stroke:
    double x0
    double y0
    double x1
    double y1
    double turn
    double pivot_x
    double pivot_y

cdef inline Box box_round(double x, double y, double reach) noexcept nogil:
    return Box(x - reach, y - reach, x + reach, y + reach)

cdef inline Box box_of(Stroke* stroke, double margin) noexcept nogil:
    # An arc of under a quarter turn bulges from its chord by less than this.
    margin += (abs(stroke.x1 - stroke.x0) + abs(stroke.y1 - stroke.y0)) * abs(stroke.turn) * 0.14
    return Box(
        min(stroke.x0, stroke.x1) - margin,
        min(stroke.y0, stroke.y1) - margin,
        max(stroke.x0, stroke.x1) + margin,
        max(stroke.y0, stroke.y1) + margin,
    )

cdef inline bint on_arc(Stroke* stroke, double x, double y) noexcept nogil:
    """Whether a point of the stroke's circle, measured from the pivot, lies between its ends."""
    cdef double x0 = stroke.x0 - stroke.pivot_x, y0 = stroke.y0 - stroke.pivot_y
    cdef double x1 = stroke.x1 - stroke.pivot_x, y1 = stroke.y1 - stroke.pivot_y
    cdef double sense = 1 if stroke.turn > 0 else -1
    # Neighbouring strokes overlap by this much, so that nothing slips between them.
    cdef double slack = -1e-12 * (x * x + y * y)
    return (
        sense * (x0 * y - y0 * x) >= slack
        and sense * (x * y1 - y * x1) >= slack
        and x0 * x + y0 * y > 0
    )

cdef bint segment_enters(Stroke* stroke, double x, double y, double half) noexcept nogil

@cython.final
cdef class Obstacles:
    cdef const unsigned char[:, ::1] grid
    cdef const unsigned char* cells
    cdef int width, height, tiles_per_row, used
    cdef bint unknown_barred, walled
    cdef readonly bint met_edge
    cdef Tile** directory
    cdef Tile* tiles
    cdef Spot* found
    cdef readonly long long work

    cdef void charge(self, long long work) noexcept nogil
    cdef bint touches(self, int plane, Box box) noexcept nogil
    cdef int gather(self, int plane, Box box) noexcept nogil
    cdef bint stops(self, int plane, Stroke* stroke, double margin) noexcept nogil
    cdef int _scan(self, int plane, Box box, bint listing) noexcept nogil
    cdef Tile* _read(self, int column, int band) noexcept nogil
    cdef void _read_row(self, int left, int y, Row* lethal, Row* barred) noexcept nogil
