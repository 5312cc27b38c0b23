import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import risknb as rn
from risknb.attention import (
    CLASSES,
    AveragedRules,
    BridgeEncoder,
    Rules,
    Triage,
    class_probabilities,
    labelled,
    structural_class,
    structural_path,
    structural_range,
)
from risknb.attention.vocabulary import IMPORTANCE
from risknb.core.columns import ORIGIN


@pytest.fixture
def blind(bridges):
    return bridges.drop(columns="defect_level")


@pytest.fixture(scope="module", params=["averaged", "network", "pipeline", "columns", "codes"])
def model(request, known):
    classes, regression = known["attention"], LogisticRegression(max_iter=500)
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["scheme", "mass_class"]),
        (StandardScaler(), ["spans"]),
    )
    if request.param == "codes":
        return regression.fit(BridgeEncoder().fit_transform(known), classes)
    first = {"pipeline": BridgeEncoder(), "columns": columns}.get(request.param)
    if first is None:
        return request.getfixturevalue(request.param)
    return make_pipeline(first, regression).fit(known, classes)


def test_the_plan_takes_the_likeliest_high_bridges(model, blind):
    high = class_probabilities(model, blind)["High"]
    plan = Triage(model, blind).plan(30)
    np.testing.assert_allclose(plan.visits["High"], high.nlargest(30))
    np.testing.assert_allclose(plan.table["High"], high[plan.table.index])
    assert plan.caught == pytest.approx(high.nlargest(30).sum())
    assert plan.missed == pytest.approx(high.nsmallest(170).sum())
    assert plan.share_caught == pytest.approx(high.nlargest(30).sum() / high.sum())
    assert plan.table["reason"].value_counts().to_dict() == {
        "chance of High": 30, "known poor": 0, "known High": 0
    }  # fmt: skip
    curve = plan.curve(5).set_index("capacity")["share_caught"]
    assert curve.index.tolist() == [0, 30, 50, 100, 150, 200]
    np.testing.assert_allclose(curve, [high.nlargest(n).sum() / high.sum() for n in curve.index])


def test_the_expected_catch_is_near_the_true_one(averaged):
    fresh = labelled(rn.datasets.inspected_bridges(5000, random_state=3))
    plan = Triage(averaged, fresh.drop(columns=["defect_level", "attention"])).plan(1000)
    is_high = fresh["attention"] == "High"
    caught = is_high[plan.visits.index].sum() / is_high.sum()
    assert plan.share_caught == pytest.approx(caught, abs=0.06)


def test_a_poor_bridge_stays_on_the_plan_whatever_the_model_says(known, blind):
    optimist = DummyClassifier().fit(known, ["Low"] * len(known))
    blind.loc["GEN-00150", "defect_level"] = "H"
    triage = Triage(optimist, blind)
    plan = triage.plan(1, {"GEN-00199": "alto"})
    assert plan.visits["reason"].to_dict() == {"GEN-00150": "known poor", "GEN-00199": "known poor"}
    assert (plan.size, plan.known_poor, plan.share_caught) == (2, 2, 1)
    repaired = triage.plan(0, {"GEN-00150": "Low"})
    assert repaired.visits.empty
    assert (repaired.expected_high, repaired.share_caught, repaired.share_missed) == (0, 1, 0)


def test_of_bridges_in_one_class_the_most_worn_come_first(averaged, known):
    table = Triage(averaged, known).plan(0).table
    for _, alike in table.groupby("settled"):
        assert alike["defect_level"].is_monotonic_decreasing


def test_inspections_give_the_plan_of_a_table_with_those_levels(model, bridges):
    bridges["defect_level"] = bridges["defect_level"].iloc[::3]
    random, triage = np.random.default_rng(0), Triage(model, bridges)
    for size in (1, 40, 200):
        labels = random.choice(bridges.index, size, replace=False)
        inspections = dict(zip(labels, random.choice(CLASSES, size), strict=True))
        after = bridges.copy()
        after.loc[labels, "defect_level"] = list(inspections.values())
        table, expected = triage.plan(50, inspections).table, Triage(model, after).plan(50).table
        assert table.pop("inspection").dropna().to_dict() == inspections
        pd.testing.assert_frame_equal(table, expected.drop(columns="inspection"))
        assert table["settled"].equals(structural_class(after)[table.index])
        assert (table["High"][table["settled"] < "High"] == 0).all()
    assert triage.plan(50).table.equals(Triage(model, bridges).plan(50).table)


def test_a_class_is_entered_only_where_the_rules_leave_it_open(network, blind):
    blind.loc["GEN-00001", ["scheme", "mass_class"]] = "other", "A"
    blind.loc["GEN-00002", ["scheme", "material"]] = "fixed_slab", "rc"
    triage = Triage(network, blind)
    assert triage.results_for("GEN-00002") == CLASSES
    with pytest.raises(rn.RisknbError, match="the rules then settle its class"):
        triage.plan(5, {"GEN-00002": "Class High"})

    row = triage.plan(5, {"GEN-00001": "MH"}).table.loc["GEN-00001"]
    lowest, highest = structural_range(blind.head(1).assign(defect_level="MH")).iloc[0]
    assert lowest != highest
    assert pd.isna(row["settled"])
    assert row[lowest:highest].sum() == pytest.approx(1)

    plan = triage.plan(5, {"GEN-00001": "classe alta"})
    assert plan.inspections == {"GEN-00001": "Class High"}
    assert plan.visits.iloc[0][["reason", "settled", "High"]].tolist() == ["known High", "High", 1]
    assert triage.what_if("GEN-00001", inspections=plan.inspections).probabilities["High"] == 1
    with pytest.raises(TypeError):
        plan.inspections["GEN-00001"] = "Low"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.plan(-1), "capacity is -1"),
        (lambda t: t.plan(2.5), "whole number"),
        (lambda t: t.plan(5, {"B7": "Low"}), "no bridge 'B7'"),
        (lambda t: t.plan(5, {"GEN-00001": "bad"}), "'GEN-00001' is 'bad'"),
        (lambda t: t.plan(5, {"GEN-00001": None}), "is None"),
        (lambda t: t.plan(5, {"GEN-00001": "unknown"}), "is 'unknown'"),
        (lambda t: t.plan(5, ["GEN-00001"]), "Give a dict"),
        (lambda t: t.what_if(["GEN-00001"]), "no bridge"),
        (lambda t: t.what_if("GEN-00001", {"span": 2}), "Did you mean 'spans'"),
        (lambda t: t.what_if("GEN-00001", {"spans": 0}), "'spans' is 0"),
        (lambda t: t.what_if("GEN-00001", {"adt": np.inf}), "finite number"),
        (lambda t: t.what_if("GEN-00001", {"adt": [1]}), "one number or text"),
        (lambda t: t.what_if("GEN-00001", {"obstacle": "lava"}), "has 'lava'"),
        (lambda t: Triage(t.model, t.bridges.iloc[[0, 0]]), "does not name one bridge"),
        (lambda t: Triage(AveragedRules(), t.bridges), "not fitted"),
        (lambda t: Triage(LinearSVC(), t.bridges), "no probabilities"),
        (lambda t: Triage(DummyClassifier().fit([[0]], [3]), t.bridges), "classes include 3"),
        (
            lambda t: Triage(
                LogisticRegression().fit(pd.DataFrame({"age": [0, 1]}), ["L", "H"]), t.bridges
            ),
            "fitted on 'age'",
        ),
        (
            lambda t: Triage(
                LogisticRegression().fit(pd.DataFrame({"age": [0, 1], "adt": 1}), ["L", "H"]),
                t.bridges,
            ),
            "(?s)cannot read.*age",
        ),
        (
            lambda t: Triage(t.model, t.bridges, Rules().replace(limits={"adt": ("<1", "<2")})),
            "other rules",
        ),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_is_named(averaged, blind, call, message):
    with pytest.raises(rn.RisknbError, match=message):
        call(Triage(averaged, blind))


CHANGES = [{}, {"spans": 12, "year_built": 1930}, {"scheme": "other", "mass_class": "E"}]


@pytest.mark.parametrize("changes", CHANGES)
def test_a_what_if_takes_the_path_of_the_changed_bridge(model, blind, changes):
    changed = blind.assign(**changes, defect_level=None)
    answer = Triage(model, blind).what_if("GEN-00009", changes)
    path = structural_path(changed).loc["GEN-00009"]
    assert {step.name: step.outcome for step in answer.path} == path.to_dict()
    assert changes.items() <= answer.values.items()
    assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_a_what_if_that_the_rules_do_not_notice_changes_no_chance(model, blind):
    triage, expected = Triage(model, blind), class_probabilities(model, blind)
    for bridge in blind.index[:20]:
        other_obstacle = {
            "obstacle": "ditch",
            "crossed_entity": IMPORTANCE[blind["obstacle"][bridge]],
        }
        for changes in ({}, other_obstacle):
            answer = triage.what_if(bridge, changes)
            assert dict(answer.probabilities) == pytest.approx(expected.loc[bridge].to_dict())


def test_a_what_if_weighs_the_new_classes_by_the_defects_guessed_before(averaged, blind):
    bridge, changes = (
        blind.query("scheme == 'fixed_slab'").head(1),
        CHANGES[1] | {"mass_class": "D"},
    )
    expected = dict.fromkeys(CLASSES, 0.0)
    for level, chance in zip(CLASSES, averaged.defect_probabilities(bridge)[0], strict=True):
        expected[structural_class(bridge.assign(**changes, defect_level=level)).item()] += chance
    answer = Triage(averaged, blind).what_if(bridge.index[0], changes)
    assert dict(answer.probabilities) == pytest.approx(expected)


def test_a_lower_allowed_mass_never_raises_the_chance_of_high(model, bridges):
    # Every kind of knowledge: no level, a level, and a level with a scheme that leaves a range.
    bridges = bridges.head(24).assign(defect_level=bridges["defect_level"].iloc[::2])
    bridges.loc[bridges.index[::3], "scheme"] = "other"
    triage, falls = Triage(model, bridges), []
    for bridge in bridges.index:
        answers = [triage.what_if(bridge, {"mass_class": mass}) for mass in "ACE"]
        falls += [*-np.diff([answer.probabilities["High"] for answer in answers])]
    assert min(falls) > -1e-12
    assert max(falls) > 0.01


def test_a_what_if_does_not_forget_a_class_that_was_entered(averaged, blind):
    blind.loc["GEN-00001", ["scheme", "mass_class"]] = "other", "A"
    triage = Triage(averaged, blind)
    lowest = triage.results_for("GEN-00001")[len(CLASSES)]
    lighter = triage.what_if("GEN-00001", {"mass_class": "C"}, {"GEN-00001": lowest})
    assert lighter.probabilities["High"] == pytest.approx(0)
    worn = triage.what_if("GEN-00001", {"defect_level": "High"}, {"GEN-00001": lowest})
    assert worn.probabilities["High"] == 1


def test_a_what_if_counts_the_inspection_and_says_its_path_in_words(averaged, blind):
    triage, inspections = Triage(averaged, blind), {"GEN-00009": "High"}
    answer = triage.what_if("GEN-00009", {"truck_frequency": 500, "mass_class": 20}, inspections)
    assert answer.table.loc["Hazard"].tolist() == [
        "Trucks: Medium; Allowed mass: C, up to 26 t",
        "Medium",
    ]
    assert answer.probabilities["High"] == 1 > answer.predicted["High"]
    assert ("Defect level", "High") in answer.path[5].inputs
    forgotten = triage.what_if("GEN-00009", {"defect_level": None}, inspections)
    assert forgotten == triage.what_if("GEN-00009")


def test_every_value_that_the_form_offers_is_taken(averaged, blind):
    triage = Triage(averaged, blind)
    fields = {field.name: field for field in triage.fields}
    assert set(fields) == set(blind) - {"latitude", "longitude"} | {
        "salts", "frequent_people", "defect_level"
    }  # fmt: skip
    span = fields["max_span_m"]
    assert (span.label, span.unit, span.high) == ("Longest span", "m", blind["max_span_m"].max())
    for name, field in fields.items():
        for value in [*(field.choices or (field.least, field.low, field.high)), None]:
            answer = triage.what_if("GEN-00003", {name: value})
            assert answer.values[name] == value
            assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_a_triage_is_frozen_and_equals_one_of_equal_arguments(known, averaged, network, blind):
    model = clone(averaged).fit(known)
    triage = Triage(model, blind)
    answer = triage.what_if("GEN-00001")
    assert triage == Triage(averaged, blind.copy())
    assert triage != Triage(network, blind)
    model.fit(known.head(50))
    blind.loc["GEN-00001", ["length_m", "adt"]] = 999.0
    assert triage.what_if("GEN-00001") == answer
    assert triage != Triage(averaged, blind)


@pytest.mark.parametrize(
    "index", [pd.Index([30, 10, 20]), pd.MultiIndex.from_tuples([("a", 1), ("b", 1), ("a", 2)])]
)
def test_labels_are_never_taken_for_positions(averaged, blind, index):
    triage = Triage(averaged, blind.head(3).set_axis(index))
    assert triage.plan(0, {index[1]: "High"}).visits.index.tolist() == [index[1]]
    assert triage.plan(10**9).size == 3
    for stranger in (1, "a"):
        with pytest.raises(rn.RisknbError, match="no bridge"):
            triage.what_if(stranger)


@pytest.mark.parametrize("name", ["plan.csv", "plan.xlsx"])
def test_the_plan_is_exported(averaged, blind, tmp_path, name):
    table = Triage(averaged, blind).plan(20, {"GEN-00004": "High"}).table
    assert table.attrs == {ORIGIN: "generated data"}
    back = rn.read_table(rn.write_table(table, tmp_path / name))
    assert back.iloc[0][["bridge", "rank", "reason"]].tolist() == ["GEN-00004", 1, "known poor"]
    np.testing.assert_allclose(back[["High", "latitude"]], table[["High", "latitude"]])
