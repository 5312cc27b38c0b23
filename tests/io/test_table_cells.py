"""What a column's cells are read as."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

import risknb as rn


@pytest.fixture
def column(write):
    def read(cells, name="x", **options):
        rows = "".join(f'C{at},"{cell}"\n' for at, cell in enumerate(cells))
        return rn.read_table(write(f"asset,{name}\n{rows}"), **options)

    return read


@pytest.mark.parametrize(
    ("name", "cells", "numbers", "unit"),
    [
        ("cost", ["$250,000", "$1.2 M", "$2 mil", "$40k"], [250e3, 1.2e6, 2e6, 40e3], "$"),
        ("cost", ["1,5 Mio €", "900 €"], [1.5e6, 900], "€"),
        ("people", ["1.5 million", "800"], [1.5e6, 800], ""),
        ("length_m", ["12", "50 ft", "0.2 km"], [12, 15.24, 200], "m"),
        ("length", ["12 ft", "50 feet"], [12, 50], "ft"),
        ("trucks", ["12%", "5 %"], [12, 5], "%"),
        ("trucks_pct", ["12%", "5"], [12, 5], "%"),
    ],
)
def test_units_and_words_of_scale_give_the_right_number(column, name, cells, numbers, unit):
    with pytest.warns(rn.RisknbWarning, match="converted|unit beside"):
        table = column(cells, name)
    assert table[name].tolist() == numbers
    assert rn.meanings(table).loc[name, "unit"] == unit


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("length", ["12", "50 ft", "9"]),
        ("length", ["12 m", "50 ft"]),
        ("length_m", ["12 kg", "50 kg"]),
        ("cost", ["$12", "€50"]),
        ("cost ($M)", ["$1.2 M", "0.9"]),
        ("trucks", ["12%", "0.12"]),
        ("trucks", ["12%", "15"]),
        ("bridge", ["12 A", "12", "7 A"]),
        ("bridge", ["12 A", "7 A"]),
        ("bridge", ["12 NB", "7 NB"]),
        ("road", ["12 St", "14 St"]),
        ("bridge", ["12B", "12", "7"]),
        ("x", ["1.1", "1.10", "1.2", "1.1"]),
    ],
)
def test_cells_that_are_not_numbers_in_one_unit_stay_text(column, name, cells):
    with pytest.warns(rn.RisknbWarning, match="kept as text"):
        assert column(cells, name)[name].tolist() == cells


def test_trailing_zeros_stay_in_an_identifier_and_not_in_a_measurement(column):
    cells = ["1.9", "1.10", "1.11"]
    assert column(cells, "section_id")["section_id"].tolist() == cells
    assert column(["1.5", "1.50", "2.25"], "length_m")["length_m"].tolist() == [1.5, 1.5, 2.25]
    assert column(["1.5", "1.50", "2.25"], "depth")["depth"].tolist() == [1.5, 1.5, 2.25]
    assert column(["1.5", "1.50", "2"])["x"].tolist() == [1.5, 1.5, 2]


def test_text_comes_back_from_an_export_to_excel_as_it_was(tmp_path):
    columns = {"section": ["1.10", "1.20", "2.5"], "bridge": ["12", "7", "9"]}
    table = pd.DataFrame(columns | {"tag": ["ab", "AB", "Ab"]}).rename_axis("row")
    assert rn.read_table(rn.write_table(table, tmp_path / "out.xlsx"), index="row").equals(table)


def test_a_percentage_typed_among_a_workbooks_fractions_is_a_fraction(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "trucks"], ["C1", 0.125], ["C2", "12%"], ["C3", 0.3]):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.warns(rn.RisknbWarning, match="'12%'.*converted"):
        assert rn.read_table(tmp_path / "book.xlsx")["trucks"].tolist() == [0.125, 0.12, 0.3]


def test_one_column_of_decimal_commas_is_not_split(write):
    assert rn.read_table(write("span\n2,5\n3\n14,25\n")).to_dict("list") == {
        "span": [2.5, 3, 14.25]
    }


@pytest.mark.parametrize("cells", [["3-Jan-98", "15-Mar-05"], ["1/3/98", "3/15/05"]])
def test_years_of_two_digits_are_past(column, cells):
    with pytest.warns(rn.RisknbWarning, match="two digits"):
        assert column(cells)["x"].dt.year.tolist() == [1998, 2005]
    assert column(cells, first_year=1900)["x"].dt.year.tolist() == [1998, 1905]


def test_a_year_that_may_be_planned_needs_the_option_unless_the_column_is_of_old_years(column):
    soon, later = (datetime.date.today().year + ahead for ahead in (3, 40))
    with pytest.raises(rn.RisknbError, match=f"{soon - 100} or {soon}.*first_year="):
        column([f"3-Jan-{soon % 100:02}"])
    with pytest.warns(rn.RisknbWarning, match="two digits"):
        table = column([f"3-Jan-{year % 100:02}" for year in (soon, later)])
    assert table["x"].dt.year.tolist() == [soon - 100, later - 100]


def test_a_state_gets_its_commonest_spelling(column):
    cells = ["STEEL", "Steel", "steel ", "Steel", "Cast iron", "cast  iron"]
    with pytest.warns(rn.RisknbWarning, match="3 cells.*commonest spelling"):
        assert column(cells)["x"].tolist() == ["Steel"] * 4 + ["Cast iron"] * 2
    assert column(cells, text="X")["x"].nunique() == 5


@pytest.mark.parametrize(
    ("name", "cells"), [("x", ["a", "A", "b", "a"]), ("id", ["ab1", "AB1", "cd2", "ef3", "gh4"])]
)
def test_codes_and_identifiers_that_differ_in_case_stay_apart(column, name, cells):
    with pytest.warns(rn.RisknbWarning, match="kept apart"):
        assert column(cells, name)[name].tolist() == cells


@pytest.mark.parametrize("yes", ["Yes", "Y", "x"])
def test_a_blank_among_nothing_but_yes_is_no(column, yes):
    with pytest.warns(rn.RisknbWarning, match="read as no"):
        assert column([yes, "", yes])["x"].tolist() == [True, False, True]


def test_a_blank_among_yes_and_no_is_unknown(column):
    assert column(["Yes", "", "No"])["x"].isna().tolist() == [False, True, False]


WIDTHS = [18, 24, 999_999, 96, 15, 36, 48]


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (WIDTHS, 999_999),
        ([8.5, 7, -1, 9, 2, 6.5, 4], -1),
        ([1971, 1988, 0, 1931, 1999, 1965, 2015], 0),
    ],
)
def test_a_code_for_no_data_is_unknown_and_noted(column, cells, code):
    with pytest.warns(rn.RisknbWarning, match=r"keep_codes=\['x'\]"):
        table = column(cells)
    np.testing.assert_array_equal(table["x"], [*cells[:2], np.nan, *cells[3:]])
    assert rn.notes(table)[["row", "value"]].to_numpy().tolist() == [[4, str(code)]]


@pytest.mark.parametrize("keep", [True, ["Pipe Width"], "PIPEWIDTH"])
def test_codes_that_the_user_keeps_are_no_longer_suspected(column, keep):
    table = column(WIDTHS, "pipe_width", keep_codes=keep, index="Asset")
    assert table["pipe_width"].tolist() == WIDTHS
    assert rn.meanings(table).loc["pipe_width", "suspected"] == ()


@pytest.mark.parametrize(
    ("name", "cells"), [("adt", [120, 999, 4500, 80, 2300, 15_000]), ("PIPEID", WIDTHS)]
)
def test_a_true_count_and_an_identifier_are_no_codes(column, name, cells):
    assert column(cells, name)[name].tolist() == cells


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("clearance_m", [4.2, 5.1, 99.99, 4.8, 6, 4.4]),
        ("Detour", [3, 12, 999, 40, 8, 25]),
        ("air (°C)", [3, 5, -1, 8, 12, 2]),
        ("invert elevation", [300, 52, -9, 8, 120, 2]),
        ("trucks_pct", [3, 5, 99, 8, 12, 2]),
    ],
)
def test_a_number_that_has_a_meaning_in_its_column_is_kept_and_stays_suspected(column, name, cells):
    with pytest.warns(rn.RisknbWarning, match="so is kept"):
        table = column(cells, name)
    assert table[name].tolist() == cells
    assert rn.meanings(table).loc[name, "suspected"] == (cells[2],)


def test_a_signed_quantity_still_loses_a_code_that_it_cannot_reach(column):
    with pytest.warns(rn.RisknbWarning, match="read as missing"):
        assert column([3, 5, -9999, 8, -12, 2], "temp")["temp"].isna().sum() == 1


def test_a_position_and_an_index_are_no_codes(write):
    cells = [0.5, 0.7, -1, 0.9, 0.2, 0.3]
    rows = "".join(f"{key},51.5,{cell}\n" for key, cell in zip(WIDTHS, cells, strict=False))
    table = rn.read_table(write("Pipe Key,lat,lon\n" + rows), index="pipe_key")
    assert table["lon"].to_dict() == dict(zip(WIDTHS, cells, strict=False))


def test_kitcheners_unrated_mains_are_unknown(shared):
    file = shared / "data" / "kitchener" / "water_mains.csv.gz"
    with pytest.warns(rn.RisknbWarning):
        scores = rn.read_table(file)["CONDITION_SCORE"]
    np.testing.assert_array_equal(scores, pd.read_csv(file)["CONDITION_SCORE"].replace(-1, np.nan))


def test_many_small_notes_do_not_crowd_a_larger_one_out_of_the_warning(write):
    rows = [["Steel"] * 8 + [str(score)] for score in (8, 7, -1, 9, 2, -1, 4, 5)]
    rows[0][:8] = ["STEEL"] * 8
    content = "\n".join(map(",".join, [[*"abcdefgh", "score"], *rows]))
    with pytest.warns(rn.RisknbWarning, match="csv:\n- 2 cells of 'score'"):
        rn.read_table(write(content))


def test_the_table_can_be_edited(write, recwarn):
    table = rn.read_table(write("a,b,c,d,e\n1,2.5,3.5 m,yes,steel\n4,5.5,6.5 m,no,iron\n"))
    table.loc[0] = table.loc[1]
    assert table.loc[0].tolist() == [4, 5.5, 6.5, False, "iron"]
