"""The `risknb` command."""

import argparse
import importlib.util
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import NoReturn

import platformdirs

from risknb.core.errors import RisknbError
from risknb.core.version import __version__
from risknb.core.wording import count
from risknb.sharing import remove_edits

_DEMO = "from risknb.demo import app\n\napp()"


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command. Options that it does not know go to JupyterLab or Voilà."""
    parser = argparse.ArgumentParser(prog="risknb", description="Infrastructure risk in Jupyter.")
    parser.add_argument("--version", action="version", version=f"risknb {__version__}")
    commands = parser.add_subparsers(required=True, metavar="command", dest="command")
    passed_on = "Other options, such as --port 9000, go to {}."
    lab = commands.add_parser(
        "lab",
        help="open the tutorials in JupyterLab",
        description="Copy the tutorials to a folder, never over your edits, and open JupyterLab.",
        epilog=passed_on.format("JupyterLab"),
    )
    lab.add_argument("folder", nargs="?", type=Path, default=Path("risknb-tutorials"))
    commands.add_parser(
        "demo", help="serve the six widgets as a web app", epilog=passed_on.format("Voilà")
    )
    commands.add_parser("warm", help="compile the kernels now, so that no first use has to wait")
    remove = commands.add_parser(
        "remove-edits",
        help="copy a notebook without its widgets' edits, to share it",
        description="Copy a notebook without its widgets' edits and snapshots.",
    )
    remove.add_argument("notebook", type=Path)
    remove.add_argument("copy", type=Path, help="the file to write; it may be the notebook itself")
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words[:1] == ["lab"]:
        own, for_jupyter = _split_lab_arguments(words)
        options = parser.parse_args(own)
    else:
        options, for_jupyter = parser.parse_known_args(words)
    try:
        if options.command == "lab":
            _check_root(for_jupyter)
            _serve([*_lab(options.folder.expanduser().absolute()), *for_jupyter])
        if options.command == "demo":
            _serve([*_demo(), *for_jupyter])
    except OSError as error:
        parser.exit(1, f"risknb {options.command} cannot start: {error}\n")
    parser.parse_args(words)
    if options.command == "remove-edits":
        try:
            removed = remove_edits(options.notebook, options.copy)
        except RisknbError as error:
            parser.exit(1, f"{error}\n")
        print(f"Wrote {options.copy} without the edits of {count(removed, 'widget')} or snapshots.")
        return
    from risknb.warming import warm

    warm()


def copy_tutorials(folder: Path) -> list[Path]:
    """Put the installed tutorials in a folder. A file that is already there is left as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    tutorials = (resources.files("risknb") / "static" / "tutorials").iterdir()
    copies = []
    for tutorial in sorted(tutorials, key=lambda each: each.name):
        copies.append(folder / tutorial.name)
        try:
            with copies[-1].open("xb") as copy:
                copy.write(tutorial.read_bytes())
            print(f"Copied {copies[-1]}")
        except FileExistsError:
            print(f"Kept your {copies[-1]}; move it away to get a fresh copy.")
    return copies


def _split_lab_arguments(words: list[str]) -> tuple[list[str], list[str]]:
    """The words that are risknb's, and JupyterLab's options with their values."""
    own, for_jupyter = [], []
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-") or word in {"-h", "--help"}:
            own.append(word)
        elif "=" in word or _is_switch(word):
            for_jupyter.append(word)
        else:
            for_jupyter += [word, *itertools.islice(remaining, 1)]
    return own, for_jupyter


def _is_switch(option: str) -> bool:
    """Whether an option of JupyterLab's takes no value, as `--no-browser` takes none."""
    from jupyterlab.labapp import LabApp

    return option.lstrip("-") in {*LabApp.flags, "help-all", "version"}


def _check_root(options: list[str]) -> None:
    """Say how to go on where JupyterLab would refuse root, which it does at the end of its log."""
    if sys.platform == "win32" or os.geteuid() != 0:
        return
    from jupyter_server.serverapp import ServerApp
    from jupyterlab.labapp import LabApp

    settings = [option.replace("-", "_") for option in options]
    for app in (ServerApp(), LabApp()):
        app.load_config_file()
        settings += [*app.config.ServerApp, *app.config.NotebookApp]
    if not any("allow_root" in setting for setting in settings):
        raise OSError(
            "JupyterLab does not run as root unless told to. Run the same command as an ordinary "
            "user, or add --allow-root to it."
        )


def _lab(folder: Path) -> list[str]:
    # JupyterLab's own defaults hold: it listens on this computer only, and asks for a token.
    first = copy_tutorials(folder)[0]
    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{first.name}"]
    return ["jupyterlab", *options]


def _demo() -> list[str]:
    if importlib.util.find_spec("voila") is None:
        raise OSError("it needs Voilà. Install it with: pip install voila")
    cell: dict[str, object] = {
        "cell_type": "code",
        "source": _DEMO,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    # Voilà serves pictures from the notebook's folder, so that folder holds nothing else.
    file = platformdirs.user_cache_path("risknb") / "demo" / "risknb.ipynb"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(notebook))
    # Voilà's page would fetch an icon font from another site, and no widget uses it.
    policy = "frame-ancestors 'self'; style-src 'self' 'unsafe-inline' blob:"
    return [
        *["voila", str(file), "--token"],
        "--Voila.identity_provider_class=risknb.demo_server.XsrfIdentityProvider",
        # For pages that go without a word, as on a phone. An open page keeps its kernel.
        "--MappingKernelManager.cull_idle_timeout=600",
        f"--Voila.tornado_settings={ {'headers': {'Content-Security-Policy': policy}} }",
        "--VoilaConfiguration.extension_denylist=risknb",
        "--VoilaConfiguration.extension_denylist=@jupyter-notebook/lab-extension",
    ]


def _serve(module: list[str]) -> NoReturn:
    """Become the server, with the kernels compiling in the background."""
    quiet = subprocess.DEVNULL
    warm = [sys.executable, "-c", "from risknb.warming import warm; warm()"]
    subprocess.Popen(warm, stdin=quiet, stdout=quiet, stderr=quiet)
    # The kernel is started as "python", which must be this environment's.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    command = [sys.executable, "-m", *module]
    sys.stdout.flush()
    if sys.platform == "win32":  # There, exec would hand the terminal back while the server runs.
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
