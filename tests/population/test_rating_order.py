"""Histories read a rating's order and worse end as value models do."""

import warnings

import pandas as pd
import pytest

import risknb as rn
from risknb.core.meanings import declare
from risknb.population import Histories

WORDS = pd.DataFrame({2020: ["Good", "Fair", "Poor"], 2021: ["Fair", "Poor", "Good"]})
NUMBERS = pd.DataFrame({2020: [8, 6, 4], 2021: [6, 4, 8]})
REPAIRED = "better than at the last inspection, so taken as repaired"


def moves(histories):
    return histories.pairs[["before", "after"]].to_numpy().tolist()


def melted(wide):
    return wide.reset_index(names="Asset").melt("Asset", var_name="YEAR", value_name="state")


@pytest.mark.parametrize("order", [None, ["Poor", "Fair", "Good"], ["Good", "Fair", "Poor"]])
def test_the_states_words_say_which_end_is_worse(order):
    wide = WORDS.astype(pd.CategoricalDtype(order, ordered=True)) if order else WORDS
    for histories in (Histories.from_wide(wide), Histories.from_long(melted(wide))):
        assert moves(histories) == [["Good", "Fair"], ["Fair", "Poor"]]
        assert histories.set_aside["reason"].tolist() == [REPAIRED]


def test_a_stated_worse_end_survives_renaming_joining_and_melting():
    years = {
        year: declare(NUMBERS[[year]].set_axis(["deck"], axis=1), {"deck": {"worse": "low"}})
        for year in NUMBERS
    }
    wide = pd.concat({year: table["deck"] for year, table in years.items()}, axis=1)
    first, second = (table.rename(columns={"deck": year}) for year, table in years.items())
    for histories in (
        Histories.from_wide(wide),
        Histories.from_wide(first.join(second)),
        Histories.from_long(melted(wide)),
    ):
        assert (histories.states, moves(histories)) == ((8, 6, 4), [[8, 6], [6, 4]])


def test_a_numeric_columns_name_gives_no_direction():
    long = melted(NUMBERS).rename(columns={"state": "condition_rating"})
    with pytest.raises(rn.RisknbError, match="Nothing says which of the ratings 4, 6 and 8"):
        Histories.from_long(long, state="Condition rating")


def test_years_that_disagree_on_the_worse_end_give_no_direction():
    wide = declare(NUMBERS, {2020: {"worse": "low"}, 2021: {"worse": "high"}})
    for read in (Histories.from_wide, lambda table: Histories.from_long(melted(table))):
        with pytest.raises(rn.RisknbError, match="Nothing says which"):
            read(wide)


def test_given_states_replace_the_columns_own_order():
    assert moves(Histories.from_wide(WORDS, ["Poor", "Fair", "Good"])) == [["Poor", "Good"]]


def test_a_code_for_unknown_is_no_rating_even_inside_a_states_interval():
    wide = declare(pd.DataFrame({2020: [80], 2021: [-1], 2022: [75]}), {2021: {"unknown": [-1]}})
    states = {"good": pd.Interval(70, 100), "poor": pd.Interval(-100, 70)}
    with pytest.warns(rn.RisknbWarning, match="1 record set aside: no rating"):
        assert moves(Histories.from_wide(wide, states)) == [["good", "good"]]


@pytest.mark.parametrize("column", ["deck_rating", "lowest_rating"])
def test_marylands_wear_is_not_taken_for_repair(shared, column):
    warnings.simplefilter("ignore", rn.RisknbWarning)  # The files repeat a few bridges.
    files = {year: f"MD{year % 100:02}.txt.gz" for year in (2007, 2017, 2022)}
    tables = {year: rn.read_nbi(shared / "data" / "nbi" / name) for year, name in files.items()}
    columns = {year: table[column][~table.index.duplicated()] for year, table in tables.items()}
    wide = pd.concat(columns, axis=1)
    # The Coding Guide's digits, which the categories list from 0 up.
    digits = wide if column == "lowest_rating" else wide.apply(lambda each: each.cat.codes)
    digits = digits.astype(float).where(lambda each: (each >= 0) & (each <= 9))
    changes = digits - digits.ffill(axis=1).shift(axis=1)
    for histories in (Histories.from_wide(wide), Histories.from_long(melted(wide))):
        worn = (histories.pairs["after"] > histories.pairs["before"]).sum()
        repaired = (histories.set_aside["reason"] == REPAIRED).sum()
        assert (worn, repaired) == ((changes < 0).to_numpy().sum(), (changes > 0).to_numpy().sum())
        assert worn > 1.5 * repaired
