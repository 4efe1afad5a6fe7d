# cython: infer_types=True
"""A hash table from a bin of poses to the best node in it."""

import cython
from cython.cimports.astar_planner.robot.motion import allocated
from cython.cimports.libc.stdlib import calloc, free

_SCATTER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)


class Bins:
    def __init__(self) -> None:
        self.bits = 10
        self.slots = cython.cast(
            cython.pointer(Bin), allocated(cython.sizeof(Bin) << self.bits, True)
        )

    def __dealloc__(self) -> None:
        free(self.slots)

    def find(self, key):
        """The key's slot, or the empty one where it would go."""
        index: cython.size_t = (key ^ key >> 29) * _SCATTER >> (64 - self.bits)
        while self.slots[index].key and self.slots[index].key != key:
            index = (index + 1) & ((1 << self.bits) - 1)
        return self.slots + index

    def put(self, key, effort, node):
        if 2 * self.count >= 1 << self.bits:
            old = self.slots
            grown = cython.cast(cython.pointer(Bin), calloc(2 << self.bits, cython.sizeof(Bin)))
            if not grown:
                self.exhausted = True
                return
            self.slots = grown
            self.bits += 1
            index: cython.int
            for index in range(1 << (self.bits - 1)):
                if old[index].key:
                    self.find(old[index].key)[0] = old[index]
            free(old)
        slot = self.find(key)
        self.count += not slot.key
        slot[0] = Bin(key, effort, node)
