"""A widget's Code, pasted into a new notebook."""

import pytest

import risknb as rn
from tests.widgets.support import send

READ = """
import risknb as tools
tools.write_table(tools.datasets.culverts(), "culverts.csv")
file = "culverts.csv"
table = tools.read_table(file)
table = table[table.basin > 0].head(30)
print(len(table))"""


def in_a_new_notebook(code):
    variables = {}
    exec(code, variables)
    return variables


def test_it_reads_the_data_as_the_notebook_did(cells):
    cells.run(READ)
    cells.run("explorer = rn.ClusterExplorer(table)\nw = rn.SwingWeightEditor(explorer)")
    send(cells["explorer"], "set", {"k": 4})
    code = cells["w"].to_code()
    assert "rn.read_table('culverts.csv')" in code
    assert "PLACEHOLDER" not in code
    new = in_a_new_notebook(code)["explorer"]
    assert new.k == 4
    assert new.clustering.table.equals(cells["table"])


@pytest.mark.parametrize(
    ("before", "argument"),
    [
        ("", "table.sample(10)"),
        ("table = table.sample(10)", "table"),
        ("table.loc[table.index[0], 'basin'] = 7", "table"),
        ("same = table\nsame['basin'] = 7", "table"),
        ("table.fillna(0, inplace=True)", "table"),
        ("def clean(rows): rows.pop('rake')\nclean(table)", "table"),
        ("for _ in range(2): table = table.iloc[1:]", "table"),
        ("least = 1", "table.query('basin > @least')"),
        ("rn.ClusterExplorer(table.copy(), selected=[0, 1]).bind(selection='rows')", "rows"),
    ],
)
def test_data_of_unknown_origin_gets_a_marked_placeholder(cells, before, argument):
    cells.run(READ)
    cells.run(before)
    cells.run(f"w = rn.ClusterExplorer({argument})")
    code = cells["w"].to_code()
    assert "# PLACEHOLDER" in code
    assert "sample" not in code
    with pytest.raises(rn.RisknbError, match="still a placeholder"):
        in_a_new_notebook(code)


def test_a_cell_that_failed_is_not_taken_for_how_the_data_was_read(cells):
    cells.run(READ)
    with pytest.raises(rn.RisknbError):
        cells.run("table = rn.read_table('misspelt.csv')")
    cells.run("w = rn.ClusterExplorer(table)")
    assert "misspelt" not in cells["w"].to_code()


def test_an_unnamed_map_hides_no_built_in():
    table = rn.datasets.earthquake_sequences(20)
    code = rn.HiddenStateMap(rn.fragility.DependentMarkov().fit(table), table).to_code()
    assert "\nhidden_state_map = " in code
