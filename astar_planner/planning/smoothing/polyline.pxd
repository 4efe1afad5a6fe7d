from astar_planner.search.grid.terrain cimport Terrain

cdef struct Vertex:
    double x
    double y
    # Of the edge that arrives here:
    double length
    double cost
    double peak

cdef Vertex edge(
    Terrain terrain, Vertex* start, double x, double y, double limit, double ceiling
) noexcept nogil
cdef Vertex edge_within(
    Terrain terrain, Vertex* start, double x, double y, double limit, double ceiling, double reach
) noexcept nogil
cdef Vertex part_of(Terrain terrain, Vertex* start, Vertex* end, double share) noexcept nogil
cdef bint nudge(Terrain terrain, Vertex* point) noexcept nogil
cdef Vertex joined(Vertex first, Vertex second) noexcept nogil
