"""Which columns are positions, and what a map makes of them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import risknb as rn
from risknb.core.meanings import with_meaning
from risknb.core.meanings.positions import coordinates_of, position_columns
from risknb.widgets.dots import location_columns, places
from tests.widgets.support import drawn

STEPS = np.arange(10)
ONTARIO = {"X": -80.1 - STEPS / 100, "Y": 43.4 + STEPS / 30}


def quietly_read(path):
    with warnings.catch_warnings(action="ignore", category=rn.RisknbWarning):
        return rn.read_nbi(path)


def map_of(table):
    table = pd.DataFrame(table)
    return places(table, location_columns(table), 20_000)


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        ("-19º10'05,200\"", -(19 + 10 / 60 + 5.2 / 3600)),
        ("43° 20' 11.5'' W", -(43 + 20 / 60 + 11.5 / 3600)),
        ("S 0 30 00", -0.5),
        ("N39°10.5'", 39.175),
        ("39:10:30", 39.175),
        ("39.175°", 39.175),
        ("39°75'", np.nan),
        ("by the mill", np.nan),
        (None, np.nan),
    ],
)
def test_an_angle_in_text_gives_its_degrees(text, degrees):
    assert coordinates_of(pd.Series([text, "1°"]))[0] == pytest.approx(degrees, nan_ok=True)


def test_x_and_y_in_degrees_are_mapped_as_degrees():
    rows, (east, north), caption = map_of(ONTARIO)
    assert caption == "North is up. Latitude 43.4° to 43.7°, longitude −80.2° to −80.1°."
    assert (len(rows), *north) == pytest.approx([10, *ONTARIO["Y"]])
    assert east == pytest.approx(ONTARIO["X"] * np.cos(np.radians(43.55)))


@pytest.mark.parametrize(("east", "north"), [("X", "Y"), ("Easting", "Northing")])
def test_a_national_grid_is_mapped_and_not_called_degrees(east, north):
    grid = {east: 540_000 + 100 * STEPS, north: 4_810_000 + 50 * STEPS}
    _, coordinates, caption = map_of(grid)
    assert coordinates.tolist() == [list(each) for each in grid.values()]
    assert caption == f"North is up. {north} 4,810,000 to 4,810,450, {east} 540,000 to 540,900."


@pytest.mark.parametrize(
    "table",
    [
        {"x": STEPS / 3, "y": STEPS**2 / 7},
        {"x": 60 + STEPS, "y": 70 + STEPS},
        {"lat load": STEPS + 0.5, "long load": STEPS + 0.5},
        {"latitude": ["north"] * 10, "longitude": ["west"] * 10},
    ],
)
def test_other_columns_with_such_names_are_no_positions(table):
    assert position_columns(pd.DataFrame(table)) is None


def test_a_stated_role_overrules_the_names():
    assert position_columns(with_meaning(ONTARIO, "X", role="measure")) is None
    table = pd.DataFrame(ONTARIO).assign(Lange=120 + STEPS / 10, Breite=30 + STEPS / 10)
    table = with_meaning(with_meaning(table, "Lange", role="position"), "Breite", role="position")
    assert position_columns(table) == ("Breite", "Lange")


def test_a_stray_position_is_named_and_stays_off_the_map():
    table = pd.DataFrame({"lat": 39 + STEPS / 50, "lon": -76 - STEPS / 50}, list("ABCDEFGHIJ"))
    table.loc["J", "lon"], table.loc["A", "lat"] = -176.18, 0
    rows, _, caption = map_of(table)
    assert rows.tolist() == [*range(1, 9)]
    assert "longitude −76.2° to −76.0°. 1 has no position." in caption
    assert "far from all others: 'J'" in caption


def test_the_triages_map_leaves_a_stray_out_too():
    bridges = rn.datasets.inspected_bridges(100)
    bridges.loc[bridges.index[5], "longitude"] += 100
    model = rn.attention.AveragedRules(GaussianNB()).fit(bridges)
    dots = drawn(rn.AttentionTriage(model, bridges), "dots")
    assert f"far from all others: {bridges.index[5]!r}" in dots["caption"]


@pytest.mark.parametrize(
    ("name", "extent"),
    [
        ("positions_dms.csv", "Latitude −19.3° to −19.2°, longitude −43.5° to −43.3°."),
        ("positions_xy.csv", "Latitude 43.4° to 43.7°, longitude −80.2° to −80.1°."),
    ],
)
def test_the_explorer_maps_files_with_other_forms_of_position(shared, name, extent):
    table = rn.read_table(shared / "faults" / name)
    explorer = rn.ClusterExplorer(table)
    explorer.map_by = "location"
    assert list(explorer.columns) == [table.columns[2]]
    assert drawn(explorer, "dots")["caption"] == f"North is up. {extent}"


@pytest.mark.parametrize("path", ["faults/position_typo_nbi.txt", "data/nbi/MD07.txt.gz"])
def test_one_longitude_does_not_stretch_maryland(shared, path):
    bridges = quietly_read(shared / path)
    rows, _, caption = map_of(bridges)
    assert bridges["longitude"].iloc[rows].between(-79.6, -75).all()
    assert repr(bridges["longitude"].idxmin()) in caption


@pytest.mark.parametrize("name", ["CO22.txt.gz", "RI22.txt"])
def test_a_states_far_corners_and_islands_stay_on_its_map(shared, name):
    bridges = quietly_read(shared / "data" / "nbi" / name)
    assert len(map_of(bridges)[0]) == bridges["latitude"].count()
