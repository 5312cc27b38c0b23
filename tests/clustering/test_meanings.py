"""Clustering reads a column as what it means, and not as its dtype."""

import datetime

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.clustering import KMedoids, cluster_profiles, gower, silhouette_sweep
from risknb.core.meanings import meanings, with_meaning


def test_days_are_dates_and_not_text():
    days = [datetime.date(2020, 1, day) for day in (1, 2, 11)]
    table = pd.DataFrame({"laid": [*days, None], "same": 1})
    assert gower(table)[0] == pytest.approx([0, 0.1 / 2, 1 / 2, 0])
    assert cluster_profiles(table, [0] * 4)["laid"][0] == pd.Timestamp("2020-01-02")
    assert rn.mcda.Rule("laid", ">", days[1]).matches(table).tolist() == [False, False, True, False]


def test_the_year_that_a_pipe_was_laid_is_no_identifier():
    assert gower({"YEARLAID": range(1900, 2001)})[0, 25] == 0.25


def test_states_in_text_are_as_far_apart_as_their_words_say():
    table = {"state": ["Poor", "Fair", "Good", "not applicable", "Not rated"], "same": 1}
    assert gower(table)[0] * 2 == pytest.approx([0, 0.5, 1, 1, 0])
    assert gower(table, kinds={"state": "nominal"})[0, 1] * 2 == 1


def test_a_stated_code_among_states_leaves_their_order():
    table = with_meaning({"state": ["Poor", "Fair", "Good", "X"], "same": 1}, "state", unknown="X")
    assert gower(table)[0] * 2 == pytest.approx([0, 0.5, 1, 0])


def test_a_code_is_a_gap_and_a_cap_is_the_top_of_the_scale(tmp_path):
    table = pd.DataFrame({"clearance": [4, 5, 6, 99.99, -1], "same": 1})
    stated = with_meaning(table, "clearance", unknown=[-1], cap=6)
    assert gower(stated)[0] * 2 == pytest.approx([0, 0.5, 1, 1, 0])
    # A saved fit reads the same codes in new rows, about which nothing is stated.
    fit = rn.load(KMedoids(1).fit(stated[:4]).save(tmp_path / "fit.json"))
    assert fit.transform(table)[2:, 0] == pytest.approx([fit.transform(table)[2, 0]] * 2 + [0])


def test_profiles_ignore_codes_take_the_middle_state_and_keep_the_meanings():
    table = {
        "score": [-1, -1, -1, 2, 4, -1],
        "state": ["Poor", "Poor", "Fair", "Good", "Good", "Unknown"],
    }
    table = with_meaning(table, "score", unknown=[-1], worse="low")
    profiles = cluster_profiles(table, [0, 0, 0, 0, 0, 1])
    assert profiles.loc[0].tolist() == [5, 3, "Fair"]
    assert profiles.loc[1, ["score", "state"]].isna().all()
    assert meanings(profiles).loc["score", "worse"] == "low"


def test_names_match_whatever_their_case_spaces_and_underscores():
    table = pd.DataFrame({"Pipe size": [0, 1, 10], "LINED": [True, False, False]})
    found = gower(table, weights={"pipe_size": 3}, kinds={"lined": "asymmetric"})
    assert found[0, 1] == pytest.approx((3 * 0.1 + 1) / 4)
    assert found[1, 2] == pytest.approx(0.9)
    fit = KMedoids(2).fit(table)
    assert fit.predict(table.set_axis(["pipe_size", "Lined"], axis=1)).tolist() == [*fit.labels_]


def test_positions_are_no_features_unless_there_is_nothing_else():
    places = pd.DataFrame({"lat": [43.0, 43.5, 44.0], "lon": [-80.0, -80.0, -81.0]})
    assert gower(places)[0] == pytest.approx([0, 0.25, 1])
    angles = {"lat": ["43°00'N", "43°30'N", "44°00'N"], "lon": ["80°W", "80°W", "81°W"]}
    assert gower(angles)[0] == pytest.approx([0, 0.25, 1])
    with pytest.warns(rn.RisknbWarning, match=r"'lat' \(a position\), 'lon' \(a position\)"):
        assert gower(places.assign(age=[0, 10, 1]))[0] == pytest.approx([0, 1, 0.1])


def test_a_clipped_column_is_scaled_without_its_stray():
    widths = {"width": [10, 12, 14, 16, 18, 20, 80_132]}
    assert gower(widths, kinds={"width": "clipped"})[0] == pytest.approx(
        [0, 0.2, 0.4, 0.6, 0.8, 1, 1]
    )


def test_setting_one_row_apart_is_not_the_best_k():
    widths = [*np.linspace(10, 11, 20), *np.linspace(20, 21, 20), *np.linspace(30, 31, 20), 9000]
    sweep = silhouette_sweep({"width": widths}, range(2, 8))
    assert (sweep.scores.idxmax(), sweep.best_k) == (2, 4)  # The three groups, and the outlier.
    assert silhouette_sweep({"width": [0, 0, 0, 5]}, [2]).best_k == 2
