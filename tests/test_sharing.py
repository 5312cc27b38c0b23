"""`risknb remove-edits`."""

import json

import pytest

from risknb.cli import main


def test_the_command_removes_edits_and_snapshots_and_nothing_else(tmp_path, capsys):
    snapshot = {"data": {"application/vnd.risknb.view+json": {}, "text/html": "secret"}}
    chart = {"data": {"application/vnd.risknb.view+json": {}, "image/png": "picture"}}
    metadata = {"risknb": {"EvidencePanel 1": "secret"}, "tags": ["mine"]}
    cell = {"metadata": metadata, "source": "é", "outputs": [snapshot, chart]}
    ours, theirs = tmp_path / "ours.ipynb", tmp_path / "theirs.ipynb"
    ours.write_text(json.dumps({"metadata": {"widgets": "secret"}, "cells": [cell]}))
    main(["remove-edits", str(ours), str(theirs)])
    assert "1 widget" in capsys.readouterr().out
    clean = cell | {"metadata": {"tags": ["mine"]}, "outputs": [chart]}
    assert json.loads(theirs.read_bytes()) == {"metadata": {}, "cells": [clean]}
    assert "secret" in ours.read_text()
    ours.write_text("[]")
    with pytest.raises(SystemExit):
        main(["remove-edits", str(ours), str(theirs)])
    assert "not a Jupyter notebook" in capsys.readouterr().err
