import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from risknb import cli
from risknb.cli import copy_tutorials

ROOT = Path(__file__).parents[1]


def test_a_students_edits_are_never_overwritten(tmp_path):
    first = copy_tutorials(tmp_path / "course")[0]
    assert first.read_bytes() == (ROOT / "tutorials" / first.name).read_bytes()
    first.write_text("my work")
    copy_tutorials(tmp_path / "course")
    assert first.read_text() == "my work"


def test_importing_risknb_loads_nothing_heavy():
    code = "import sys, risknb; print({'pandas', 'numba', 'anywidget'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Runs `risknb lab` as a user, and gives its folder and the options that it passes on."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "config"))

    def run(arguments, user=1000):
        def serve(command):
            raise Served(command)

        monkeypatch.setattr(os, "geteuid", lambda: user)
        monkeypatch.setattr(cli, "_serve", serve)
        with pytest.raises(Served) as served:
            cli.main(["lab", *shlex.split(arguments)])
        _, folder, _, *options = served.value.args[0]
        return Path(folder.removeprefix("--ServerApp.root_dir=")).name, shlex.join(options)

    return run


class Served(BaseException):
    """Stands for the process turning into the server."""


@pytest.mark.parametrize(
    ("arguments", "folder", "options"),
    [
        ("--port 9000", "risknb-tutorials", "--port 9000"),
        ("--port 9000 course", "course", "--port 9000"),
        ("course --port 9000", "course", "--port 9000"),
        ("--port=9000 2026", "2026", "--port=9000"),
        ("--no-browser course --ip 127.0.0.1", "course", "--no-browser --ip 127.0.0.1"),
        ("-y course", "course", "-y"),
        ("--ServerApp.port 9000 'my course'", "my course", "--ServerApp.port 9000"),
        ("'--browser=firefox %s'", "risknb-tutorials", "'--browser=firefox %s'"),
    ],
)
def test_an_options_value_is_never_taken_for_the_folder(lab, tmp_path, arguments, folder, options):
    assert lab(arguments) == (folder, options)
    assert [each.name for each in tmp_path.iterdir()] == [folder]


def test_root_is_told_how_to_go_on_and_that_works(lab, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        lab("course", user=0)
    (line,) = capsys.readouterr().err.splitlines()
    assert "as an ordinary user, or add --allow-root" in line
    assert not (tmp_path / "course").exists()
    assert lab("--allow-root course", user=0) == ("course", "--allow-root")


@pytest.mark.parametrize("file", ["jupyter_server_config.py", "jupyter_lab_config.py"])
def test_root_needs_no_option_where_jupyters_settings_allow_it(lab, tmp_path, file):
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / file).write_text("c.ServerApp.allow_root = True")
    assert lab("course", user=0) == ("course", "")
