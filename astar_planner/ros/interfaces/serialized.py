"""Long messages written straight to their wire format, CDR, which `publish` takes as bytes.

Each value starts at a multiple of its own size, counted from the end of the 4-byte preamble.
"""

from __future__ import annotations

import struct

import numpy as np
from numpy.typing import NDArray

from astar_planner.ros.messages import Poses

_PREAMBLE = b"\x00\x01\x00\x00"  # Plain CDR, little-endian
_POSE_DOUBLES = 7


def path_bytes(poses: Poses, frame: str, stamp: int) -> bytes:
    """A nav_msgs/Path. Its poses have zero stamps, which TF reads as "the latest"."""
    head = _padded(_header(frame, stamp), 4) + struct.pack("<I", len(poses))
    if not len(poses):
        return _PREAMBLE + head
    # Past the first pose's header, the rest is equal records: a pose, then the next one's header.
    pose_header = _header(frame, 0)
    between = np.frombuffer(_padded(pose_header, 8), "<u8")
    records = np.zeros((len(poses), _POSE_DOUBLES + len(between)), "<f8")
    records[:, :2] = poses[:, :2]
    half_yaws = poses[:, 2] / 2
    np.sin(half_yaws, out=records[:, 5])
    np.cos(half_yaws, out=records[:, 6])
    records.view("<u8")[:, _POSE_DOUBLES:] = between
    body = records.ravel()[: -len(between)]
    return b"".join((_PREAMBLE, _padded(head + pose_header, 8), body.data))


def cells_bytes(centres: NDArray[np.float64], size: float, frame: str, stamp: int) -> bytes:
    """A nav_msgs/GridCells, from (N, 2) positions."""
    head = _padded(_header(frame, stamp), 4) + struct.pack("<ffI", size, size, len(centres))
    points = np.zeros((len(centres), 3), "<f8")
    points[:, :2] = centres
    return b"".join((_PREAMBLE, _padded(head, 8) if len(centres) else head, points.ravel().data))


def _header(frame: str, stamp: int) -> bytes:
    name = frame.encode() + b"\0"
    return struct.pack("<iII", *divmod(stamp, 1_000_000_000), len(name)) + name


def _padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)
