"""Which rows of a sheet are its header, and which are assets."""

import openpyxl
import pytest
import xlsxwriter

import risknb as rn

HEAD = "id,material,length,adt\n"
NORTH = "C1,Steel,10.5,300\nC2,Timber,4,1200\n"
SOUTH = "C3,Steel,7,50\nC4,Concrete,21.5,900\nC5,Steel,12,4000\n"
ASSETS = HEAD + NORTH + SOUTH
EXPECTED = {
    "id": ["C1", "C2", "C3", "C4", "C5"],
    "material": ["Steel", "Timber", "Steel", "Concrete", "Steel"],
    "length": [10.5, 4, 7, 21.5, 12],
    "adt": [300, 1200, 50, 900, 4000],
}


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (ASSETS + "Total,,55,6450\n\nSource: the district,,,\n", [7, 9]),
        (ASSETS + ",,55,6450\n", [7]),
        (ASSETS + ",Total,55,\n", [7]),
        (ASSETS + "Total,5 culverts,55,6450\n", [7]),
        (ASSETS + "All districts,,55,6450\n", [7]),
        (ASSETS + "Total,,55,6450\nAverage,,11,1290\n", [7, 8]),
        (ASSETS + "\nNotes,,,\n* estimated,,,\nChecked by,J. Doe,,\n", [8, 9, 10]),
        (f"{HEAD}{NORTH}North Total,,14.5,1500\n{SOUTH}South Total,,40.5,4950\n", [4, 8]),
        (f"{HEAD}{NORTH},,14.5,1500\n{SOUTH},,40.5,4950\n,,55,6450\n", [4, 8, 9]),
        (f"{HEAD}{NORTH}Subtotal,,14.5,1500\n{SOUTH}Subtotal,,40.5,4950\n", [4, 8]),
        (f"{HEAD}North district,,,\n{NORTH}South district,,,\n{SOUTH}", [2, 5]),
        (ASSETS + "Total,,55,6450\nMax,,21.5,4000\nCount,,5,5\n", [7, 8, 9]),
        (ASSETS + "Average,,11,1290\n", [7]),
        (ASSETS + "Total length,,54,\n", [7]),
        (ASSETS + "5 rows selected\n", [7]),
        (HEAD + NORTH + HEAD + SOUTH, [4]),
        ("Agency,County roads,,\nYear,2024,,\n,,,\n" + ASSETS, [1, 2]),
        ("Agency,County roads,,\nYear,2024,,\n" + ASSETS, [1, 2]),
        ("Asset,,Measures,\n" + ASSETS, [1]),
    ],
)
def test_rows_that_are_no_assets_are_set_aside_and_noted(write, content, lines):
    with pytest.warns(rn.RisknbWarning, match="so not read"):
        table = rn.read_table(write(content))
    assert table.to_dict("list") == EXPECTED
    assert rn.notes(table)["row"].tolist() == lines


@pytest.mark.parametrize(
    "content",
    [
        "id,condition,length\n1,Good,10\n2,Poor,14\n3,Good,12\n4,Average,12\n",
        "condition,length\nGood,10\nPoor,11\nFair,30\nAverage,12\n",
        "id,damage,cost\nC1,Partial,10\nC2,Total,10\nC3,Partial,5\nC4,Total,25\n",
        "name,length,adt\nMill Lane,3,10\nTotal Depot,8,40\nElm Road,5,20\nMean Creek,9,70\n",
        "condition,length,adt\nGood,3,10\nPoor,4,20\nFair,8,30\nAverage,9,\n",
        "id,condition,score,adt\nC1,Good,8,10\nC2,Poor,4,20\nC3,Average,6,\nC4,Good,9,5\n",
        "area,condition,score\nN,Good,8\nN,Poor,4\nN,Average,6\nS,Average,5\n",
        "name,material,length\nAsh,Steel,3\nElm,Steel,4\nOak,Iron,6\nTotal Depot,,5\n",
        "name,length,adt\nMill Lane,3,10\nElm Road,4,20\nMean Creek,,\nOak,4,2\n",
        "name,length,adt,lanes\nAsh,3,10,1\nElm,4,20,2\nOak,5,30,2\n\nBirch,7,,\n",
        "id,length,adt\nB1,3,10\nB2,4,20\nB 3,,\nB4,5,30\n",
        "area,spans,lanes\nNorth,1,1\nNorth,1,1\n,2,2\nSouth,3,1\n",
        "id,spans,lanes\nC1,1,1\nC2,1,2\nC3,1,1\nC4,3,4\n",
        "id,length,adt\nC1,3,10\nC2,8,40\nC3,5,20\nC4,,\n",
        "name,length,adt\nMill Lane,3,10\nElm Road,8,40\nAsh Way,5,20\nOld Quay Road,,\n",
        "id,length,adt\nC1,3,10\nC2,8,40\n,5,20\nC4,6,90\n",
        "id,length,adt\nC1,TBD,unknown\nC2,8,40\nC3,5,20\nC4,6,90\n",
        "id,length,adt\nC1,long,heavy\nC2,8,40\nC3,5,20\nC4,6,90\n",
        "id,length,adt\nC1,-,-\nC2,8,40\nC3,5,20\nC4,6,90\n",
        "id,2019,2020\nC1,7,7\nC2,8,6\nC3,5,5\nC4,6,4\n",
        ",1,2\na,0.9,0.1\nb,0.2,0.8\nc,0.5,0.5\nd,0.3,0.7\n",
    ],
)
def test_an_asset_that_resembles_a_total_a_remark_or_units_is_kept(write, content, recwarn):
    assert len(rn.read_table(write(content))) == 4


def test_a_row_of_units_states_them(write):
    with pytest.warns(rn.RisknbWarning, match="units below the header"):
        table = rn.read_table(write(HEAD + ",,[ft],veh/day\n" + NORTH + SOUTH))
    assert rn.meanings(table)["unit"].tolist() == ["", "", "ft", "veh/day"]


@pytest.mark.parametrize(
    "head",
    [
        "id,Size,,Rating,\n,length,width,deck,piers\n",
        "id,Size,Size,Rating,Rating\n,length,width,deck,piers\n",
    ],
)
def test_a_header_of_two_rows_gives_names_from_both(write, head):
    file = write(head + "C1,10,5,7,6\nC2,11,6,8,4\nC3,12,7,3,5\n")
    for table in (rn.read_table(file), rn.read_table(file, header=[1, 2])):
        assert list(table) == ["id", "Size length", "Size width", "Rating deck", "Rating piers"]
        assert table["Rating piers"].tolist() == [6, 4, 5]


@pytest.mark.parametrize("content", ["0,0.5\n0.1,0.7\n0.2,0.9\n", "East,0.5\nEast,0.7\nWest,0.9\n"])
def test_a_file_without_a_header_keeps_its_first_row(write, content):
    with pytest.warns(rn.RisknbWarning, match="no header"):
        assert rn.read_table(write(content))["column 2"].tolist() == [0.5, 0.7, 0.9]


def test_a_first_row_that_may_be_either_needs_the_option(write):
    file = write(NORTH + SOUTH)
    with pytest.raises(rn.RisknbError, match=r"header=False.*header=1"):
        rn.read_table(file)
    assert rn.read_table(file, header=False)["column 1"].tolist() == EXPECTED["id"]
    assert list(rn.read_table(file, header=1)) == ["C1", "Steel", "10.5", "300"]


@pytest.mark.parametrize(
    "comment",
    ["Cracks at A, B, and C.\nSee May.", "One\n\nTwo, three\nfour, five", 'A 6" gap,\nwet'],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_comment_of_several_lines_is_one_cell_also_in_an_export(write, tmp_path, comment, end):
    quoted = comment.replace('"', '""')
    content = f'id,length,note\nC1,3,"{quoted}"\nC2,n/a,dry\nC3,5,dry\n'.replace("\n", end)
    with pytest.warns(rn.RisknbWarning, match="read as missing"):
        table = rn.read_table(write(content), index="id")
    assert table["note"].tolist() == [comment, "dry", "dry"]
    assert rn.notes(table)["row"].tolist() == [3 + comment.count("\n")]
    assert rn.read_table(rn.write_table(table, tmp_path / "out.csv"), index="id").equals(table)


def test_ditto_marks_do_not_swallow_a_row(write):
    with pytest.raises(rn.RisknbError, match="opened on line 3"):
        rn.read_table(write('id,material,length\nC1,Steel,3\nC2,",4\nC3,",5\n'))


def test_quotes_after_a_space_still_quote(write):
    table = rn.read_table(write('id, road, length\nC1, "Elm, north", 3\nC2, "Ash", 4\n'))
    assert table["road"].tolist() == ["Elm, north", "Ash"]


def workbook(file, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file)
    return file


def test_merged_cells_name_their_columns_and_fill_their_rows(tmp_path):
    rows = [["Culverts"], ["district", "Size"], [None, "length", "width"]]
    rows += [["North", 10, 2], [None, 11, 3], ["South", 12, 4], [None, 13, 5]]
    file = workbook(tmp_path / "book.xlsx", rows, ["A1:C1", "A2:A3", "B2:C2", "A4:A5", "A6:A7"])
    with pytest.warns(rn.RisknbWarning, match="2 cells of 'district'.*merged"):
        table = rn.read_table(file)
    assert table.to_dict("list") == {
        "district": ["North", "North", "South", "South"],
        "Size length": [10, 11, 12, 13],
        "Size width": [2, 3, 4, 5],
    }


def with_formulas(file, *values):
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["length", "cost"])
        for row, value in enumerate(values, 1):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, f"=A{row + 1}*5", None, value)
    return file


def test_a_formulas_error_is_a_noted_gap(tmp_path):
    with pytest.warns(rn.RisknbWarning, match="formula's error"):
        table = rn.read_table(with_formulas(tmp_path / "book.xlsx", 5, "#DIV/0!", 0))
    assert table["cost"].fillna(-1).tolist() == [5, -1, 0]
    assert rn.notes(table)[["row", "value"]].to_numpy().tolist() == [[3, "#DIV/0!"]]


def test_formulas_that_were_never_worked_out_are_refused(tmp_path):
    blank = workbook(tmp_path / "blank.xlsx", [["length", "cost"], [1, "=A2*5"], [2, "=A3*5"]])
    for file in (blank, with_formulas(tmp_path / "zeros.xlsx", 0, 0)):
        with pytest.raises(rn.RisknbError, match=r"'cost' has formulas with no stored.*line 2"):
            rn.read_table(file)


def test_a_total_that_was_never_worked_out_does_not_stop_the_reading(tmp_path):
    rows = [["id", "road", "length"], ["C1", "A", 3], ["C2", "B", 4], ["Total", None, "=C2+C3"]]
    with pytest.warns(rn.RisknbWarning, match="a total"):
        assert rn.read_table(workbook(tmp_path / "book.xlsx", rows))["length"].tolist() == [3, 4]
