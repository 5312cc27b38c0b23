"""A wheel and a git URL, each into an environment of its own making: no Node, and no torch."""

import contextlib
import os
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect

from scripts.driver import Lab, server
from tests.support import ALONE, ROOT, copy_of_the_source


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """An empty environment outside the checkout. Its PATH has git and a shell, but no Node."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    for program in ("git", "sh", "env"):
        (folder / "bin" / program).symlink_to(shutil.which(program))
    return folder / "bin"


def install(environment, source, folder):
    def pip(*arguments):
        command = [sys.executable, "-m", "pip", "--quiet", "--python", environment / "python"]
        subprocess.run(
            [*command, *arguments], check=True, env=os.environ | ALONE | {"PATH": str(environment)}
        )

    copy = copy_of_the_source(folder)
    if source == "wheel":
        pip("wheel", "--no-deps", "-w", folder, copy)
        requirement = next(folder.glob("*.whl"))
    else:
        git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "All"]):
            subprocess.run([*git, *step], check=True)
        requirement = f"git+{copy.as_uri()}"
    pip("uninstall", "--yes", "risknb")
    pip("install", "--no-compile", "--constraint", ROOT / "constraints.txt", requirement)


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_from_an_install_a_tile_opens_a_tutorial_and_a_drag_changes_a_variable(
    environment, source, tmp_path, chrome
):
    install(environment, source, tmp_path)
    variables = ALONE | {"PATH": str(environment), "NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    with server(
        [environment / "risknb", "lab", "course"], tmp_path, cwd=tmp_path, env=variables
    ) as info:
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        with pytest.raises(urllib.error.HTTPError, match="403"):
            fetch(f"{info['url']}api/contents/00-start.ipynb")
        lab = Lab(chrome.new_page(viewport={"width": 1400, "height": 1000}), tmp_path / "course")
        lab.visit(f"{info['url']}?token={info['token']}")
        title = lab.page.locator(".jp-Notebook:visible h1")
        expect(title).to_contain_text("six widgets in five minutes", timeout=60_000)
        lab.command("launcher:create")
        lab.page.locator(
            '.jp-LauncherCard[data-category="risknb"]:visible', has_text="Culverts"
        ).click()
        expect(title).to_contain_text("Which culverts first?", timeout=60_000)
        lab.wait_for_kernel()
        lab.close()
        lab.open()
        view = lab.show(
            "import risknb as rn\n"
            "data = rn.datasets\n"
            "w = rn.SwingWeightEditor(data.culvert_clusters(), data.culvert_model())\n"
            "w.bind(model='model')"
        )
        lab.drag(view.get_by_role("slider", name="Swing score of rake"), to=0)
        lab.until("model.scenario('FS1').swing('rake').score == 0")
        assert Path(lab.value("rn.__file__")).is_relative_to(environment.parent)
        assert any((tmp_path / "numba").rglob("*.nbi"))
        if source == "wheel":
            without_torch(lab)
        lab.page.close()


def without_torch(lab):
    lab.run("bridges = rn.attention.labelled(rn.datasets.inspected_bridges(200))")
    lab.show("rn.AttentionTriage(rn.attention.AveragedRules().fit(bridges), bridges)")
    for neural in [
        "rn.attention.AttentionNetwork().fit(bridges, bridges['attention'])",
        "rn.fragility.LSTMFragility().fit(rn.datasets.hidden_state_sequences(20))",
    ]:
        with pytest.raises(RuntimeError, match="pip install torch"):
            lab.run(neural)
    for name in ["04-earthquakes", "05-attention"]:
        lab.close()
        lab.open(ROOT / "tutorials" / f"{name}.ipynb")
        with contextlib.suppress(PlaywrightError):  # The command fails with the cell.
            lab.command("notebook:run-all-cells")
        first = lab.page.locator(".jp-Notebook:visible .jp-CodeCell").first
        expect(first.locator(".jp-OutputArea-output")).to_have_text(
            "This tutorial needs PyTorch. Run %pip install torch in a new cell, then start again."
        )
        expect(lab.page.locator(".jp-Notebook:visible .jp-OutputArea-output")).to_have_count(1)
