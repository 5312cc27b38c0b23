"""The six widgets on small generated examples, for `risknb demo`."""

from collections.abc import Callable
from typing import Any

import ipywidgets

import risknb as rn

# On a narrow screen the tabs go into several rows, where ipywidgets would cut their names.
_STYLE = """<style>
.risknb-demo.jupyter-widget-tab > .lm-TabBar > .lm-TabBar-content { flex-wrap: wrap }
.risknb-demo.jupyter-widget-tab > .lm-TabBar .lm-TabBar-tab { flex: 0 0 auto; padding: 4px 14px }
/* A visitor has no cell in which to follow this advice. */
.risknb-demo .risknb .rn-message.rn-not-kept { display: none }
@media (width < 600px) {
  .risknb-demo.jupyter-widget-tab > .lm-TabBar .lm-TabBar-tab {
    flex: 1 0 33%; min-width: max-content; padding: 4px 8px
  }
  .risknb-demo.jupyter-widget-tab > .widget-tab-contents { padding: 2px }
}
</style>"""


def _explorer() -> Any:
    return rn.ClusterExplorer(rn.datasets.culvert_inventory(1000))


def _editor() -> Any:
    return rn.SwingWeightEditor(rn.datasets.culvert_clusters(), rn.datasets.culvert_model())


def _panel() -> Any:
    bridges = rn.datasets.nbi_bridges(rn.datasets.bridge_inventory())
    arcs, bins = rn.datasets.nbi_bridge_arcs(), rn.datasets.nbi_binning()
    return rn.EvidencePanel(rn.bayes.Network.fit(bridges, arcs, binning=bins))


def _browser() -> Any:
    return rn.HierarchyBrowser(rn.datasets.offshore_fleet())


def _map() -> Any:
    sequences = rn.datasets.earthquake_sequences(400)
    return rn.HiddenStateMap(rn.fragility.DependentHMM(4).fit(sequences), sequences)


def _triage() -> Any:
    bridges = rn.datasets.inspected_bridges(1000)
    model = rn.attention.AveragedRules().fit(bridges)
    return rn.AttentionTriage(model, bridges.drop(columns="defect_level"))


EXAMPLES: dict[str, Callable[[], Any]] = {
    "Swing weights": _editor,
    "Clusters": _explorer,
    "Evidence": _panel,
    "Hierarchy": _browser,
    "Hidden states": _map,
    "Triage": _triage,
}


def app() -> Any:
    """A tab a widget. Each is built when it is first opened."""
    pages = [ipywidgets.VBox([ipywidgets.Label("Loading…")]) for _ in EXAMPLES]
    tabs, waiting = ipywidgets.Tab(pages, titles=list(EXAMPLES)), dict(enumerate(EXAMPLES.values()))

    def fill(_: object = None) -> None:
        if build := waiting.pop(at := tabs.selected_index, None):
            pages[at].children = [build()]

    fill()
    tabs.observe(fill, "selected_index")
    tabs.add_class("risknb-demo")
    return ipywidgets.VBox([tabs, ipywidgets.HTML(_STYLE, layout={"display": "none"})])
