"""Zipped and Parquet tables, files that are no tables, and files that may not be written."""

import datetime
import gzip
import io
import json
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

import risknb as rn

CSV = "id,length\nC1,3.5\nC2,4\n"
TABLE = pd.DataFrame({"id": ["C1", "C2"], "length": [3.5, 4]})
FEATURES = [{"type": "Feature", "properties": {"id": number, "span": 3}} for number in range(3)]
PROSE = """The piers were inspected in May, from a boat.
No scour was found at any of them this year.
The deck, the joints and the bearings, all of 1965, are worn.
"""
SHAPES = b"\x00\x00\x27\x0a" + bytes(96)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def as_workbook():
    TABLE.to_excel(data := io.BytesIO(), index=False)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", lambda: zipped({"data/a.csv": CSV, "__MACOSX/data/._a.csv": "x"})),
        ("a.zip", lambda: zipped({"a.xlsx": as_workbook()})),
        ("a.zip", lambda: zipped({"a.parquet": TABLE.to_parquet()})),
        ("a.parquet", TABLE.to_parquet),
        ("a.csv", TABLE.to_parquet),
        ("a.csv", as_workbook),
        ("a.csv", lambda: gzip.compress(CSV.encode())),
        ("a.xls", lambda: CSV),
    ],
)
def test_a_table_is_read_whatever_its_packing_and_ending(write, name, content):
    pd.testing.assert_frame_equal(rn.read_table(write(content(), name)), TABLE)


def test_a_zips_other_files_are_passed_over_with_a_word(write):
    with pytest.warns(rn.RisknbWarning, match=r"read 'a\.csv'"):
        assert rn.read_table(write(zipped({"a.csv": CSV, "README.txt": "x"}), "a.zip")).equals(
            TABLE
        )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (json.dumps({"type": "FeatureCollection", "features": FEATURES}), "is GeoJSON"),
        (json.dumps([{"id": 1, "span": 3}] * 3, indent=1), "is JSON"),
        ('{"id": 1, "span": 3}\n{"id": 2, "span": 4}\n', "is JSON"),
        ("[\n[1, 2],\n[3, 4]\n]", "is JSON"),
        ("[\n1\n]", "is JSON"),
        ('{"id": [1, 2]}'.encode("utf-16"), "is JSON"),
        ('{"format_version": 1, "kind": "network"}', "risknb.load"),
        ('<?xml version="1.0"?>\n<a>1,2</a>\n', "is XML"),
        ("<!DOCTYPE html>\n<html><p>Not found, sorry</p></html>", "is a web page"),
        ("rotor:\n  parts:\n  - name: blade\n    cost: 3\n", "is YAML"),
        ("[site]\nname = Elm, north\nspans = 3\n", "is a list of settings"),
        ("# Survey\n\nDone in May, by boat.\n\n## Piers\nSound, mostly.\n", "is a Markdown"),
        (PROSE, "is prose"),
        ("Piers\n" + PROSE + "Deck\nJoints\n", "is prose"),
        ("import os\n\nfor name in os.listdir():\n    print(name, 1)\n", "program code"),
        ("PEER RECORD\nNPTS= 2, DT= .01 SEC\n .1 .2\n", "is a ground motion"),
        (b"%PDF-1.7\n1 0 obj\n", "is a PDF"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is a picture"),
        (SHAPES, "is a shapefile"),
        (zipped({"a.shp": SHAPES, "a.dbf": "x"}), "is a zipped shapefile"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "is a Word"),
        (zipped({"a.geojson": "{}"}), "no CSV, Excel or Parquet file, only 'a.geojson'"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "tables 'a.csv' and 'b.csv'"),
        (zipped({"a.csv": CSV})[:-30], "cut short"),
        (TABLE.to_parquet()[:-30], "damaged Parquet"),
        (bytes(range(256)) * 4, "binary file"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_a_file_that_is_no_table_is_named_whatever_its_ending(write, content, words):
    with pytest.raises(rn.RisknbError, match=words) as error:
        rn.read_table(write(content, "assets.csv"))
    assert "encoding" not in str(error.value)


@pytest.mark.parametrize("head", ["[id],[length]", "{id},length", "<id>,<length>", "PAR1,PAR2"])
def test_a_header_in_brackets_is_still_a_header(write, head):
    assert rn.read_table(write(CSV.replace("id,length", head))).shape == (2, 2)


@pytest.mark.parametrize(
    "content", ["id  length\nC1     3.5 \r\n C2    4\n", 'id\tlength\n"C1"  3.5\nC2  4\n']
)
def test_columns_aligned_with_spaces_need_the_option(write, content):
    with pytest.raises(rn.RisknbError, match="separator=' '"):
        rn.read_table(write(content))
    pd.testing.assert_frame_equal(rn.read_table(write(content), separator=" "), TABLE)


@pytest.mark.parametrize(
    "cells", [["Mill Lane", "Bridge 2"], ["1 200", "3 400"], ["  1.5", " 12.5"]]
)
def test_a_single_column_is_a_table(write, cells):
    assert rn.read_table(write("\n".join(["name", *cells]))).shape == (2, 1)


def test_a_short_table_above_long_footnotes_is_a_table(write):
    footnote = "* The lengths were measured along the invert and rounded to half a metre\n"
    with pytest.warns(rn.RisknbWarning, match="remark"):
        assert rn.read_table(write(CSV + 10 * footnote)).equals(TABLE)


def test_a_column_of_sentences_is_read_with_the_option(write):
    assert len(rn.read_table(write("remark\n" + PROSE), separator=";")) == 3


def test_a_parquet_file_keeps_its_types_index_and_meanings(tmp_path):
    columns = {"code": ["007", "12"], "score": [-1, 4], "seen": [datetime.date(2020, 6, 16)] * 2}
    table = pd.DataFrame(columns, pd.Index(["C1", "C2"], name="id"))
    rn.with_meaning(table, "score", worse="low").to_parquet(file := tmp_path / "a.parquet")
    read = rn.read_table(file, text=["SCORE"])
    assert read.loc["C1"].tolist() == ["007", "-1", pd.Timestamp("2020-06-16")]
    # In a new process, where nothing else has stated a meaning yet.
    code = (
        "import sys, pandas as pd, risknb as rn\n"
        "joined = pd.DataFrame({'cost': {'C1': 5}}).join(rn.read_table(sys.argv[1]))\n"
        "print(rn.meanings(joined).loc['score', 'worse'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, file], text=True).strip() == "low"


@pytest.mark.parametrize(
    "save",
    [lambda file: rn.datasets.culvert_model().save(file), lambda file: rn.write_table(TABLE, file)],
)
def test_a_read_only_file_is_left_as_it_is(write, save):
    file = write("signed off")
    file.chmod(0o444)
    with pytest.raises(rn.RisknbError, match="is read-only"):
        save(file)
    assert file.read_text() == "signed off"
    assert list(file.parent.iterdir()) == [file]


def test_a_slice_that_is_written_carries_no_notes_on_other_rows(write, tmp_path):
    rows = "".join(f"B{number},{number + 3}\n" for number in range(9))
    with pytest.warns(rn.RisknbWarning, match="missing"):
        table = rn.read_table(write(f"id,length\n{rows}B9,TBD\n"))
    assert rn.notes(table[:2])["value"].tolist() == ["TBD"]
    table[:2].to_parquet(tmp_path / "a.parquet")
    table[:2].to_pickle(tmp_path / "a.pickle")
    assert rn.notes(pd.read_parquet(tmp_path / "a.parquet")).empty
    assert b"TBD" not in (tmp_path / "a.pickle").read_bytes()
