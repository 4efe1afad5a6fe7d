from astar_planner.planning.smoothing.chain cimport Bead, Chain
from astar_planner.planning.smoothing.ground cimport Ground

cdef struct Frame:
    double x  # The map's origin in the world, as is y.
    double y
    double resolution
    double cos  # Of the map's yaw, as is sin.
    double sin
    double left  # The column and row of the map at which the ground has its (0, 0).
    double top

cdef Frame frame_of(Ground ground, object geometry) except *
cdef Bead to_ground(Frame frame, double x, double y) noexcept
cdef double write_poses(Frame frame, Chain path, double* poses) noexcept
