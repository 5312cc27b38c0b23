"""All that the browser is given to draw the swing-weight editor."""

from typing import TypedDict

from risknb.widgets.base.later import LaterPart
from risknb.widgets.meanings_picture import ColumnMeaning
from risknb.widgets.swing_weight_editor.column_pictures import Column, Topic
from risknb.widgets.swing_weight_editor.function_picture import CurveFunction, StatesFunction
from risknb.widgets.swing_weight_editor.ranking_picture import Ranking, Why
from risknb.widgets.swing_weight_editor.tree_picture import Tree
from risknb.widgets.swing_weight_editor.workshop_pictures import Analysis, WorkshopPicture


class About(TypedDict):
    """Which assets are being ranked."""

    summary: str
    hasClusters: bool
    canRescale: bool
    filters: list[str]
    ticked: str | None
    """The clusters that are ticked in the explorer, in words."""


class Parts(TypedDict):
    """The editor's parts. Those from `tree` on are None until there is a model."""

    about: About
    candidates: list[Topic]
    columns: list[Column] | None
    """None in a snapshot."""
    meanings: list[ColumnMeaning] | None
    """None in a snapshot."""
    tree: Tree | None
    ranking: Ranking | None
    why: Why | None
    function: StatesFunction | CurveFunction | None
    workshop: WorkshopPicture | None
    analysis: LaterPart[Analysis] | None
    """What the open tab has found."""
    reach: LaterPart[str] | None
