# cython: annotation_typing=True
"""Which steps are worth taking from a cell, and what they gain.

Directions count anticlockwise from +x, so odd ones are diagonal. `around[direction]` is the offset
of that neighbour, repeated so that directions up to 15 are valid.

A branch on the map's contents is often mispredicted. So a move that is blocked or dropped is mostly
made all the same, at a cost so high that it improves nothing.
"""

import cython
from cython.cimports.astar_planner.search.bits import prefetch
from cython.cimports.astar_planner.search.frontier import Entry


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _blocked() -> cython.longlong:
    """Above every state, and one bit that no other cost has."""
    return cython.cast(cython.longlong, 1) << 60


def set_board(board, terrain, states):
    index: cython.int
    for index in range(256):
        passable: cython.bint = terrain.straight[index] < terrain.blocked
        board.straight[index] = terrain.straight[index] << 4 if passable else _blocked()
        board.diagonal[index] = terrain.diagonal[index] << 4 if passable else _blocked()
    for index in range(8):
        board.step_x[index] = (index < 2 or index == 7) - (2 < index < 6)
        board.step_y[index] = (0 < index < 4) - (index > 4)
        board.around[index] = board.step_y[index] * terrain.width + board.step_x[index]
        board.around[index + 8] = board.around[index]
    board.width, board.connectivity = terrain.width, terrain.connectivity
    board.cells, board.states = terrain.cells, states


def legal_moves(board, parents, count, gains):
    """Make every move that cuts no blocked corner. Returns the end of the `gains` written."""
    index: cython.int
    direction: cython.int
    for index in range(count):
        parent: cython.pointer(Entry) = parents[index]
        place: cython.Py_ssize_t = parent.y * board.width + parent.x
        cell: cython.p_uchar = board.cells + place
        for direction in range(8):
            offset: cython.Py_ssize_t = board.around[direction]
            cost: cython.longlong = board.straight[cell[0]] + board.straight[cell[offset]]
            if direction & 1:
                if board.connectivity == 4:
                    continue
                cost = board.diagonal[cell[0]] + board.diagonal[cell[offset]]
                cost += board.straight[cell[board.around[direction - 1]]] & _blocked()
                cost += board.straight[cell[board.around[direction + 1]]] & _blocked()
            gains = _move(gains, parent, board.states + place + offset, cost, direction)
    return gains


def useful_moves(board, parents, count, gains):
    """Make only the moves that an optimal route may need. All parents arrived in the same way.

        Arriving straight:               Arriving diagonally:

        behind    beside  oblique        beside    oblique  ahead
        previous  HERE    ahead          behind    HERE     .
        .         .       .              previous  .        .

    The dots mirror the named cells. A move from HERE is dropped if `previous` has another way to
    its end that is cheaper, or as cheap and with a better last step. A straight step is better
    than a diagonal one; with 4 neighbours, a horizontal one is better than a vertical one.

    - `behind` is always dropped, as `previous` reaches it in one step. `ahead` never is.
    - Arriving straight, `beside` competes with previous -> beside, and `oblique` with
      previous -> beside -> oblique.
    - Arriving diagonally or with 4 neighbours, `beside` competes with previous -> behind -> beside.

    Every cell still gets its true cost. Of its cheapest routes, take one with the best last step.
    Had that step been dropped, the other way would be a cheaper route or have a better last step.
    On flat ground only `ahead` survives a straight arrival, which is what allows runs.
    """
    index: cython.int
    if board.connectivity == 4:
        for index in range(count):
            gains = _among_four(board, parents[index], gains)
    elif count and parents[0].state & 1:
        for index in range(count):
            gains = _after_diagonal(board, parents[index], gains)
    else:
        for index in range(count):
            gains = _after_straight(board, parents[index], gains)
    return gains


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _after_straight(
    board: cython.pointer(Board), parent: cython.pointer(Entry), gains: cython.pointer(Gain)
) -> cython.pointer(Gain):
    straight: cython.p_longlong = board.straight
    diagonal: cython.p_longlong = board.diagonal
    place: cython.Py_ssize_t = parent.y * board.width + parent.x
    cell: cython.p_uchar = board.cells + place
    stored: cython.p_longlong = board.states + place
    arrival: cython.int = parent.state & 7
    forward: cython.Py_ssize_t = board.around[arrival]
    sideways: cython.Py_ssize_t = board.around[arrival + 2]
    here: cython.longlong = straight[cell[0]]
    here_diagonal: cython.longlong = diagonal[cell[0]]
    ahead: cython.longlong = straight[cell[forward]]
    # How much dearer `previous` is to leave diagonally than it is to step from there to here.
    start: cython.longlong = diagonal[cell[-forward]] - straight[cell[-forward]] - here
    prefetch(stored + 3 * forward)
    prefetch(cell + 3 * forward)
    gains = _move(gains, parent, stored + forward, here + ahead, arrival)
    side: cython.int
    for side in range(2):
        beside: cython.longlong = straight[cell[sideways]]
        oblique: cython.Py_ssize_t = cell[sideways + forward]
        rival: cython.longlong = start + diagonal[cell[sideways]]
        rival += straight[cell[sideways - forward]] & _blocked()  # It may not cut that corner.
        if rival >= here + beside:
            gains = _move(gains, parent, stored + sideways, here + beside, arrival + 2 + 4 * side)
        cost: cython.longlong = here_diagonal + diagonal[oblique]
        # The sign of the difference, shifted into every bit, tells that the rival is as cheap.
        dropped: cython.longlong = (rival + beside + straight[oblique] - cost - 1) >> 63
        cost += (dropped | ahead | beside) & _blocked()
        gains = _move(gains, parent, stored + sideways + forward, cost, arrival + 1 + 6 * side)
        sideways = -sideways
    return gains


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _after_diagonal(
    board: cython.pointer(Board), parent: cython.pointer(Entry), gains: cython.pointer(Gain)
) -> cython.pointer(Gain):
    straight: cython.p_longlong = board.straight
    diagonal: cython.p_longlong = board.diagonal
    place: cython.Py_ssize_t = parent.y * board.width + parent.x
    cell: cython.p_uchar = board.cells + place
    stored: cython.p_longlong = board.states + place
    arrival: cython.int = parent.state & 7
    forward: cython.Py_ssize_t = board.around[arrival]
    here: cython.longlong = straight[cell[0]]
    here_diagonal: cython.longlong = diagonal[cell[0]]
    start: cython.longlong = straight[cell[-forward]] - diagonal[cell[-forward]] - here_diagonal
    corners: cython.longlong = 0
    prefetch(stored + 3 * forward)
    prefetch(cell + 3 * forward)
    side: cython.int
    for side in range(2):
        veer: cython.int = arrival + 1 + 6 * side
        to_oblique: cython.Py_ssize_t = board.around[veer]
        to_beside: cython.Py_ssize_t = 2 * to_oblique - forward
        oblique: cython.longlong = straight[cell[to_oblique]]
        corners |= oblique
        gains = _move(gains, parent, stored + to_oblique, here + oblique, veer)
        cost: cython.longlong = here_diagonal + diagonal[cell[to_beside]]
        if start + 2 * straight[cell[to_oblique - forward]] + straight[cell[to_beside]] > cost:
            cost += oblique & _blocked()
            gains = _move(gains, parent, stored + to_beside, cost, arrival + 2 + 4 * side)
    cost = here_diagonal + diagonal[cell[forward]] + (corners & _blocked())
    return _move(gains, parent, stored + forward, cost, arrival)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _among_four(
    board: cython.pointer(Board), parent: cython.pointer(Entry), gains: cython.pointer(Gain)
) -> cython.pointer(Gain):
    straight: cython.p_longlong = board.straight
    place: cython.Py_ssize_t = parent.y * board.width + parent.x
    cell: cython.p_uchar = board.cells + place
    stored: cython.p_longlong = board.states + place
    arrival: cython.int = parent.state & 7
    forward: cython.Py_ssize_t = board.around[arrival]
    here: cython.longlong = straight[cell[0]]
    wins_ties: cython.int = arrival >> 1 & 1  # After a vertical step, a turn is horizontal.
    side: cython.int
    for side in range(2):
        turn: cython.int = arrival + 2 + 4 * side
        sideways: cython.Py_ssize_t = board.around[turn]
        if straight[cell[sideways - forward]] + wins_ties > here:
            gains = _move(gains, parent, stored + sideways, here + straight[cell[sideways]], turn)
    return _move(gains, parent, stored + forward, here + straight[cell[forward]], arrival)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _move(
    gains: cython.pointer(Gain),
    parent: cython.pointer(Entry),
    stored: cython.p_longlong,
    cost: cython.longlong,
    direction: cython.int,
) -> cython.pointer(Gain):
    """Write the move to `gains`, and step past it only if it has improved the `stored` state."""
    before: cython.longlong = stored[0]
    state: cython.longlong = (parent.state & ~15) - cost
    improves: cython.longlong = (before - state) >> 63  # All ones, or none.
    state |= direction & 7
    stored[0] = before ^ ((before ^ state) & improves)
    gains.state, gains.before, gains.parent = state, before, parent
    return gains - improves
