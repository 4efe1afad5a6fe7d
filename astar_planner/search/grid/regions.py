# cython: annotation_typing=True
"""Which passable cells are connected.

Labelling runs of cells rather than cells takes under a millisecond and little memory on a large
map, so it is simply redone after every change. No step cuts a corner, so 4 and 8 neighbours
connect the same cells.
"""

import cython
import numpy as np
from cython.cimports.astar_planner.search.bits import trailing_zeros


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def root_of(parents: cython.p_int, run: cython.int) -> cython.int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@cython.final
@cython.cclass
class Regions:
    """Row y's runs are those from `first[y]` to `first[y + 1]`; run i ends before `edges[2i+1]`."""

    first: cython.int[::1]
    edges: cython.int[::1]
    labels: cython.int[::1]

    def __init__(self, passable: cython.ulonglong[:, ::1]) -> None:
        """`passable` is a bit plane of the padded grid."""
        height: cython.int = passable.shape[0]
        self.first = np.zeros(height + 1, np.intc)
        count: cython.Py_ssize_t = self._find_edges(passable, cython.NULL)
        self.edges = np.empty(count + 1, np.intc)
        self._find_edges(passable, cython.address(self.edges[0]))
        self.labels = np.arange(count // 2 + 1, dtype=np.intc)
        with cython.nogil:
            self._join_rows(height)

    def label(self, row: cython.int, col: cython.int) -> int:
        """A number shared by connected cells alone, or -1 for a blocked cell."""
        return self._label(row, col)

    def labels_at(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        found = np.empty(len(rows), np.intc)
        labels: cython.int[::1] = found
        cells: cython.int[:, ::1] = np.array([rows, cols], np.intc)
        index: cython.Py_ssize_t
        for index in range(labels.shape[0]):
            labels[index] = self._label(cells[0, index], cells[1, index])
        return found

    def sizes(self) -> np.ndarray:
        """The number of cells with each label."""
        count = self.labels.shape[0] - 1
        begins, ends = np.asarray(self.edges)[: 2 * count].reshape(-1, 2).T
        return np.bincount(np.asarray(self.labels)[:count], ends - begins)

    def by_size(self) -> tuple[np.ndarray, np.ndarray]:
        """The regions' sizes in cells, largest first, and a (row, col) in each."""
        sizes = self.sizes()
        roots = np.flatnonzero(sizes)
        roots = roots[np.argsort(-sizes[roots], kind="stable")]
        rows = np.searchsorted(self.first, roots, side="right") - 1
        return sizes[roots], np.column_stack([rows, np.asarray(self.edges)[2 * roots]]) - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _label(self, row: cython.int, col: cython.int) -> cython.int:
        low: cython.int = self.first[row + 1]
        high: cython.int = self.first[row + 2]
        while low < high:
            run: cython.int = (low + high) >> 1
            if col + 1 < self.edges[2 * run]:
                high = run
            elif col + 1 >= self.edges[2 * run + 1]:
                low = run + 1
            else:
                return self.labels[run]
        return -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _find_edges(
        self, passable: cython.ulonglong[:, ::1], edges: cython.p_int
    ) -> cython.Py_ssize_t:
        """Count the places where runs begin and end, and write them if asked."""
        count: cython.Py_ssize_t = 0
        y: cython.int
        word: cython.int
        for y in range(passable.shape[0]):
            for word in range(passable.shape[1]):
                bits: cython.ulonglong = passable[y, word]
                bits ^= bits << 1 | count & 1
                while bits:
                    if edges:
                        edges[count] = 64 * word + trailing_zeros(bits)
                    count += 1
                    bits &= bits - 1
            self.first[y + 1] = count // 2
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _join_rows(self, height: cython.int) -> cython.void:
        parents: cython.p_int = cython.address(self.labels[0])
        y: cython.int
        for y in range(1, height):
            below: cython.int = self.first[y - 1]
            run: cython.int = self.first[y]
            while below < self.first[y] and run < self.first[y + 1]:
                below_end: cython.int = self.edges[2 * below + 1]
                end: cython.int = self.edges[2 * run + 1]
                if self.edges[2 * below] < end and self.edges[2 * run] < below_end:
                    a: cython.int = root_of(parents, below)
                    b: cython.int = root_of(parents, run)
                    parents[max(a, b)] = min(a, b)
                below += below_end <= end
                run += end <= below_end
        for run in range(self.labels.shape[0]):
            parents[run] = parents[parents[run]]
