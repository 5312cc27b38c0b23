"""Where `scripts/setup` takes torch from. Its Python is a stand-in, so nothing is fetched."""

import os
import shutil
import subprocess

import pytest

from tests.support import ROOT

CPU_BUILDS = "https://download.pytorch.org/whl/cpu"
PYTHON = """#!/bin/sh
case "$*" in
  *"config list") echo "$SETTINGS" ;;
  *--index-url*) echo "$*" >>calls; exit "$INDEX_STATUS" ;;
  *) echo "$*" >>calls ;;
esac
"""


@pytest.fixture
def setup(tmp_path):
    """Runs the script, and gives the indexes that it named and what it wrote as a warning."""
    for folder in ("scripts", "widgets", "tutorials", ".venv/bin", "programs"):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("scripts/setup", "scripts/build_hook.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / file, tmp_path / file)
    programs = {".venv/bin/python": PYTHON, "programs/uname": '#!/bin/sh\necho "$SYSTEM"'}
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    def run(**variables):
        path = f"{tmp_path / 'programs'}:{os.environ['PATH']}"
        variables = {"PATH": path, "SYSTEM": "Linux", "INDEX_STATUS": "0"} | variables
        done = subprocess.run(
            [tmp_path / "scripts/setup"], env=variables, check=True, capture_output=True, text=True
        )
        calls = [line.split() for line in (tmp_path / "calls").read_text().splitlines()]
        assert calls[-1][-1] == ".[torch,demo]"
        indexes = [call[call.index("--index-url") + 1] for call in calls if "--index-url" in call]
        return indexes, done.stderr

    return run


@pytest.mark.parametrize(
    ("variables", "indexes"),
    [
        ({}, [CPU_BUILDS]),
        ({"SETTINGS": "global.timeout='60'"}, [CPU_BUILDS]),
        ({"SYSTEM": "Darwin"}, []),
        ({"SETTINGS": "global.index-url='file:///mirror'"}, []),
        ({"SETTINGS": ":env:.find-links='/wheels'"}, []),
        ({"SETTINGS": ":env:.find-links='/wheels'", "TORCH_INDEX": "file:///gpu"}, ["file:///gpu"]),
    ],
)
def test_linux_gets_the_small_torch_unless_the_user_has_chosen_a_source(setup, variables, indexes):
    assert setup(**variables) == (indexes, "")


def test_the_install_goes_on_with_a_warning_if_torchs_index_is_out_of_reach(setup):
    assert "several GB" in setup(INDEX_STATUS="1")[1]
