import itertools
import json

import pandas as pd

from risknb.widgets.base.notebook import notebook

_numbers = itertools.count()


class Notebook:
    """Cells in a real IPython shell. It keeps edits in their metadata, as the extension does."""

    def __init__(self, shell):
        self.shell, self.metadata = shell, {}

    def run(self, code, cell=None):
        cell = cell or f"cell-{next(_numbers)}"
        self.shell.get_parent = lambda: {"metadata": {"risknb": self.metadata.get(cell, {})}}
        self.shell.run_cell(code, store_history=True, cell_id=cell).raise_error()

    def restart(self, save=True):
        """Save the notebook, and end every widget. Other variables stay, to save time."""
        for widget in notebook.widgets:
            edits = drawn(widget, "edits")
            if save and edits["place"]:
                cell, slot = edits["place"]
                self.metadata.setdefault(cell, {})[slot] = edits["text"]
            widget.close()

    def __getitem__(self, expression):
        return self.shell.ev(expression)


def send(widget, gesture, details=None, *, final=True, wait=True):
    """What the browser sends for a gesture."""
    token = f"test-{next(_numbers)}"
    message = {"gesture": gesture, "details": details or {}, "final": final, "token": token}
    widget._handle_custom_msg(message, [])
    if wait:
        widget.to_code()


def drawn(widget, part):
    """What the browser has to draw."""
    widget._screen.flush()
    return json.loads(widget.get_state()[f"_part_{part}"]["json"])


def as_frame(result):
    """Any widget's result as a table that can be compared."""
    if isinstance(result, pd.DataFrame):
        return result
    return (
        result.labels.to_frame() if hasattr(result, "labels") else pd.concat(dict(result), axis=1)
    )


def same(first, second):
    return as_frame(first).equals(as_frame(second))
