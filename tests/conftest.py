import contextlib
import os
import subprocess
import sys
import warnings
from pathlib import Path

import joblib
import pytest
from IPython.core.interactiveshell import InteractiveShell
from playwright.sync_api import expect
from traitlets.config import Config

from risknb import RisknbWarning
from risknb.widgets.base.notebook import notebook
from scripts.driver import browser
from tests.support import ALONE, copy_of_the_source
from tests.widgets.support import Notebook

ROOT = Path(__file__).parent.parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process and its fixtures. So do all that use a costly fixture."""
    for item in items:
        costly = (name for name in ("lab", "installed") if name in item.fixturenames)
        group = next(costly, item.path.stem)
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def chrome():
    expect.set_options(timeout=30_000)
    with browser() as chrome:
        yield chrome


def require(is_there, what):
    """Skip on a machine that lacks something, except in CI, where nothing may go unchecked."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")


@pytest.fixture(autouse=True)
def no_unexpected_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RisknbWarning)
        warnings.simplefilter("error", RuntimeWarning)
        yield


@pytest.fixture(scope="session")
def shared():
    """Real inventories and reference values, whose licences keep them out of this repository."""
    folder = Path(os.environ.get("RISKNB_SHARED", ROOT.parent / "shared")).resolve()
    require((folder / "reference").is_dir(), f"The folder of reference data, {folder},")
    return folder


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A copy of the repository, in which nothing but `./scripts/lab` has run."""
    copy = copy_of_the_source(tmp_path_factory.mktemp("first-command"))
    # Python compiles only what is imported, which is far quicker than pip compiling everything.
    variables = os.environ | ALONE | {"PYTHON": sys.executable, "PIP_COMPILE": "no"}
    subprocess.run([copy / "scripts" / "lab", "--help"], env=variables, check=True)
    return copy


@pytest.fixture(scope="session")
def sklearn_extra_python():
    environment = ROOT / ".venvs" / "sklearn-extra"
    require((environment / "installed").exists(), "scikit-learn-extra's environment")
    return environment / "bin" / "python"


@pytest.fixture(scope="session")
def dask_client():
    """A cluster of two worker processes, which listens on loopback alone."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def dask_backend(dask_client):
    """`with dask_backend():` runs joblib's loops on the cluster, and fails if none went there."""

    def tasks_run():
        return dask_client.run(lambda dask_worker: dask_worker.state.executed_count)

    @contextlib.contextmanager
    def backend():
        before = tasks_run()
        with dask_client.as_current(), joblib.parallel_config("dask", client=dask_client):
            yield
        assert tasks_run() != before, "No task reached the cluster."

    return backend


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv", encoding="utf-8"):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return file

    return write


@pytest.fixture(autouse=True)
def no_open_widgets():
    yield
    for widget in notebook.widgets[:]:
        widget.close()


@pytest.fixture
def cells(tmp_path, monkeypatch):
    """A real IPython shell."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    for widget in notebook.widgets[:]:  # Those of the doctests.
        widget.close()
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    opened = Notebook(shell)
    opened.run("import risknb as rn")
    yield opened
    InteractiveShell.clear_instance()
