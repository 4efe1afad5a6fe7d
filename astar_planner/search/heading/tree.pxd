cimport cython

from astar_planner.robot.motion cimport Move, Pose
from astar_planner.search.heading.bins cimport Bin, Bins
from astar_planner.search.heading.course cimport Course
from astar_planner.search.heading.guide cimport Guide

cdef enum:
    MOST_LEVELS = 8
    MOST_NODES = 250000

cdef struct Node:
    Pose pose
    Move move  # From the parent, as the tree grew.
    float effort
    float remaining  # By the guide.
    int parent  # -1 for a root.
    short gear  # As the robot drives.
    short level

@cython.final
cdef class Tree:
    cdef Course course
    cdef Guide guide
    cdef Bins bins, crowds
    cdef list frontiers
    cdef void* queues[MOST_LEVELS]
    cdef Node* nodes
    cdef int count, levels, turn, nearest
    cdef double sense, greed, surcharge
    cdef double ceiling  # The effort of the best path so far, which a node must be able to beat.
    cdef bint clipped, full

    cdef void add_root(self, Pose pose, double effort, int gear) noexcept nogil
    cdef int grow(self) noexcept nogil
    cdef void _expand(self, int index) noexcept nogil
    cdef Move _clear_part(self, Pose* pose, Move move) noexcept nogil
    cdef void _offer(self, Node node, int finest) noexcept nogil
    cdef bint _beats(self, Node* node, Bin* rival, double side) noexcept nogil
    cdef void _queue(self, int index) noexcept nogil
