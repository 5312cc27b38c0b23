"""What the tests of installing share."""

import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
ALONE = {"PYTHONPATH": "", "JUPYTER_PATH": ""}
"""With these variables, an environment finds nothing outside itself."""


def copy_of_the_source(folder):
    """As a fresh clone is. A build clears what the other tests are using, so it needs a copy."""
    junk = shutil.ignore_patterns(".*env*", ".*_cache", ".git", "node_modules", "static", "__py*")
    return shutil.copytree(ROOT, folder / "source", ignore=junk)
