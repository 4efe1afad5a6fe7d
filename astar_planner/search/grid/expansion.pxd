from astar_planner.search.frontier cimport Entry, Frontier
from astar_planner.search.grid.heuristic cimport Heuristic
from astar_planner.search.grid.moves cimport Board, Gain
from astar_planner.search.grid.terrain cimport Terrain

cdef enum:
    MOST_AT_ONCE = 64
    MOST_MOVES = 8 * MOST_AT_ONCE + 1
    CLOSED = 8

cdef class Expander:
    cdef readonly Terrain terrain
    cdef readonly long long expanded
    cdef Heuristic heuristic
    cdef Frontier frontier
    cdef Board board
    cdef long long base
    cdef long long stale  # No state of an earlier search is above this.
    cdef long long key_offset  # Added to new keys, so that older ones remain lower bounds.
    cdef long long key_slack  # Taken off each bound from a table, for the stray cells.
    cdef long long overrun  # Or else, how far past the target's cost the search goes on for them.
    cdef long long* opened  # Where the next opening is logged, or NULL.
    cdef double g_share
    cdef bint exact, prunes
    cdef int runs  # A bit for each direction that runs on through flat cells.
    cdef int longest_run, target_x, target_y
    cdef int target_number  # Tells keys that were made for an earlier target.
    cdef int at_once  # The most cells in a batch.

    cdef Entry taken[MOST_AT_ONCE]
    cdef Entry* parents[2 * MOST_AT_ONCE]
    cdef Gain gains[MOST_MOVES]
    cdef Entry reached[MOST_MOVES]

    cdef int expand_some(self, int quota, long long* log) noexcept nogil
    cdef void reach(self, int x, int y, long long g, int direction) noexcept nogil

cdef int run_length(Terrain terrain, int x, int y, int direction) noexcept nogil
