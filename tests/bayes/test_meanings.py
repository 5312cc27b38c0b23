"""Networks and bins on columns with codes, and on evidence that cannot be true."""

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.bayes import Between, Binner, Network, prepare
from risknb.core.meanings import declare

LENGTHS = np.arange(10.0, 70)
TABLE = pd.DataFrame({"length_m": LENGTHS, "kind": np.where(LENGTHS < 40, "slab", "girder")})
HALVES = Binner(bins=2)


def fitted(table):
    return Network.fit(table, [tuple(table.columns)], binning=HALVES)


@pytest.mark.parametrize("name", ["length_m", "Bridge_length", "Pier height"])
@pytest.mark.parametrize("evidence", [-40, Between(-40, -10)])
def test_a_negative_size_is_refused_as_evidence(name, evidence):
    network = fitted(TABLE.rename(columns={"length_m": name}))
    with pytest.raises(rn.RisknbError, match=rf"'{name}' cannot be −\d0: a size is never negative"):
        network.posteriors({name: evidence})


def test_a_negative_size_in_a_table_is_named_with_its_row():
    with pytest.raises(rn.RisknbError, match="has -40 in row 1, but a size is never negative"):
        Binner(bins=2).fit(TABLE).transform({"length_m": [20, -40]})


@pytest.mark.parametrize(
    ("name", "value", "end"),
    [("length_m", 0, 0), ("length_m", 9000, 1), ("elevation_m", -40, 0), ("temperature", -5, 0)],
)
def test_a_number_that_is_merely_outside_the_range_goes_to_the_end_bin(name, value, end):
    network = fitted(TABLE.rename(columns={"length_m": name}))
    assert network.posteriors({name: value})[name].iloc[end] == 1


@pytest.fixture
def coded():
    """The table with ten more rows of codes, and the same with gaps in their place."""
    more = pd.DataFrame({"length_m": [-1, 999_999] * 5, "kind": ["?", "slab"] * 5})
    table = pd.concat([TABLE, more], ignore_index=True)
    stated = declare(table, {"length_m": {"unknown": [-1, 999_999]}, "kind": {"unknown": "?"}})
    return stated, table.mask(table.isin([-1, 999_999, "?"]))


@pytest.mark.parametrize("method", ["quantile", "width", "hartemink"])
def test_codes_do_not_move_the_cuts_and_stay_gaps(coded, method):
    binner = Binner(method, bins=2).fit(coded[0])
    assert binner.cut_points_ == {"length_m": (10, 39.5, 69)}
    assert binner.transform({"length_m": [-1, 999_999, 12]})["length_m"].isna().tolist() == [
        1,
        1,
        0,
    ]


def test_a_network_learns_from_codes_as_from_gaps(coded, tmp_path):
    with pytest.warns(rn.RisknbWarning, match=r"Gaps in 'length_m' and 'kind' \(10 rows\)"):
        from_codes, from_gaps = map(fitted, coded)
    assert from_codes.states("kind") == ("girder", "slab", "Missing")
    from_codes = rn.load(from_codes.save(tmp_path / "network.json"))
    for name in TABLE:
        pd.testing.assert_series_equal(
            from_codes.posteriors({})[name], from_gaps.posteriors({})[name]
        )
    with pytest.raises(rn.RisknbError, match="999999 is a code for unknown in 'length_m'"):
        from_codes.posteriors({"length_m": 999_999})


def test_complete_rows_have_no_codes(coded):
    assert len(prepare(coded[0], complete=True)) == len(TABLE)


NET = """net { }
node A
{
% states = ("g" "p");
 label = "100% sure";
 states = ("p" "g"); % it's "p" first
}
potential (A)
{
 % data = (0.9 0.1);
 data = (0.3 0.7);
}
"""


def test_a_comment_in_a_net_file_is_not_read(write):
    assert Network.read(write(NET, "a.net")).posteriors({})["A"].to_dict() == {"p": 0.3, "g": 0.7}


def test_a_commented_out_line_swaps_no_states(shared):
    network = Network.read(shared / "faults" / "commented.net")
    assert network.posteriors({})["A"]["p"] == pytest.approx(0.3)
    assert network.states("B") == ("y", "n")
