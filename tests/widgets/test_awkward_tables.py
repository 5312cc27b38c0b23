"""A widget given an awkward table shows it, or says what is wrong with it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import risknb as rn

CULVERTS = rn.datasets.culvert_inventory(40)[["adt", "length_m", "material"]]
SEQUENCES = rn.datasets.hidden_state_sequences(8)[["intensity", "sequence", "event", "damage"]]
BRIDGES = rn.datasets.inspected_bridges(150)
AWKWARD = {
    "empty": lambda t: t.iloc[:0],
    "one row": lambda t: t.iloc[:1],
    "all alike": lambda t: t.iloc[[0] * 6].reset_index(drop=True),
    "constant column": lambda t: t.assign(**{t.columns[0]: 1.0}),
    "missing column": lambda t: t.assign(**{t.columns[0]: np.nan}),
    "repeated names": lambda t: pd.concat([t, t.iloc[:, :1]], axis=1),
    "repeated labels": lambda t: t.set_axis([7] * len(t)),
    "infinity": lambda t: t.assign(**{t.columns[0]: np.r_[np.inf, t.iloc[1:, 0]]}),
    "nullable": lambda t: t.convert_dtypes(),
    "categorical": lambda t: t.astype({t.columns[-1]: "category"}),
    "dates and huge labels": lambda t: t.set_axis(2**40 + np.arange(len(t))).assign(
        seen=pd.Timestamp("2020")
    ),
}
READABLE = {"nullable", "categorical", "dates and huge labels"}


def editor(table):
    widget = rn.SwingWeightEditor(
        table, rn.mcda.ValueModel.from_table(CULVERTS, {"adt": 9, "length_m": 5})
    )
    widget.update(cost="length_m", budget=50, selected=table.index[-1])
    for tab in ("stability", "uncertainty", "rules", "budget"):
        widget.workshop = tab
        assert widget._draw(frozen=True)["analysis"]["error"] is None
    return widget


def states(table):
    widget = rn.HiddenStateMap(rn.fragility.DependentMarkov().fit(SEQUENCES), table)
    widget.update(sequence=table["sequence"].iloc[0], colour_by="intensity")
    return widget


def triage(table):
    widget = rn.AttentionTriage(rn.attention.AveragedRules(GaussianNB()).fit(BRIDGES), table)
    widget.update(selected=table.index[0], sort_by="length_m")
    return widget


WIDGETS = {
    "explorer": (CULVERTS, rn.ClusterExplorer),
    "editor": (CULVERTS, editor),
    "panel": (CULVERTS, lambda t: rn.EvidencePanel(rn.bayes.Network.fit(t.iloc[:, :3], []))),
    "browser": (
        CULVERTS,
        lambda t: rn.HierarchyBrowser(
            rn.population.Inventory(
                t, rn.datasets.wind_turbine(), groups="material", capacities="adt"
            )
        ),
    ),
    "map": (SEQUENCES, states),
    "triage": (BRIDGES.head(20), triage),
}


@pytest.mark.parametrize("awkward", AWKWARD)
@pytest.mark.parametrize("name", WIDGETS)
def test_it_is_drawn_or_refused_and_left_as_it_was(name, awkward, recwarn):
    clean, build = WIDGETS[name]
    table = AWKWARD[awkward](clean)
    before = table.copy()
    try:
        widget = build(table)
    except rn.RisknbError:
        assert awkward not in READABLE
    else:
        assert "<table" in widget._repr_mimebundle_()[0]["text/html"]  # Its wire refuses any NaN.
        assert widget.error is None
    pd.testing.assert_frame_equal(table, before)
