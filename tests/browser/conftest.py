import pytest

from scripts.driver import jupyterlab
from tests.widgets.cases import CASES


@pytest.fixture(scope="session")
def server(chrome):
    with jupyterlab(chrome=chrome) as lab:
        lab.page.emulate_media(reduced_motion="reduce")  # No test aims at a page that is gliding.
        lab.open()
        yield lab


@pytest.fixture
def lab(server):
    """An empty notebook. The kernel serves many tests, since starting one takes seconds."""
    server.clear()
    server.run(
        "import risknb as rn\n"
        "from risknb.widgets.base.notebook import notebook\n"
        "for each in notebook.widgets[:]: each.close()\n"
        "%reset -f\n"
        "import risknb as rn, time"
    )
    server.problems.clear()
    yield server
    assert server.problems == []


@pytest.fixture(params=CASES, ids=lambda case: case.name)
def case(request, lab):
    lab.run(f"{request.param.setup}\nvalues = [{request.param.nth_value} for n in range(6)]")
    return request.param


@pytest.fixture
def view(lab, case):
    """The case's widget `w`, with the variables `given` and `result`."""
    bind = f"w.bind({case.input}='given', {case.result}='result')"
    return lab.show(f"w = {case.build.format('')}\n{bind}")
