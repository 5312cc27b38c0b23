"""The tutorials, in the JupyterLab that `./scripts/lab` alone installs and starts."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from scripts.driver import jupyterlab
from tests.support import ALONE, ROOT

TUTORIALS = sorted((ROOT / "tutorials").glob("*.ipynb"))


@pytest.fixture(scope="module")
def server(installed, chrome):
    with jupyterlab(chrome=chrome, command=[installed / "scripts" / "lab", "."], env=ALONE) as lab:
        lab.open()
        yield lab


def test_the_tutorials_get_nothing_from_the_tests_own_environment(server, installed):
    assert Path(server.value("__import__('risknb').__file__")).is_relative_to(installed)
    assert Path(server.value("__import__('sys').prefix")) == installed / ".venv"
    with pytest.raises(RuntimeError, match="No module named 'pytest'"):
        server.run("import pytest")


@pytest.mark.parametrize("tutorial", TUTORIALS, ids=lambda path: path.stem)
def test_a_tutorial_runs_from_top_to_bottom_and_its_solutions_are_right(server, tutorial):
    cells = json.loads(tutorial.read_text(encoding="utf-8"))["cells"]
    assert not any(cell.get("outputs") for cell in cells)
    text = "".join(line for cell in cells for line in cell["source"])
    server.close()
    server.problems.clear()
    server.open(tutorial)
    try:
        server.command("notebook:run-all-cells")
        outputs = [output for at in range(len(cells)) for output in server.outputs(at)]
        faults = [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]
        assert faults == []
        views = [
            o for o in outputs if "application/vnd.jupyter.widget-view+json" in o.get("data", ())
        ]
        assert views
        expect(server.page.locator(".risknb, .bqplot.figure")).to_have_count(len(views))
        expect(server.page.locator(".rn-error")).to_have_count(0)
        exercises = re.findall(r"\*\*(\w+\.\d)\*\*.*?```python\n(.*?)```", text, re.DOTALL)
        assert len(exercises) >= 3 or tutorial.stem == "00-start"
        for exercise, solution in exercises:
            verdicts = f"me.check({exercise!r}, answer), bool(me.check({exercise!r}, -1))"
            assert server.run(f"{solution}print({verdicts})") == "Right. False\n", exercise
        assert server.problems == []
    finally:
        server.close()
        server.open()
