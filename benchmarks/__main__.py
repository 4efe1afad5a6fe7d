"""Times the planner beside its PyPI peers, and judges its paths."""

import argparse
from statistics import geometric_mean

from benchmarks import changing, library, quality
from benchmarks.chart import save_chart
from benchmarks.report import Timings, table
from benchmarks.workload import load_maps, random_pairs


def show(title, header, rows):
    print(f"## {title}\n\n{table(header, rows)}", flush=True)


def show_timings(title, rows, reference):
    lines = [[name, *each.cells(), reference / each.mean] for name, each in rows.items()]
    show(title, ["", *Timings.COLUMNS, "Speed-up"], lines)


def first_mean(rows):
    return next(iter(rows.values())).mean


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="map files, and .npz recordings of other planners")
    parser.add_argument("--pairs", type=int, default=100, help="queries on each map")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--chart", help="PNG file for a chart of the query times")
    arguments = parser.parse_args()
    recordings = [path for path in arguments.files if path.endswith(".npz")]
    ours = (library.COLD, library.UNPREPARED, library.PREPARED)

    maps = load_maps([path for path in arguments.files if path not in recordings])
    results, summary = {}, []
    for name, raw in maps:
        costmap = raw.inflated()
        pairs = random_pairs(costmap, arguments.pairs + 1, arguments.seed)
        results[name], best, preparing = library.queries(costmap, pairs)
        rows = results[name] | {"smoothing alone": library.smoothing(costmap, pairs)}
        show_timings(f"{name}: queries, against the best peer", rows, best)
        summary.append([name, *(best / results[name][each].mean for each in ours), preparing])
        for prepared in (False, True):
            rows = library.replans(raw, pairs, prepared)
            state = "prepared" if prepared else "unprepared"
            show_timings(f"{name}: replanning, {state}", rows, first_mean(rows))
        rows = library.map_changes(raw, pairs[:20])
        show_timings(f"{name}: from a change of map to the first plan", rows, first_mean(rows))

    for title, measure in (
        ("Changing maps, against pyastar2d", changing.workload_table),
        ("Time with each heuristic_weight, over the time with none", changing.weight_table),
    ):
        print(f"## {title}\n\n{measure(maps, changing.MAPS, arguments.seed)}", flush=True)
    rows = library.short_trips(arguments.pairs + 1)
    show_timings("4 m trips", rows, first_mean(rows))
    print(f"## Paths\n\n{quality.smoothing_table(maps, arguments.pairs, arguments.seed)}")
    for path in recordings:
        print(f"## Paths beside those in {path}\n\n{quality.recorded_table(path)}")
    means = [geometric_mean(row[column] for row in summary) for column in (1, 2, 3)]
    summary.append(["Geometric mean", *means, ""])
    show("Speed-up over the best peer", ["Map", *ours, "Preparation, s"], summary)
    if arguments.chart:
        save_chart(arguments.chart, results)


main()
