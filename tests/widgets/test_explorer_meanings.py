"""The explorer on tables as people have them, and its view of what the columns mean."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import risknb as rn
from risknb.core.meanings import meanings
from tests.widgets.support import drawn, send

ROWS = np.arange(60)
# Generated: two materials, which go with age and score. Six scores are the code -1.
MAINS = pd.DataFrame(
    {
        "row": ROWS,
        "PIPEID": ROWS * 37 % 61 + 1000,
        "street": [f"Street {row}" for row in ROWS],
        "lat": 43.4 + ROWS / 600,
        "lon": -80.5 + ROWS % 7 / 100,
        "material": ["iron", "PVC"] * 30,
        "age": np.where(ROWS % 2, 10, 80) + ROWS % 5,
        "Condition score": np.where(ROWS < 6, -1, np.where(ROWS % 2, 8, 2) + ROWS % 3 / 2),
    }
)
AGE, SCORE = 6, 7


def mean(explorer, column, part, value):
    send(explorer, "meaning", {"column": column, "part": part, "value": value})


def test_only_features_are_clustered_on():
    explorer = rn.ClusterExplorer(MAINS)
    doubts = [each["doubt"] for each in drawn(explorer, "columns")]
    assert list(explorer.columns) == ["material", "age", "Condition score"]
    assert doubts[:5] == ["an identifier", "an identifier", "a name", "a position", "a position"]


def test_a_table_of_nothing_but_coordinates_is_clustered_on_them():
    explorer = rn.ClusterExplorer(MAINS[["PIPEID", "lat", "lon"]].assign(owner="City"))
    assert list(explorer.columns) == ["lat", "lon"]


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_an_exported_ranking_is_clustered_on_the_columns_that_went_into_it(tmp_path, ending):
    mains = MAINS[6:]
    editor = rn.SwingWeightEditor(mains, rn.mcda.ValueModel.from_table(mains, {"age": 100}))
    editor.export(tmp_path / f"ranking{ending}")
    explorer = rn.ClusterExplorer(rn.read_table(tmp_path / f"ranking{ending}"))
    assert list(explorer.columns) == ["material", "age", "Condition score"]


def test_an_exported_plan_is_not_clustered_on_its_ranks_and_chances(tmp_path):
    bridges = rn.datasets.inspected_bridges(100)
    triage = rn.AttentionTriage(rn.attention.AveragedRules(GaussianNB()).fit(bridges), bridges)
    plan = rn.read_table(triage.export(tmp_path / "plan.csv"))
    used = set(rn.ClusterExplorer(plan, max_k=3).columns)
    assert {"rank", "High"} <= set(plan) - used
    assert used <= set(bridges)


def test_keys_in_real_files_are_left_out(shared):
    keyed = rn.read_table(shared / "faults" / "numeric_ids.csv")
    assert list(rn.ClusterExplorer(keyed).columns) == ["material", "age"]
    with pytest.warns(rn.RisknbWarning):
        mains = rn.read_table(shared / "data" / "kitchener" / "water_mains.csv.gz")
    used = set(rn.ClusterExplorer(mains[::20], max_k=3).columns)
    assert used.isdisjoint({"OBJECTID", "WATMAINID", "ROADSEGMENTID", "GlobalID", "MAP_LABEL"})
    assert used >= {"MATERIAL", "PIPE_SIZE", "INSTALLATION_DATE", "CONDITION_SCORE"}


def test_one_mistyped_number_changes_neither_k_nor_any_other_rows_cluster():
    groups = np.repeat([[10, 10], [30, 10], [10, 30]], [25, 20, 15], axis=0)
    table = pd.DataFrame(groups + np.random.default_rng(0).normal(size=(60, 2)))
    table.columns, table.iloc[30, 0] = ["width", "height"], 80_132
    explorer = rn.ClusterExplorer(table)
    assert explorer.clustering.labels.tolist() == [0] * 25 + [1] * 20 + [2] * 15
    assert drawn(explorer, "flags")["strays"] == [
        "Far from the rest, and so counted as the end of the scale: width of 80,132 at row 30."
    ]
    assert drawn(rn.ClusterExplorer(table, kinds={"Width": "numeric"}), "flags")["strays"] == []


def test_one_click_makes_a_suspected_code_unknown_and_the_results_carry_it_on():
    explorer = rn.ClusterExplorer(MAINS, k=2)
    (flag,) = drawn(explorer, "flags")["suspects"]
    assert flag["text"] == "Condition score is −1 in 6 rows, which looks like a code for unknown."
    mean(explorer, flag["column"], "unknown", flag["codes"])
    assert explorer.meanings == {"Condition score": {"unknown": (-1,)}}
    assert drawn(explorer, "flags")["suspects"] == []
    blanked = rn.ClusterExplorer(MAINS.replace({"Condition score": {-1: np.nan}}), k=2)
    pd.testing.assert_series_equal(explorer.silhouettes, blanked.silhouettes)
    assert drawn(explorer, "profiles") == drawn(blanked, "profiles")
    explorer.selected = [0]
    for table in (explorer.clustering.table, explorer.selection):
        assert meanings(table).loc["Condition score", "unknown"] == (-1,)
    assert MAINS.attrs == {}


def test_a_suspected_code_can_be_kept_as_a_number():
    explorer = rn.ClusterExplorer(MAINS)
    widths = explorer.silhouettes
    mean(explorer, SCORE, "unknown", [])
    assert drawn(explorer, "flags")["suspects"] == []
    pd.testing.assert_series_equal(explorer.silhouettes, widths)


def test_a_new_role_takes_a_column_in_or_out_and_undo_takes_it_back():
    explorer = rn.ClusterExplorer(MAINS, columns={"AGE": 2, "condition_score": 1})
    mean(explorer, AGE, "role", "identifier")
    assert explorer.columns == {"Condition score": 1}
    explorer.undo()
    assert (explorer.columns, explorer.meanings) == ({"age": 2, "Condition score": 1}, {})
    explorer.map_by = "location"
    mean(explorer, 3, "role", "measure")
    assert ("lat" in explorer.columns, explorer.map_by) == (True, "similarity")


def test_a_unit_or_a_label_shows_at_once_and_keeps_the_selection():
    explorer = rn.ClusterExplorer(MAINS, meanings={"Age": {"label": "Time in service"}})
    explorer.selected = [1]
    mean(explorer, AGE, "unit", "years")
    column = drawn(explorer, "profiles")["columns"][1]
    assert (column["name"], column["note"]) == ("Time in service", "years")
    assert explorer.selected == (1,)


def test_typed_codes_and_caps_are_read_and_shown_again():
    explorer = rn.ClusterExplorer(MAINS)
    mean(explorer, SCORE, "unknown", "−1, 999999")
    mean(explorer, SCORE, "cap", "8.5")
    row = drawn(explorer, "meanings")[SCORE]
    assert (row["role"], row["unknown"], row["cap"]) == ("condition", "-1, 999999", "8.5")
    mean(explorer, SCORE, "cap", "")
    assert explorer.meanings == {"Condition score": {"unknown": (-1, 999_999), "cap": None}}


@pytest.mark.parametrize(
    ("column", "part", "value", "message"),
    [
        (AGE, "unknown", "none", "'age' holds numbers, and 'none' is not one"),
        (AGE, "cap", "inf", "'inf' is not one"),
        (5, "unknown", "irn", "'iron'"),
        (AGE, "role", "key", "role"),
    ],
)
def test_a_meaning_that_makes_no_sense_is_refused(column, part, value, message):
    explorer = rn.ClusterExplorer(MAINS)
    mean(explorer, column, part, value)
    assert message in explorer.error
    assert explorer.meanings == {}


def test_the_code_rebuilds_the_meanings():
    explorer = rn.ClusterExplorer(MAINS)
    assert "meanings" not in explorer.to_code()
    mean(explorer, SCORE, "unknown", [-1])
    assert "meanings={'Condition score': {'unknown': (-1,)}}" in explorer.to_code()


def test_a_row_is_named_with_its_street_beside_it():
    explorer = rn.ClusterExplorer(MAINS)
    medoid = MAINS.loc[explorer.clustering.medoids[0]]
    row = drawn(explorer, "profiles")["rows"][0]
    assert (row["medoid"], row["beside"]) == (str(medoid["PIPEID"]), medoid["street"])
    send(explorer, "point", {"dot": 0})
    assert tuple(drawn(explorer, "choice")["pointedAt"]) == (0, "1000 (Street 0)")
