"""What `plan` and `tour` share: their flags, and a Plan as text, JSON or a picture."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from astar_planner.cli.flags import add_json, add_options, add_pose, given, image_file
from astar_planner.cli.map_input import add_map, load_map, protect_maps
from astar_planner.cli.output import as_json, counted, finite
from astar_planner.explain.progress import Progress
from astar_planner.maps.geometry import Pose, polyline_length
from astar_planner.options import PlannerOptions
from astar_planner.planning import Plan, Planner

_JSON_FIELDS = (
    *("cost", "length", "expanded", "goal_offset", "escaped", "crosses_unknown"),
    *("partial", "order", "missed", "leg_ends"),
)


def add_query(parser: argparse.ArgumentParser, several_goals: bool) -> None:
    add_pose(parser, "--start", "Where the robot is, in metres; a third number is its yaw")
    goal = "Where to go; a third number is the yaw in radians"
    if several_goals:
        add_pose(parser, "--goal", f"{goal}. Repeat it for several goals", action="append")
    else:
        add_pose(parser, "--goal", goal)
    add_map(parser)


def add_trip(parser: argparse.ArgumentParser) -> None:
    add_query(parser, several_goals=True)
    add_json(parser)
    parser.add_argument("--image", type=image_file, metavar="OUT.png", help="Draw the path")
    # One request never repays the building of landmarks.
    add_options(parser, "planner options", PlannerOptions, without=["landmark_memory"])


def run_trip(
    arguments: argparse.Namespace, progress: Progress, ask: Callable[[Planner], Plan]
) -> str:
    options = given(arguments, PlannerOptions)
    protect_maps(arguments.image, arguments.map, arguments.keepout)
    costmap = load_map(arguments, progress)
    progress("planning")
    began = time.perf_counter()
    planner = Planner(costmap, **options)
    plan = ask(planner)
    seconds = time.perf_counter() - began
    if arguments.image:
        from astar_planner.explain.picture import draw_plan

        progress("drawing")
        picture = draw_plan(costmap, plan, arguments.goal, planner.options.footprint)
        picture.save(arguments.image, compress_level=3, quality=92)
    if arguments.json:
        return as_json(
            {
                **{name: getattr(plan, name) for name in _JSON_FIELDS},
                "bound": finite(plan.bound),
                "seconds": seconds,
                "poses": plan.poses.tolist(),
                "reversing": plan.reversing.tolist(),
            }
        )
    lines = [
        ("length", f"{plan.length:.2f} m in {counted(len(plan.poses), 'pose')}"),
        ("cost", f"{plan.cost:.3f} ({_promise(plan, planner.options)})"),
        ("expanded", f"{plan.expanded:,} in {seconds * 1000:.1f} ms"),
        *_reversing(plan),
        *_visits(plan, arguments.goal),
        *(("note", note) for note in _notes(plan)),
    ]
    if arguments.image:
        lines.append(("picture", str(arguments.image)))
    return "\n".join(f"{label:<9} {text}" for label, text in lines)


def _promise(plan: Plan, options: PlannerOptions) -> str:
    if not finite(plan.bound):
        return "no bound: it may be far from the optimum"
    if options.has_heading:
        return f"at most {plan.bound:.5g} times the cheapest route of a disc"
    return "optimal" if plan.bound == 1 else f"at most {plan.bound:.5g} times the optimum"


def _reversing(plan: Plan) -> Iterator[tuple[str, str]]:
    backwards = plan.reversing[:-1]
    if backwards.any():
        metres = sum(polyline_length(plan.poses[i : i + 2]) for i in np.flatnonzero(backwards))
        changes = int(np.count_nonzero(np.diff(backwards)))
        yield "reversing", f"{metres:.2f} m, with {counted(changes, 'change')} of gear"


def _visits(plan: Plan, goals: Sequence[Pose]) -> Iterator[tuple[str, str]]:
    """Goals and poses are counted from 1 here, and from 0 in JSON."""
    if len(goals) == len(plan.leg_ends) == 1:
        return
    for visit, (index, last) in enumerate(zip(plan.order, plan.leg_ends, strict=False), 1):
        x, y = goals[index][:2]
        outcome = "not reached; nearest" if index in plan.missed else "reached"
        yield f"visit {visit}", f"goal {index + 1} at {x:g} {y:g}, {outcome} at pose {last + 1:,}"
    if len(plan.leg_ends) > len(plan.order):
        yield "end", "at {:g} {:g}".format(*plan.poses[-1, :2].round(3))


def _notes(plan: Plan) -> Iterator[str]:
    if plan.escaped:
        yield "the start is blocked, so the path begins with an escape"
    if plan.partial:
        yield f"the path is partial: it stops {plan.goal_offset:.2f} m short of a goal"
    elif plan.goal_offset:
        yield f"a blocked goal was moved by {plan.goal_offset:.2f} m"
    if plan.crosses_unknown:
        yield "the path crosses unknown space"
