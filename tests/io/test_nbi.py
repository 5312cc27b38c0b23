import csv
import gzip

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.io.nbi.columns import MEANINGS

HEADER = (
    "STATE_CODE_001,STRUCTURE_NUMBER_008,RECORD_TYPE_005A,FEATURES_DESC_006A,LAT_016,LONG_017,"
    "DETOUR_KILOS_019,OWNER_022,YEAR_BUILT_027,ADT_029,STRUCTURE_KIND_043A,STRUCTURE_TYPE_043B,"
    "MAIN_UNIT_SPANS_045,APPR_SPANS_046,MAX_SPAN_LEN_MT_048,STRUCTURE_LEN_MT_049,"
    "VERT_CLR_OVER_MT_053,VERT_CLR_UND_REF_054A,VERT_CLR_UND_054B,DECK_COND_058,"
    "SUPERSTRUCTURE_COND_059,SUBSTRUCTURE_COND_060,CULVERT_COND_062,"
    "DATE_OF_INSPECT_090,TOTAL_IMP_COST_096,YEAR_RECONSTRUCTED_106\n"
)
# Invented structures, in FHWA's layout.
FILE = HEADER + (
    "04,   000123 ,1,'O'BRIEN WASH',33300000,112153600,199,01,1965,1200,1,19,"
    "3,0,3.7,11.6,99.99,N,0,N,N,N,4,821,0,0\n"
    "04,B-77,1,'MAIN ST, NORTH',34000000,111000000,5,02,1999,30000,3,02,"
    "2,1,30.5,80.2,5.2,H,4.9,7,8,7,N,1221,250,2010\n"
)


def with_items(items):
    """A file of bridges like B-77, with these cells in place of its own."""
    cells = FILE.splitlines()[2].replace("ST, NORTH", "ST").split(",")
    table = pd.DataFrame(dict(zip(HEADER.strip().split(","), cells, strict=True)) | items)
    table["STRUCTURE_NUMBER_008"] = [f"B-{number}" for number in table.index]
    return table.to_csv(index=False)


def test_codes_become_labels_and_units_are_si(write):
    table = rn.read_nbi(write(FILE))
    assert table.index.tolist() == ["000123", "B-77"]
    expected = {
        "is_culvert": [True, False],
        "state": ["AZ", "AZ"],
        "material": ["Concrete", "Steel"],
        "design_type": ["Culvert", "Stringer/multi-beam or girder"],
        "spans": [3, 3],
        "length_m": [11.6, 80.2],
        "crosses": ["O'BRIEN WASH", "MAIN ST, NORTH"],
        "deck_rating": ["Not applicable", "Good"],
        "clearance_over": ["Not applicable", "Highway"],
        "condition": ["Poor", "Good"],
        "latitude": [33.5, 34],
        "longitude": [-112.26, -111],
        "inspected": [pd.Timestamp("2021-08-01"), pd.Timestamp("2021-12-01")],
    }
    assert table[list(expected)].to_dict("list") == expected
    assert table.loc["B-77", "improvement_cost_usd"] == 250_000


def test_codes_that_pose_as_numbers_are_blanked_and_listed(write):
    table = rn.read_nbi(write(FILE))
    posers = {
        "underclearance_m": "0",
        "year_rebuilt": "0",
        "improvement_cost_usd": "0",
    }
    assert table.loc["000123", list(posers)].isna().all()
    assert table.loc["B-77", list(posers)].notna().all()
    notes = rn.notes(table)
    assert set(notes["row"]) == {"000123"}
    assert dict(zip(notes["column"], notes["value"], strict=True)) == posers | {
        "clearance_m": "99.99"
    }


@pytest.mark.parametrize(
    ("header", "column", "cells", "expected"),
    [
        ("VERT_CLR_OVER_MT_053", "clearance_m", "99.99 30.45 29.9", [30, 30, 29.9]),
        ("VERT_CLR_UND_054B", "underclearance_m", "99.99 30.17 4.2", [30, 30, 4.2]),
        ("OPERATING_RATING_064", "operating_rating_t", "99.9 0 99.8", [99.9, 0, 99.8]),
        ("66 - Inventory Rating (US tons)", "inventory_rating_t", "110.1 0", [99.9, 0]),
        ("DETOUR_KILOS_019", "detour_km", "999 320 199 159", [199, 199, 199, 159]),
    ],
)
def test_no_limit_is_the_top_of_the_scale_and_not_a_gap(write, header, column, cells, expected):
    table = rn.read_nbi(write(with_items({header: cells.split()})))
    assert table[column].tolist() == expected
    assert rn.meanings(table).loc[column, "cap"] == expected[0]


def test_every_column_states_its_meaning_and_keeps_it_when_filtered(write):
    items = ["FACILITY_CARRIED_007", "DECK_WIDTH_MT_052", "OPERATING_RATING_064", "TRUCKS_109"]
    counts = [999, 4, 8, 15, 16, 23, 42]
    content = with_items(dict.fromkeys(items, [12] * 7) | {"ADT_029": counts})
    found = rn.meanings(rn.read_nbi(write(content)).query("adt > 0"))

    def having(part, value):
        return set(found.index[found[part] == value])

    ratings = {name for name in found.index if name.endswith("_rating")} | {"condition"}
    assert having("role", "condition") == ratings
    assert having("role", "name") == {"carries", "crosses"}
    assert having("role", "position") == {"latitude", "longitude"}
    lows = {"year_built", "clearance_m", "underclearance_m", "operating_rating_t"}
    assert having("worse", "low") == ratings | lows
    assert having("worse", "high") == {"adt", "trucks_pct", "detour_km"}
    assert having("blank", "not applicable") == {"underclearance_m", "deck_width_m", "year_rebuilt"}
    assert found.loc["adt", ["label", "suspected"]].tolist() == ["daily traffic", ()]
    assert rn.meanings({"adt": counts}).loc["adt", "suspected"] == (999,)


@pytest.mark.parametrize("generate", ["culvert_inventory", "bridge_inventory"])
def test_a_generated_inventory_means_what_a_real_one_does(shared, generate, recwarn):
    real = rn.read_nbi(shared / "data" / "nbi" / "DE22.txt")
    assert set(real.columns) == set(MEANINGS)
    generated = rn.meanings(getattr(rn.datasets, generate)(200))
    pd.testing.assert_frame_equal(generated, rn.meanings(real).loc[generated.index])


@pytest.mark.parametrize(
    "content",
    [
        FILE.replace("\n", "\r\n"),
        FILE.replace(",", ";").replace("ST;", "ST,").replace(".", ","),
        FILE.replace(",821,", ",821.0,").replace(",1221,", ',"1,221",'),
        FILE.replace(HEADER, HEADER.replace("_", " ").title()),
        FILE + "04,B-77,2,'A ROUTE UNDER'\n",
        FILE + "\n,,,\n",
    ],
)
def test_other_ways_to_save_it_give_the_same_table(write, content):
    pd.testing.assert_frame_equal(rn.read_nbi(write(content)), rn.read_nbi(write(FILE)))


@pytest.mark.parametrize("brackets", ["(ft.)", "（ft.）"])
def test_an_infobridge_export_is_converted_from_feet(write, brackets):
    content = (
        "1 - State Name,1 - State Code,8 - Structure Number,27 - Year Built,"
        "29 - Average Daily Traffic,43A - Main Span Material,43B - Main Span Design,"
        f"45 - Number of Spans in Main Unit,49 - Structure Length {brackets}\n"
        "Nebraska,31,00B315,1990,200,Concrete Continuous,Culvert,3,100\n"
    )
    with pytest.warns(rn.RisknbWarning, match="no item for max_span_m"):
        row = rn.read_nbi(write(content)).loc["00B315"]
    assert row["length_m"] == pytest.approx(30.48)
    assert row[["state", "material", "is_culvert"]].tolist() == ["NE", "Concrete continuous", True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "no NBI header"),
        (HEADER, "no structures"),
        (FILE[:-30], "line 3 .* cut short"),
        (FILE.replace("B-77", "1.23E+14"), "a spreadsheet has rounded"),
        (FILE.replace("B-77", ""), "line 3 has no structure number"),
    ],
)
def test_a_damaged_file_names_the_cause(write, content, message):
    with pytest.raises(rn.RisknbError, match=message):
        rn.read_nbi(write(content))


RATED = {
    "STRUCTURE_TYPE_043B": ["02", "02", "02", "19"],
    "DECK_COND_058": [7, 7, 4, "N"],
    "SUPERSTRUCTURE_COND_059": [7, 7, 7, "N"],
    "SUBSTRUCTURE_COND_060": [3, 8, 8, "N"],
    "CULVERT_COND_062": ["N", "N", "N", 6],
}


def conditions(table):
    return table["condition"].astype(object).fillna("?").tolist()


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("SUBSTRUCTURE_COND_060", ["?", "?", "Poor", "Fair"]),
        ("DECK_COND_058", ["Poor", "?", "?", "Fair"]),
        ("CULVERT_COND_062", ["Poor", "Good", "Poor", "?"]),
    ],
)
def test_without_one_rating_no_structure_looks_better_than_it_is(write, item, expected):
    content = with_items(RATED)
    assert conditions(rn.read_nbi(write(content))) == ["Poor", "Good", "Poor", "Fair"]
    with pytest.warns(rn.RisknbWarning, match=f"no item {item[-2:]} .* export the file again"):
        table = rn.read_nbi(write(content.replace(item, "REMARKS")))
    assert conditions(table) == expected
    assert table["lowest_rating"].isna().equals(table["condition"].isna())
    with pytest.warns(rn.RisknbWarning, match="no rating, so the condition is missing"):
        assert conditions(rn.read_nbi(write(with_items(RATED | {item: ""})))) == expected


def test_spans_without_the_approach_spans_are_said_to_be_so(write):
    with pytest.warns(rn.RisknbWarning, match="no item 46 .* only the main spans"):
        assert rn.read_nbi(write(FILE.replace("APPR_SPANS_046", "X")))["spans"].tolist() == [3, 2]
    with pytest.warns(rn.RisknbWarning, match="1 cell of 'approach_spans'.* only the main spans"):
        table = rn.read_nbi(write(with_items({"APPR_SPANS_046": [4, ""]})))
    assert table["spans"].tolist() == [6, 2]


def test_without_a_design_type_the_ratings_tell_a_culvert(write):
    with pytest.warns(rn.RisknbWarning, match="no design type"):
        table = rn.read_nbi(write(with_items(RATED | {"STRUCTURE_TYPE_043B": ""})))
    assert table["is_culvert"].tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("header", "column", "cells"),
    [
        ("YEAR_BUILT_027", "year_built", [1965, 65, 9999]),
        ("YEAR_RECONSTRUCTED_106", "year_rebuilt", [1995, 95, 9999]),
        ("YEAR_ADT_030", "adt_year", [2020, 20, 9999]),
        ("PERCENT_ADT_TRUCK_109", "trucks_pct", [12, -1, 999]),
        ("ADT_029", "adt", [999, -1, -999]),
    ],
)
def test_an_impossible_number_is_a_gap_and_is_reported(write, header, column, cells):
    with pytest.warns(rn.RisknbWarning, match=f"2 cells of '{column}'.*: not a"):
        table = rn.read_nbi(write(with_items({header: cells})))
    np.testing.assert_array_equal(table[column], [cells[0], np.nan, np.nan])


def test_an_unreadable_number_is_reported(write):
    with pytest.warns(rn.RisknbWarning, match="'adt'.*not a number"):
        table = rn.read_nbi(write(FILE.replace("30000", "many")))
    assert np.isnan(table.loc["B-77", "adt"])


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("AZ22.txt.gz", 8497),
        ("CO22.txt.gz", 8917),
        ("MD22.txt.gz", 5456),
        ("VT22.txt.gz", 2846),
        ("DE22.txt", 872),
        ("RI22.txt", 784),
    ],
)
def test_a_real_state_agrees_with_its_own_cells(shared, name, rows, recwarn):
    file = shared / "data" / "nbi" / name
    table = rn.read_nbi(file)
    with (gzip.open if name.endswith(".gz") else open)(file, "rt", encoding="latin-1") as lines:
        header, *body = csv.reader(lines, quoting=csv.QUOTE_NONE)
    # Counted from the right, since the texts on the left may hold commas.
    raw = pd.DataFrame([row[-100:] for row in body], columns=header[-100:])
    assert len(table) == rows
    assert table.index.tolist() == [row[1].strip() for row in body]
    assert table["is_culvert"].tolist() == (raw["STRUCTURE_TYPE_043B"] == "19").tolist()
    assert table["condition"].str[0].tolist() == raw["BRIDGE_CONDITION"].tolist()
    np.testing.assert_array_equal(table["length_m"], raw["STRUCTURE_LEN_MT_049"].astype(float))
    np.testing.assert_array_equal(table["adt"], raw["ADT_029"].astype(float))
    assert table["clearance_m"].max() == 30
    assert not table[["material", "design_type"]].map(lambda s: s[:4] == "Code").any(axis=None)


def test_nebraskas_export_agrees_with_its_own_cells(shared):
    file = shared / "data" / "nbi" / "NE_infobridge_export.csv.gz"
    with pytest.warns(rn.RisknbWarning, match="max_span_m"):
        table = rn.read_nbi(file)
    raw = pd.read_csv(file, low_memory=False)
    assert len(table) == 15_336
    np.testing.assert_allclose(table["length_m"], raw["49 - Structure Length (ft.)"] * 0.3048)
    assert table["condition"].tolist() == raw["CAT10 - Bridge Condition"].tolist()
    assert table["is_culvert"].sum() == (raw["43B - Main Span Design"] == "Culvert").sum()


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_a_file_that_went_through_excel_loses_only_its_leading_zeros(write, tmp_path, ending):
    content = FILE.replace("MAIN ST, NORTH", "MAIN ST")
    retyped = pd.read_csv(write(content), dtype=str).map(typed_by_excel).astype(object)
    file = tmp_path / f"retyped.{ending}"
    if ending == "xlsx":
        retyped.to_excel(file, index=False)
    else:
        retyped.to_csv(file, index=False, sep=";", lineterminator="\r\n")
    with pytest.warns(rn.RisknbWarning, match="drops leading zeros"):
        table = rn.read_nbi(file)
    pd.testing.assert_frame_equal(table, rn.read_nbi(write(content)).rename({"000123": "123"}))


def typed_by_excel(cell):
    try:
        return int(number) if (number := float(cell)).is_integer() else number
    except ValueError:
        return cell


def test_a_code_of_thousands_of_digits_and_a_date_with_a_zone_are_read(write):
    content = FILE.replace(",N,4,821,", f",N,{'9' * 5000},2021-08-01T00:00Z,")
    with pytest.warns(rn.RisknbWarning, match="'culvert_rating'.*unknown code"):
        table = rn.read_nbi(write(content))
    assert table["inspected"].tolist() == [pd.Timestamp("2021-08-01"), pd.Timestamp("2021-12-01")]
