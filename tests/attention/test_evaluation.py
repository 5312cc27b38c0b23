import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, recall_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import risknb as rn
from risknb.attention import CLASSES, AttentionNetwork, BridgeEncoder, compare_models, from_nbi
from risknb.core.errors import CancelledError
from risknb.core.progress import Progress

QUICK = AttentionNetwork(max_iter=20)


@pytest.fixture(scope="module")
def comparison(known):
    nearest = make_pipeline(BridgeEncoder(), KNeighborsClassifier(1))
    return compare_models(known, QUICK, folds=3, others={"nearest": nearest})


def test_the_measures_are_scikit_learns(comparison, known):
    assert comparison.summary.index.tolist() == [
        "majority", "logistic regression", "gradient boosting", "network", "averaged rules",
        "nearest",
    ]  # fmt: skip
    for model, rows in comparison.predictions.groupby("model"):
        assert rows["bridge"].tolist() == known.index.tolist()
        true, called = known["attention"].to_numpy(), rows["predicted"].to_numpy()
        confidence = rows[list(CLASSES)].max(axis=1).to_numpy()
        bins = np.minimum((confidence * 10).astype(int), 9)
        expected = [
            accuracy_score(true, called),
            f1_score(true, called, average="macro"),
            recall_score(true == "High", called == "High"),
            np.mean(called[known["defect_level"] == "High"] == "High"),
            sum(abs((confidence - (true == called))[bins == b].sum()) for b in range(10))
            / len(true),
        ]
        np.testing.assert_allclose(comparison.summary.loc[model], expected, atol=1e-12)
        counts = confusion_matrix(true, called, labels=list(CLASSES))
        np.testing.assert_array_equal(comparison.confusion(model), counts)


def test_the_calibration_curve_is_scikit_learns(comparison):
    rows = comparison.predictions.query("model == 'network'")
    observed, predicted = calibration_curve(rows["true"] == "High", rows["High"], n_bins=10)
    curve = comparison.calibration("network", of="High")
    np.testing.assert_allclose(curve[["observed", "predicted"]].T, [observed, predicted])


def test_the_interval_of_accuracy_is_the_binomial_one(comparison, known):
    rows = comparison.scores.query("measure == 'accuracy'")
    width = 2 * 1.96 * np.sqrt(rows["value"] * (1 - rows["value"]) / len(known))
    np.testing.assert_allclose(rows["high"] - rows["low"], width, rtol=0.12)


def test_no_bridge_is_tested_on_a_model_that_saw_it(comparison):
    assert comparison.summary.loc["nearest", "accuracy"] < 0.7
    assert comparison.best == "averaged rules"


def test_groups_are_kept_apart(known):
    table = known.head(60).assign(attention=["Low", "High"] * 30, owner=["a", "b"] * 30)
    within = compare_models(table, QUICK, within="owner", folds=2)
    assert within.summary.loc["network", "accuracy"] == 1
    assert compare_models(table, QUICK, across="owner").summary.loc["network", "accuracy"] == 0
    with pytest.raises(rn.RisknbError, match="has one value"):
        compare_models(table.assign(owner="a"), across="owner")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": {"alpha": 1}}, "'network' is a dict"),
        ({"others": [DummyClassifier()]}, "by name"),
        ({"network": KNeighborsClassifier()}, r"'network' cannot learn .*BridgeEncoder"),
    ],
)
def test_a_model_that_cannot_be_compared_is_refused(known, options, message):
    with pytest.raises(rn.RisknbError, match=message):
        compare_models(known.head(60), folds=2, **options)


def test_cancelling_does_not_wait_for_a_fit(known):
    progress, release, ended = Progress(), threading.Event(), threading.Event()

    class Slow(DummyClassifier):
        def fit(self, features, y):
            progress.cancel()
            release.wait(60)
            ended.set()
            raise CancelledError

    with pytest.raises(CancelledError):
        compare_models(known.head(60), Slow(), folds=2, progress=progress)
    assert not ended.is_set()
    release.set()


@pytest.fixture(scope="module")
def three_states(shared):
    files = (shared / "data" / "nbi" / f"{state}22.txt.gz" for state in ("CO", "MD", "VT"))
    with pytest.warns(rn.RisknbWarning, match="no position in the US|Blank items"):
        return pd.concat(from_nbi(rn.read_nbi(file)) for file in files)


def test_the_mapping_covers_the_reference_number_of_bridges(three_states):
    pairs = rn.attention.Rules().table("vuln_3")[["scheme", "material"]].drop_duplicates()
    covered = three_states.merge(pairs)
    assert (len(three_states), len(covered)) == (13_637, 12_545)
    poor = [(table["defect_level"] == "High").sum() for table in (three_states, covered)]
    assert poor[0] - poor[1] == 69


@pytest.mark.parametrize(
    ("design", "network", "best"), [("within", 0.72, 0.78), ("across", 0.66, 0.76)]
)
def test_accuracy_on_colorado_maryland_and_vermont(three_states, design, network, best):
    with pytest.warns(rn.RisknbWarning, match="no 'truck_frequency' for 6 bridges"):
        found = compare_models(three_states, **{design: "state"})
    assert found.summary.loc["network", "accuracy"] >= network
    assert found.summary.loc[found.best, "accuracy"] >= best
    if design == "within":
        assert found.summary.loc[["network", found.best], "calibration error"].max() < 0.05
    assert found.summary["poor called High"].max() < 0.5
