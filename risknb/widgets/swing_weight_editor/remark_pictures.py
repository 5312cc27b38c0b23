"""What the editor says about a ranking's data, each remark with the gestures that settle it."""

from collections.abc import Mapping
from typing import NamedTuple, TypedDict

import numpy as np

from risknb.core.meanings import meaning_of
from risknb.core.wording import count
from risknb.mcda.values import Flag
from risknb.widgets.swing_weight_editor.standings import Standings


class Remedy(NamedTuple):
    """A button's text, and the gesture that it sends."""

    words: str
    gesture: str
    details: Mapping[str, object]


class Remark(TypedDict):
    """A sentence about the data."""

    text: str
    remedies: tuple[Remedy, ...]
    urgent: bool
    """Whether it may overturn the ranking."""


def draw_remarks(standings: Standings) -> list[Remark]:
    """Doubts that may overturn the ranking come first, and are `urgent`."""
    scores, clusters = standings.assets, standings.clusters
    remarks = _on_directions(standings)
    remarks += [_on_flag(standings, flag) for flag in scores.flags if flag.kind != "clipped"]
    if needing := int(np.count_nonzero(standings.needing_data)):
        text = f"{count(needing, 'asset')} could be in the top {standings.top:,} but lack data"
        remarks.append(_remark(text, Remedy("List them", "set", {"view": "needs data"})))
    remarks += map(_remark, scores.remarks_on_flat(lambda attribute: attribute.name))
    if clusters and (hidden := int(np.count_nonzero(clusters.hidden))):
        riskiest = f"{hidden:,} of the {standings.top:,} riskiest assets"
        remarks.append(_remark(f"Ranking by cluster would miss {riskiest}"))
    return sorted(remarks, key=lambda remark: not remark["urgent"])


def _on_directions(standings: Standings) -> list[Remark]:
    scores, remarks = standings.assets, []
    swings = [swing for scenario in standings.model.scenarios for swing in scenario.swings]
    for attribute in scores.attributes:
        if attribute.worse is not None:
            continue
        meaning = meaning_of(scores.column(attribute))
        own = (swing for swing in swings if swing.column == attribute.column)
        if any(attribute.is_in_doubt(swing.falling, meaning) for swing in own):
            column = standings.scope.inventory.position_of(attribute.column)
            stating = {"column": column, "part": "worse"}
            remarks.append(
                _remark(
                    f"Nothing says which end of {attribute.name} is worse, so high entries lead",
                    Remedy("Low is worse", "meaning", stating | {"value": "low"}),
                    Remedy("High is worse", "meaning", stating | {"value": "high"}),
                    urgent=True,
                )
            )
    return remarks


def _on_flag(standings: Standings, flag: Flag) -> Remark:
    text = standings.assets.remark_on(flag, flag.attribute.name)
    column = {"column": standings.scope.inventory.position_of(flag.attribute.column)}
    if flag.kind == "code":
        codes = standings.assets.column(flag.attribute)[flag.rows].unique().tolist()
        return _remark(
            text,
            Remedy("Treat as unknown", "meaning", column | {"part": "unknown", "value": codes}),
            Remedy("Keep as a number", "meaning", column | {"part": "unknown", "value": []}),
            urgent=True,
        )
    if flag.kind == "stray":
        return _remark(
            text,
            Remedy("Clip the scale", "shape", column | {"shape": "clipped"}),
            Remedy("Use a log scale", "shape", column | {"shape": "log"}),
            urgent=True,
        )
    return _remark(text)


def _remark(text: str, *remedies: Remedy, urgent: bool = False) -> Remark:
    return {"text": f"{text}.", "remedies": remedies, "urgent": urgent}
