# cython: language_level=3
"""The loops that visit every cell of a map. They release the GIL; callers check the shapes."""

import cython
import numpy as np
from cython.cimports.libc.math import cos, fabs, sin
from cython.cimports.libc.string import memcmp, memset

from astar_planner.maps import costs as values

INSCRIBED = cython.declare(cython.uchar, values.INSCRIBED)
LETHAL = cython.declare(cython.uchar, values.LETHAL)
UNKNOWN = cython.declare(cython.uchar, values.UNKNOWN)

STRIP_ROWS = cython.declare(cython.Py_ssize_t, 64)
BLOCK = cython.declare(cython.Py_ssize_t, 32)
# Overlaps thinner than this part of a cell come from rounded origins and resolutions.
SLIVER = cython.declare(cython.double, 0.005)


def inflate(costs, profile, inflated, top, bottom, left, right, around_unknown):
    """Write the inflation of `costs` to inflated[top:bottom, left:right].

    profile[gap, reach + offset] is the cost `gap` rows and `offset` columns from a lethal cell.
    A cell's gap is the number of rows to the nearest lethal cell in its column. One sweep down and
    one up find the gaps, a strip of rows at a time so that they stay in the cache. Then each cell
    lays the profile's row for its gap over its own row, and the highest cost wins.
    With `around_unknown`, unknown cells count as lethal.
    """
    span: cython.uchar = UNKNOWN - LETHAL if around_unknown else 0
    # A gap of `far` rows or more gives no cost, so gaps stop counting there.
    far: cython.short = cython.cast(cython.short, profile.shape[0])
    reach: cython.Py_ssize_t = profile.shape[1] // 2
    first: cython.Py_ssize_t = max(left - reach, 0)
    width: cython.Py_ssize_t = min(right + reach, costs.shape[1]) - first
    strip: cython.Py_ssize_t = min(max(STRIP_ROWS, 4 * far), bottom - top)
    above: cython.short[:, ::1] = np.empty((strip + 1, width), np.int16)
    below: cython.short[::1] = np.full(width, far, np.int16)
    added: cython.uchar[::1] = np.empty(width + 2 * reach, np.uint8)
    start: cython.Py_ssize_t = top
    stop: cython.Py_ssize_t
    row: cython.Py_ssize_t
    col: cython.Py_ssize_t
    gaps: cython.p_short
    under: cython.p_short = cython.address(below[0])
    with cython.nogil:
        for row in range(max(top - far, 0), top):
            _step_gaps(cython.address(costs[row, first]), under, under, width, far, span)
        while start < bottom:
            stop = min(start + strip, bottom)
            gaps = cython.address(above[stop - start, 0])
            for col in range(width):
                gaps[col] = far
            for row in range(min(stop + far, costs.shape[0]) - 1, stop - 1, -1):
                _step_gaps(cython.address(costs[row, first]), gaps, gaps, width, far, span)
            for row in range(stop - 1, start - 1, -1):
                _step_gaps(cython.address(costs[row, first]), gaps, gaps - width, width, far, span)
                gaps -= width
            for row in range(start, stop):
                _step_gaps(cython.address(costs[row, first]), under, under, width, far, span)
                for col in range(width):
                    gaps[col] = min(gaps[col], under[col])
                _spread(
                    gaps,
                    width,
                    far,
                    cython.address(profile[0, 0]),
                    reach,
                    cython.address(added[reach]),
                )
                _merge(
                    cython.address(costs[row, left]),
                    cython.address(added[reach + left - first]),
                    cython.address(inflated[row, left]),
                    right - left,
                )
                gaps += width
            start = stop


def merged(costs, added):
    """The higher cost of each cell. An unknown cell changes only to become blocked."""
    result = np.empty((costs.shape[0], costs.shape[1]), np.uint8)
    cells: cython.uchar[:, ::1] = result
    count: cython.Py_ssize_t = result.size
    with cython.nogil:
        _merge(
            cython.address(costs[0, 0]),
            cython.address(added[0, 0]),
            cython.address(cells[0, 0]),
            count,
        )
    return result


def changed_box(before, after):
    """The top, bottom, left and right of the differences, with bottom 0 if there are none."""
    width: cython.Py_ssize_t = before.shape[1]
    top: cython.Py_ssize_t = before.shape[0]
    bottom: cython.Py_ssize_t = 0
    left: cython.Py_ssize_t = width
    right: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(before.shape[0]):
            if not memcmp(cython.address(before[row, 0]), cython.address(after[row, 0]), width):
                continue
            top = min(top, row)
            bottom = row + 1
            col: cython.Py_ssize_t = 0
            while col < left and before[row, col] == after[row, col]:
                col += 1
            left = col
            col = width
            while col > right and before[row, col - 1] == after[row, col - 1]:
                col -= 1
            right = col
    return top, bottom, left, right


def paint_overlaps(mask, zones, u0, v0, scale, yaw):
    """Raise each cell of `zones` to the highest known cost of the mask cells that overlap it.

    In the zones' cell coordinates, the mask has its origin at (u0, v0), cells `scale` wide, and is
    turned by `yaw`. Two squares overlap when they do so along the axes of both.
    """
    along: cython.double = cos(yaw)
    across: cython.double = sin(yaw)
    turned: cython.double = fabs(along) + fabs(across)
    sliver: cython.double = SLIVER * min(scale, 1.0)
    on_map_axes: cython.double = scale * turned / 2 - sliver
    on_mask_axes: cython.double = (scale + turned) / 2 - sliver
    mask_row: cython.Py_ssize_t
    mask_col: cython.Py_ssize_t
    row: cython.Py_ssize_t
    col: cython.Py_ssize_t
    with cython.nogil:
        for mask_row in range(mask.shape[0]):
            for mask_col in range(mask.shape[1]):
                cost: cython.uchar = mask[mask_row, mask_col]
                if cost == 0 or cost == UNKNOWN:
                    continue
                u: cython.double = u0 + scale * (
                    along * (mask_col + 0.5) - across * (mask_row + 0.5)
                )
                v: cython.double = v0 + scale * (
                    across * (mask_col + 0.5) + along * (mask_row + 0.5)
                )
                left: cython.Py_ssize_t = _clipped(u - on_map_axes, zones.shape[1])
                right: cython.Py_ssize_t = _clipped(u + on_map_axes + 1, zones.shape[1])
                top: cython.Py_ssize_t = _clipped(v - on_map_axes, zones.shape[0])
                bottom: cython.Py_ssize_t = _clipped(v + on_map_axes + 1, zones.shape[0])
                for row in range(top, bottom):
                    dv: cython.double = row + 0.5 - v
                    for col in range(left, right):
                        du: cython.double = col + 0.5 - u
                        if (
                            fabs(along * du + across * dv) < on_mask_axes
                            and fabs(along * dv - across * du) < on_mask_axes
                        ):
                            zones[row, col] = max(zones[row, col], cost)


def _clipped(coordinate, size):
    return cython.cast(cython.Py_ssize_t, min(max(coordinate, 0), size))


def _step_gaps(costs, previous, gaps, width, far, span):
    """Carry each column's count of rows since an obstacle, at most `far`, over one row.

    Obstacles are the costs from LETHAL to LETHAL + span.
    """
    lethal: cython.uchar = LETHAL
    col: cython.Py_ssize_t
    for col in range(width):
        longer: cython.short = previous[col] + 1
        longer = min(longer, far)
        above_lethal: cython.uchar = costs[col] - lethal  # Lower costs wrap round to 2 or more.
        gaps[col] = 0 if above_lethal <= span else longer


def _spread(gaps, width, far, profile, reach, added):
    """Fill one row with inflation costs. `added` has `reach` spare cells at each end."""
    memset(added, 0, width)
    block: cython.Py_ssize_t
    col: cython.Py_ssize_t
    for block in range((width + BLOCK - 1) // BLOCK):
        start: cython.Py_ssize_t = block * BLOCK
        stop: cython.Py_ssize_t = min(start + BLOCK, width)
        least: cython.short = far
        for col in range(start, stop):
            least = min(least, gaps[col])
        if least == far:
            continue
        for col in range(start, stop):
            gap: cython.short = gaps[col]
            if gap == far:
                continue
            centre: cython.Py_ssize_t = gap * (2 * reach + 1) + reach
            added[col] = max(added[col], profile[centre])
            # If the next column's gap is no larger, its obstacle is the nearer one for every cell
            # on that side, so this column need not spread its costs that way.
            if col > 0 and gaps[col - 1] > gap:
                _raise(added + col - reach, profile + centre - reach, reach)
            if col + 1 < width and gaps[col + 1] > gap:
                _raise(added + col + 1, profile + centre + 1, reach)


def _raise(cells, costs, count):
    index: cython.Py_ssize_t
    for index in range(count):
        cells[index] = max(cells[index], costs[index])


def _merge(costs, added, result, count):
    # Locals, because a store through a byte pointer could change a global, which stops vectorising.
    unknown: cython.uchar = UNKNOWN
    inscribed: cython.uchar = INSCRIBED
    index: cython.Py_ssize_t
    for index in range(count):
        cost: cython.uchar = costs[index]
        extra: cython.uchar = added[index]
        higher: cython.uchar = max(cost, extra)
        result[index] = extra if (cost == unknown) & (extra >= inscribed) else higher
