from astar_planner.planning.smoothing.chain cimport Chain
from astar_planner.planning.smoothing.ground cimport Ground

cdef double take_shortcuts(Ground ground, Chain route) except -1
