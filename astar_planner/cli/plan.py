"""`astar-planner plan`, and what `tour` shares with it."""

from __future__ import annotations

import argparse
import time
from collections.abc import Sequence

from astar_planner.cli.flags import add_json, add_options, add_pose, given, image_file
from astar_planner.cli.map_input import add_map, load_map, protect_maps
from astar_planner.cli.output import as_json, finite
from astar_planner.explain.progress import Progress
from astar_planner.options import PlannerOptions
from astar_planner.planning import Plan, Planner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_query(parser, goal_action="append")
    add_json(parser)
    parser.add_argument("--image", type=image_file, metavar="OUT.png", help="Draw the path")
    # One request never repays the building of landmarks.
    add_options(parser, "planner options", PlannerOptions, without=["landmark_memory"])


def add_query(parser: argparse.ArgumentParser, goal_action: str = "store") -> None:
    add_pose(parser, "--start", "Where the robot is, in metres")
    again = ". Repeat it for several goals" * (goal_action == "append")
    goal = f"Where to go; a third number is the yaw in radians{again}"
    add_pose(parser, "--goal", goal, action=goal_action)
    add_map(parser)


def run(arguments: argparse.Namespace, progress: Progress, tour: bool = False) -> str:
    options = given(arguments, PlannerOptions)
    protect_maps(arguments.image, arguments.map, arguments.keepout)
    costmap = load_map(arguments, progress)
    progress("planning")
    began = time.perf_counter()
    planner = Planner(costmap, **options)
    goals = arguments.goal if tour or len(arguments.goal) > 1 else ()
    if goals:
        plan = (planner.tour if tour else planner.plan_through)(arguments.start, goals)
    else:
        plan = planner.plan(arguments.start, *arguments.goal)
    seconds = time.perf_counter() - began
    if arguments.image:
        from astar_planner.explain.picture import draw_plan

        progress("drawing")
        draw_plan(costmap, plan, goals).save(arguments.image, compress_level=3, quality=92)
    if not arguments.json:
        picture = f"\npicture   {arguments.image}" if arguments.image else ""
        return _text(plan, goals, seconds) + picture
    names = ["cost", "length", "expanded", "goal_offset", "escaped", "crosses_unknown"]
    fields = {name: getattr(plan, name) for name in names + ["order"] * tour}
    return as_json(
        {**fields, "bound": finite(plan.bound), "seconds": seconds, "poses": plan.poses.tolist()}
    )


def _text(plan: Plan, goals: Sequence[Sequence[float]], seconds: float) -> str:
    if plan.bound == 1:
        promise = "optimal"
    elif finite(plan.bound):
        promise = f"at most {plan.bound:.5g} times the optimum"
    else:
        promise = "no bound: it may be far from the optimum"
    lines = [
        f"length    {plan.length:.2f} m in {len(plan.poses):,} poses",
        f"cost      {plan.cost:.3f} ({promise})",
        f"expanded  {plan.expanded:,} in {seconds * 1000:.1f} ms",
    ]
    for visit, index in enumerate(plan.order if goals else (), 1):
        lines.append(
            f"visit {visit:<3} goal {index + 1} at {goals[index][0]:g} {goals[index][1]:g}"
        )
    if plan.escaped:
        lines.append("note      the start is blocked, so the path begins with an escape")
    if plan.goal_offset:
        lines.append(f"note      a blocked goal was moved by {plan.goal_offset:.2f} m")
    if plan.crosses_unknown:
        lines.append("note      the path crosses unknown space")
    return "\n".join(lines)
