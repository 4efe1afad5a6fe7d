# Poses and moves, shared by the compiled modules. Lengths are in cells, on the padded grid.

from libc.math cimport M_PI, cos, floor, sin
from libc.stdlib cimport calloc, malloc

cdef extern from * nogil:
    int trailing_zeros "__builtin_ctzll"(unsigned long long) noexcept

cdef struct Pose:
    double x
    double y
    double yaw
    double cos  # Of the yaw.
    double sin

# A straight has no turn, a spin has no length, and an arc has both.
cdef struct Move:
    double length  # Negative when reversing.
    double turn  # The change of yaw.

cdef enum:
    # What the robot did last. The first two also serve as bits in a set of gears.
    FORWARD = 1
    BACKWARD = 2
    SPUN = 3
    AT_REST = 0

cdef inline Pose pose_at(double x, double y, double yaw) noexcept nogil:
    return Pose(x, y, yaw, cos(yaw), sin(yaw))

cdef inline Pose advanced(Pose* pose, Move move) noexcept nogil:
    cdef Pose end = pose[0]
    if move.turn == 0:
        end.x += move.length * pose.cos
        end.y += move.length * pose.sin
        return end
    end = pose_at(pose.x, pose.y, pose.yaw + move.turn)
    end.x += move.length / move.turn * (end.sin - pose.sin)
    end.y += move.length / move.turn * (pose.cos - end.cos)
    return end

cdef inline Move scaled(Move move, double share) noexcept nogil:
    return Move(move.length * share, move.turn * share)

cdef inline int gear_after(Move move, int gear) noexcept nogil:
    if move.length == 0:
        return SPUN if gear != AT_REST and move.turn != 0 else gear
    return FORWARD if move.length > 0 else BACKWARD

cdef inline double wrapped(double angle) noexcept nogil:
    """The same angle, from -pi up to pi."""
    return angle - 2 * M_PI * floor(angle / (2 * M_PI) + 0.5)

cdef inline void* allocated(size_t size, bint zeroed) except NULL:
    """Memory for `free` to release. Its pages cost nothing until they are touched."""
    cdef void* memory = calloc(size + 1, 1) if zeroed else malloc(size + 1)
    if not memory:
        raise MemoryError()
    return memory
