"""What the launch file does to a parameter file."""

import pytest
import yaml

from astar_planner import OptionError
from astar_planner.nav2.block import Block
from astar_planner.nav2.swap import PLUGIN, stranded_settings, swapped

NAVFN = "nav2_navfn_planner::NavfnPlanner"
VALUES = "{ros__parameters: {GridBased: {plugin: 'NAME', allow_unknown: false}}}"


def load(text, plugin=NAVFN):
    return yaml.safe_load(text.replace("VALUES", VALUES).replace("NAME", plugin))


@pytest.mark.parametrize(
    "text",
    [
        "planner_server: VALUES\nother_server: " + VALUES.replace("NAME", NAVFN),
        "/planner_server: VALUES",
        "/**: VALUES",
        "/**/planner_server: VALUES",
        "/**: {planner_server: VALUES}",
        "amr1: {planner_server: VALUES}\n/amr2/planner_server: VALUES",
        "planner_server: {ros__parameters: {GridBased.plugin: 'NAME'}}",
        "planner_server: VALUES\n/**: {ros__parameters: {planner_plugins: [Smac, GridBased]}}",
    ],
)
def test_only_the_plugin_line_changes(text):
    original = load(text)
    assert swapped(original) == load(text, PLUGIN)
    assert original == load(text)


def test_a_planner_that_shares_the_block_through_an_anchor_keeps_its_plugin():
    text = "planner_server: {ros__parameters: {GridBased: &both {plugin: 'NAME'}, Other: *both}}"
    values = swapped(load(text))["planner_server"]["ros__parameters"]
    assert values == {"GridBased": {"plugin": PLUGIN}, "Other": {"plugin": NAVFN}}


@pytest.mark.parametrize(
    ("plugin", "radius"),
    [("::SmacPlannerHybrid", 0.4), ("/SmacPlannerLattice", 0.5), ("::SmacPlanner2D", 0)],
)
def test_a_car_that_relies_on_smacs_defaults_stays_a_car(plugin, radius):
    tree = swapped(load("planner_server: VALUES", f"nav2_smac_planner{plugin}"))
    block = Block.read(tree["planner_server"]["ros__parameters"]["GridBased"])
    assert block.values["minimum_turning_radius"] == radius


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        "planner_server:",
        "controller_server: VALUES",
        "planner_server: {ros__parameters: {Smac: {plugin: 'NAME'}}}",
        "planner_server: {ros__parameters: {GridBased: {tolerance: 1.0}}}",
        "planner_server: VALUES\n/**: {ros__parameters: {planner_plugins: [Smac]}}",
    ],
)
def test_it_stops_if_there_is_nothing_to_swap(text):
    with pytest.raises(OptionError, match="no GridBased plugin"):
        swapped(load(text))


@pytest.mark.parametrize("key", ["astar_planner", "/astar_planner", "/**/astar_planner"])
def test_settings_in_the_old_section_are_told_where_to_go(key):
    message = stranded_settings({key: {"ros__parameters": {"cost_weight": 4, "map_source": "x"}}})
    assert "Move cost_weight into planner_server's GridBased block" in message
    assert "Remove map_source" in message
    assert not stranded_settings(load("/**: VALUES"))
