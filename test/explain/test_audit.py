import itertools
import math

import numpy as np
import pytest
from explain.rooms import GOAL, walled_room
from scipy.sparse.csgraph import dijkstra

from astar_planner.errors import InvalidRequest, NoValidPath
from astar_planner.explain.audit import audit_graph, audit_map, audit_puzzle
from astar_planner.explain.puzzle import Puzzle
from astar_planner.explain.verdicts import Drop, Overestimate
from astar_planner.maps import LETHAL, Costmap


def audit_chain(*guesses):
    edges = {"S": [("A", 1)], "A": [("G", 1)], "G": []}
    heuristic = dict(zip("SAG", guesses, strict=True)).get
    return audit_graph("S", "G".__eq__, edges.get, {"h": heuristic}).verdicts["h"]


def test_admissible_and_not_consistent():
    verdict = audit_chain(2, 0, 0)
    assert (verdict.admissible, verdict.consistent) == (True, False)
    assert verdict.drop == Drop("S", 2, "A", 0, 1)
    assert (verdict.closeness, verdict.worst_ratio) == (0.5, 1)


def test_a_guess_above_zero_at_the_goal_is_neither():
    verdict = audit_chain(2, 1, 0.5)
    assert (verdict.admissible, verdict.consistent) == (False, False)
    assert verdict.overestimate == Overestimate("G", 0.5, 0)


@pytest.mark.parametrize("guess", [math.nan, -1])
def test_meaningless_guesses_are_errors(guess):
    with pytest.raises(ValueError, match=f"'h' gives {guess}.* at 'A'"):
        audit_chain(2, guess, 0)


def test_directed_graphs_against_scipy():
    rng = np.random.default_rng(0)
    steps = rng.random((60, 60)) * (rng.random((60, 60)) < 0.05) + np.eye(60, k=1)
    steps[59] = 0
    truth = dijkstra(steps.T, indices=[30, 58], min_only=True)
    flawed = truth + (np.arange(60) == 17) * 1e-6
    audit = audit_graph(
        0,
        lambda state: state in (30, 58),
        lambda state: [(int(other), steps[state, other]) for other in steps[state].nonzero()[0]],
        {"exact": truth.item, "twin": truth.item, "half": (truth / 2).item, "flawed": flawed.item},
    )
    assert audit.states == 59
    assert audit.verdicts["exact"].consistent
    assert audit.verdicts["half"].closeness == pytest.approx(0.5)
    assert audit.verdicts["flawed"].overestimate.state == 17
    assert audit.dominates == [("exact", "half"), ("twin", "half")]
    assert audit.equal == [("exact", "twin")]


def test_graphs_that_cannot_be_audited():
    with pytest.raises(InvalidRequest, match="more than 50 states"):
        audit_graph(0, bool, lambda state: [(state + 1, 1)], abs, max_states=50)
    with pytest.raises(NoValidPath):
        audit_graph(0, bool, lambda state: [], abs)
    with pytest.raises(ValueError, match="costs -1"):
        audit_graph(0, bool, lambda state: [(1, -1)], abs)
    with pytest.raises(InvalidRequest, match="10 squares"):
        audit_puzzle(Puzzle(",".join(map(str, range(16)))))


def test_every_board_of_the_eight_puzzle():
    puzzle = Puzzle("283/164/705", "123/804/765")

    def twice(board):
        return 2 * puzzle.heuristic("manhattan")(board)

    audit = audit_puzzle(puzzle, ["misplaced", "manhattan", twice])
    assert audit.states == 181_440
    for name in "misplaced", "manhattan":
        assert audit.verdicts[name].admissible
        assert audit.verdicts[name].consistent
    assert audit.dominates == [("manhattan", "misplaced")]
    over = audit.verdicts["twice"].overestimate
    assert over.guess > over.truth == Puzzle(puzzle.text(over.state), "123/804/765").solve().cost


def test_manhattan_is_caught_on_eight_neighbours():
    audit = audit_map(walled_room(), GOAL)
    assert audit.states == 40 * 60 - 28
    assert [name for name, each in audit.verdicts.items() if not each.admissible] == ["manhattan"]
    assert all(audit.verdicts[name].consistent for name in ("zero", "euclidean", "octile"))
    assert set(audit.dominates) == set(
        itertools.combinations(["auto", "octile", "euclidean", "zero"], 2)
    )
    verdict = audit.verdicts["manhattan"]
    assert verdict.worst_ratio == pytest.approx(math.sqrt(2), 1e-4)
    x, y = verdict.overestimate.state
    assert verdict.overestimate.guess == pytest.approx(abs(x - GOAL[0]) + abs(y - GOAL[1]), 1e-4)
    assert math.dist(verdict.drop.state, verdict.drop.successor) == pytest.approx(0.1 * 2**0.5)


def test_manhattan_is_sound_on_four_neighbours():
    audit = audit_map(walled_room(), GOAL, ["octile", "manhattan"], connectivity=4)
    assert audit.verdicts["manhattan"].consistent
    assert audit.dominates == [("manhattan", "octile")]


@pytest.mark.parametrize(("scale", "sound"), [(1, True), (1.001, False)])
def test_a_heuristic_scaled_above_the_least_weight_is_caught(scale, sound):
    verdict = audit_map(walled_room(floor=63), GOAL, "octile", scale=scale).verdicts["octile"]
    assert (verdict.admissible, verdict.consistent) == (sound, sound)


@pytest.mark.parametrize("hypot", [np.hypot, math.hypot])
@pytest.mark.parametrize(("factor", "sound"), [(1.5, True), (1.51, False)])
def test_own_heuristic_on_a_turned_map(hypot, factor, sound):
    def mine(x, y, goal_x, goal_y):
        return factor * hypot(x - goal_x, y - goal_y)

    costmap = walled_room(floor=63, origin=(-3, 2, 0.7))
    verdict = audit_map(costmap, costmap.to_world(54.1, 9.8), mine).verdicts["mine"]
    assert (verdict.admissible, verdict.consistent) == (sound, sound)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_the_map_audit_agrees_with_the_graph_audit(connectivity):
    rng = np.random.default_rng(connectivity)
    costs = np.where(rng.random((12, 9)) < 0.2, LETHAL, rng.integers(0, 253, (12, 9)))
    costs[5:7, 3:6] = 0
    weights = {cell: 1 + cost / 126 for cell, cost in np.ndenumerate(costs) if cost < LETHAL}

    def successors(cell):
        for up, right in itertools.product((-1, 0, 1), repeat=2):
            other = cell[0] + up, cell[1] + right
            sides = {other, (other[0], cell[1]), (cell[0], other[1])}
            if 0 < abs(up) + abs(right) <= connectivity / 4 and sides <= weights.keys():
                yield other, math.hypot(up, right) * (weights[cell] + weights[other]) / 2

    costmap = Costmap(costs.astype(np.uint8), 1.0)
    for guesses in rng.random((10, 12, 9)) * 12:
        guesses[5, 4] = 0
        expected = audit_graph((5, 4), (5, 4).__eq__, successors, {"h": guesses.item})
        heuristics = {"h": lambda x, y, *_, table=guesses: table[y.astype(int), x.astype(int)]}
        found = audit_map(costmap, (4.5, 5.5), heuristics, connectivity=connectivity)
        ours, theirs = found.verdicts["h"], expected.verdicts["h"]
        assert (found.states, ours.overestimates) == (expected.states, theirs.overestimates)
        assert ours.closeness == pytest.approx(theirs.closeness, 1e-4)
        assert (ours.drop.guess, ours.drop.step) == pytest.approx(
            (theirs.drop.guess, theirs.drop.step), 1e-4
        )
