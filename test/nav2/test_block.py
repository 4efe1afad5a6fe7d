"""How a block written for NavFn or Smac is read."""

import json

import pytest

from astar_planner import OptionError
from astar_planner.nav2.block import Block, description
from astar_planner.options import PlannerOptions, RouteOptions


def options(**given):
    return Block.read(given).options("")[0]


@pytest.fixture
def primitives(tmp_path):
    def write(model, radius=1.0, encoding="utf-8"):
        about = {"motion_model": model, "turning_radius": radius}
        path = tmp_path / f"{model}.json"
        path.write_text(json.dumps({"lattice_metadata": about}), encoding=encoding)
        return str(path)

    return write


def test_every_option_but_the_outline_is_a_parameter_with_its_default():
    declared = [*PlannerOptions.declared(), *RouteOptions.declared()]
    expected = {each.name: each.default for each in declared if each.name != "footprint"}
    assert Block.read({}).values == expected
    assert Block.read({"switch_margin": 0.2}).options("")[1] == RouteOptions(0.2)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"tolerance": 0.5, "use_astar": False, "allow_unknown": True}, {}),
        (
            {"tolerance": 1, "allow_unknown": False, "use_final_approach_orientation": True},
            {"tolerance": 1.0, "unknown": "forbid", "use_final_approach_orientation": True},
        ),
        (
            {"cost_travel_multiplier": 3.0, "max_planning_time": 2.0, "smoother.tolerance": 1e-10},
            {"cost_weight": 3.0, "max_planning_time": 2.0},
        ),
        ({"motion_model_for_search": "MOORE", "angle_quantization_bins": 72}, {}),
        ({"motion_model_for_search": "DUBIN"}, {"minimum_turning_radius": 0.4}),
        ({"angle_quantization_bins": 72}, {"minimum_turning_radius": 0.4}),
        (
            {"motion_model_for_search": "REEDS_SHEPP", "minimum_turning_radius": 1.5},
            {"allow_reversing": True, "minimum_turning_radius": 1.5},
        ),
        (
            {"reverse_penalty": 2.1, "cost_penalty": 1.3},
            {"reverse_penalty": 2.1, "cost_weight": 1.3},
        ),
        ({"goal_heading_mode": "BIDIRECTIONAL"}, {"goal_heading": "either"}),
        ({"goal_heading_mode": "ALL_DIRECTION"}, {"goal_heading": "any"}),
        ({"lattice_filepath": ""}, {"minimum_turning_radius": 0.5}),
        (
            {"allow_reverse_expansion": True},
            {"allow_reversing": True, "minimum_turning_radius": 0.5},
        ),
        ({"allow_unknown": True, "unknown": "cross"}, {"unknown": "cross"}),
        ({"cost_weight": 2.0, "cost_travel_multiplier": 5.0}, {"cost_weight": 2.0}),
        ({"allow_partial": True}, {"allow_partial": True}),
    ],
)
def test_nav2s_names_are_honoured(given, expected):
    assert options(**given) == PlannerOptions(**expected)
    assert all(description(name) for name in Block.read(given).values)


def test_a_lattices_primitives_give_the_turning_radius(primitives):
    car = options(lattice_filepath=primitives("ackermann", 1.25, "utf-8-sig"))
    assert (car.minimum_turning_radius, car.allow_reversing) == (1.25, False)
    cart = options(lattice_filepath=primitives("diff"), allow_reverse_expansion=True)
    assert (cart.minimum_turning_radius, cart.allow_reversing) == (0, True)


def test_keys_left_over_from_the_other_smac_planner_have_no_say(primitives):
    both = {"motion_model_for_search": "REEDS_SHEPP", "minimum_turning_radius": 0.3}
    both |= {"allow_reverse_expansion": False}
    hybrid = options(**both, lattice_filepath="")
    assert (hybrid.minimum_turning_radius, hybrid.allow_reversing) == (0.3, True)
    lattice = options(**both, lattice_filepath=primitives("ackermann"))
    assert (lattice.minimum_turning_radius, lattice.allow_reversing) == (1, False)


def test_sideways_motion_is_refused(primitives):
    with pytest.raises(OptionError, match=r"'omni' motion.*sideways"):
        options(lattice_filepath=primitives("omni"))


@pytest.mark.parametrize("text", [None, "", "[]", '{"lattice_metadata": {}}'])
def test_a_missing_or_malformed_primitives_file_is_named(tmp_path, text):
    path = tmp_path / "output.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(OptionError, match=r"lattice_filepath: .*output\.json"):
        options(lattice_filepath=str(path))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("motion_model_for_search", "STATE_LATTICE"),
        ("goal_heading_mode", "SIDEWAYS"),
        ("allow_unknown", "false"),
        ("allow_unknown", 0),
        ("cost_travel_multiplier", -1.0),
        ("tolerance", float("nan")),
        ("smooth", 1),
        ("lattice_filepath", 3),
    ],
)
def test_a_bad_value_is_refused_under_the_name_that_the_user_wrote(name, value):
    with pytest.raises(OptionError, match=f"^{name}"):
        Block.read({name: value})
    with pytest.raises(OptionError, match=f"^{name}"):
        Block.read({"motion_model_for_search": "DUBIN"}).changed({name: value})


def test_two_names_for_an_option_follow_each_other():
    block = Block.read({"allow_unknown": True, "cost_travel_multiplier": 2.0})
    block = block.changed({"allow_unknown": False, "cost_weight": 7})
    assert (block.values["unknown"], block.values["cost_travel_multiplier"]) == ("forbid", 7)
    block = block.changed({"unknown": "cross"})
    assert block.values["allow_unknown"] is True
    assert block.changed({"allow_unknown": True}) == block


def test_changes_survive_a_reset_and_one_made_in_between_counts():
    in_file = {"allow_unknown": True, "motion_model_for_search": "DUBIN"}
    before = Block.read(in_file).changed({"allow_reversing": True, "tolerance": 0.1})
    assert Block.read(in_file).changed(before.values) == before
    after = Block.read(in_file).changed({**before.values, "allow_unknown": False})
    assert after.values["unknown"] == "forbid"
