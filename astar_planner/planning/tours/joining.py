"""One plan from several legs."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from astar_planner.planning.plan import Plan


def join(legs: Sequence[Plan], order: tuple[int, ...]) -> Plan:
    """Each leg begins on the last one's final pose. Leg i leads to goal `order[i]`."""
    poses = np.concatenate([legs[0].poses, *(leg.poses[1:] for leg in legs[1:])])
    poses[-1] = legs[-1].poses[-1]  # The last leg may be no more than a change of yaw.
    reverse_flags = None
    if any(leg.reverse_flags is not None for leg in legs):
        # At a joint, the gear is that of the leg which leaves it.
        moving = [leg.reversing for leg in legs if len(leg.poses) > 1] or [legs[-1].reversing]
        reverse_flags = np.concatenate([*(flags[:-1] for flags in moving), moving[-1][-1:]])
    return Plan(
        poses=poses,
        cells=np.concatenate([legs[0].cells, *(leg.cells[1:] for leg in legs[1:])]),
        cost=sum(leg.cost for leg in legs),
        length=sum(leg.length for leg in legs),
        expanded=sum(leg.expanded for leg in legs),
        bound=max(leg.bound for leg in legs),
        goal_offset=max(leg.goal_offset for leg in legs),
        escaped=any(leg.escaped for leg in legs),
        crosses_unknown=any(leg.crosses_unknown for leg in legs),
        order=order,
        partial=any(leg.partial for leg in legs),
        reverse_flags=reverse_flags,
        joints=tuple(itertools.accumulate(len(leg.poses) - 1 for leg in legs[:-1])),
        partial_legs=tuple(index for index, leg in enumerate(legs) if leg.partial),
    )
