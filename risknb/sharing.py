"""Taking the widgets' edits out of a notebook before it is shared."""

import json
from pathlib import Path

from risknb.core.errors import FileError
from risknb.io.files import read_bytes, write_atomically

_VIEW = "application/vnd.risknb.view+json"


def remove_edits(notebook: Path, copy: Path) -> int:
    """Write a copy of a notebook without its widgets' edits and the snapshots that show them.

    Parameters
    ----------
    notebook
        The notebook's file.
    copy
        Where the copy goes. It may be the same file.

    Returns
    -------
    int
        The number of widgets whose edits were removed.
    """
    removed = 0
    try:
        content = json.loads(read_bytes(notebook))
        content["metadata"].pop("widgets", None)  # "Save Widget State" puts the edits here too.
        for cell in content["cells"]:
            removed += len(cell["metadata"].pop("risknb", ()))
            if "outputs" in cell:
                cell["outputs"] = [
                    output
                    for output in cell["outputs"]
                    if not {_VIEW, "text/html"} <= output.get("data", {}).keys()
                ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FileError(f"{notebook} is not a Jupyter notebook, or it was cut short.") from error
    write_atomically(copy, f"{json.dumps(content, indent=1, ensure_ascii=False)}\n".encode())
    return removed
