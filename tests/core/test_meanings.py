import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.core.meanings import Identity, column_named, measured, stray_numbers, suspected_codes
from risknb.widgets.row_names import RowNames

RANDOM = np.random.default_rng(0)
MAINS = pd.DataFrame(
    {
        "OBJECTID": np.arange(1, 61),
        "WATMAINID": RANDOM.permutation(9000)[:60],
        "SEGNUM": RANDOM.permutation(60),
        "Street name": [f"{number} Main St" for number in range(60)],
        "Lat": RANDOM.uniform(43, 44, 60),
        "Long": RANDOM.uniform(-81, -80, 60),
        "CONDITION_SCORE": RANDOM.uniform(1, 10, 60),
        "state": RANDOM.choice(["Good", "Fair", "Poor"], 60),
        "load rating (t)": RANDOM.uniform(5, 60, 60),
        "Span_No": RANDOM.integers(1, 5, 60),
        "VALID": RANDOM.permutation(60),
        "owner_id": RANDOM.integers(1, 4, 60),
    }
)


def test_roles_are_inferred_from_names_and_contents():
    assert rn.meanings(MAINS)["role"].tolist() == [
        *["identifier"] * 3,
        "name",
        *["position"] * 2,
        *["condition"] * 2,
        *["measure"] * 4,
    ]


def test_a_numeric_columns_name_never_gives_its_direction():
    worse = rn.meanings(MAINS)["worse"].dropna()
    assert worse.to_dict() == {"state": "low"}


@pytest.mark.parametrize(
    ("states", "order", "worse"),
    [
        (["GOOD", "very poor", "Fair"], ("very poor", "Fair", "GOOD"), "low"),
        (["Severe", "None", "Minor"], ("None", "Minor", "Severe"), "high"),
        (["High", "Low", "Medium"], ("Low", "Medium", "High"), None),
        (["Good", "Poor", "Not applicable", "Not rated"], ("Poor", "Good"), "low"),
        (["Heavy", "Light", "Moderate"], ("Light", "Moderate", "Heavy"), None),
        (["Good", "Poor", "Steel"], (), None),
    ],
)
def test_the_states_words_give_their_order(states, order, worse):
    meaning = rn.core.meanings.meaning_of(pd.Series(states))
    assert (meaning.order, meaning.worse) == (order, worse)


@pytest.mark.parametrize(
    "change",
    [
        lambda table, costs: table[table["key"] > 1][["score"]],
        lambda table, costs: table.query("key > 0").sort_values("score").reset_index(),
        lambda table, costs: table.join(costs[["cost"]]),
        lambda table, costs: costs.join(table["score"]),
        lambda table, costs: pd.concat([costs, table["score"]], axis=1),
        lambda table, costs: table.merge(costs, on="key"),
        lambda table, costs: costs.merge(table, on="key"),
        lambda table, costs: pd.concat([table, table.assign(key=9), costs]),
        lambda table, costs: pd.concat([costs["cost"], table["score"]], axis=1),
        lambda table, costs: table.rename(columns=str.upper).rename(columns=str.lower),
    ],
)
def test_a_stated_meaning_survives_filtering_and_joining(change):
    table = rn.with_meaning({"key": [1, 2, 3], "score": [8, 9, 3]}, "Score", worse="low")
    costs = pd.DataFrame({"key": [1, 2, 3], "cost": [5, 6, 7]})
    assert rn.meanings(change(table, costs)).loc["score", "worse"] == "low"


def test_a_join_gives_each_suffixed_column_its_meaning_and_no_other_column_any():
    table = rn.with_meaning({"key": [1, 2], "score": [8, 9]}, "score", worse="low")
    other = pd.DataFrame({"key": [1, 2], "score_of_risk": [1, 2]})
    joined = table.merge(table, on="key").merge(other)
    assert rn.meanings(joined)["worse"].dropna().index.tolist() == ["score_x", "score_y"]
    assert other.merge(other).attrs == {}


def test_stating_a_meaning_leaves_the_given_table_alone_and_adds_to_earlier_statements():
    given = pd.DataFrame({"gap": [2.0, -1, 40]})
    table = rn.with_meaning(rn.with_meaning(given, "gap", unknown=-1), "gap", cap=30)
    np.testing.assert_array_equal(measured(table["gap"]), [2, np.nan, 30])
    assert given.attrs == {}


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"worse": "up"}, "no worse end 'up'"),
        ({"wors": "low"}, "Did you mean 'worse'"),
        ({"role": "key"}, "no role 'key'"),
        ({"cap": "many"}, "finite number"),
    ],
)
def test_a_wrong_statement_names_the_cause(stated, message):
    with pytest.raises(rn.RisknbError, match=message):
        rn.with_meaning(MAINS, "state", **stated)


def test_names_match_whatever_their_case_spaces_and_underscores():
    assert column_named(MAINS, "street_name") == "Street name"
    both = pd.DataFrame({"Defect level": [1], "defect_level": [2]})
    assert column_named(both, "defect_level") == "defect_level"
    with pytest.raises(rn.RisknbError, match="could be the column"):
        column_named(both, "DEFECT LEVEL")


@pytest.mark.parametrize(
    ("numbers", "codes"),
    [
        ([18, 24, 96, 15, 36, 999_999], [999_999]),
        ([8.5, 7, 9, 2, 6.5, -1, -1], [-1]),
        ([1971, 1988, 2004, 1931, 1965, 0, 9999], [0, 9999]),
        ([3, 4, 5, 6, 7, -3.4e38], [-3.4e38]),
        ([120, 4500, 80, 2300, 15, 999], []),
        ([120, 450, 80, 230, 15, 999], []),
        ([-3, -2, -1, 0, 1, 2, 3], []),
        ([-1, 0, 0, 0, 1, 1, 2, 3], []),
        ([0, 12, 14, 1800, 2000, 1900], []),
    ],
)
def test_only_a_code_that_plainly_lies_outside_the_other_numbers_is_suspected(numbers, codes):
    assert list(suspected_codes(np.array(numbers, dtype=float))) == codes


def test_a_long_tail_has_no_strays_but_a_slip_of_the_finger_is_one():
    traffic = np.random.default_rng(1).lognormal(7, 1.5, 5000)
    assert not stray_numbers(traffic).any()
    assert np.flatnonzero(stray_numbers(np.r_[1950:2020, 195.0])).tolist() == [70]


def test_the_owners_identifier_goes_before_the_gis_and_a_real_index_before_both():
    assert Identity(MAINS).column == "WATMAINID"
    assert Identity(MAINS).name_columns == ["Street name"]
    assert Identity(MAINS.set_index("SEGNUM")).column is None
    assert Identity(MAINS[["state"]]).is_positional


@pytest.mark.parametrize(
    "pattern",
    [
        "{:030}",
        "DISTRICT-NORTH-CULVERT-{:04}",
        "{:04}-CULVERT-OF-DISTRICT-NORTH",
        "x" * 20 + "{}" + "y" * 20,
    ],
)
def test_shortened_identifiers_still_differ(pattern):
    names = RowNames(pd.DataFrame({"a": range(50)}, [pattern.format(n) for n in range(50)]))
    short = names.shortened(np.arange(50))
    assert len(set(short)) == 50
    assert max(map(len, short)) <= 18


def test_grades_of_consequence_are_no_condition():
    grades = ["Minor", "Major", "Critical"]
    table = {"criticality": grades, "damage": grades, "state": ["Intact", "Minor", "Major"]}
    assert rn.meanings(table)["role"].tolist() == ["measure", "condition", "condition"]


def test_a_column_that_is_derived_under_a_new_name_has_no_direction():
    table = rn.with_meaning({"score": [8, 9, 3]}, "score", worse="low")
    assert rn.meanings(pd.DataFrame({"wear": 10 - table["score"]})).loc["wear", "worse"] is None
