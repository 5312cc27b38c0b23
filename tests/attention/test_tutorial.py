import json
import re
import sys
from pathlib import Path

import pandas as pd

import risknb as rn

NOTEBOOK = Path(__file__).parents[2] / "tutorials" / "05-attention.ipynb"
CODE = [
    "".join(cell["source"])
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]
    if cell["cell_type"] == "code"
]


def exported_plan(cells, folder, first_line=None):
    """The tutorial's export. The networks play no part in it, and the exercises come after."""
    for source in CODE:
        if not re.search(r"search|comparison|\bme\b", source):
            cells.run(first_line if first_line and source.startswith("bridges = ") else source)
    return pd.read_csv(cells["triage"].export(folder / "plan.csv"), index_col=0)


def test_the_exported_plan_has_every_bridge_and_visits_all_known_to_be_poor(cells, tmp_path):
    plan, bridges = exported_plan(cells, tmp_path), cells["bridges"]
    assert set(plan.index) == set(bridges.index)
    assert plan.loc[bridges["defect_level"] == "High", "on_plan"].mean() == 1
    assert "chance of High" in set(plan["reason"])


def test_on_maryland_the_exported_plan_visits_every_poor_bridge(cells, tmp_path, shared, recwarn):
    file = shared / "data" / "nbi" / "MD22.txt.gz"
    line = f"bridges = attention.from_nbi(rn.read_nbi({str(file)!r}))"
    visits = exported_plan(cells, tmp_path, line).query("on_plan")
    poor = rn.read_nbi(file).query("condition == 'Poor' and not is_culvert")
    assert len(poor.index.intersection(visits.index)) == len(poor) == 219


def test_without_torch_the_first_cell_says_so_in_one_line(cells, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    capsys.readouterr()
    assert not cells.shell.run_cell(CODE[0]).success
    (line,) = capsys.readouterr().out.splitlines()
    assert "%pip install torch" in line
