import datetime
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

import risknb as rn

ROWS = [
    ["id", "place", "length (m)", "levee", "built", "inspected"],
    ["007", "Mühlbach", "1250.5", "yes", "1965", "2020-06-16"],
    ["012", "Côte d'Or", "0.75", "no", "2001", "2019-01-02"],
    ["130", "Süd, alt", "", "yes", "1988", "2021-11-30"],
    ["131", "Öhringen", "-3.25", "no", "1990", "2018-03-04"],
]
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "012", "130", "131"],
        "place": ["Mühlbach", "Côte d'Or", "Süd, alt", "Öhringen"],
        "length (m)": [1250.5, 0.75, np.nan, -3.25],
        "levee": [True, False, True, False],
        "built": [1965, 2001, 1988, 1990],
        "inspected": pd.to_datetime([row[5] for row in ROWS[1:]]).as_unit("us"),
    }
)


def text(separator=",", end="\n", **respelt):
    """The file, with some columns written in another way."""
    changes = {{"length": 2, "levee": 3, "date": 5}[name]: how for name, how in respelt.items()}
    body = [[changes.get(at, str)(cell) for at, cell in enumerate(row)] for row in ROWS[1:]]
    return "".join(
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row) + end
        for row in [ROWS[0], *body]
    )


def dated(layout):
    return lambda cell: datetime.date.fromisoformat(cell).strftime(layout)


def german(cell):
    return cell.replace(".", ",").replace("1250", "1.250")


SAME = {
    "clean": text(),
    "semicolons and decimal commas": text(";", length=german),
    "quoted decimal commas": text(length=german),
    "tabs": text("\t"),
    "bars": text("|"),
    "CRLF": text(end="\r\n"),
    "CR": text(end="\r"),
    "thousands": text(length=lambda cell: cell.replace("1250", "1,250")),
    "a true minus": text(length=lambda cell: cell.replace("-", "−")),
    "YES and NO": text(levee=str.upper),
    "TRUE and FALSE": text(levee=lambda cell: str(cell == "yes").upper()),
    "Y and N": text(levee=lambda cell: cell[0].upper()),
    "US dates": text(date=dated("%m/%d/%Y")),
    "British dates": text(date=dated("%d/%m/%Y")),
    "German dates": text(date=dated("%d.%m.%Y")),
    "Excel's short months": text(date=dated("%d-%b-%y")),
    "months in words": text(date=dated("%B %d, %Y")),
    "blank rows": "\n" + text(end="\n\n") + ",,,,,\n",
    "empty columns at the end": text(end=",,\n"),
    "padded cells": text(levee=lambda cell: f" {cell}\u00a0"),
    "padding with NUL": text() + "\0" * 40,
    "a byte-order mark": text().encode("utf-8-sig"),
    "UTF-16": text("\t").encode("utf-16"),
}
REPORTED = {
    "a title": ("Culverts of the canal\n\n" + text(), "above the header"),
    "a padded title": ("Culverts,,,,,\nas of 2021,,,,,\n" + text(), "above the header"),
    "a total": (text() + "Total,,1248,,,\n", "a total or a remark"),
    "a source": (text() + "Source: the district office\n", "a total or a remark"),
    "a row of units": (text().replace("\n", "\n,,m,,year,\n", 1), "units below the header"),
    "a row of dashes": (text().replace("\n", "\n,,-,,-,\n", 1), "units below the header"),
    "n/a": (text(length=lambda cell: cell or "n/a"), "read as missing"),
    "#N/A": (text(length=lambda cell: cell or "#N/A"), "read as missing"),
    "units": (text(length=lambda cell: cell and f"{cell} m"), "the unit beside the number"),
    "Windows-1252": (text().encode("cp1252"), "not UTF-8"),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_file_as_people_save_it_gives_the_clean_table(write, variant):
    table = rn.read_table(write(SAME[variant]))
    pd.testing.assert_frame_equal(table, EXPECTED)
    assert rn.notes(table).empty


@pytest.mark.parametrize("variant", REPORTED)
def test_what_is_set_aside_is_reported(write, variant):
    content, reason = REPORTED[variant]
    with pytest.warns(rn.RisknbWarning, match=reason):
        table = rn.read_table(write(content))
    pd.testing.assert_frame_equal(table, EXPECTED)
    assert rn.notes(table)["reason"].str.contains(reason).all()


def test_notes_name_the_line_and_the_value(write):
    with pytest.warns(rn.RisknbWarning):
        table = rn.read_table(write("a,b\n1,2\n\n?,4\n5,6\n"))
    assert rn.notes(table).to_numpy().tolist() == [[4, "a", "?", "read as missing"]]


def test_a_gzipped_file_is_read(write):
    table = rn.read_table(write(gzip.compress(text().encode()), "table.csv.gz"))
    pd.testing.assert_frame_equal(table, EXPECTED)


@pytest.mark.parametrize(
    ("content", "message", "option", "expected"),
    [
        ("a;b\n1.234;x\n2.500;y\n", "line 2.*decimal=", {"decimal": ","}, [1234, 2500]),
        ("a;b\n1,234;x\n2,500;y\n", "1234 or 1.234", {"decimal": ","}, [1.234, 2.5]),
        ("a;b\n1.5;x\n2,5;y\n", "mixes decimal marks", {"text": "a"}, ["1.5", "2,5"]),
        ("a,b\n01/02/2024,x\n", "day_first=", {"day_first": True}, [pd.Timestamp("2024-02-01")]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    write, content, message, option, expected
):
    with pytest.raises(rn.RisknbError, match=message):
        rn.read_table(write(content))
    assert rn.read_table(write(content), **option)["a"].tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows below"),
        ("a,a\n1,2\n", "'a' more than once"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n", "Line 4 has 3 cells"),
        ('a,b\n1,"open\n2,x\n3,y\n', "opened on line 2"),
        (bytes(range(256)), "is not text"),
    ],
)
def test_a_broken_file_names_the_cause(write, content, message):
    with pytest.raises(rn.RisknbError, match=message):
        rn.read_table(write(content))


def test_a_missing_file_and_a_misspelt_column_are_named(write, tmp_path):
    with pytest.raises(rn.RisknbError, match=r"no file 'absent\.csv'"):
        rn.read_table(tmp_path / "absent.csv")
    with pytest.raises(rn.RisknbError, match="Did you mean 'id'"):
        rn.read_table(write(text()), index="idd")


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "None", "steel"],
        ["2E10", "3E11", "4E12"],
        ["12345678901234567890", "12345678901234567891", "1"],
        ["N", "N", "N"],
        ["Not applicable", "low", "high"],
        ["two\nlines", "a", "b"],
    ],
)
def test_text_that_looks_like_something_else_stays_text(write, cells):
    content = "a,b\n" + "".join(f'"{cell}",{at}\n' for at, cell in enumerate(cells))
    assert rn.read_table(write(content))["a"].tolist() == cells


def test_a_stray_word_among_numbers_is_kept_and_reported(write):
    with pytest.warns(rn.RisknbWarning, match="'about 7'.*kept as text"):
        table = rn.read_table(write("a,b\n1,x\n2,x\nabout 7,x\n4,x\n5,x\n"))
    assert table["a"].tolist() == ["1", "2", "about 7", "4", "5"]


def test_a_last_row_rated_average_is_no_total(write):
    table = rn.read_table(write("id,condition\n1,Good\n2,Average\n3,Poor\n4,Average\n"))
    assert table["id"].tolist() == [1, 2, 3, 4]


def test_a_column_without_a_name_hides_no_other(write):
    table = rn.read_table(write("a,,column 2\n1,2,3\n4,5,6\n"))
    assert table.to_dict("list") == {"a": [1, 4], "column 2_": [2, 5], "column 2": [3, 6]}


def test_several_columns_can_name_the_rows(write):
    table = rn.read_table(write("road,km,adt\nA1,2,300\nA1,5,600\n"), index=["road", "km"])
    assert table["adt"].to_dict() == {("A1", 2): 300, ("A1", 5): 600}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


CELLS = [ROWS[0], *EXPECTED.astype(object).where(EXPECTED.notna(), None).to_numpy().tolist()]


def test_a_workbook_gives_the_clean_table(tmp_path):
    table = rn.read_table(workbook(tmp_path / "book.xlsx", Data=CELLS))
    pd.testing.assert_frame_equal(table, EXPECTED)


def test_a_workbook_of_names_and_times_of_day_is_text(tmp_path):
    rows = [["gate", "opens"], *([name, datetime.time(7, 30)] for name in "abc")]
    table = rn.read_table(workbook(tmp_path / "book.xlsx", Data=rows))
    assert table.to_dict("list") == {"gate": [*"abc"], "opens": ["07:30:00"] * 3}


def test_a_cover_sheet_is_passed_over(tmp_path):
    file = workbook(tmp_path / "book.xlsx", Cover=[["Culverts"], ["2021"]], Data=CELLS)
    with pytest.warns(rn.RisknbWarning, match="read the sheet 'Data'"):
        pd.testing.assert_frame_equal(rn.read_table(file), EXPECTED)


def test_two_sheets_with_tables_need_a_choice(tmp_path):
    file = workbook(tmp_path / "book.xlsx", Codes=[["a", "b"], [1, 2]], Data=CELLS)
    with pytest.raises(rn.RisknbError, match=r"'Codes' and 'Data'.*sheet="):
        rn.read_table(file)
    pd.testing.assert_frame_equal(rn.read_table(file, sheet="Data"), EXPECTED)


@pytest.mark.parametrize(
    "name",
    [
        "charlotte/charlotte_CleanData.csv",
        "ontario/bridge_condition_open_data_2020_en.csv.gz",
        "wind/Wind_Turbine_Database_FGP.csv",
        "boston/bridge_condition_2016.csv",
    ],
)
def test_real_inventories_agree_with_pandas(shared, name, recwarn):
    table = rn.read_table(shared / "data" / name, keep_codes=True)
    plain = pd.read_csv(shared / "data" / name, low_memory=False).rename(columns=str.strip)
    assert table.shape == plain.shape
    numeric = table.select_dtypes("number").columns.intersection(
        plain.select_dtypes("number").columns
    )
    assert len(numeric) >= 3
    np.testing.assert_allclose(table[numeric], plain[numeric], rtol=1e-12)
