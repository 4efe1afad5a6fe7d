from astar_planner.search.grid.terrain cimport Terrain

cdef int legal_moves(Terrain terrain, unsigned char* cell, Py_ssize_t* around) noexcept nogil
cdef int useful_moves(
    Terrain terrain, unsigned char* cell, Py_ssize_t* around, int direction
) noexcept nogil
cdef int run_length(Terrain terrain, int x, int y, int direction) noexcept nogil
