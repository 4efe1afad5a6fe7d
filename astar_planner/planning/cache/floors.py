"""The costs that landmark tables are built on. All are padded, and 253 is any blocked cell.

Any floor is safe, since a table is kept true when cells fall below it. But it guides best on a
floor that is close beneath the map and seldom undercut.
"""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from astar_planner.maps import INSCRIBED, LETHAL, MAX_PASSABLE, UNKNOWN
from astar_planner.maps.costs import Grid, looked_up
from astar_planner.maps.windows import grown, shifted
from astar_planner.search.grid.terrain import Terrain

# A floor is dropped once this share of its passable cells cost this much more on the map.
_WORN_SHARE = 0.1
_WORN_COST = 64

_NOISE_CELLS = 3.0  # How far in front of a wall a laser may mark it.
_LASER_METRES = 12.0
_NOISY_METRES = 4.0
_SURFACE_PER_SPECK = 55
_FEWEST_SPECKS = 3
_STRAIGHT_CELLS = 7
_PERSON_METRES = 0.25, 0.75
_MOST_CONTACT = 0.2  # The share of a person's outline that may touch other obstacles.
_TILE = 8  # Cells a side, of the squares in which specks are counted.
_STEPS_PER_CELL = 4  # Distances are bytes.


def levels_of(terrain: Terrain) -> Grid:
    """The terrain's own costs, as a floor."""
    levels = np.minimum(np.arange(256), INSCRIBED)
    levels[UNKNOWN] = MAX_PASSABLE if terrain.crosses_unknown else INSCRIBED
    return looked_up(levels, terrain.grid.cells)


def lower_to(levels: Grid, floor: Grid, shift: tuple[int, int]) -> bool:
    """Lower the levels to an earlier floor, so that passing obstacles wash out.

    A floor that has come to understate much of the map is ignored, and the result is then false.
    """
    rows, cols = (slice(1, size - 1) for size in levels.shape)
    there = grown(shifted((rows, cols), *shift), 0, floor.shape)
    if any(span.start >= span.stop for span in there):
        return False
    now, before = levels[shifted(there, -shift[0], -shift[1])], floor[there]
    understated = np.count_nonzero(cv2.subtract(now, before) > _WORN_COST)
    if understated > _WORN_SHARE * np.count_nonzero(before < INSCRIBED):
        return False
    np.minimum(now, before, out=now)
    return True


def forgiving_floor(terrain: Terrain, levels: Grid, resolution: float) -> Grid | None:
    """The levels as they would be without laser noise and passers-by; None if none shows.

    Where walls look noisy, each cell gets the cost that the map has a little further from a wall,
    though no further than the nearest stretch that is surely real.
    """
    cells = terrain.grid.costs
    walls = (cells == LETHAL).view(np.uint8)
    noisy = _noisy(walls, resolution)
    if not noisy.any():
        return None
    before = _distances(walls)
    _remove_passers_by(walls, noisy, resolution)
    distances = _distances(walls)
    cv2.add(distances, noisy * np.uint8(_NOISE_CELLS * _STEPS_PER_CELL), distances)
    np.minimum(distances, _distances(_straight_stretches(walls)), out=distances)
    costs = looked_up(_least_cost_by_distance(cells, before), distances)
    costs[(cells == UNKNOWN) | walls.view(bool) | (distances <= before)] = INSCRIBED
    levels = levels.copy()
    np.minimum(levels[1:-1, 1:-1], costs, out=levels[1:-1, 1:-1])
    return levels


def _noisy(walls: Grid, resolution: float) -> Grid:
    """1 in and round the places where specks are a fair share of the walls' surface.

    A speck is a lone lethal cell just off a wall. Most maps have a few, so they count only where
    those beside solid walls are that common, over a stretch as wide as a laser sees.
    """
    nearby = cv2.boxFilter(walls, -1, (3, 3), normalize=False)
    further = cv2.boxFilter(walls, -1, (5, 5), normalize=False)
    lone = walls & (nearby == 1)
    surface = _count_by_tile(walls & (nearby < 9))

    def speckled(specks: Grid, metres: float, fewest: int) -> NDArray[np.bool_]:
        """The tiles of every square of this side that has enough specks."""
        side = (2 * min(round(metres / 2 / resolution / _TILE), max(surface.shape)) + 1,) * 2
        found, whole = (
            cv2.boxFilter(tiles, cv2.CV_32F, side, normalize=False)
            for tiles in (_count_by_tile(specks), surface)
        )
        centres = (found >= fewest) & (found > whole / _SURFACE_PER_SPECK)
        return np.asarray(cv2.boxFilter(centres.view(np.uint8), -1, side, normalize=False) > 0)

    noisy = speckled(lone & (further > 4), _LASER_METRES, 5 * _FEWEST_SPECKS)
    noisy &= speckled(lone & (further > 2), _NOISY_METRES, _FEWEST_SPECKS)
    rows, cols = walls.shape
    return noisy.view(np.uint8).repeat(_TILE, 0).repeat(_TILE, 1)[:rows, :cols]


def _count_by_tile(cells: Grid) -> Grid:
    counts = cv2.boxFilter(cells, -1, (_TILE, _TILE), anchor=(0, 0), normalize=False)
    return np.array(counts[::_TILE, ::_TILE])


def _straight_stretches(walls: Grid) -> Grid:
    """The lethal cells amid a line of them, which noise is most unlikely to have made."""
    row = np.ones((1, _STRAIGHT_CELLS), np.uint8)
    diagonal = np.eye(_STRAIGHT_CELLS, dtype=np.uint8)
    amid = np.zeros_like(walls)
    for line in (row, row.T, diagonal, diagonal[::-1]):
        cv2.max(amid, cv2.erode(walls, np.ascontiguousarray(line)), amid)
    return amid


def _remove_passers_by(walls: Grid, noisy: Grid, resolution: float) -> None:
    """Clear the solid lumps of a person's size that stand mostly free, in or near the noise."""
    least, most = (min(metres / resolution, 100) for metres in _PERSON_METRES)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(round(least), 3) | 1,) * 2)
    solid = cv2.morphologyEx(walls, cv2.MORPH_OPEN, disc)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid, connectivity=8)
    square = np.ones((3, 3), np.uint8)
    for label in np.flatnonzero(stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(1) <= most):
        col, row, width, height, _ = stats[label]
        box = grown(np.s_[row : row + height, col : col + width], 2, walls.shape)
        if noisy[grown(box, round(_NOISY_METRES / resolution), walls.shape)].any():
            lump = cv2.dilate((labels[box] == label).view(np.uint8), square)
            ring = cv2.dilate(lump, square) > lump
            if np.count_nonzero(walls[box][ring]) <= _MOST_CONTACT * np.count_nonzero(ring):
                walls[box][lump > 0] = 0


def _least_cost_by_distance(cells: Grid, distances: Grid) -> Grid:
    """The map's inflation, read from a sample of its cells."""
    least = np.full(256, INSCRIBED, np.uint8)
    sample = np.s_[:: 1 + cells.size // 200_000]
    np.minimum.at(least, distances[sample].ravel(), cells[sample].ravel())
    # A distance that no passable cell has takes the cost of the next that one has, or of the last.
    seen = np.flatnonzero(least < INSCRIBED)
    if seen.size:
        later = seen[np.minimum(np.searchsorted(seen, np.arange(256)), seen.size - 1)]
        least[seen[0] :] = np.minimum.accumulate(least[later])[seen[0] :]
    return least


def _distances(walls: Grid) -> Grid:
    exact = cv2.distanceTransform(1 - walls, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(cv2.convertScaleAbs(cv2.min(exact, 255.0, exact), alpha=_STEPS_PER_CELL))
