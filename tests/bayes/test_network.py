"""Building, fitting and saving networks."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb import bayes
from risknb.bayes import Binner, Network
from tests.bayes.support import survey

ROWS = {"span": ["short"] * 3 + ["long"], "kind": ["slab", "slab", "arch", "arch"]}


@pytest.mark.parametrize(
    ("options", "slab"),
    [
        ({}, [1 / 3, 3 / 5]),
        ({"prior": "none"}, [0, 2 / 3]),
        ({"prior": "bdeu", "imaginary": 2}, [0.5 / 2, 2.5 / 4]),
    ],
)
def test_each_prior_adds_its_imaginary_rows(options, slab):
    table = Network.fit(ROWS, [("span", "kind")], **options).table("kind")
    assert table.loc[["long", "short"], "slab"].tolist() == pytest.approx(slab)


def test_parents_states_that_never_occur_give_an_even_row():
    table = ROWS | {"deck": ["a", "b", "c", "a"]}
    network = Network.fit(table, [("span", "deck"), ("kind", "deck")], prior="none")
    assert network.table("deck").loc["long", "slab"].tolist() == pytest.approx([1 / 3] * 3)


def test_other_arcs_refit_the_same_rows_with_the_same_prior():
    rows, arcs = survey().sample(300), survey().arcs
    refitted = Network.fit(rows, [], prior="bdeu", imaginary=7).with_arcs(arcs)
    assert refitted == Network.fit(rows, arcs, prior="bdeu", imaginary=7)
    assert refitted.score() == pytest.approx(bayes.score(rows, arcs))


def test_labelled_tables_are_read_by_label():
    network = survey()
    shuffled = {name: network.table(name).iloc[::-1, ::-1] for name in "bcde"}
    shuffled["c"] = shuffled["c"].swaplevel()
    shuffled |= {"a": {"high": 0.5, "low": 0.5}, "b": pd.Series({"high": 0.6, "low": 0.4})}
    states = {name: network.states(name) for name in "abcde"}
    assert Network(states, {name: network.parents(name) for name in "cde"}, shuffled) == network


def test_a_dict_of_rows_is_read_by_the_parents_states_and_not_the_childs():
    states = {"scour": ["no", "yes"], "flood": [0, 1], "tilt": ["yes", "no"]}
    tables = {
        "scour": [0.5, 0.5],
        "tilt": {"yes": [0.9, 0.1], "no": {"no": 0.8, "yes": 0.2}},
        "flood": {("yes", "no"): [1, 0]}
        | dict.fromkeys([("no", "no"), ("no", "yes"), ("yes", "yes")], (0, 1)),
    }
    network = Network(states, {"tilt": ["scour"], "flood": ["scour", "tilt"]}, tables)
    assert network.table("tilt")["yes"].to_dict() == {"no": 0.2, "yes": 0.9}
    assert network.probability({"flood": 0}) == pytest.approx(0.5 * 0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Network(["a"], {}, {"a": [1]}), "dict of states"),
        (lambda: Network({"a": [0], "b": [0]}, [("a", "b")], {}), "dicts by variable"),
        (lambda: Network({"a": [0]}, {}, [[1]]), "dicts by variable"),
        (lambda: bayes.compare([1, 2], []), "1 is not an arc"),
    ],
)
def test_a_list_in_place_of_a_dict_or_of_arcs_is_explained(call, message):
    with pytest.raises(rn.RisknbError, match=message):
        call()


@pytest.mark.parametrize(
    ("parents", "tables", "message"),
    [
        ({}, {"a": [0.5, 0.4]}, "sum to 1"),
        ({}, {"a": [1.5, -0.5]}, "from 0 up"),
        ({}, {"a": [np.nan, 1]}, "sum to 1"),
        ({}, {"a": [1]}, "1 row of 2"),
        ({}, {"a": pd.Series({0: 0.5, 7: 0.5})}, "labels"),
        ({}, {"c": [0.5, 0.5]}, "'c'"),
        ({"a": ["b"]}, {}, "2 rows of 2"),
        ({"a": ["b"], "b": ["a"]}, {}, "cycle"),
    ],
)
def test_a_wrong_table_or_graph_is_explained(parents, tables, message):
    with pytest.raises(rn.RisknbError, match=message):
        Network({"a": [0, 1], "b": [0, 1]}, parents, {"a": [0.5, 0.5], "b": [0.5, 0.5]} | tables)


CALLS = [
    lambda table: Network.fit(table, []),
    bayes.learn_structure,
    lambda table: bayes.arc_strengths(table, samples=2),
    lambda table: bayes.cross_validate(table, ["hc"], folds=2),
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"a": []}), "no rows"),
        ("bridges.csv", "read_table"),
        (pd.DataFrame([[1, 2]] * 4, columns=["a", "a"]), "more than one column 'a'"),
        ({"a": [*np.arange(30.0), np.inf]}, "infinite in row 30"),
        ({"a": [1.0, 2.0, 2.0, np.inf]}, "infinite in row 3"),
        ({"bridge_id": range(30)}, "an identifier"),
        ({"name": [f"B{at}" for at in range(30)]}, "holds a name"),
        ({"built": pd.date_range("2020", periods=30)}, "dates"),
        ({"a": [[1], [2], [1], [2]]}, "lists"),
        ({"a": pd.Categorical(range(300))}, "300 states"),
    ],
)
def test_a_table_that_cannot_be_learned_from_is_explained(call, table, message):
    with pytest.raises(rn.RisknbError, match=message):
        call(table)


def test_nullable_dtypes_and_empty_columns_keep_every_row_and_leave_the_table_alone():
    table = pd.DataFrame(
        {
            "count": pd.array([1, None, 2, 2], dtype="Int64"),
            "flag": pd.array([True, None, False, True], dtype="boolean"),
            "empty": np.nan,
            "kind": pd.Categorical(["a", "a", "b", "b"], ["b", "unused", "a"]),
        },
        index=[7, 7, 7, 7],
    )
    before = table.copy()
    with pytest.warns(rn.RisknbWarning, match="Gaps in 'count', 'flag' and 'empty'"):
        network = Network.fit(table, [("flag", "count")], prior="none")
    assert [network.states(name) for name in table] == [
        (1, 2, "Missing"), (False, True, "Missing"), ("Missing",), ("b", "a"),
    ]  # fmt: skip
    assert network.predict(table, "count", ["flag"]).tolist() == [1, "Missing", 2, 1]
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    "states",
    [
        ["(1.6, 4.28]", "None", "<5", "12+"],
        [3, 1, 2**40],
        [True, False],
        [None, "None", 1, "1"],
        [pd.Interval(0, 1), pd.Interval(1, 2)],
        [("a", 1), ("a", 2)],
    ],
)
def test_any_states_are_saved_loaded_and_queried_unchanged(tmp_path, states):
    shares = np.arange(1, len(states) + 1) / sum(range(len(states) + 1))
    network = Network({1: states, "b": states}, {"b": [1]}, {1: shares, "b": np.eye(len(states))})
    loaded = rn.load(network.save(tmp_path / "network.json"))
    assert loaded == network
    assert [(s, type(s)) for s in loaded.states(1)] == [(s, type(s)) for s in states]
    assert loaded.posteriors({"b": states[0]})[1].tolist() == np.eye(len(states))[0].tolist()
    assert loaded.predict({"b": states[1:]}, 1).tolist() == states[1:]
    assert set(loaded.sample(200)["b"].dropna()) == set(states) - {None}


def test_a_fitted_network_keeps_its_bins_rows_and_strengths_in_a_new_process(tmp_path):
    table = rn.datasets.nbi_bridges(rn.datasets.bridge_inventory(400))
    binning = rn.datasets.nbi_binning()
    strengths = bayes.arc_strengths(table, samples=5, binning=binning, required=[tuple(table)[:2]])
    network = Network.fit(table, strengths.averaged(), prior="bdeu", binning=binning)
    for value in (strengths, strengths.averaged(), bayes.learn_structure(ROWS, "iamb"), network):
        loaded = rn.load(value.save(tmp_path / "saved.json"))
        assert loaded == value
    assert loaded.structure == strengths.averaged()
    assert loaded.with_arcs([]) == network.with_arcs([])
    code = "import sys, risknb; print(risknb.load(sys.argv[1]).matching_rows({'spans': 1}))"
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "saved.json"])
    assert int(printed) == (table["spans"] == 1).sum()


def test_a_network_without_its_data_saves_no_rows(tmp_path):
    network = Network.fit(ROWS, [("span", "kind")])
    file = network.without_data().save(tmp_path / "network.json")
    assert "weights" not in file.read_text()
    assert rn.load(file) == network
    with pytest.raises(rn.RisknbError, match="fitted to a table"):
        rn.load(file).matching_rows()


def test_a_saved_binner_bins_alike(tmp_path):
    table = rn.datasets.nbi_bridges(rn.datasets.bridge_inventory(200))
    binner = Binner("hartemink", columns={"spans": [1, 2]}, not_applicable={"underclearance_m"})
    loaded = rn.load(binner.fit(table).save(tmp_path / "binner.json"))
    pd.testing.assert_frame_equal(loaded.transform(table), binner.transform(table))
