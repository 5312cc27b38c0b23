"""Value models follow what a column means: its direction, its codes and its caps."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.mcda import (
    Attribute,
    Categorical,
    Clipped,
    Linear,
    Log,
    Piecewise,
    Rule,
    Scenario,
    Swing,
    ValueModel,
)

WORDS = pd.DataFrame({"state": ["Good", "Poor", "Fair"]})
RATED = rn.with_meaning({"rating": [9, 3, 6]}, "rating", worse="low")


def totals(model, table):
    return model.evaluate(table)["total"].tolist()


def doubted(model, table, match):
    with pytest.warns(rn.RisknbWarning, match=match):
        return totals(model, table)


@pytest.mark.parametrize(
    "table",
    [
        WORDS,
        WORDS.astype("category"),
        WORDS.astype(pd.CategoricalDtype(["Poor", "Fair", "Good"], ordered=True)),
        WORDS.astype(pd.CategoricalDtype(["Good", "Fair", "Poor"], ordered=True)),
        WORDS.astype(pd.CategoricalDtype(["Fair", "Good", "Poor"], ordered=True)),
        RATED,
    ],
)
def test_a_known_direction_applies_by_itself(table):
    assert totals(ValueModel.from_table(table, {table.columns[0]: 1}), table) == [0, 1, 0.5]


def test_falling_means_what_it_says_whether_or_not_the_direction_is_known():
    assert totals(ValueModel.from_table(RATED, {"rating": 1}, falling="rating"), RATED) == [
        0,
        1,
        0.5,
    ]
    rising = [Scenario("Failure", [Swing("rating", 1, falling=False)])]
    assert totals(ValueModel.from_table(RATED, rising), RATED) == [1, 0, 0.5]


def test_the_users_own_function_replaces_a_known_direction_and_a_new_scale_does_not():
    own = Categorical({"Poor": 1, "Fair": 0.25, "Good": 0})
    given = ValueModel.from_table(WORDS, {"state": 1}, attributes=[Attribute("state", own)])
    changed = ValueModel.from_table(WORDS, {"state": 1}).with_function("state", own)
    assert totals(given, WORDS) == totals(changed, WORDS) == [0, 1, 0.25]
    rated = ValueModel.from_table(RATED, {"rating": 1})
    assert totals(rated.with_function("rating", Piecewise([(3, 1), (9, 0)])), RATED) == [0, 1, 0.5]
    assert totals(rated.with_function("rating", Clipped(6, 9)), RATED) == [0, 1, 1]


def test_a_rating_whose_direction_nobody_knows_is_pointed_out():
    table = pd.DataFrame({"condition": [9, 3, 6]})
    with pytest.warns(rn.RisknbWarning, match="which end of 'condition' is worse"):
        model = ValueModel.from_table(table, {"condition": 1})
    assert totals(model, table) == [1, 0, 0.5]


@pytest.mark.parametrize(("worse", "expected"), [("low", [1, 0.5, 0, 0]), ("high", [0, 0.5, 1, 1])])
def test_a_cap_is_the_top_of_its_scale(worse, expected):
    table = rn.with_meaning({"x": [4, 5, 6, 99.99]}, "x", worse=worse, cap=30)
    assert totals(ValueModel.from_table(table, {"x": 1}), table) == expected


@pytest.mark.parametrize("worse", ["low", "high"])
def test_a_blank_that_means_not_applicable_adds_nothing(worse):
    table = rn.with_meaning({"x": [4, 6, None]}, "x", worse=worse, blank="not applicable")
    assert totals(ValueModel.from_table(table, {"x": 1}), table)[2] == 0


def test_an_unknown_takes_the_mean_that_was_fixed_when_the_model_was_made(tmp_path):
    table = rn.with_meaning({"x": [0, 1, 2, 5, None, -1]}, "x", unknown=[-1], worse="low")
    model = rn.load(ValueModel.from_table(table, {"x": 1}).save(tmp_path / "model.json"))
    assert doubted(model, table, "2 assets is missing, counted as mean")[4:] == [0.6, 0.6]
    plain = pd.DataFrame({"x": [5, -1]})
    assert doubted(model, plain, "counted as mean") == [0, 0.6]


def test_the_mean_follows_a_new_function(tmp_path):
    table = pd.DataFrame({"x": [1, 10, 100, None]})
    model = ValueModel.from_table(table, {"x": 1})
    assert doubted(model.with_function("x", Log(1, 100)), table, "mean")[3] == pytest.approx(0.5)
    loaded = rn.load(model.save(tmp_path / "model.json")).with_function("x", Linear(0, 200))
    assert doubted(loaded, table, "mean")[3] == pytest.approx(37 / 200)


def test_a_state_that_says_unknown_is_one():
    table = pd.DataFrame({"state": ["Good", "Poor", "Poor", "Poor", "Not rated"]})
    assert doubted(ValueModel.from_table(table, {"state": 1}), table, "mean")[4] == 0.75


def test_a_released_model_keeps_its_rule_for_gaps():
    model = rn.load(Path(__file__).parents[1] / "saved_files" / "value-model.json")
    assert "mean" not in {attribute.gaps for attribute in model.attributes}
    assert "worst" in {attribute.gaps for attribute in model.attributes}


def test_an_asset_needs_data_if_its_range_reaches_the_top():
    table = pd.DataFrame({"a": [1, 0, None, None], "b": [0.5, 0, 1, 0]})
    ranges = ValueModel.from_table(table, {"a": 1, "b": 1}).ranges(table, top=1)
    assert ranges.to_numpy().tolist() == [
        [0.75, 0.75, False],
        [0, 0, False],
        [0.5, 1, True],
        [0, 0.5, False],
    ]


def test_an_unknown_that_cuts_both_ways_has_one_value():
    table = pd.DataFrame({"a": [1, 0, None]})
    scenarios = [Scenario("Up", {"a": 1}, 75), Scenario("Down", [Swing("a", 1, falling=True)], 25)]
    ranges = ValueModel.from_table(table, scenarios).ranges(table)
    assert ranges.loc[2, ["lowest", "highest"]].tolist() == [0.25, 0.75]


PIPES = pd.DataFrame(
    {
        "pipe_id": list("abcdefgh"),
        "score": [8, 7, 9, 2, -1, 6, 4, 10],
        "width": [18, 24, 80_132, 96, 15, 36, 48, 30],
    }
)


def test_a_code_in_the_users_own_table_is_flagged_until_it_is_settled():
    model = ValueModel.from_table(PIPES, {"score": 1}, falling="score")
    assert doubted(model, PIPES, r"1 asset \('e'\) is −1: probably a code")[4] == 1
    assert model.flags(PIPES)["pipe_id"].tolist() == ["e"]
    kept = rn.with_meaning(PIPES, "score", unknown=[])
    assert totals(model, kept)[4] == 1


def test_a_number_that_alone_sets_the_scale_is_flagged():
    model = ValueModel.from_table(PIPES, {"width": 1})
    doubted(model, PIPES, r"\('c'\) is 80,132: far from all the others")
    assert totals(model.with_function("width", Clipped(15, 96)), PIPES)[3] == 1


def test_a_model_and_its_rules_find_columns_however_they_are_spelt():
    table = pd.DataFrame({"Deck Width": [1, 3], "STATE": ["Poor", "Good"]})
    model = ValueModel.from_table(table, {"deck_width": 1}, falling=["DECK WIDTH"])
    assert totals(model, table) == [1, 0]
    assert Rule("state", "<=", "Poor").matches(table).tolist() == [True, False]


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]", "float64"])
@pytest.mark.parametrize(
    ("comparison", "met"), [("<=", [1, 1, 0]), ("==", [0, 1, 0]), (">", [0, 0, 1])]
)
def test_a_rule_meets_its_own_limit_in_any_precision(dtype, comparison, met):
    table = pd.DataFrame({"x": [0.05, 0.1, 0.2]}, dtype=dtype)
    assert Rule("x", comparison, 0.1).matches(table).tolist() == met


def test_a_code_for_unknown_meets_no_rule():
    table = rn.with_meaning(PIPES, "score", unknown=[-1])
    assert table["pipe_id"][Rule("score", "<=", 3).matches(table)].tolist() == ["d"]


def test_dominance_among_many_attributes_equals_a_comparison_of_all_pairs():
    numbers = np.random.default_rng(0).integers(0, 40, (9000, 9))
    numbers[4000:4100] = numbers[:100]
    table = pd.DataFrame(numbers).add_prefix("x")
    model = ValueModel.from_table(table, dict.fromkeys(table, 1))
    found, ranks = model.dominance(table), model.evaluate(table)["rank"].to_numpy()
    for row in range(0, 9000, 7):
        leads = (numbers >= numbers[row]).all(axis=1) & (numbers > numbers[row]).any(axis=1)
        assert found["dominated"][row] == leads.any()
        if leads.any():
            assert leads[found["by"][row]]
            assert ranks[found["by"][row]] == ranks[leads].min()


def test_colorados_worst_bridges_lead_with_no_option_set(shared):
    with pytest.warns(rn.RisknbWarning, match="no position"):
        table = rn.read_nbi(shared / "data/nbi/CO22.txt.gz")
    model = ValueModel.from_table(table, {"condition": 100, "deck_rating": 60, "adt": 30})
    top = model.evaluate(table).nsmallest(100, "rank").index
    assert set(table.loc[top, "condition"]) == {"Poor"}


@pytest.mark.parametrize(("column", "cap"), [("clearance_m", 30), ("operating_rating_t", 99.9)])
def test_arizonas_unrestricted_structures_rank_last(shared, column, cap):
    with pytest.warns(rn.RisknbWarning, match="no position"):
        table = rn.read_nbi(shared / "data/nbi/AZ22.txt.gz").dropna(subset=column)
    found = ValueModel.from_table(table, {column: 1}, falling=[column]).evaluate(table)
    assert set(found["total"][table[column] == cap]) == {0}
    assert set(table[column][found["rank"] == 1]) == {table[column].min()}


def test_strays_are_flagged_beside_a_code_and_beside_each_other():
    table = pd.DataFrame({"width": [*range(10, 40), 80_132, 70_132, -1]})
    flags = ValueModel.from_table(table, {"width": 1}).flags(table)
    assert flags["entry"].tolist() == [80_132, 70_132, -1]
