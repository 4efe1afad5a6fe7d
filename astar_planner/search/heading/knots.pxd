cimport cython

from astar_planner.robot.motion cimport Move, Pose
from astar_planner.robot.steering cimport Curve
from astar_planner.search.heading.course cimport Course

cdef struct Knot:
    Pose pose
    Move arrival  # A track's own move to it, if it has one,
    int source  # and the knot where that begins.
    int gear  # In which the row passes it; 0 for an end.
    int run  # How many stops lie before it in the row.
    # The best way to it that fitting has found:
    double effort
    int parent
    Curve curve
    int last_gear

@cython.final
cdef class Knots:
    cdef Course course
    cdef Knot* knots
    cdef int count
    cdef bint free_start
    cdef double spacing

    cdef Knot* append(self, Pose pose, int gear) noexcept
    cdef void _append_aside(self, Pose pose, double nudge) noexcept
    cdef bint _is_idle(self, Pose pose, int from_ends, int skipped) noexcept
