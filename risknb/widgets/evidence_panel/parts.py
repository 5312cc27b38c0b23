"""All that the browser is given to draw the evidence panel."""

from typing import TypedDict

from risknb.widgets.evidence_panel.network_picture import Graph, ProbabilityTable
from risknb.widgets.evidence_panel.pictures import AnswersPicture, Beliefs, Case


class Parts(TypedDict):
    """The panel's parts. Variables and states go by position."""

    graph: Graph
    beliefs: Beliefs
    answers: AnswersPicture
    cases: list[Case]
    table: ProbabilityTable | None
