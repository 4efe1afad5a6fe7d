from astar_planner.planning.smoothing.polyline cimport Vertex
from astar_planner.search.grid.terrain cimport Terrain

cdef int pull_taut(
    Terrain terrain, Vertex* path, int count, Vertex* spare, double ceiling
) noexcept nogil
