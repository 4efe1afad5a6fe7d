cimport cython

from astar_planner.robot.motion cimport Pose

cdef struct Bin:
    unsigned long long key  # 0 if the slot is empty.
    float effort
    int node

@cython.final
cdef class Bins:
    cdef Bin* slots
    cdef int bits, count
    cdef bint exhausted

    cdef Bin* find(self, unsigned long long key) noexcept nogil
    cdef void put(self, unsigned long long key, double effort, int node) noexcept nogil

cdef inline unsigned long long bin_key(Pose* pose, double side, int headings) noexcept nogil:
    """The bin of a pose on the grid, among squares of this side and a power of two of headings."""
    cdef unsigned long long x = <long long>(pose.x / side), y = <long long>(pose.y / side)
    # The whole turns that are added keep a negative yaw from rounding the other way.
    cdef unsigned long long heading = <long long>((pose.yaw * 0.15915494309189535 + 4096) * headings + 0.5)
    return (x & 0xFFFFFF) << 40 | (y & 0xFFFFFF) << 16 | headings | heading & (headings - 1)
