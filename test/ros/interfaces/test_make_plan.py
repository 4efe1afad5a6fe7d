"""The `~/make_plan` service."""

import math
import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.srv import GetPlan
from ros import scenes
from ros.harness import PlannerClient, awaited, eventually, stamped
from ros.scenes import EAST, WEST

from astar_planner.ros.dispatcher import MAX_WAITING
from astar_planner.ros.messages import path_poses
from astar_planner.ros.qos import BURSTS


def test_plans_with_no_side_effects_and_states_the_bound(start_planner):
    planner = start_planner(heuristic_weight=1.5)
    plans, diagnostics = planner.plans(), planner.diagnostics()
    planner.send_map(scenes.divided())
    poses = planner.make_plan((1.01, 3.02), (*EAST, -2.0, ""))
    assert poses[0, :2] == pytest.approx((1.01, 3.02))
    assert poses[-1] == pytest.approx((*EAST, -2.0))
    costmap = scenes.inflated(scenes.divided())
    assert max(costmap.costs[costmap.cell_at(x, y)] for x, y, _ in poses) < 253
    status = diagnostics.next(lambda status: status["last_outcome"] == "success")
    assert float(status["bound"]) == 1.5
    assert float(status["planning_time_ms"]) > 0 and float(status["map_age_s"]) >= 0
    planner.logs("bound 1.5")
    assert not plans.during(0.2)


def test_tolerance_is_used_as_given(start_planner):
    planner = start_planner()
    planner.send_map(scenes.sealed())
    beside_the_wall = (4.8, 3.0)
    assert not len(planner.make_plan(WEST, beside_the_wall, tolerance=0))
    end = planner.make_plan(WEST, beside_the_wall, tolerance=0.3)[-1]
    assert 0 < math.dist(end[:2], beside_the_wall) <= 0.3
    planner.logs("goal moved by")


def test_a_failure_is_an_empty_path_with_its_cause_in_the_log_and_diagnostics(start_planner):
    planner = start_planner(map_timeout=0.1)
    diagnostics = planner.diagnostics()
    assert not len(planner.make_plan(WEST, EAST))
    planner.logs("still waiting for a map")
    planner.send_map(scenes.sealed())
    planner.logs("Planning on")
    for request, cause in [
        ((WEST, EAST), "NoValidPath"),
        (((5, 3), WEST), "StartOccupied"),
        (((-1, 3), WEST), "StartOutsideMap"),
        (((1, math.inf), WEST), "InvalidRequest"),
        ((WEST, (2, 2, 0, "nowhere")), "TransformError"),
        ((WEST, (2, 2), -1), "tolerance must be"),
        ((WEST, (2, 2), math.nan), "tolerance must be"),
    ]:
        assert not len(planner.make_plan(*request))
        status = diagnostics.next(lambda status, cause=cause: cause in status["message"])
        assert status["level"] == DiagnosticStatus.WARN
        planner.logs(cause)
    assert len(planner.make_plan(WEST, (2, 2)))


def test_several_clients_each_get_their_own_answers(start_planner, ros_context):
    planner = start_planner()
    planner.send_map(scenes.divided())
    goals = np.random.default_rng(0).uniform((6, 1), (9, 5), (8, 2)).tolist()
    with PlannerClient(ros_context, planner.node.get_namespace()) as other:
        clients = [each.service(GetPlan, "astar_planner/make_plan") for each in (planner, other)]
        requests = [GetPlan.Request(start=stamped(*WEST), goal=stamped(*goal)) for goal in goals]
        futures = [clients[index % 2].call_async(each) for index, each in enumerate(requests)]
        assert [path_poses(awaited(each).plan)[-1, :2].tolist() for each in futures] == goals


def test_a_burst_of_requests_is_answered_in_full(start_planner):
    planner = start_planner()
    planner.send_map(scenes.room())
    client = planner.node.create_client(GetPlan, "astar_planner/make_plan", qos_profile=BURSTS)
    planner.meet()
    eventually(client.service_is_ready)
    request = GetPlan.Request(start=stamped(*WEST), goal=stamped(1.1, 3))
    planner.logs("Planning on")
    planner.process.send_signal(signal.SIGSTOP)
    futures = [client.call_async(request) for _ in range(1000)]
    planner.process.send_signal(signal.SIGCONT)
    assert all(awaited(future).plan.poses for future in futures)


def test_requests_past_the_queues_limit_are_refused_in_the_log(start_planner):
    planner = start_planner(map_timeout=60.0)
    client = planner.node.create_client(GetPlan, "astar_planner/make_plan", qos_profile=BURSTS)
    planner.meet()
    eventually(client.service_is_ready)
    request = GetPlan.Request(start=stamped(*WEST), goal=stamped(1.1, 3))
    futures = [client.call_async(request) for _ in range(MAX_WAITING + 2)]
    assert not awaited(futures[-1], 60).plan.poses
    planner.logs(f"{MAX_WAITING} requests are already waiting")


def test_two_robots_plan_side_by_side(start_planner):
    first, second = start_planner(), start_planner()
    first.send_map(scenes.room())
    second.send_map(scenes.divided())
    assert scenes.is_straight(first.make_plan(WEST, EAST))
    assert scenes.goes_north(second.make_plan(WEST, EAST))
