# cython: annotation_typing=True
"""Which steps are worth taking from a cell.

Directions count anticlockwise from +x, so odd ones are diagonal. A set of moves is a bit mask, and
`around[direction]` is the offset of that neighbour, repeated so that directions up to 15 are valid.

Of the many routes of equal cost, the search follows only those that take their diagonal steps
first (with 4 neighbours, their vertical ones). A step is dropped if the previous cell has another
way to its end that is cheaper, or as cheap and in that order. Some optimal route always remains.
"""

import cython
from cython.cimports.astar_planner.search.bits import leading_zeros, trailing_zeros
from cython.cimports.astar_planner.search.grid.terrain import Terrain


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def legal_moves(
    terrain: Terrain, cell: cython.p_uchar, around: cython.pointer(cython.Py_ssize_t)
) -> cython.int:
    """The moves to passable neighbours. A diagonal needs both cells beside it to be passable."""
    passable: cython.int = 0
    direction: cython.int
    for direction in range(8):
        passable |= (terrain.straight[cell[around[direction]]] < terrain.blocked) << direction
    straight: cython.int = passable & 0x55
    if terrain.connectivity == 4:
        return straight
    return straight | (passable & (straight << 1) & (straight >> 1 | straight << 7))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def useful_moves(
    terrain: Terrain,
    cell: cython.p_uchar,
    around: cython.pointer(cython.Py_ssize_t),
    direction: cython.int,
) -> cython.int:
    """The moves that an optimal route arriving along `direction` may need.

        Arriving straight:               Arriving diagonally:

        behind    beside  oblique        beside    oblique  ahead
        previous  HERE    ahead          behind    HERE     .
        .         .       .              previous  .        .

    The dots mirror the named cells on the other side. A route through HERE never needs `behind`
    or `previous` next, as `previous` reaches those in one step. That leaves, on each side:

    - Arriving straight, a turn to `beside` is needed unless previous -> beside is cheaper. A veer
      to `oblique` is needed unless previous -> beside -> oblique is as cheap.
    - Arriving diagonally, a turn to `beside` is needed unless previous -> behind -> beside is as
      cheap. The straight step to `oblique` is always kept.
    - With 4 neighbours, a turn to `beside` is needed unless previous -> behind -> beside is
      cheaper, or as cheap with its vertical step first.

    Each dropped pair of steps has a replacement that is cheaper, or as cheap and earlier in the
    order. Replacing such pairs in an optimal route must therefore end, at an optimal route that
    has none. On flat ground only `ahead` survives a straight arrival, which is what allows runs.
    """
    straight: cython.p_longlong = terrain.straight
    diagonal: cython.p_longlong = terrain.diagonal
    blocked: cython.longlong = terrain.blocked
    around += direction
    here: cython.int = cell[0]
    previous: cython.int = cell[around[4]]
    ahead: cython.bint = straight[cell[around[0]]] < blocked
    moves: cython.int = 0
    side: cython.int
    for side in range(2):
        # The neighbours at 45, 90 and 135 degrees to the left, then to the right.
        veer: cython.int = 7 if side else 1
        turn: cython.int = 6 if side else 2
        oblique: cython.int = cell[around[veer]]
        beside: cython.int = cell[around[turn]]
        behind: cython.int = cell[around[5 if side else 3]]
        can_veer: cython.bint = straight[oblique] < blocked
        can_turn: cython.bint = straight[beside] < blocked
        if terrain.connectivity == 4:
            can_veer = False
            can_turn &= straight[behind] + (direction >> 1 & 1) > straight[here]
        elif direction & 1:
            ahead &= can_veer
            can_turn &= can_veer & (
                straight[previous] + 2 * straight[behind] + straight[beside]
                > diagonal[previous] + 2 * diagonal[here] + diagonal[beside]
            )
        else:
            via_here: cython.longlong = straight[previous] + straight[here]
            direct: cython.longlong = diagonal[previous] + diagonal[beside]
            direct += straight[behind] & blocked  # That diagonal may not cut a blocked corner.
            can_veer &= (
                ahead
                & can_turn
                & (
                    direct + straight[beside] + straight[oblique]
                    > via_here + diagonal[here] + diagonal[oblique]
                )
            )
            can_turn &= direct >= via_here + straight[here] + straight[beside]
        moves |= can_veer << veer | can_turn << turn
    moves = (moves | ahead) << direction
    return (moves | moves >> 8) & 0xFF


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_length(terrain: Terrain, x: cython.int, y: cython.int, direction: cython.int) -> cython.int:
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
