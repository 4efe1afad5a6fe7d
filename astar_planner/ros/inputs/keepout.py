"""The keepout mask, and where it lies in the map's frame."""

from __future__ import annotations

import warnings

import numpy as np

from astar_planner.errors import MapError, MapWarning, PlanningError
from astar_planner.maps import Costmap
from astar_planner.ros.inputs.frames import Frames, TransformError

_NOTICEABLE_CELLS = 0.25  # Redrawing the zones takes a pass over the whole map.


class MaskNotPlaced(TransformError):
    """The keepout mask's frame has no transform to the map's, so its zones could be anywhere."""


class KeepoutMask:
    def __init__(self, mask: Costmap, frame: str) -> None:
        self._mask = self._placed = mask
        self._frame = frame

    @classmethod
    def load(cls, path: str) -> KeepoutMask:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", MapWarning)  # In a mask, unknown and free are alike.
            return cls(Costmap.load(path), "")

    def placed(self, frames: Frames, frame: str, cell_size: float) -> Costmap:
        """The mask as it lies in `frame` now: the same object until it has noticeably moved."""
        # A mask that names no frame belongs to the first map that it meets, not to other floors.
        self._frame = self._frame or frame
        if self._frame == frame:
            return self._mask
        try:
            origin = frames.plane_of(self._frame, frame, "the keepout mask")
            moved = self._mask.transformed(*origin[:3])
        except (PlanningError, MapError) as error:
            raise MaskNotPlaced(f"{error}. Send a mask for this map, or a transform") from None
        if np.abs(_corners(moved) - _corners(self._placed)).max() > _NOTICEABLE_CELLS * cell_size:
            self._placed = moved
        return self._placed


def _corners(mask: Costmap) -> np.ndarray:
    rows, cols = mask.shape
    return np.array(mask.to_world(np.array([0, cols, cols, 0]), np.array([0, 0, rows, rows])))
