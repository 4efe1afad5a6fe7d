# cython: annotation_typing=True
"""The grid search's inner loop, which expands a batch of cells with nearly the same f at a time.

One cell at a time, the processor mostly waits: for memory, and after branches that depend on the
map. So a batch passes through short loops that have no such branches, and whose rounds overlap:

    frontier -> taken -> parents -> gains -> reached -> frontier

A cell that is expanded too early is reached again more cheaply, and expanded again. The search ends
only when no key can beat the target's cost, so the order changes the work but never the answer.

Each cell has one 64-bit state: `(base - g) << 4 | closed << 3 | direction of arrival`. Every search
raises `base` past all earlier states, so nothing is cleared and a larger state is a better one.

A straight move into flat cells runs on to the first cell that is not flat, storing nothing on the
way. Open space therefore costs its perimeter instead of its area.
"""

import cython
from cython.cimports.astar_planner.search.bits import leading_zeros, prefetch, trailing_zeros
from cython.cimports.astar_planner.search.frontier import Entry
from cython.cimports.astar_planner.search.grid.moves import Board, Gain, legal_moves, useful_moves


class Expander:
    def expand_some(self, quota: cython.int, log: cython.p_longlong) -> cython.int:
        """Expand `quota` cells, or fewer if the search ends. Log (row, col, g) for each."""
        before: cython.longlong = self.expanded
        done: cython.int = 0
        while done < quota:
            most: cython.int = 1 if self.opened else min(self.at_once, quota - done)
            count: cython.int = self.frontier.take(_limit(self), self.taken, most)
            if not count:
                break
            _expand(self, count, log + 3 * done if log else log)
            done = self.expanded - before
        return done

    def reach(
        self, x: cython.int, y: cython.int, g: cython.longlong, direction: cython.int
    ) -> cython.void:
        """Queue a cell, unless it has been reached as cheaply."""
        stored: cython.p_longlong = self.board.states + y * self.board.width + x
        state: cython.longlong = (self.base - g) << 4
        if state > stored[0]:
            stored[0] = state | direction
            self.reached[0] = Entry(g + self.key_offset, stored[0], x, y, self.target_number, 0)
            _queue(self, 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _limit(search: Expander) -> cython.longlong:
    """The key from which no cell can improve the answer enough to matter."""
    row: cython.Py_ssize_t = search.target_y
    state: cython.longlong = search.board.states[row * search.terrain.width + search.target_x]
    if state <= search.stale:
        return cython.cast(cython.longlong, 1) << 61
    g: cython.longlong = search.base - (state >> 4)
    if search.exact:
        return g + search.key_offset + search.overrun
    return cython.cast(cython.longlong, g * search.g_share)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _expand(search: Expander, count: cython.int, log: cython.p_longlong) -> cython.void:
    """Expand those of the taken entries that still hold their cell's best state."""
    board: cython.pointer(Board) = cython.address(search.board)
    # Straight arrivals fill the first half of `parents`, and diagonal ones the second.
    parents: cython.pointer(cython.pointer(Entry)) = search.parents
    straight: cython.int = 0
    diagonal: cython.int = 0
    rekeyed: cython.int = 0
    has_root: cython.bint = False
    plain: cython.bint = search.exact and not log
    index: cython.int
    for index in range(count):
        entry: cython.pointer(Entry) = search.taken + index
        stored: cython.p_longlong = board.states + entry.y * board.width + entry.x
        live: cython.int = stored[0] == entry.state
        if entry.target_number != search.target_number:
            key: cython.longlong = search.base - (entry.state >> 4) + search.key_offset
            search.reached[rekeyed] = Entry(
                key, entry.state, entry.x, entry.y, search.target_number, 0
            )
            rekeyed += live
            continue
        if not plain:
            stored[0] |= CLOSED * (live & ~search.exact)
            if log:
                log[0], log[1], log[2] = entry.y - 1, entry.x - 1, search.base - (entry.state >> 4)
                log += 3 * live
        parents[straight] = parents[MOST_AT_ONCE + diagonal] = entry
        has_root |= entry.state >> 4 == search.base
        straight += live & ~entry.state
        diagonal += live & entry.state
    search.expanded += straight + diagonal
    if rekeyed:
        _queue(search, rekeyed)

    end: cython.pointer(Gain) = search.gains
    # A root has no arrival to prune by.
    if search.prunes and not has_root:
        end = useful_moves(board, parents, straight, end)
        if diagonal:
            end = useful_moves(board, parents + MOST_AT_ONCE, diagonal, end)
    else:
        end = legal_moves(board, parents, straight, end)
        end = legal_moves(board, parents + MOST_AT_ONCE, diagonal, end)
    count = _list_reached(search, end - search.gains)
    if search.opened or not search.exact:
        _note_reached(search, count)
    _queue(search, count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _list_reached(search: Expander, count: cython.int) -> cython.int:
    """Turn the gains that still stand into entries, carrying those on flat ground onwards.

    Each is keyed by its g so far, and its `next` tells whether the cell had been expanded before.
    """
    board: cython.pointer(Board) = cython.address(search.board)
    stops: cython.p_ulonglong = search.terrain.stops_by_row
    row_words: cython.Py_ssize_t = search.terrain.row_words
    origin: cython.longlong = search.base + search.key_offset
    runs: cython.int = search.runs
    target_number: cython.int = search.target_number
    entry: cython.pointer(Entry) = search.reached
    index: cython.int
    for index in range(count):
        gain: cython.pointer(Gain) = search.gains + index
        state: cython.longlong = gain.state
        before: cython.longlong = gain.before
        direction: cython.int = state & 7
        x: cython.int = gain.parent.x + board.step_x[direction]
        y: cython.int = gain.parent.y + board.step_y[direction]
        stored: cython.p_longlong = board.states + y * board.width + x
        stands: cython.int = stored[0] == state
        if stands & runs >> direction & ~(stops[y * row_words + (x >> 6)] >> (x & 63)):
            steps: cython.int = _steps_to_run(search, x, y, direction)
            if steps:
                state -= 2 * steps * board.straight[board.cells[stored - board.states]]
                x += steps * board.step_x[direction]
                y += steps * board.step_y[direction]
                stored += steps * board.around[direction]
                # A run ends far from the memory in use, and its end's neighbours are wanted next.
                prefetch(stored + board.width)
                prefetch(stored - board.width)
                prefetch(board.cells + (stored - board.states) + board.width)
                prefetch(board.cells + (stored - board.states) - board.width)
                before = stored[0]
                stands = state & ~15 > before
                stored[0] = state if stands else before
        entry.key, entry.state, entry.x, entry.y = origin - (state >> 4), state, x, y
        entry.target_number = target_number
        entry.next = before & CLOSED * (before > search.stale)
        entry += stands
    return entry - search.reached


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _steps_to_run(
    search: Expander, x: cython.int, y: cython.int, direction: cython.int
) -> cython.int:
    """From a flat cell to the first that is not flat, or to the target."""
    steps: cython.int = min(run_length(search.terrain, x, y, direction), search.longest_run)
    east: cython.int = search.target_x - x
    north: cython.int = search.target_y - y
    if (east if direction & 2 else north) == 0:
        ahead: cython.int = (east + north) * (1 if direction < 4 else -1)
        return ahead if 0 <= ahead < steps else steps
    return steps


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _note_reached(search: Expander, count: cython.int) -> cython.void:
    """Log the reached entries if that is wanted, and weight their keys."""
    index: cython.int
    for index in range(count):
        entry: cython.pointer(Entry) = search.reached + index
        if search.opened:
            search.opened[0], search.opened[1] = entry.y - 1, entry.x - 1
            search.opened[2], search.opened[3] = entry.key - search.key_offset, search.expanded
            search.opened += 4
        if not search.exact:
            share: cython.double = search.g_share
            if entry.next:
                # Reopening is put off as long as the bound allows: mostly it is never needed.
                share = search.heuristic.overestimate
                entry.state |= CLOSED
                search.board.states[entry.y * search.board.width + entry.x] |= CLOSED
            entry.key = cython.cast(cython.longlong, entry.key * share)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _queue(search: Expander, count: cython.int) -> cython.void:
    in_waves: cython.bint = search.exact and search.at_once > 1
    search.heuristic.add_to_keys(search.reached, count, search.key_slack)
    search.frontier.push_all(search.reached, count, in_waves)


def run_length(terrain, x, y, direction):
    """Straight steps from (x, y) to the next cell that is not flat."""
    stops = terrain.stops_by_row + y * terrain.row_words
    origin: cython.int = x
    if direction & 2:
        stops = terrain.stops_by_col + x * terrain.col_words
        origin = y
    place: cython.int
    bits: cython.ulonglong
    if direction < 4:
        place = origin + 1
        bits = stops[place >> 6] >> (place & 63)
        while not bits:
            place = (place | 63) + 1
            bits = stops[place >> 6]
        return place + trailing_zeros(bits) - origin
    place = origin - 1
    bits = stops[place >> 6] << (63 - (place & 63))
    while not bits:
        place = (place & ~63) - 1
        bits = stops[place >> 6]
    return origin - place + leading_zeros(bits)
