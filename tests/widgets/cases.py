"""One case a widget. The contract's tests, in Python and in the browser, run on each."""

from collections.abc import Callable
from dataclasses import dataclass

HOSTILE = ["<img src=x onerror=alert(1)>", "</script>", "=1+1", "'\"\\ $x$ {y}"]


@dataclass(frozen=True)
class Case:
    """Code is given as text, for cells. The widget's variable is `w`."""

    name: str
    setup: str
    build: str
    """With `{}` where more keyword arguments go."""
    argument: str
    """The variable in `build` that gives the input its first value."""
    other_data: str
    """A setup that gives the widget other data, which a gesture's saved state does not fit."""
    hostile: str
    """A setup in which the names in `HOSTILE` are on screen."""
    input: str
    result: str
    nth_value: str
    """An expression for the input, which differs for each `n` from 0 to 5."""
    refused_value: str
    gesture: Callable[[int], tuple[str, dict]]
    """The message that sets the input to its nth value."""
    refused_gesture: tuple[str, dict]
    shown: str
    """An expression for the number on the slider."""
    slider: str
    """The accessible name of a slider that changes the input."""
    open_all: str
    """Code that brings the widget's further panels on screen."""
    kernel: str
    """A function, as `module:name`, that every such gesture calls."""
    tied_to_data: str = ""
    """Code that makes the state unfit for other data, where a gesture alone does not."""


CASES = [
    Case(
        name="ClusterExplorer",
        setup="table, k = rn.datasets.culverts(), None",
        build="rn.ClusterExplorer(table, k=k{})",
        argument="k",
        other_data="table = rn.datasets.culvert_inventory(40)",
        hostile=f"""
table = rn.datasets.culverts().iloc[:, 1:].set_axis({HOSTILE!r}, axis=1)
table.index = table.index + {HOSTILE[0]!r}""",
        input="k",
        result="clustering",
        nth_value="4 + n",
        refused_value="1",
        gesture=lambda n: ("set", {"k": 4 + n}),
        refused_gesture=("set", {"k": 49}),
        shown="w.k",
        slider="Number of clusters",
        open_all="w.selected = [1]",
        kernel="risknb.widgets.cluster_explorer.widget:_checked_selection",
    ),
    Case(
        name="SwingWeightEditor",
        setup="table, paper = rn.datasets.culvert_clusters(), rn.datasets.culvert_model()",
        build="rn.SwingWeightEditor(table, paper{})",
        argument="paper",
        other_data="""
table = rn.datasets.culvert_inventory(40)
paper = rn.mcda.ValueModel.from_table(table, dict(adt=100))""",
        hostile=f"""
table = rn.datasets.culverts().iloc[:, 1:].set_axis({HOSTILE!r}, axis=1)
table.index = table.index + {HOSTILE[0]!r}
scenario = rn.mcda.Scenario({HOSTILE[1]!r}, dict.fromkeys(table, 50))
paper = rn.mcda.ValueModel.from_table(table, [scenario])""",
        input="model",
        result="ranking",
        nth_value="paper.with_score('FS1', 'rake', 11 + 3 * n)",
        refused_value="'a model'",
        gesture=lambda n: ("score", {"scenario": "FS1", "column": 3, "score": 11 + 3 * n}),
        refused_gesture=("score", {"scenario": "FS1", "column": 3, "score": -1}),
        shown="w.model.scenario('FS1').swing('rake').score",
        slider="Swing score of rake",
        open_all="w.selected = 3",
        kernel="risknb.widgets.swing_weight_editor.widget:shortlist",
    ),
    Case(
        name="EvidencePanel",
        setup="""
table, known = rn.datasets.bridges().drop(columns="Bridge_id").dropna(), None
network = rn.bayes.Network.fit(table, rn.datasets.bridge_arcs())""",
        build="rn.EvidencePanel(network, known{})",
        argument="known",
        other_data="network = rn.bayes.Network.fit(dict(a=[0, 1, 2], b=[0, 1, 2]), [])",
        hostile=f"""
table = dict.fromkeys({HOSTILE!r}, {HOSTILE!r})
network = rn.bayes.Network.fit(table, [{HOSTILE[:2]!r}])
known = {{{HOSTILE[0]!r}: {HOSTILE[3]!r}, {HOSTILE[3]!r}: rn.bayes.Not({HOSTILE[1]!r})}}""",
        input="evidence",
        result="posteriors",
        nth_value="dict(Underneath=network.likelihood_for('Underneath', 'Road', 0.11 + 0.03 * n))",
        refused_value="{'Underneath': 'Sea'}",
        gesture=lambda n: ("belief", {"variable": 1, "state": 2, "percent": 11 + 3 * n}),
        refused_gesture=("arc", {"parent": 8, "child": 0, "present": True}),
        shown="round(100 * w.posteriors['Underneath']['Road'])",
        slider="Underneath: Road",
        open_all="w.update(opened='Bridge_type', evidence={'Span_No': 2}, cases={'A': {}})",
        kernel="risknb.widgets.evidence_panel.answers:information",
    ),
    Case(
        name="HierarchyBrowser",
        setup="""
table, seen = rn.datasets.offshore_turbines(6, 1), None
fleet = rn.population.Inventory(table, rn.datasets.four_component_structure())
part = ("All", "S", "T1", "s1", "c1")""",
        build="rn.HierarchyBrowser(fleet, seen, selected=part{})",
        argument="seen",
        other_data="fleet, part = rn.datasets.offshore_fleet(6), ()",
        hostile=f"""
import pandas as pd
from risknb.population import Component, FailureMode, Inventory, Template
a, b, c, d = {HOSTILE!r}
template = Template(a, [Component(b, c, 0.1)], [FailureMode(d, rn.reliability.any_of(c), 9)])
fleet = Inventory(pd.DataFrame({{"g": [d]}}, [a]), template, groups="g", title=b)
part = (d, a, a, c, b)
seen = {{part: "failed"}}""",
        input="observations",
        result="risk",
        nth_value="{part: fleet.assess()[part].belief_with('working', (60 + 3 * n) / 100)}",
        refused_value="{part: 'melted'}",
        gesture=lambda n: ("belief", {"node": 21, "state": 0, "percent": 60 + 3 * n}),
        refused_gesture=("belief", {"node": 21, "state": 0, "percent": 101}),
        shown="round(100 * w.assessment[part].belief['working'])",
        slider="Belief in working",
        open_all="w.update(observations={part: 'failed'}, selected=part[:3])",
        kernel="risknb.population.assessment:Assessment.with_observations",
    ),
    Case(
        name="HiddenStateMap",
        setup="""
import numpy as np
table, intensity, events = rn.datasets.earthquake_sequences(20), None, ()
model = rn.fragility.DependentMarkov().fit(table)
low, high = model.range_""",
        build="rn.HiddenStateMap(model, table, intensity=intensity, events=events{})",
        argument="intensity",
        other_data="""
table = table.drop(columns="intensity")
model = rn.fragility.DependentMarkov().fit(table)""",
        hostile=f"""
import pandas as pd
levels = pd.Categorical.from_codes(table.damage.clip(upper=3), {HOSTILE[::-1]!r}, True)
table = table.assign(damage=levels, sequence={HOSTILE[0]!r} + table.sequence.astype(str))
model = rn.fragility.DependentMarkov().fit(table)
events = [(0.5, {HOSTILE[1]!r})]""",
        input="intensity",
        result="transitions",
        nth_value="float(f'{low * (high / low) ** ((11 + 3 * n) / 100):.4g}')",
        refused_value="-1",
        gesture=lambda n: ("slide", {"position": 11 + 3 * n}),
        refused_gesture=("set", {"intensity": 0}),
        shown="round(100 * np.log(w.intensity / low) / np.log(high / low))",
        slider="Intensity",
        open_all="w.update(events=[0.4, (0.9, 2)], selected=range(30))",
        kernel="risknb.widgets.hidden_state_map.widget:as_choice",
    ),
    Case(
        name="AttentionTriage",
        setup="""
from sklearn.naive_bayes import GaussianNB
table, capacity, chosen = rn.datasets.inspected_bridges(200), None, None
model = rn.attention.AveragedRules(GaussianNB()).fit(table)
table = table.drop(columns="defect_level")""",
        build="rn.AttentionTriage(model, table, capacity=capacity, selected=chosen{})",
        argument="capacity",
        other_data="table = table.head(9).reset_index(drop=True)",
        hostile=f"table = table.head(4).set_axis({HOSTILE!r})\nchosen = table.index[0]",
        input="capacity",
        result="plan",
        nth_value="31 + 3 * n",
        refused_value="-1",
        gesture=lambda n: ("set", {"capacity": 31 + 3 * n}),
        refused_gesture=("set", {"capacity": 1.5}),
        shown="w.capacity",
        slider="Capacity",
        open_all="w.update(selected='GEN-00007', what_if={'spans': 9})",
        kernel="risknb.widgets.attention_triage.widget:as_choice",
        tied_to_data="w.inspections = {'GEN-00007': 'High'}",
    ),
]
