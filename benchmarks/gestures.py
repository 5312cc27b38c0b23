"""From a gesture to its repaint in real JupyterLab, beside a trivial anywidget's round trip."""

import statistics
from collections.abc import Iterator

from playwright.sync_api import Locator

from benchmarks.timing import SHARED, Line
from scripts.driver import Lab, jupyterlab

TRIVIAL = """
import anywidget, traitlets

class Trivial(anywidget.AnyWidget):
    _esm = '''export default { render({ model, el }) {
        el.className = "trivial";
        el.innerHTML = "<input type=range><output>0</output>";
        el.firstChild.oninput = (event) => {
            model.set("asked", +event.target.value);
            model.save_changes();
        };
        model.on("change:answer", () => { el.lastChild.textContent = model.get("answer"); });
    } }'''
    asked = traitlets.Int().tag(sync=True)
    answer = traitlets.Int().tag(sync=True)

    @traitlets.observe("asked")
    def _reply(self, change):
        self.answer = change.new + 1

Trivial()
"""
EDITOR = """
import risknb as rn
table = rn.datasets.culvert_inventory({size})
scores = dict(lowest_rating=100, adt=70, year_built=50, detour_km=40, length_m=20, spans=10)
model = rn.mcda.ValueModel.from_table(table, scores, falling=["lowest_rating", "year_built"])
rn.SwingWeightEditor(table, model).bind(model="model", ranking="ranking")
"""
PANEL = """
import risknb as rn
rn.EvidencePanel(rn.bayes.Network.read({file!r})).bind(evidence="known", posteriors="beliefs")
"""
BROWSER = """
import risknb as rn
fleet = rn.datasets.offshore_fleet(10_000)
browser = rn.HierarchyBrowser(fleet, selected=len(fleet.nodes) - 4)
browser.bind(risk="risk", decisions="decisions")
"""
CANADA = (
    "import risknb as rn; rn.HierarchyBrowser(rn.datasets.canadian_fleet(rn.read_table({file!r})))"
)
STATES = """
import risknb as rn
table = rn.datasets.hidden_state_sequences(20_000)
states = rn.HiddenStateMap(rn.fragility.DependentHMM(4).fit(table), table)
states.bind(transitions="transitions")
"""
TRIAGE = """
import risknb as rn
model = rn.attention.AveragedRules().fit(rn.datasets.inspected_bridges())
bridges = rn.datasets.inspected_bridges(100_000).drop(columns="defect_level")
rn.AttentionTriage(model, bridges, selected="GEN-00007").bind(plan="plan")
"""
# One step of a pan in each frame. Gives the seconds that each frame took.
_PAN = """async (stage) => {
    const times = [];
    for (let step = 0; step < 120; step++) {
        const start = performance.now(), key = step % 4 < 2 ? "ArrowLeft" : "ArrowRight";
        stage.dispatchEvent(new KeyboardEvent("keydown", { key }));
        await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
        times.push((performance.now() - start) / 1000);
    }
    return times;
}"""
# Times from the gesture until `watched` has changed, and until the frame after that is painted.
_TIMER = """async (view, [gesture, watched, steps]) => {
    const act = eval(gesture), times = [];
    for (let step = 0; step < steps; step++) {
        await new Promise((next) => setTimeout(next, 40 + Math.random() * 17));
        const start = performance.now();
        await new Promise((changed, failed) => {
            setTimeout(failed, 10000, new Error(`Step ${step} changed nothing.`));
            const observer = new MutationObserver(() => { observer.disconnect(); changed(); });
            const options = { subtree: true, childList: true, characterData: true };
            observer.observe(view.querySelector(watched), options);
            act(view, step);
        });
        await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
        times.push((performance.now() - start) / 1000);
    }
    return times;
}"""


def slide(selector: str) -> str:
    """A script for the next step of a drag."""
    return f"""(view, step) => {{
        const input = view.querySelector('{selector}');
        input.value = 51 + step % 19;
        input.dispatchEvent(new Event("input", {{ bubbles: true }}));
    }}"""


def repaints(view: Locator, gesture: str, watched: str, steps: int = 38) -> list[float]:
    """The seconds of each step."""
    view.scroll_into_view_if_needed()
    times: list[float] = view.evaluate(_TIMER, [gesture, watched, steps])
    return times


def beside_trivial(lab: Lab, task: str, code: str, gesture: str, watched: str) -> Line:
    """The medians of a widget's gesture and the trivial one's, in turns in one notebook."""
    lab.open()
    trivial, view = lab.show(TRIVIAL, selector=".trivial"), lab.show(code)
    ours, floor = [], []
    for _ in range(3):
        floor += repaints(trivial, slide("input"), "output")
        ours += repaints(view, gesture, watched)
    peak = lab.megabytes("VmHWM")
    lab.close()
    mine, theirs = statistics.median(ours), statistics.median(floor)
    slowest = statistics.quantiles(ours, n=20)[-1] * 1000
    check = f"{mine / theirs:.2f} round trips; 95% within {slowest:.0f} ms"
    check += f"; kernel's peak {peak:.0f} MB"
    return Line(task, mine, "trivial anywidget", theirs, check)


def panning(lab: Lab) -> Line:
    """The frames of a pan across the hidden-state map."""
    lab.open()
    stage = lab.show(STATES).locator(".rn-scatter")
    stage.scroll_into_view_if_needed()
    seconds = statistics.mean(stage.evaluate(_PAN))
    lab.close()
    return Line("Pan 200,000 points, a frame", seconds, check=f"{1 / seconds:.0f} frames a second")


def lines() -> Iterator[Line]:
    """The measurements."""
    with jupyterlab() as lab:
        for size in (5_000, 100_000):
            task, code = f"Drag a swing, {size:,} assets", EDITOR.format(size=size)
            drag = slide('[aria-label="Swing score of daily traffic"]')
            yield beside_trivial(lab, task, code, drag, ".rn-list")
        code = EDITOR.format(size=100_000).replace("rn.SwingW", "editor = rn.SwingW")
        code += "editor.workshop = 'uncertainty'\neditor.bind(stability='ranges')"
        yield beside_trivial(lab, "The same, with the workshop open", code, drag, ".rn-list")
        code = "import risknb as rn\nrn.ClusterExplorer(rn.datasets.culvert_inventory(5000), k=2)"
        press = """(view, step) => view.querySelector(".rn-curve").dispatchEvent(
            new KeyboardEvent("keydown", { key: step % 36 < 18 && step < 36 ? "ArrowRight"
                : step === 36 ? "End" : step === 37 ? "Home" : "ArrowLeft", bubbles: true }))"""
        yield beside_trivial(lab, "Pick k, 5,000 rows", code, press, ".rn-profiles")
        click = """view => view.querySelector('[aria-label="Known to be"] :nth-child(3)').click()"""
        task = "Observe a part, 10,000 turbines"
        yield beside_trivial(lab, task, BROWSER, click, ".rn-headline")
        if (file := SHARED / "data" / "wind" / "Wind_Turbine_Database_FGP.csv").exists():
            click = "(view, n) => view.querySelectorAll('.rn-tree button')[1 + n % 8].click()"
            code = CANADA.format(file=str(file.resolve()))
            yield beside_trivial(lab, "Browse 6,700 Canadian turbines", code, click, ".rn-headline")
        slider = slide('[aria-label="Intensity"]')
        task = "Slide the intensity, 200,000 events"
        yield beside_trivial(lab, task, STATES, slider, ".rn-matrix")
        yield panning(lab)
        choose = """(view, step) => {
            const menu = view.querySelector('[aria-label="Allowed mass"]');
            menu.selectedIndex = 1 + (menu.selectedIndex % 5);
            menu.dispatchEvent(new Event("change", { bubbles: true }));
        }"""
        yield beside_trivial(lab, "A what-if, 100,000 bridges", TRIAGE, choose, ".rn-steps")
        slider = slide('[aria-label="Capacity"]')
        yield beside_trivial(
            lab, "Drag the capacity, 100,000 bridges", TRIAGE, slider, ".rn-capacity p"
        )
        for name in ("alarm", "andes"):
            if (file := SHARED / "reference" / "bayes" / "bif" / f"{name}.bif").exists():
                code = PANEL.format(file=str(file.resolve()))
                click = "view => view.querySelector('.rn-state').click()"
                yield beside_trivial(lab, f"Click a state, {name}", code, click, ".rn-sheet")
