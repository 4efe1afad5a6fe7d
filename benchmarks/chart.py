"""The speed chart."""

import numpy as np
from matplotlib.figure import Figure


def save_chart(path, results):
    """`results` maps each map's name to each planner's Timings."""
    planners = list(next(iter(results.values())))
    colours = ["#8d8d8d", "#ababab", "#c9c9c9", "#a8cbe8", "#5a9bd0", "#14508a"]
    figure = Figure(figsize=(max(9, 1.5 * len(results)), 4), layout="constrained")
    axes = figure.subplots()
    places = np.arange(len(results))
    for index, (planner, colour) in enumerate(zip(planners, colours, strict=True)):
        means = [rows[planner].mean * 1e3 for rows in results.values()]
        axes.bar(places + (index - 2.5) * 0.14, means, 0.14, label=planner, color=colour)
    axes.set_xticks(places, results, fontsize=9)
    axes.set(yscale="log", ylabel="Mean time per query, ms (lower is better)")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=100)
