cimport cython

from astar_planner.robot.motion cimport Move, Pose
from astar_planner.robot.obstacles cimport Box, Obstacles, Stroke

# A corner of the outline, and the edge that leaves it anticlockwise.
cdef struct Vertex:
    double x
    double y
    double along_x  # The edge's unit vector.
    double along_y
    double length
    bint convex

@cython.final
cdef class Outline:
    cdef Vertex* vertices
    cdef int count
    cdef bint convex
    cdef readonly double radius, margin
    cdef Box bounds

    cdef double depth_at(self, double x, double y) noexcept nogil
    cdef Box box_at(self, Pose* pose) noexcept nogil
    cdef bint fits(self, Obstacles obstacles, Pose* pose) noexcept nogil
    cdef bint passes(self, Obstacles obstacles, Pose* pose, Move move) noexcept nogil
    cdef double area_within(self, Pose* pose, int x, int y) noexcept nogil
    cdef bint _covers(self, Pose* pose, double x, double y) noexcept nogil
    cdef bint _passes_between(
        self, Obstacles obstacles, Pose* pose, Pose* end, Move move
    ) noexcept nogil
    cdef bint _edges_stop(self, Stroke* stroke) noexcept nogil

cdef Stroke stroke_of(Pose* pose, Pose* end, Move move, double x, double y) noexcept nogil
