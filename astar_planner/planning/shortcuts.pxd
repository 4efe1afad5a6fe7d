from astar_planner.planning.polyline cimport Vertex
from astar_planner.search.terrain cimport Terrain

cdef int pull_taut(
    Terrain terrain, Vertex* path, int count, Vertex* spare, double ceiling
) noexcept nogil
