"""A saved table holds its cells, its origin and its columns' meanings, and nothing else."""

import subprocess
import sys
import warnings

import pandas as pd
import pytest

import risknb as rn
from risknb.clustering import Clustering, KMedoids
from risknb.core.columns import ORIGIN
from risknb.core.meanings import declare, statements_of


@pytest.fixture
def part():
    """Ten rows and three columns of a larger table, which a reader has left notes on."""
    table = pd.DataFrame(
        {
            "name": pd.Categorical([f"Bridge {row}" for row in range(29)] + ["Secret Bridge"]),
            "material": pd.Categorical(["steel"] * 29 + ["timber"]),
            "score": [*range(29), -1],
            "owner": "Secret Estate",
        }
    )
    table = declare(table, {"score": {"worse": "low"}, "owner": {"unknown": "Secret Estate"}})
    table.attrs |= {ORIGIN: "generated data", "notes": "row 29, Secret Bridge: set aside"}
    return table.iloc[:10, :3]


def test_a_saved_slice_names_no_other_row_or_column(part, tmp_path):
    fit = KMedoids(2, weights={"name": 0}).fit(part)
    for model in (Clustering(part, [0, 1] * 5), fit):
        text = model.save(tmp_path / "model.json").read_text()
        assert "Secret" not in text
        assert "owner" not in text


def test_a_saved_table_keeps_its_origin_meanings_and_states(part, tmp_path):
    table = rn.load(Clustering(part, [0, 1] * 5).save(tmp_path / "model.json")).table
    assert table.attrs[ORIGIN] == "generated data"
    assert statements_of(table) == {"score": {"worse": "low"}}
    assert table["name"].tolist() == part["name"].tolist()
    pd.testing.assert_frame_equal(table.iloc[:, 1:], part.iloc[:, 1:])


def test_a_loaded_tables_meanings_survive_a_join_in_a_new_process(part, tmp_path):
    file = Clustering(part, [0, 1] * 5).save(tmp_path / "model.json")
    script = f"""
import pandas as pd, risknb as rn
from risknb.core.meanings import meanings
joined = pd.DataFrame({{"cost": range(10)}}).join(rn.load({str(file)!r}).table)
print(meanings(joined).loc["score", "worse"])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == "low\n"


def test_a_saved_slice_of_an_inventory_names_no_other_structure(shared, tmp_path):
    warnings.simplefilter("ignore", rn.RisknbWarning)
    bridges = rn.read_nbi(shared / "data" / "nbi" / "MD07.txt.gz")
    part = bridges.iloc[:40][["condition", "length_m"]]
    text = Clustering(part, [0, 1] * 20).save(tmp_path / "model.json").read_text()
    assert {name for name in bridges.index if name in text} == set(part.index)
    assert "latitude" not in text
