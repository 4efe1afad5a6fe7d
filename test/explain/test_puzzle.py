import itertools

import pytest

from astar_planner.errors import InvalidRequest, NoValidPath, OptionError
from astar_planner.explain.branching import branching_factor
from astar_planner.explain.puzzle import Puzzle


@pytest.mark.parametrize(("name", "guess", "expanded"), [("misplaced", 4, 7), ("manhattan", 5, 6)])
def test_five_move_board(name, guess, expanded):
    puzzle = Puzzle("283/164/705", "123/804/765")
    result = puzzle.solve(name, tie_break="fifo")
    assert puzzle.heuristic(name)(puzzle.start) == guess
    assert (result.cost, result.expanded) == (5, expanded)
    assert puzzle.moves(result.path) == ["up", "up", "left", "down", "right"]


@pytest.mark.parametrize(("name", "guess"), [("zero", 0), ("misplaced", 8), ("manhattan", 18)])
def test_twenty_six_move_board(name, guess):
    puzzle = Puzzle("724/506/831", "012/345/678")
    assert puzzle.heuristic(name)(puzzle.start) == guess
    assert puzzle.solve(name).cost == 26


@pytest.mark.parametrize(("expanded", "factor"), [(162_240, 1.52), (44_988, 1.44), (4_085, 1.30)])
def test_known_branching_factors(expanded, factor):
    assert round(branching_factor(expanded, 26), 2) == factor


@pytest.mark.parametrize(("expanded", "depth"), [(1, 1), (9, 1), (7, 7), (3, 900), (10**8, 5000)])
def test_branching_factor_solves_its_equation(expanded, depth):
    b = branching_factor(expanded, depth)
    assert sum(b**level for level in range(depth + 1)) == pytest.approx(expanded + 1)


def test_no_branching_factor_without_a_move():
    assert branching_factor(1, 0) is None


def test_twice_manhattan_stays_within_twice_the_optimum():
    boards = ("".join(tiles) for tiles in itertools.permutations("012345678"))
    puzzles = [Puzzle(board, "123/804/765") for board in itertools.islice(boards, 1, None, 3001)]
    ratios = [
        puzzle.solve(heuristic_weight=2).cost / puzzle.solve().cost
        for puzzle in puzzles
        if puzzle.solvable
    ]
    assert min(ratios) == 1 < max(ratios) <= 2


@pytest.mark.parametrize("goal", ["12/30", "123/405", "01/23/45"])
def test_solvable_boards_are_those_that_moves_reach(goal):
    puzzle = Puzzle(goal, goal)
    reached = [puzzle.goal]
    for board in reached:
        reached += [other for other, _ in puzzle.successors(board) if other not in reached]
    for board in itertools.permutations(puzzle.goal):
        assert Puzzle(puzzle.text(board), goal).solvable == (bytes(board) in reached)


def test_an_unsolvable_board_is_refused_before_any_search():
    with pytest.raises(NoValidPath, match="unsolvable"):
        Puzzle("1,2,3,4/5,6,7,8/9,10,11,12/13,15,14,0").solve(max_expansions=0)


@pytest.mark.parametrize("text", ["283164705", "2 8 3 / 1 6 4 / 7 0 5", "2,8,3,1,6,4,7,0,5\n"])
def test_ways_to_write_a_board(text):
    puzzle = Puzzle(text)
    assert puzzle.text(puzzle.start) == "283/164/705"
    assert puzzle.text(puzzle.goal) == "123/456/780"


@pytest.mark.parametrize(
    ("boards", "cause"),
    [
        (["28x/164/705"], "0 for the blank"),
        ([""], "0 for the blank"),
        (["283/16/4705"], "equal rows"),
        (["012"], "equal rows"),
        (["0/1/2"], "equal rows"),
        (["283/164/755"], "each of 0 to 8 once"),
        (["123/450", "12/34/50"], "differ in shape"),
        ([",".join(map(str, range(121)))], "at most 100 squares"),
    ],
)
def test_bad_boards(boards, cause):
    with pytest.raises(InvalidRequest, match=cause):
        Puzzle(*boards)


def test_unknown_heuristic():
    with pytest.raises(OptionError, match="one of zero, misplaced, manhattan"):
        Puzzle("12/30").solve("octile")
