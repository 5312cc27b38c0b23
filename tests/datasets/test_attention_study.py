import pandas as pd
import pytest

import risknb as rn
from risknb.core.columns import ORIGIN


def test_the_generated_bridges_lie_in_the_papers_ranges_and_say_what_they_are():
    bridges = rn.datasets.inspected_bridges(50_000)
    ranges = {
        "length_m": (1, 1943),
        "max_span_m": (1, 167),
        "spans": (1, 56),
        "adt": (0, 70_199),
        "truck_frequency": (0, 4158),
    }
    assert all(bridges[name].between(*bounds).all() for name, bounds in ranges.items())
    assert (bridges["length_m"] >= bridges["max_span_m"]).all()
    assert bridges.notna().all(axis=None)
    assert bridges.attrs[ORIGIN] == "generated data"


def test_the_default_inventory_repeats_and_has_every_class_and_some_open_cases():
    bridges = rn.datasets.inspected_bridges()
    pd.testing.assert_frame_equal(bridges, rn.datasets.inspected_bridges())
    counts = rn.attention.structural_class(bridges).value_counts(dropna=False)
    assert len(counts) == 6
    assert counts.min() >= 20


def test_some_bridges_can_be_left_uninspected():
    whole, part = (rn.datasets.inspected_bridges(200, share_inspected=share) for share in (1, 0.3))
    is_known = part["defect_level"].notna()
    assert (whole["defect_level"].count(), is_known.sum()) == (200, 60)
    pd.testing.assert_frame_equal(part[is_known], whole[is_known])
    with pytest.raises(rn.RisknbError, match="share_inspected is 50"):
        rn.datasets.inspected_bridges(share_inspected=50)
