"""Times the plugin beside Nav2's planners, in one planner_server and from a C++ client.

It needs a sourced Nav2. The first run compiles the plugin and the client, into build/nav2.
"""

import argparse
import sys

from benchmarks.nav2 import building
from benchmarks.robots import recorded_rows
from benchmarks.workload import load_maps


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.nav2", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    still = commands.add_parser("still", help="a disc on a still map, beside NavFn's A*")
    driving = commands.add_parser("driving", help="the same, under way with a noisy laser")
    outlines = commands.add_parser("outlines", help="carts and cars, beside Smac")
    for each in (still, driving):
        each.add_argument("maps", nargs="*", help="map files (default: generated maps)")
        each.add_argument("--seed", type=int, default=1)
    outlines.add_argument("data", help="folder that holds smac-runs/, maps/ and scenarios/")
    outlines.add_argument("rows", nargs="*", help="parts of row names, such as depot or .cart")
    for each in (still, driving, outlines):
        each.add_argument("--queries", type=int, default=50, help="most queries on a map")
    arguments = parser.parse_args()
    if arguments.queries < 1:
        parser.error("--queries must be at least 1")
    return arguments


def announced(items):
    for name, item in items:
        print(name, file=sys.stderr, flush=True)
        yield name, item


def main():
    arguments = parse_arguments()
    if not building.has_package("nav2_planner"):
        sys.exit("This benchmark needs a sourced Nav2.")
    from benchmarks.nav2 import discs, outlines

    building.provide_plugin()
    building.provide_client()
    if arguments.command == "outlines":
        rows = [
            (name, files)
            for name, files in recorded_rows(arguments.data).items()
            if any(part in name for part in arguments.rows or [""])
        ]
        if not rows:
            sys.exit(f"No such rows in {arguments.data}/smac-runs.")
        runs = {
            name: outlines.run(name, files, arguments.queries) for name, files in announced(rows)
        }
        print(outlines.report(runs))
    else:
        run, maps = getattr(discs, arguments.command), announced(load_maps(arguments.maps))
        print(
            discs.report({name: run(raw, arguments.queries, arguments.seed) for name, raw in maps})
        )


main()
