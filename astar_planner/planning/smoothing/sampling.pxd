from astar_planner.planning.smoothing.polyline cimport Vertex
from astar_planner.search.grid.terrain cimport Terrain

cdef int resample(
    Vertex* path, int count, Vertex* samples,
    bint keep_second, bint keep_last_but_one, bint keep_all,
) noexcept nogil
cdef double cost_of(Terrain terrain, Vertex* samples, int count) noexcept nogil
cdef int unhook(
    Terrain terrain, Vertex* end, int count, int inward, double ceiling
) noexcept nogil
