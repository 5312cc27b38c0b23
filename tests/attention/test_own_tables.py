"""Tables as people keep them: their own headings, identifiers and slips."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import risknb as rn
from risknb import attention
from risknb.attention import AveragedRules, Rules, Triage, structural_class
from tests.attention.test_nbi_mapping import ROW


def headed(table):
    """With "Defect level" for defect_level."""
    return table.rename(columns=lambda name: name.replace("_", " ").capitalize())


def test_known_poor_bridges_stay_on_the_plan_whatever_the_headings(averaged, bridges):
    bridges["salts"] = "yes"
    plan = Triage(averaged, headed(bridges)).plan(0)
    assert set(plan.visits.index) == set(bridges.query("defect_level == 'High'").index)
    expected = Triage(averaged, bridges).plan(0).table
    pd.testing.assert_frame_equal(headed(plan.table), headed(expected))


def test_the_rules_read_optional_columns_whatever_the_headings(bridges):
    salted = bridges.assign(salts="yes", frequent_people="yes", year_rebuilt=2001)
    assert structural_class(headed(salted)).equals(structural_class(salted))
    assert not structural_class(headed(salted)).equals(structural_class(bridges))


def test_models_learn_and_are_judged_alike_whatever_the_headings(known, averaged):
    assert attention.same_model(AveragedRules().fit(headed(known)), averaged)
    assert set(attention.labelled(headed(known))) == {*headed(known), "attention"} - {"Attention"}
    few = known.head(80).assign(area=[*"NS"] * 40)
    ours, theirs = (
        attention.compare_models(table, AveragedRules(), across="area").summary
        for table in (few, headed(few))
    )
    pd.testing.assert_frame_equal(ours, theirs)
    ours, theirs = (
        attention.feature_importance(averaged, table, few["attention"], repeats=1)
        for table in (few, headed(few))
    )
    np.testing.assert_array_equal(ours, theirs)


def test_a_model_of_ones_own_finds_its_columns_under_other_headings(known, bridges):
    sizes = make_column_transformer((StandardScaler(), ["Max span m", "Spans"]))
    model = make_pipeline(sizes, LogisticRegression()).fit(headed(known), known["attention"])
    expected = attention.class_probabilities(model, headed(bridges))
    assert attention.class_probabilities(model, bridges).equals(expected)


def test_rule_tables_limits_and_nbi_tables_take_any_headings():
    assert Rules().replace(hazard=headed(Rules().table("hazard"))) == Rules()
    limits = ("<=5000", "<9000")
    assert Rules().replace(limits={"ADT": limits}) == Rules().replace(limits={"adt": limits})
    nbi = pd.DataFrame([ROW])
    assert attention.from_nbi(headed(nbi)).equals(attention.from_nbi(nbi))


def test_two_headings_for_one_input_are_refused(bridges):
    with pytest.raises(rn.RisknbError, match="'Salts' and 'SALTS'"):
        structural_class(bridges.assign(Salts="yes", SALTS="no"))


@pytest.mark.parametrize("column", ["year_built", "year_rebuilt", "period"])
@pytest.mark.parametrize("year", [65, 9999, "65"])
def test_a_number_that_is_no_year_is_refused(bridges, column, year):
    with pytest.raises(rn.RisknbError, match=f"'{column}' is {year} .* year of four digits"):
        structural_class(bridges.assign(**{column: year}))


@pytest.mark.parametrize(("column", "code"), [("adt", 999_999), ("year_built", 9999)])
def test_a_code_that_is_stated_to_mean_unknown_is_a_gap(bridges, column, code):
    coded, blank = (bridges.assign(**{column: bridges[column].iloc[9:]}) for _ in range(2))
    coded = rn.with_meaning(coded.fillna({column: code}), column, unknown=[code])
    assert attention.structural_range(coded).equals(attention.structural_range(blank))


def test_a_likely_code_among_measurements_is_pointed_out(bridges):
    bridges.loc["GEN-00003", "adt"] = 999_999
    with pytest.warns(rn.RisknbWarning, match=r"'adt' has 999999.*unknown=\[999999\]"):
        structural_class(bridges)


@pytest.fixture
def register(bridges):
    return bridges.drop(columns="defect_level").rename_axis("Bridge ID").reset_index()


def test_an_inspection_follows_its_bridge_when_the_rows_are_renumbered(averaged, register):
    plan = Triage(averaged, register).plan(0, {6: "High"})
    assert plan.inspections == {"GEN-00007": "High"}
    assert plan.visits.index.tolist() == [6]
    turned = Triage(averaged, register.iloc[::-1].reset_index(drop=True))
    assert turned.plan(0, plan.inspections).visits["Bridge ID"].tolist() == ["GEN-00007"]
    with pytest.raises(rn.RisknbError, match="'GEN-00007' has several inspections"):
        turned.plan(0, {193: "High", "GEN-00007": "Low"})
    with pytest.raises(rn.RisknbError, match=r"no bridge 'B7'.*column 'Bridge ID'"):
        turned.what_if("B7")


def test_a_numeric_identifier_is_never_silently_taken_for_a_row(averaged, register):
    triage = Triage(averaged, register.assign(**{"Bridge ID": range(1, 201)}))
    assert (triage.position("7"), triage.position(200), triage.label(6)) == (6, 199, "7")
    with pytest.warns(rn.RisknbWarning, match="whose Bridge ID is 8. .* write '7'"):
        assert triage.position(7) == 7


def test_bridges_that_share_an_identifier_are_inspected_apart(averaged, register):
    register.loc[1, "Bridge ID"] = "GEN-00001"
    triage = Triage(averaged, register)
    assert triage.plan(0, {triage.label(1): "High"}).visits.index.tolist() == [1]
    with pytest.raises(rn.RisknbError, match=r"More than one bridge .* 0 and 1"):
        triage.what_if("GEN-00001")


def test_warnings_and_errors_name_a_bridge_by_its_identifier(averaged, register):
    register.loc[6, "adt"] = np.nan
    with pytest.warns(rn.RisknbWarning, match="no 'adt' for 1 bridge .'GEN-00007'"):
        Triage(averaged, register)
    register.loc[6, "adt"] = -4
    with pytest.raises(rn.RisknbError, match="in row 'GEN-00007'"):
        Triage(averaged, register)


def test_the_report_keeps_a_defect_level_that_an_inspection_replaced(averaged, bridges):
    triage, bridge = Triage(averaged, bridges), bridges.query("defect_level == 'Low'").index[0]
    assert set(triage.plan(5).report) == {*triage.plan(5).table, *bridges}
    row = triage.plan(5, {bridge: "High"}).report.loc[bridge]
    assert row[["defect_level", "defect_level (inventory)"]].tolist() == ["High", "Low"]
