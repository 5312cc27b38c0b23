import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.mcda import Attribute, Categorical, Clipped, Log, Piecewise, Scenario, ValueModel


def test_a_model_loads_equal_whatever_its_names_and_functions(tmp_path):
    attributes = [
        Attribute(2020, Log(1, 1e3), unit="t"),
        Attribute("$type", Clipped(-1, 0.1 + 0.2), gaps="best"),
        Attribute(("a", 1), Piecewise([(0, 0), (3, 1)])),
        Attribute("</script>", Categorical({1: 0.5, "1": 1, "None": 0, pd.Interval(1, 2): 0.2})),
    ]
    model = ValueModel(attributes, [Scenario("Überflutung", {a.column: 5 for a in attributes})])
    assert rn.load(model.save(tmp_path / "model.json")) == model


def test_a_new_process_loads_the_paper_model(tmp_path):
    file = rn.datasets.culvert_model().save(tmp_path / "model.json")
    code = f"import risknb as rn; print(rn.load({str(file)!r}) == rn.datasets.culvert_model())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"


def test_a_clustering_and_its_estimator_load_whole(tmp_path):
    table = rn.datasets.culvert_inventory(60).assign(
        seen=pd.date_range("2020-01-01", periods=60), count=pd.array([1, None] * 30, dtype="Int64")
    )
    fit = rn.clustering.KMedoids(3).fit(table)
    clustering = rn.clustering.Clustering(table, fit.labels_, fit.medoid_indices_)
    loaded = rn.load(clustering.save(tmp_path / "clustering.json"))
    pd.testing.assert_frame_equal(loaded.table, table)
    pd.testing.assert_frame_equal(loaded.profiles, clustering.profiles)
    np.testing.assert_array_equal(
        rn.load(fit.save(tmp_path / "k.json")).predict(table), fit.labels_
    )


def test_an_estimator_loads_unfitted_or_fitted_to_a_matrix(tmp_path):
    file, matrix = tmp_path / "k.json", rn.clustering.gower([1, 2, 9])
    loaded = rn.load(rn.clustering.KMedoids(2, metric="precomputed").save(file))
    assert rn.load(loaded.fit(matrix).save(file)).predict(matrix).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"format_version": 2', '"format_version": 99'), "newer risknb"),
        (lambda text: text[:200], "cut short"),
        (lambda text: text.replace('"score": 100.0', '"score": -1'), "invalid value model"),
        (lambda text: text.replace('"Linear"', '"os.system"'), "damaged"),
        (lambda text: text.replace("value model", "hologram"), "does not know"),
        (lambda text: text.replace("value model", "course answers"), "says that it holds"),
        (lambda text: json.dumps([1, 2]), "not a file saved by risknb"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    file = rn.datasets.culvert_model().save(tmp_path / "model.json")
    file.write_text(change(file.read_text()))
    with pytest.raises(rn.RisknbError, match=message):
        rn.load(file)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    model = rn.datasets.culvert_model()
    file = model.save(tmp_path / "model.json")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(rn.RisknbError, match="No space left"):
        model.with_rating("FS1", 1).save(file)
    assert rn.load(file) == model
    assert list(tmp_path.iterdir()) == [file]
