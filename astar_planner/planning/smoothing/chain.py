# cython: annotation_typing=True
"""A path while it is being smoothed: beads joined by straight steps."""

import cython
from cython.cimports.libc.math import ceil
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memcpy

# Cells. Under twice the margin, so a step that cuts a corner of the path meets no blocked cell.
SPACING = cython.declare(cython.double, 0.98)


def allocate(size):
    memory: cython.p_void = malloc(size)
    if not memory:
        raise MemoryError("no memory left for the path")
    return memory


def new_chain(count):
    chain: Chain = Chain.__new__(Chain)
    chain.beads = cython.cast(cython.pointer(Bead), allocate(count * cython.sizeof(Bead)))
    chain.count = count
    return chain


class Chain:
    """It has two beads or more."""

    def __dealloc__(self):
        free(self.beads)

    def copy(self):
        chain: Chain = new_chain(self.count)
        memcpy(chain.beads, self.beads, self.count * cython.sizeof(Bead))
        return chain

    def evenly_spaced(self):
        """A chain along this one and with the same ends, whose steps may cut its corners."""
        corners: Chain = self._corners()
        lengths = cython.cast(
            cython.p_double, allocate(corners.count * cython.sizeof(cython.double))
        )
        try:
            length: cython.double = 0
            index: cython.Py_ssize_t
            for index in range(corners.count - 1):
                lengths[index] = distance(corners.beads + index, corners.beads + index + 1)
                length += lengths[index]
            steps: cython.Py_ssize_t = steps_in(length)
            even: Chain = new_chain(steps + 1)
            spacing: cython.double = length / steps
            done: cython.Py_ssize_t = 1
            passed: cython.double = 0  # The length up to the corner at `index`.
            for index in range(corners.count - 1):
                while done < steps and done * spacing <= passed + lengths[index]:
                    share: cython.double = (done * spacing - passed) / lengths[index]
                    even.beads[done] = between(corners.beads + index, share)
                    done += 1
                passed += lengths[index]
        finally:
            free(lengths)
        even.beads[0], even.beads[steps] = self.beads[0], self.beads[self.count - 1]
        return even

    def subdivided(self):
        """A chain with all the beads of this route, and more wherever a step is too long."""
        chain: Chain = new_chain(2 * self.count)
        chain.beads[0], chain.count = self.beads[0], 1
        index: cython.Py_ssize_t
        for index in range(self.count - 1):
            length: cython.double = distance(self.beads + index, self.beads + index + 1)
            if length > SPACING:
                chain.beads[chain.count] = between(self.beads + index, 0.5)
                chain.count += 1
            if length > 1e-6:
                chain.beads[chain.count] = self.beads[index + 1]
                chain.count += 1
        return chain

    def _corners(self):
        """The same path without the beads that lie inside a straight run of equal limits."""
        corners: Chain = new_chain(self.count)
        kept: cython.pointer(Bead) = corners.beads
        kept[0] = self.beads[0]
        index: cython.Py_ssize_t
        for index in range(1, self.count - 1):
            bead: cython.pointer(Bead) = self.beads + index
            if is_corner(bead) or not (same_limits(bead, kept) and same_limits(bead, bead + 1)):
                kept += 1
                kept[0] = bead[0]
        kept[1] = self.beads[self.count - 1]
        corners.count = kept - corners.beads + 2
        return corners


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def steps_in(length: cython.double) -> cython.Py_ssize_t:
    return max(cython.cast(cython.Py_ssize_t, ceil(length / SPACING)), 1)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def same_limits(a: cython.pointer(Bead), b: cython.pointer(Bead)) -> cython.bint:
    return a.limit == b.limit and a.margin == b.margin


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def between(step: cython.pointer(Bead), share: cython.double) -> Bead:
    """The bead this share of the way from `step[0]` to `step[1]`, with the higher limit."""
    return Bead(
        step.x + share * (step[1].x - step.x),
        step.y + share * (step[1].y - step.y),
        max(step.limit, step[1].limit),
        step.margin + share * (step[1].margin - step.margin),
    )
