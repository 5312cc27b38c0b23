"""Files in format version 1, which every later release must open. Never write them afresh."""

import importlib
import json
import pkgutil
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtri

import risknb as rn
from risknb.io.records import RECORDS, decode, encode
from risknb.saved import _HOMES

FOLDER = Path(__file__).with_name("saved_files")
# Made from six culverts: basins 1, 2, 3, 50, 51, 52; levees on the last three.
CULVERT = pd.DataFrame({"basin": [40], "levee": [True], "adt": [100], "age": [99], "cover": [1]})
EVENTS = pd.DataFrame({"sequence": 0, "event": [1, 2], "intensity": [0.5, 2], "damage": [0, 1]})
# From the mined chain's stored weights, at an intensity of 0.5.
SLOPE = 1.5691515 * np.log(0.5)
MOVED = expit(SLOPE - 1.0876529)
KNOWN = {
    "value-model": (
        lambda model: model.evaluate(CULVERT)["total"][0],
        0.75 * (0.8 + 0.2 * 0.5) + 0.25 * (0.5 * 0.5 + 0.25 + 0.25 * 0.2),
    ),
    "ballot": (lambda ballot: ballot.model.weights.loc["levee", "Failure"], 0.8),
    "k-medoids": (lambda fit: fit.transform(CULVERT)[0], [(38 / 51 + 1) / 2, 11 / 51 / 2]),
    "clustering": (lambda found: found.profiles["basin"].tolist(), [2, 51]),
    "binner": (lambda binner: binner.cut_points_["basin"], (1, 26.5, 52)),
    "arc-strengths": (lambda strengths: strengths.strength("levee", "basin"), 1),
    "network-structure": (lambda found: [*found.cpdag.undirected[0]], ["basin", "levee"]),
    "network": (lambda network: network.posteriors({"basin": 40})["levee"][True], 4 / 5),
    # 4 of 40 failed at an intensity of 0.5, and 36 of 40 at 2.
    "fragility-curves-lognormal": (
        lambda fit: [*fit.medians, fit.dispersion],
        [1, np.log(2) / ndtri(0.9)],
    ),
    # 2 of 20 were damaged at 0.5, and 18 of 20 at 2.
    "sequence-model-memoryless": (
        lambda fit: fit.predict_proba(EVENTS)[1].round(4).tolist(),
        [0.1, 0.9],
    ),
    "sequence-model-mined": (
        lambda fit: fit.predict_proba(EVENTS)[1][0],
        (1 - MOVED) * expit(SLOPE - 4.801225) + MOVED * expit(SLOPE + 4.801225),
    ),
}


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.json")), ids=lambda file: file.stem)
def test_every_kept_file_opens(file):
    document = json.loads(file.read_text())
    assert document["format_version"] == 1
    opened = rn.load(file)
    if isinstance(opened, dict):
        assert opened.keys() == document["content"].keys()
    else:
        assert opened.saved_as == document["kind"]


def lost_from(stored, again, path=()):
    """The places in a file whose values are not written again. New fields may be added."""
    if isinstance(stored, dict) and isinstance(again, dict):
        pairs = [(key, value, again.get(key, ...)) for key, value in stored.items()]
    elif isinstance(stored, list) and isinstance(again, list) and len(stored) == len(again):
        pairs = zip(range(len(stored)), stored, again, strict=True)
    else:
        return [] if again == pytest.approx(stored) else [path]
    return [place for key, old, new in pairs for place in lost_from(old, new, (*path, key))]


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.json")), ids=lambda file: file.stem)
def test_a_kept_file_loses_nothing_on_opening(file):
    assert lost_from(json.loads(file.read_text())["content"], encode(rn.load(file))) == []


@pytest.fixture
def records():
    for module in pkgutil.walk_packages(rn.__path__, "risknb."):
        importlib.import_module(module.name)
    return RECORDS


def test_every_type_that_can_be_saved_has_a_kept_file(records):
    text = "".join(file.read_text() for file in FOLDER.glob("*.json"))
    kept = set(re.findall(r'"\$type": "(\w+)"', text))
    types = [record for homes in records.values() for record in homes.values()]
    assert {record.__name__ for record in types if not record.__subclasses__()} - kept == set()


def test_every_kind_has_a_kept_file():
    assert {json.loads(file.read_text())["kind"] for file in FOLDER.glob("*.json")} == set(_HOMES)


@pytest.mark.parametrize("name", KNOWN)
def test_a_kept_file_still_gives_its_answer(name):
    ask, expected = KNOWN[name]
    assert ask(rn.load(FOLDER / f"{name}.json")) == pytest.approx(expected)


def test_kept_rules_and_costs_still_pick_and_price_their_assets():
    kept = rn.load(FOLDER / "SwingWeightEditor-state-budget.json")
    culverts = {"basin": [50, 51, 52], "levee": [True, True, False]}
    met = [rule.matches(culverts).tolist() for rule in kept["rules"]]
    assert met == [[False, True, True], [True, True, False]]
    assert kept["cost"].of(culverts).tolist() == [50_000, 51_000, 52_000]


def test_kept_findings_still_give_their_posteriors():
    network = rn.load(FOLDER / "network.json")  # A levee goes with a large basin 4 times in 5.
    kept = rn.load(FOLDER / "EvidencePanel-state-findings.json")
    findings = [kept["evidence"], *kept["cases"].values()]
    assert [type(finding).__name__ for each in findings for finding in each.values()] == [
        "Marginal",
        "Not",
        "OneOf",
        "Between",
    ]
    large = [network.posteriors(each)["basin"].iloc[1] for each in findings]
    assert large == pytest.approx([0.25 * 0.2 + 0.75 * 0.8, 0.2, 0.5, 1])


def test_kept_inspections_and_failures_still_give_their_risk():
    kept = rn.load(FOLDER / "HierarchyBrowser-state-inspections.json")
    risk = rn.load(FOLDER / "inventory.json").assess(kept["observations"]).risk
    # A pump fails with 0.1 a step. The inspection, right 9 times in 10, makes A's duty pump evens.
    duty, spare = 0.5 + 0.5 * 0.1, 0.1 + 0.9 * 0.1
    stations = risk[risk["level"] == "structure"]
    assert stations["failure_probability"].tolist() == pytest.approx([duty * spare, 1])


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("arc-strengths", ["shares", 0], []),
        ("arc-strengths", ["shares", 0, 1], "x"),
        ("network", ["observations"], 0),
        ("network", ["observations", "weights", "values", 0], -1),
        ("network", ["observations", "weights", "dtype"], "<f8"),
        ("ballot", ["$type"], None),
        ("value-model", ["attributes", 0, "unit"], {}),
        ("k-medoids", ["fitted", "features_", 0, "span"], "x"),
        ("k-medoids", ["fitted", "features_", 1, "codes"], [0]),
        ("k-medoids", ["fitted", "features_"], 255),
        ("pooled-transitions", ["population"], None),
        ("pooled-transitions", ["strength"], ""),
        ("pooled-transitions", ["members"], -1),
        ("fragility-curves", ["fitted", "range_"], []),
        ("fragility-curves", ["fitted", "levels_", 0], [0, 0]),
        ("fragility-curves", ["fitted", "covariance_"], None),
        ("sequence-model-lstm", ["fitted", "spread_"], "x"),
        (
            "influence-diagram",
            ["no_forgetting"],
            {"$type": "array", "dtype": "<f8", "values": [1, 0]},
        ),
    ],
)
def test_an_edited_file_is_refused_on_opening(write, name, path, value):
    owner = document = json.loads((FOLDER / f"{name}.json").read_text())
    *steps, last = ["content", *path]
    for step in steps:
        owner = owner[step]
    owner[last] = value
    with pytest.raises(rn.RisknbError, match=r"damaged|invalid"):
        rn.load(write(json.dumps(document)))


@pytest.mark.parametrize("dtype", [object, str, bool, "uint8", "float32"])
def test_an_array_keeps_its_values_and_kind(dtype):
    array = np.array([[1, 0], [0, 1]]).astype(dtype)
    stored = decode(json.loads(json.dumps(encode(array))))
    assert (stored.tolist(), stored.dtype.kind) == (array.tolist(), array.dtype.kind)


def test_only_base_classes_share_a_name(records):
    shared = [each for homes in records.values() if len(homes) > 1 for each in homes.values()]
    assert [each for each in shared if not each.__subclasses__() or hasattr(each, "saved_as")] == []


def test_a_shared_name_is_neither_written_nor_read(monkeypatch):
    stored = encode(cost := rn.mcda.Cost("length_m"))
    monkeypatch.setitem(RECORDS["Cost"], "risknb.elsewhere", rn.mcda.Rule)
    with pytest.raises(rn.RisknbError, match="cannot be saved"):
        encode(cost)
    with pytest.raises(ValueError, match="too many values"):
        decode(stored)
