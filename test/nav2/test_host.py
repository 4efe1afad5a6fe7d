"""The C++ adapter's embedding of Python, in a process that is not Python's."""

import os
import signal
import sysconfig

import numpy as np
import pytest
from nav2.hosting import Host, plan_command

from astar_planner import Costmap, Planner, PlanningError
from astar_planner.maps import LETHAL, UNKNOWN
from benchmarks.nav2.building import ROOT, compile_project

WEST, EAST = (1.0, 1.0, 0.0), (5.0, 1.0, 0.5)


def room(door=0):
    """6 x 4 m, divided by a wall that has a door at the top."""
    costs = np.zeros((80, 120), np.uint8)
    costs[:, 60] = LETHAL
    costs[60:75, 60] = door
    return costs


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if not sysconfig.get_config_var("Py_ENABLE_SHARED"):
        pytest.skip("this Python has no shared library to embed")
    folder = tmp_path_factory.mktemp("host")
    compile_project(ROOT / "test/nav2/host", folder)
    return folder


@pytest.fixture(scope="module")
def shared_host(built, tmp_path_factory):
    with Host(built, tmp_path_factory.mktemp("run")) as host:
        yield host


@pytest.fixture
def host(shared_host):
    assert shared_host.create() == {}
    shared_host.read(room())
    return shared_host


def test_it_gives_the_librarys_path_and_its_bound(host):
    host.read(room(), 0.1, (-2, -1))
    reply = host.plan(WEST, EAST)
    expected = Planner(Costmap(room(), 0.1, (-2, -1, 0))).plan(WEST, EAST)
    assert np.array_equal(reply["poses"], expected.poses)
    assert "bound 1.000" in host.log
    assert not len(reply["expanded"])


def test_viapoints_are_visited(host):
    poses = host.plan(WEST, (1.0, 3.0, 0.0), EAST)["poses"]
    assert [1, 3] in poses[:, :2].tolist()
    assert tuple(poses[-1]) == EAST


def test_expanded_cells_are_given_in_metres_on_request(host):
    cells = host.plan(WEST, EAST, record=True)["expanded"] / 0.05 - 0.5
    assert len(cells) > 1 and np.allclose(cells, cells.round())
    cols, rows = cells.round().astype(int).T
    assert not room()[rows, cols].any()


def test_each_plan_is_on_the_costmap_as_it_was_last_read(host):
    """Changes of every extent, sometimes several between plans, against a fresh planner."""
    random = np.random.default_rng(1)
    host.change(smooth=False)
    costs, origin = random.integers(0, 253, (24, 37), np.uint8), (0, 0)
    for step in range(150):
        for _ in range(random.integers(1, 3)):
            if step % 40 == 39:
                costs = random.integers(0, 253, random.integers(20, 40, 2), np.uint8)
            if step % 25 == 24:
                origin = tuple(random.uniform(-1, 0, 2))
            for _ in range(random.integers(3)):
                row, col, height, width = random.integers(0, (*costs.shape, 4, 30))
                costs[row : row + height + 1, col : col + width + 1] = random.choice(
                    [0, 250, LETHAL]
                )
            host.read(costs, 1.0, origin)
        costmap = Costmap(costs, 1.0, (*origin, 0))
        free = np.argwhere(costs < LETHAL)
        start, goal = ((*costmap.centre(*cell), 0) for cell in random.choice(free, 2).tolist())
        reply = host.plan(start, goal)
        try:
            best = Planner(costmap).plan(start, goal).cost
        except PlanningError:
            assert reply["failure"] == "NoValidPathCouldBeFound"
            continue
        places = np.floor(reply["poses"][:, :2] - origin).astype(int)
        along = costs[places[:, 1], places[:, 0]]
        weights = 1 + along / 126
        cost = np.hypot(*np.diff(places, axis=0).T) @ (weights[1:] + weights[:-1]) / 2
        assert along.max() < LETHAL and cost == pytest.approx(best, rel=1e-4)


@pytest.mark.parametrize(
    ("start", "goal", "kind"),
    [
        ((-1, 1, 0), EAST, "StartOutsideMapBounds"),
        (WEST, (9, 1, 0), "GoalOutsideMapBounds"),
        ((3.02, 1, 0), EAST, "StartOccupied"),
        (WEST, (3.02, 1, 0), "GoalOccupied"),
        (WEST, EAST, "NoValidPathCouldBeFound"),
    ],
)
def test_a_failure_names_nav2s_exception_and_keeps_our_message(host, start, goal, kind):
    options = {"tolerance": 0, "max_escape": 0}
    host.change(**options)
    host.read(room(door=LETHAL))
    with pytest.raises(PlanningError) as raised:
        Planner(Costmap(room(door=LETHAL)), **options).plan(start, goal)
    assert host.plan(start, goal) == {"failure": kind, "message": str(raised.value)}
    assert "poses" in host.plan(WEST, (2, 2, 0))


def test_a_long_search_can_be_cancelled_or_time_out(host):
    host.change(heuristic="zero")
    host.read(np.random.default_rng(1).integers(0, 250, (500, 500), np.uint8))
    far = (24, 24, 0)
    assert host.plan(WEST, far, cancel=True)["failure"] == "PlannerCancelled"
    assert "poses" in host.plan(WEST, far)
    host.change(max_planning_time=1e-6)
    assert host.plan(WEST, far)["failure"] == "PlannerTimedOut"


def test_an_unusable_costmap_or_outline_fails_until_it_is_put_right(host):
    host.read(np.zeros((0, 0), np.uint8))
    assert host.plan(WEST, EAST)["failure"] == host.plan(WEST, EAST)["failure"] == ""
    host.read(room())
    bow_tie = [(0.2, 0.2), (-0.2, -0.2), (0.2, -0.2), (-0.2, 0.2)]
    for _ in range(2):
        assert "cross itself" in host.plan(WEST, EAST, outline=bow_tie)["message"]
    assert "poses" in host.plan(WEST, EAST)


def test_parameters_keep_their_types_and_a_bad_one_is_refused_with_the_reason(host):
    host.create(tolerance=1, allow_unknown=False, connectivity=4, use_astar=True)
    refusal = host.change(smooth=False, cost_weight=-1.0)
    assert "cost_weight must be a number from 0 to 100" in refusal["message"]
    used = host.run("parameters", "a")
    assert [used[name] for name in ("tolerance", "unknown", "connectivity")] == [1, "forbid", 4]
    assert used["smooth"] is True
    assert "not used: use_astar" in host.log


def test_a_bad_block_fails_to_create_a_planner(host):
    assert "DUBIN" in host.create("b", motion_model_for_search="HOVER")["message"]


def test_two_planners_keep_their_own_maps_and_options_when_run_at_once(host):
    host.create("b", allow_unknown=False)
    for name in "ab":
        host.read(room(door=UNKNOWN), name=name)
    commands = [plan_command(WEST, EAST, name=name) for name in "abab"]
    for _ in range(20):
        replies = host.together(*commands, "change a tolerance f 0.25")[:4]
        assert [each.get("failure") for each in replies] == [None, "NoValidPathCouldBeFound"] * 2


def test_fifty_reloads_leave_no_memory_or_threads_behind(built, tmp_path):
    def cycles(count):
        for _ in range(count):
            host.create()
            host.read(room())
            assert "poses" in host.plan(WEST, EAST)
            assert "failure" in host.plan(WEST, (9, 9, 0))
            host.run("destroy", "a")
            assert host.say("unload") == host.say("load") == "ok"
        return int(host.say("heap")), len(os.listdir(f"/proc/{host.process.pid}/task"))

    # Python's own allocator would hide small objects from the count.
    with Host(built, tmp_path, PYTHONMALLOC="malloc") as host:
        heap, threads = cycles(10)
        later_heap, later_threads = cycles(50)
    assert later_heap - heap < 200_000
    assert later_threads <= threads + 2  # The last two may still be on their way out.


def test_the_host_keeps_its_locale_and_signals_and_may_exit_with_a_live_planner(built, tmp_path):
    # A shell starts its background jobs with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with Host(built, tmp_path, LANG="C.UTF-8") as host:
        signal.signal(signal.SIGINT, inherited)
        before = host.say("settings")
        host.create()
        host.read(room())
        assert "poses" in host.plan(WEST, EAST)
        assert host.say("settings") == before


def test_a_failed_import_is_reported_and_can_be_put_right(built, tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('no libGL today')")
    with Host(built, tmp_path, first_on_path=tmp_path) as host:
        for _ in range(2):
            assert "no libGL today" in host.create()["message"]
        (tmp_path / "cv2.py").unlink()
        assert host.create() == {}


def test_a_python_that_cannot_start_is_reported(built, tmp_path):
    with Host(built, tmp_path, PYTHONHOME=str(tmp_path)) as host:
        for _ in range(2):
            assert "Python did not start" in host.create()["message"]


@pytest.mark.parametrize("error", ["ZeroDivisionError", "SystemExit"])
def test_an_unexpected_exception_is_a_failure_with_its_traceback(built, tmp_path, error):
    (tmp_path / "sitecustomize.py").write_text(
        "from astar_planner.planning import LivePlanner\n"
        f"def broken(*_, **__): raise {error}('oops')\n"
        "LivePlanner.plan = broken\n"
    )
    with Host(built, tmp_path, first_on_path=tmp_path) as host:
        host.create()
        host.read(room())
        reply = host.plan(WEST, EAST)
    assert reply["failure"] == ""
    assert "in broken" in reply["message"] and f"{error}: oops" in reply["message"]
