from astar_planner.planning.smoothing.chain cimport Chain
from astar_planner.planning.smoothing.ground cimport Ground

cdef Chain bent(Ground ground, Chain path, double scale)
