from astar_planner.planning.smoothing.chain cimport Chain
from astar_planner.planning.smoothing.ground cimport Ground

cdef int set_limits(Ground ground, Chain route, Py_ssize_t group) except -1
