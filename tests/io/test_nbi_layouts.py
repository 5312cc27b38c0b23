import pandas as pd
import pytest

import risknb as rn

# Invented structures, as InfoBridge exports a history.
HISTORY = (
    "8 - Structure Number,22 - Owner Agency,27 - Year Built,43B - Main Span Design,2020,2021\n"
    "K17   ,'State Highway Agency',1961,'Slab','Good','Fair'\n"
    "K18   ,'Local Park, Forest, or Reservation Agency',1948,'Culvert',,'Poor'\n"
)


def test_read_table_takes_off_the_single_quotes_of_a_history(write):
    table = rn.read_table(write(HISTORY))
    assert table.iloc[1].dropna().tolist() == [
        *("K18", "Local Park, Forest, or Reservation Agency", 1948, "Culvert", "Poor")
    ]


def test_read_nbi_keeps_the_years_of_a_history(write):
    with pytest.warns(rn.RisknbWarning, match="no item for"):
        table = rn.read_nbi(write(HISTORY))
    assert table["2021"].to_dict() == {"K17": "Fair", "K18": "Poor"}
    assert pd.isna(table.loc["K18", "2020"])
    assert table["is_culvert"].tolist() == [False, True]
    assert table.loc["K18", "owner"].startswith("Local")
    assert rn.meanings(table).loc["2021", "worse"] == "low"


def test_an_unquoted_comma_never_shifts_the_items(write):
    with pytest.raises(rn.RisknbError, match="line 3 has 8 cells but the header has 6"):
        rn.read_nbi(write(HISTORY.replace("'", "")))
