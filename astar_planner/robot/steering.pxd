cimport cython

from astar_planner.robot.motion cimport Move, Pose

cdef enum:
    MOST_CURVES = 64
    # Joins FORWARD and BACKWARD in a set of gears: a curve may change gear on its way.
    MIXED = 4
    # Narrow such a set: to curves with one straight and no turn of over half a circle. Of those, a
    # robot that spins takes the tight ones only if asked.
    DIRECT = 8
    TIGHT = 16
    # The ends of a curve at which any yaw will do.
    FREE_START = 1
    FREE_END = 2

cdef struct Curve:
    Move moves[5]
    int count
    double start_yaw
    double effort

# The curves found so far between two poses, with the goal in the start's frame.
cdef struct Sheaf:
    Curve curves[MOST_CURVES]
    int count
    int gears
    int freedom
    double start_yaw
    Pose goal

@cython.final
cdef class Steering:
    cdef readonly double radius, reverse_penalty, stop_penalty, turn_penalty
    cdef readonly bint spins, reverses

    cdef double effort(self, Move move, double cost, int gear) noexcept nogil
    cdef void join(self, Pose* start, Pose* goal, int gears, int freedom, Sheaf* sheaf) noexcept nogil
