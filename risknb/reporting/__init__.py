"""The HTML for each kind of thing that `risknb.report` takes."""
