cimport cython

from astar_planner.robot.motion cimport Move, Pose
from astar_planner.robot.obstacles cimport Obstacles
from astar_planner.robot.outline cimport Outline
from astar_planner.robot.steering cimport Curve, Sheaf, Steering
from astar_planner.search.grid.terrain cimport Terrain

# What a curve between two poses must be like.
cdef struct Wish:
    int gears  # The set that it may use.
    int freedom
    int gear_before
    int gear_after
    double most_effort
    double most_length
    bint cautious  # Coming close to an obstacle counts as effort.

@cython.final
cdef class Course:
    cdef readonly Terrain terrain
    cdef readonly Obstacles obstacles
    cdef readonly Outline outline, padded
    cdef readonly Steering steering
    cdef readonly double step
    cdef Sheaf sheaf

    cdef double weight_at(self, double x, double y) noexcept nogil
    cdef double cost(self, Pose* pose, Move move) noexcept nogil
    cdef bint holds(self, Pose* pose) noexcept nogil
    cdef bint allows(self, Pose* pose, Move move) noexcept nogil
    cdef bint connect(self, Pose* start, Pose* goal, Wish wish, Curve* best) noexcept nogil
    cdef double effort(self, Pose* start, Curve* curve, Wish* wish, bint weighed) noexcept nogil
    cdef double checked_effort(self, Pose* start, Curve* curve, Wish* wish) noexcept nogil
    cdef bint _centre_passes(self, Pose* pose, Move move) noexcept nogil
    cdef double _grazed_length(self, Pose* pose, Move move) noexcept nogil
    cdef double _margin(self) noexcept nogil
