"""The queries of the recorded Smac runs, which only a holder of the third-party data can run."""

import numpy as np
import pytest
from outlines import Walls, faults

benchmark = pytest.importorskip("benchmarks.outlines")

# Smac's path for this one turns on the spot at its goal, which its robot cannot do.
IMPOSSIBLE = {("nav2_depot.tug", 21)}


@pytest.mark.parametrize(
    "row", ["nav2_depot.tug", "aws_hospital.forklift", "barn.jackal", "parking.car"]
)
def test_what_smac_solves_is_solved_safely(shared, row):
    robot = benchmark.ROBOTS[row.split(".")[1]]
    for path in benchmark.recorded_rows(shared)[row]:
        planner, recording = benchmark.planner_for(path, robot), np.load(path)
        walls = Walls(planner.costmap)
        for index, ends in enumerate(recording["queries"].reshape(-1, 2, 3)):
            wanted = recording["code"][index] == 0 or row == "parking.car"
            if wanted and (row, index) not in IMPOSSIBLE:
                assert not faults(planner, robot.footprint, planner.plan(*ends), walls)
