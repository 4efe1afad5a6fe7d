from astar_planner.search.frontier cimport Entry
from astar_planner.search.grid.terrain cimport Terrain

cdef struct Board:  # What moves are made on. Costs are shifted to where a state holds them.
    long long straight[256]
    long long diagonal[256]
    int step_x[8]
    int step_y[8]
    Py_ssize_t around[16]
    Py_ssize_t width
    unsigned char* cells
    long long* states
    int connectivity

cdef struct Gain:  # A move that has improved a cell's state.
    long long state
    long long before
    Entry* parent

cdef void set_board(Board* board, Terrain terrain, long long* states) noexcept nogil
cdef Gain* legal_moves(Board* board, Entry** parents, int count, Gain* gains) noexcept nogil
cdef Gain* useful_moves(Board* board, Entry** parents, int count, Gain* gains) noexcept nogil
