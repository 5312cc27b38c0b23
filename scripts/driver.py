"""Real JupyterLab in headless Chromium, for the browser tests, the benchmarks and the pictures."""

import itertools
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

_SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none", "kernelShutdown": True},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_numbers = itertools.count(1)


def chromium() -> str:
    """The browser's program: `CHROMIUM`, or one on the PATH."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    for name in names:
        if found := shutil.which(name):
            return found
    raise FileNotFoundError("Chromium is not on the PATH. ./scripts/test says how to get it.")


def isolated_environment(home: Path) -> dict[str, str]:
    """Variables under which Jupyter reads and writes nothing of the user's."""
    for plugin, settings in _SETTINGS.items():
        file = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    return os.environ | {name: str(home / folder) for name, folder in folders.items()}


@contextmanager
def server(command: list[str], home: Path, **popen: Any) -> Iterator[dict[str, Any]]:
    """Start a JupyterLab command on loopback, and give its `url` and `token`."""
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        *["--port", str(20_000 + secrets.randbelow(10_000))],
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    popen["env"] = isolated_environment(home) | popen.get("env", {})
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *options], stdout=output, stderr=output, start_new_session=True, **popen
        )
    try:
        deadline = time.monotonic() + 300
        while not (info := _listening(home, log)):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield info
    finally:
        os.killpg(process.pid, signal.SIGTERM)  # The group: `risknb lab` also starts a compiler.
        process.wait(30)


def _listening(home: Path, log: Path) -> dict[str, Any] | None:
    """The server's own record, once it takes connections: it says that it runs before it does."""
    if "is running at" not in log.read_text():
        return None
    info: dict[str, Any] = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())
    with socket.socket() as probe:
        return None if probe.connect_ex(("127.0.0.1", info["port"])) else info


@contextmanager
def browser() -> Iterator[Browser]:
    """Headless Chromium."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=_QUIET)


def awaited(target: Page | Locator, function: str, argument: Any = None) -> Any:
    """What an async function gives in the page. A locator's element is its first argument.

    Chromium holds a script's promise weakly, and may collect it if it settles amid JupyterLab's
    own work. So this one settles in a task of its own.
    """
    script = f"""async (...given) => {{
        const result = await ({function})(...given);
        await new Promise((next) => setTimeout(next));
        return result;
    }}"""
    return target.evaluate(script, argument)


@contextmanager
def jupyterlab(
    scale: float = 1,
    chrome: Browser | None = None,
    command: Sequence[str] = (sys.executable, "-m", "jupyterlab"),
    **popen: Any,
) -> Iterator["Lab"]:
    """A server that a command starts in a temporary folder, and a page that shows it."""
    opened = nullcontext(chrome) if chrome else browser()
    with tempfile.TemporaryDirectory() as temporary, opened as chrome:
        home, folder = Path(temporary), Path(temporary, "notebooks")
        folder.mkdir()
        with server(list(command), home, cwd=folder, **popen) as info:
            page = chrome.new_page(
                viewport={"width": 1200, "height": 1300}, device_scale_factor=scale
            )
            lab = Lab(page, folder)
            lab.visit(f"{info['url']}lab?token={info['token']}")
            lab.command("application:toggle-left-area")
            yield lab
            page.close()


@dataclass
class Lab:
    """A JupyterLab page. `problems` gathers its errors, and requests to other machines."""

    page: Page
    folder: Path
    problems: list[str] = field(default_factory=list)

    def watch(self) -> None:
        """Start gathering `problems`."""
        page, note, local = self.page, self.problems.append, ("http://127.0.0.1:", "blob:", "data:")
        page.on("pageerror", lambda error: note(str(error.stack)))
        page.on(
            "console",
            lambda line: (
                note(f"{line.text} {line.location['url']}") if line.type == "error" else None
            ),
        )
        page.on("request", lambda asked: None if asked.url.startswith(local) else note(asked.url))
        page.set_default_timeout(60_000)

    def visit(self, url: str) -> None:
        """Load JupyterLab."""
        self.watch()
        self.page.goto(url)
        self.page.wait_for_function("window.jupyterapp")
        awaited(self.page, "async () => { await jupyterapp.restored }")

    def command(self, name: str, **arguments: Any) -> None:
        """Run one of JupyterLab's commands."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        awaited(self.page, script, [name, arguments])

    def theme(self, name: str) -> None:
        """Switch to the "Light" or "Dark" theme."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(
            f'body[data-jp-theme-name="JupyterLab {name}"]', state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def open(self, source: Path | None = None) -> None:
        """Open a copy of a notebook, or an empty one, on a new kernel."""
        self.command("docmanager:open", path=self.new_file(source))
        self.wait_for_kernel()

    def new_file(self, source: Path | None = None) -> str:
        """The name of a new copy of a notebook, or of an empty one."""
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        empty = {
            "cells": [],
            "metadata": {"kernelspec": kernel},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        file = self.folder / f"notebook-{next(_numbers)}.ipynb"
        file.write_bytes(source.read_bytes() if source else json.dumps(empty).encode())
        return file.name

    def wait_for_kernel(self) -> None:
        """Wait until the current notebook's kernel is ready."""
        kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        awaited(self.page, f"async () => {{ await {kernel}.requestKernelInfo() }}")

    def restart(self) -> None:
        """Restart the current notebook's kernel."""
        awaited(self.page, "() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def close(self) -> None:
        """Close every notebook and stop its kernel."""
        awaited(
            self.page,
            """async () => {
                for (const panel of [...jupyterapp.shell.widgets("main")]) {
                    await panel.sessionContext?.shutdown();
                    panel.dispose();
                }
            }""",
        )

    def clear(self) -> None:
        """Delete the notebook's cells, and keep its kernel."""
        self.command("notebook:select-all")
        self.command("notebook:delete-cell")

    def set_subshells(self, mode: str) -> None:
        """Start afresh, with widgets' messages on a subshell ("perCommTarget") or "disabled"."""
        self.close()
        setting = "jupyterapp.serviceManager.kernels.commsOverSubshells"
        self.page.evaluate(f"mode => {{ {setting} = mode }}", mode)
        self.open()

    def start(self, code: str, at: int | None = None) -> int:
        """Start code in a new last cell, or in the cell `at`. Gives the cell's position."""
        position: int = self.page.evaluate(
            """([source, at]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                if (at === null) {
                    at = notebook.widgets.length;
                    notebook.model.sharedModel.insertCell(at, { cell_type: "code", source });
                }
                notebook.widgets[at].model.sharedModel.setSource(source);
                notebook.deselectAll();
                notebook.activeCellIndex = at;
                window.cellRun = jupyterapp.commands.execute("notebook:run-cell");
                return at;
            }""",
            [code, at],
        )
        return position

    def finish(self, at: int) -> str:
        """Wait for the cell that was started, and give what it printed. Its error is raised."""
        awaited(self.page, "async () => { await window.cellRun }")
        outputs = self.outputs(at)
        for output in outputs:
            if output["output_type"] == "error":
                raise RuntimeError("\n".join(output["traceback"]))
        return "".join(output.get("text", "") for output in outputs)

    def outputs(self, at: int) -> list[dict[str, Any]]:
        """A cell's outputs, as a notebook file holds them."""
        script = "at => jupyterapp.shell.currentWidget.content.widgets[at].model.outputs?.toJSON()"
        return self.page.evaluate(script, at) or []

    def run(self, code: str, at: int | None = None) -> str:
        """Run code in a cell, and give what it printed."""
        return self.finish(self.start(code, at))

    def show(self, code: str, at: int | None = None, selector: str = ".risknb") -> Locator:
        """Run a cell that ends in a widget, and give that widget's view."""
        at = self.start(code, at)
        self.finish(at)
        view = self.page.locator(".jp-Notebook .jp-Cell").nth(at).locator(selector).last
        view.wait_for()
        return view

    def value(self, expression: str) -> Any:
        """The value of an expression in the kernel, through JSON, with no cell run."""
        reply = awaited(
            self.page,
            """async (value) => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const request = { code: "", silent: true, user_expressions: { value } };
                return (await kernel.requestExecute(request).done).content.user_expressions.value;
            }""",
            f"__import__('json').dumps({expression}, default=lambda x: x.tolist()).encode().hex()",
        )
        if reply["status"] != "ok":
            raise RuntimeError(f"{reply['ename']}: {reply['evalue']}")
        return json.loads(bytes.fromhex(reply["data"]["text/plain"].strip("'")))

    def megabytes(self, field: str) -> float:
        """The kernel's memory, on Linux: "VmRSS" now, or "VmHWM" at its peak."""
        status = self.value("__import__('pathlib').Path('/proc/self/status').read_text()")
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def until(self, condition: str, seconds: float = 30) -> None:
        """Wait until an expression in the kernel is true."""
        deadline = time.monotonic() + seconds
        while not self.value(f"bool({condition})"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still false: {condition}")
            time.sleep(0.05)

    def drag(self, slider: Locator, to: float, steps: int = 8) -> None:
        """Drag a slider's handle with the mouse to a share of its length."""
        slider.scroll_into_view_if_needed()
        box = slider.bounding_box()
        assert box is not None
        start = slider.evaluate("input => input.value / input.max")
        left, length, middle = box["x"] + 7, box["width"] - 14, box["y"] + box["height"] / 2
        self.page.mouse.move(left + start * length, middle)
        self.page.mouse.down()
        self.page.mouse.move(left + to * length, middle, steps=steps)
        self.page.mouse.up()
