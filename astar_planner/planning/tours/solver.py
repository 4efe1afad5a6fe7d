# cython: annotation_typing=True
"""The inner loops of ordering, on a symmetric matrix of costs between places.

The first place is the start, the last is the end, and the rest are goals. A *sequence* lists all
the places in the order of their visits, so its first and last entries never move.
"""

import cython
import numpy as np

INFINITY = cython.declare(cython.double, float("inf"))
LONGEST_MOVED = cython.declare(cython.int, 3)  # Goals that one move may carry elsewhere.


def best_sequence(costs: cython.double[:, ::1]) -> np.ndarray:
    """The cheapest sequence, by dynamic programming over the sets of goals visited so far."""
    count: cython.int = costs.shape[0] - 2
    # The least cost of visiting a set of goals, given as a bit mask, and ending on each of them.
    table: cython.double[:, ::1] = np.empty((1 << count, count))
    members: cython.int[::1] = np.empty(count, np.intc)
    visited: cython.int
    last: cython.int
    a: cython.int
    b: cython.int
    for visited in range(1, 1 << count):
        size: cython.int = 0
        for last in range(count):
            members[size] = last
            size += visited >> last & 1
            table[visited, last] = INFINITY
        for a in range(size):
            last = members[a]
            least: cython.double = costs[0, last + 1] if size == 1 else INFINITY
            for b in range(size if size > 1 else 0):
                least = min(
                    least, table[visited ^ 1 << last, members[b]] + costs[last + 1, members[b] + 1]
                )
            table[visited, last] = least

    sequence, visited = [count + 1], (1 << count) - 1
    while visited:
        a = sequence[0]
        last = np.add(table[visited], costs[a, 1 : count + 1]).argmin()
        sequence.insert(0, last + 1)
        visited ^= 1 << last
    return np.array([0, *sequence], np.intc)


def spanning_tree(costs: cython.double[:, ::1], tolls: cython.double[::1]) -> tuple:
    """A lower bound on every sequence's cost, and each goal's number of legs in it, less two.

    A sequence is a tree on the goals, a leg from the start and a leg to the end. Prim's algorithm
    finds the cheapest of each, with a toll added wherever a leg meets a goal. A sequence pays each
    toll exactly twice, so any tolls leave a bound once that is taken off again.
    """
    end: cython.int = costs.shape[0] - 1
    excess = np.full(end + 1, -2.0)
    legs: cython.double[::1] = excess
    gaps: cython.double[::1] = np.full(end, INFINITY)
    nearest: cython.int[::1] = np.zeros(end, np.intc)
    outside: cython.int[::1] = np.arange(2, end + 1, dtype=np.intc)
    total: cython.double = 0
    goal: cython.int
    place: cython.int
    for place in (0, end):
        newest: cython.int = 1
        for goal in range(1, end):
            total -= tolls[goal]
            if costs[place, goal] + tolls[goal] < costs[place, newest] + tolls[newest]:
                newest = goal
        total += costs[place, newest] + tolls[newest]
        legs[newest] += 1
        legs[place] = 0
    newest = 1
    left: cython.int
    for left in range(end - 2, 0, -1):
        closest: cython.int = 0
        for place in range(left):
            goal = outside[place]
            gap: cython.double = costs[newest, goal] + tolls[newest] + tolls[goal]
            if gap < gaps[goal]:
                gaps[goal], nearest[goal] = gap, newest
            if gaps[goal] < gaps[outside[closest]]:
                closest = place
        newest, outside[closest] = outside[closest], outside[left - 1]
        total += gaps[newest]
        legs[newest] += 1
        legs[nearest[newest]] += 1
    return total, excess


@cython.final
@cython.cclass
class LocalSearch:
    """Improves a sequence in place, by reversing stretches of it and by moving a few goals."""

    costs: cython.double[:, ::1]
    sequence: cython.int[::1]
    unsettled: cython.uchar[::1]  # The places whose legs have changed since they were last tried.
    least_gain: cython.double  # Anything smaller is rounding.

    def __init__(self, costs: np.ndarray, sequence: np.ndarray) -> None:
        self.costs, self.sequence = costs, sequence
        self.unsettled = np.ones(len(sequence), np.uint8)

    def improve(self) -> None:
        """Make moves for as long as any gains, on the costs as they are now."""
        self.least_gain = np.max(self.costs) * 1e-12
        self.unsettled[:] = True
        self._settle()

    def kick(self, cuts: cython.int[:, ::1]) -> None:
        """For each row of three rising indices, swap the stretches between them and settle again.

        No single move can undo such a swap. It is kept only if the sequence ends up cheaper.
        """
        best: cython.int[::1] = np.array(self.sequence)
        least: cython.double = self._cost()
        row: cython.int
        for row in range(cuts.shape[0]):
            self._swap(cuts[row, 0], cuts[row, 1], cuts[row, 2])
            self._settle()
            if self._cost() < least - self.least_gain:
                least = self._cost()
                best[:] = self.sequence
            else:
                self.sequence[:] = best

    @cython.cfunc
    @cython.exceptval(check=False)
    def _settle(self) -> cython.void:
        changed: cython.bint = True
        index: cython.int
        while changed:
            changed = False
            for index in range(self.sequence.shape[0] - 1):
                if self.unsettled[self.sequence[index]]:
                    self.unsettled[self.sequence[index]] = False
                    changed |= self._replace_leg(index)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _replace_leg(self, a: cython.int) -> cython.bint:
        """Make the first move that gains by cutting the leg from index `a` and that from any b."""
        end: cython.int = self.sequence.shape[0] - 1
        b: cython.int
        last: cython.int
        for b in range(end):
            if b == a:
                continue
            cut: cython.double = self._leg(a, a + 1) + self._leg(b, b + 1) - self.least_gain
            if self._leg(a, b) + self._leg(a + 1, b + 1) < cut:
                self._reverse(min(a, b) + 1, max(a, b) + 1)
                return True
            # Or carry the goals from a + 1 to `last` into b's leg, either way round.
            for last in range(a + 1, min(a + 1 + LONGEST_MOVED, b if b > a else end)):
                freed: cython.double = cut + self._leg(last, last + 1) - self._leg(a, last + 1)
                forwards: cython.double = self._leg(b, a + 1) + self._leg(last, b + 1)
                backwards: cython.double = self._leg(b, last) + self._leg(a + 1, b + 1)
                if min(forwards, backwards) < freed:
                    if backwards < forwards:
                        self._reverse(a + 1, last + 1)
                    if b > a:
                        self._swap(a + 1, last + 1, b + 1)
                    else:
                        self._swap(b + 1, a + 1, last + 1)
                    return True
        return False

    @cython.cfunc
    @cython.exceptval(check=False)
    def _swap(self, begin: cython.int, middle: cython.int, stop: cython.int) -> cython.void:
        self._reverse(begin, middle)
        self._reverse(middle, stop)
        self._reverse(begin, stop)
        self._unsettle(begin + stop - middle)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _reverse(self, begin: cython.int, stop: cython.int) -> cython.void:
        index: cython.int
        for index in range((stop - begin) // 2):
            place: cython.int = self.sequence[begin + index]
            self.sequence[begin + index] = self.sequence[stop - 1 - index]
            self.sequence[stop - 1 - index] = place
        self._unsettle(begin)
        self._unsettle(stop)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _unsettle(self, index: cython.int) -> cython.void:
        """Mark both ends of the leg into this index."""
        self.unsettled[self.sequence[index - 1]] = self.unsettled[self.sequence[index]] = True

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _leg(self, a: cython.int, b: cython.int) -> cython.double:
        return self.costs[self.sequence[a], self.sequence[b]]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _cost(self) -> cython.double:
        total: cython.double = 0
        index: cython.int
        for index in range(1, self.sequence.shape[0]):
            total += self._leg(index - 1, index)
        return total
