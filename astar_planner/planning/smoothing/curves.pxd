from astar_planner.planning.smoothing.polyline cimport Vertex
from astar_planner.search.grid.terrain cimport Terrain

cdef void make_room(
    Terrain terrain, Vertex* path, int count, double ceiling, double budget
) noexcept nogil
cdef int round_corners(
    Terrain terrain, Vertex* path, int count, Vertex* curved, double ceiling, double reach
) noexcept nogil
