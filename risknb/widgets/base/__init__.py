"""The base class that gives every widget the same contract.

Each class adds one concern to the last: `Machine` computes a state, `Editing` tells the user's
edits from the code's values, `Transport` talks to the browser, and `Widget` joins the notebook.
"""

from risknb.widgets.base.assets import Assets, ByAsset
from risknb.widgets.base.edits import State
from risknb.widgets.base.entries import ABSENT, WHOLE, Entries, Members, Named
from risknb.widgets.base.machine import Changes
from risknb.widgets.base.traits import Input, Result
from risknb.widgets.base.widget import Exhibit, Widget

__all__ = [
    "ABSENT",
    "WHOLE",
    "Assets",
    "ByAsset",
    "Changes",
    "Entries",
    "Exhibit",
    "Input",
    "Members",
    "Named",
    "Result",
    "State",
    "Widget",
]
