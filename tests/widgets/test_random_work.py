"""Random gestures among restarts, reruns, assignments, new arguments and new data lose no edit.

The walk depends on its seed alone. `RISKNB_GESTURES=2000` makes it a long one.
"""

import json
import os
import random
from collections import Counter

import pytest

from tests.widgets.support import drawn, send

STEPS = int(os.environ.get("RISKNB_GESTURES", "120"))

# By widget: code that turns its case's data into next year's, and gestures. Each of a gesture's
# details is drawn from a list. Some of the gestures that come out are refused.
NEXT_YEAR = {
    "ClusterExplorer": "table = table.iloc[3:].drop(columns='rake')",
    "SwingWeightEditor": "table = table.iloc[2:].reset_index(drop=True)",
    "EvidencePanel": """
gone = table.columns[-1]
arcs = [arc for arc in network.arcs[::2] if gone not in arc]
network = rn.bayes.Network.fit(table.drop(columns=gone), arcs)""",
    "HierarchyBrowser": """
fleet = rn.population.Inventory(table.iloc[2::-1], rn.datasets.four_component_structure())""",
    "HiddenStateMap": "table = table[table.sequence > 4].reset_index(drop=True)",
    "AttentionTriage": "table = table.iloc[3:].sample(frac=1, random_state=0)",
}
GESTURES = {
    "ClusterExplorer": [
        ("set", {"k": range(2, 9)}),
        ("weight", {"column": range(4), "weight": [0, 1, 2]}),
        ("select", {"clusters": [[], [0], [1, 3]]}),
        ("meaning", {"column": range(1, 5), "part": ["worse"], "value": ["low", "high"]}),
    ],
    "SwingWeightEditor": [
        ("score", {"scenario": ["FS1", "FS2"], "column": range(6), "score": [10, 50, 100]}),
        ("rating", {"scenario": ["FS1", "FS3"], "rating": [20, 80]}),
        ("remove_swing", {"scenario": ["FS1", "FS2"], "column": range(6)}),
        ("add_swing", {"scenario": ["FS1", "FS2"], "column": range(6)}),
        ("rename", {"scenario": ["FS4", "Flood"], "name": ["FS4", "Flood"]}),
        ("order", {"scenario": ["FS3"], "columns": [[5, 4, 3, 2, 1]], "centroid": [False]}),
        ("set", {"top": range(2, 6)}),
        ("add_rule", {"column": [5], "comparison": ["<", ">"], "number": [1, 9], "state": [None]}),
    ],
    "EvidencePanel": [
        ("state", {"variable": range(7), "state": range(2)}),
        ("rule_out", {"variable": range(7), "state": range(2)}),
        ("arc", {"parent": range(7), "child": range(7), "present": [True, True, False]}),
        ("target", {"variable": range(7)}),
        ("save", {"name": ["North", "South"]}),
        ("forget", {"name": ["North", "South"]}),
    ],
    "HierarchyBrowser": [
        ("belief", {"node": range(20, 30), "state": [0], "percent": [30, 60, 90]}),
        ("withdraw", {"node": range(20, 30)}),
    ],
    "HiddenStateMap": [
        ("slide", {"position": [10, 50, 90]}),
        ("add_event", {}),
        ("event", {"at": range(3), "intensity": [0.2, 0.6], "seen": [None, 1]}),
        ("remove_event", {"at": range(3)}),
        ("select_state", {"state": range(3)}),
    ],
    "AttentionTriage": [
        ("inspect", {"row": range(8), "result": ["Low", "High"]}),
        ("set", {"capacity": range(5, 9)}),
    ],
}


class Walk:
    """A notebook of three cells: the data, the widget, and perhaps an assignment."""

    def __init__(self, cells, case, seed):
        self.cells, self.case, self.random = cells, case, random.Random(seed)
        self.argument, self.assignment, self.is_next_year = "", "", False
        cells.restart(save=False)
        cells.metadata.clear()
        self.run_all()

    @property
    def widget(self):
        return self.cells["w"]

    def state(self):
        inputs = self.widget._initial
        return {name: getattr(self.widget, name) for name in inputs}

    def saved(self):
        """The edits that the notebook would hold, whether they apply or are set aside."""
        text = drawn(self.widget, "edits")["text"]
        content = json.loads(text)["content"] if text else {"edits": [], "aside": []}
        edits = content["edits"] + content["aside"]
        return Counter((edit["input"], edit["words"], edit["gesture"]) for edit in edits)

    def run_all(self):
        data = NEXT_YEAR[self.case.name] if self.is_next_year else ""
        self.cells.run(f"{self.case.setup}\n{self.argument}\n{data}", "data")
        self.cells.run(f"w = {self.case.build.format('')}", "main")
        if not self.is_next_year:  # The assignment may not suit the other data.
            self.cells.run(self.assignment or "pass", "assigns")

    # What the hand does.

    def gesture(self):
        name, choices = self.random.choice(GESTURES[self.case.name])
        before = self.state()
        send(self.widget, name, {key: self.random.choice(each) for key, each in choices.items()})
        after = self.state()
        if after != before and self.random.random() < 0.2:
            send(self.widget, "undo")
            assert self.state() == before
            send(self.widget, "redo")
            assert self.state() == after

    def undo(self):
        send(self.widget, "undo")
        self.cells.run(self.assignment or "pass", "assigns")  # In case that was undone.

    def restore(self):
        if numbers := self.widget.set_aside.index.tolist():
            send(self.widget, "restore", {"numbers": [self.random.choice(numbers)]})

    # What must leave the state as it is.

    def rerun(self):
        self.run_all()

    def restart(self):
        self.cells.restart()
        self.run_all()

    def try_next_year(self):
        """Run on other data by mistake, and come back."""
        self.is_next_year = True
        self.restart()
        self.is_next_year = False
        self.restart()

    # What may overrule an edit.

    def assign(self):
        self.assignment = f"w.{self.case.input} = values[{self.random.randrange(6)}]"
        self.cells.run(self.assignment, "assigns")

    def change_argument(self):
        self.argument = f"{self.case.argument} = values[{self.random.randrange(6)}]"
        self.restart()

    def step(self):
        """Do one thing, check it, and give its record."""
        by_hand = [*[self.gesture] * 12, self.undo, self.restore, self.restore]
        harmless = [self.rerun, self.restart, self.restart, self.try_next_year]
        action = self.random.choice([*by_hand, *harmless, self.assign, self.change_argument])
        state, saved = self.state(), self.saved()
        action()
        # Shown if the test fails.
        print(action.__name__, self.state(), self.widget.set_aside.to_numpy().tolist())
        if action not in by_hand:
            assert self.saved() == saved, action.__name__
        if action in harmless:
            assert self.state() == state, action.__name__
        return action.__name__, repr(self.state()), drawn(self.widget, "edits")["text"]


@pytest.mark.parametrize("seed", [1, 6])
def test_a_random_walk_loses_no_edit(cells, case, caplog, seed):
    walk = Walk(cells, case, seed)
    record = [walk.step() for _ in range(STEPS)]
    assert len({state for _, state, _ in record}) > 10
    assert caplog.records == []


def test_a_random_walk_replays_exactly_from_its_seed(cells, case):
    def record(seed):
        walk = Walk(cells, case, seed)
        return [walk.step() for _ in range(20)]

    assert record(2) == record(2)
