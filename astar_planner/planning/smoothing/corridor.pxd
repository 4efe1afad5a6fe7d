from astar_planner.planning.smoothing.chain cimport Chain
from astar_planner.planning.smoothing.ground cimport Ground

cdef Chain round_corners(Ground ground, Chain route)
cdef bint shut_dips(Ground ground, Chain route, Chain path) except -1
