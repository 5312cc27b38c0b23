"""Budgets, must-fix rules and ballots."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.mcda import Ballot, Consensus, Linear, Repairs, Rule, ValueModel, select_within_budget

SUBSETS = np.array(list(itertools.product([False, True], repeat=12)))


@pytest.mark.parametrize("seed", range(30))
def test_the_budgets_choice_equals_enumeration(seed):
    random = np.random.default_rng(seed)
    costs = random.integers(1, 9, 12) if seed % 2 else random.lognormal(size=12)
    costs = costs * 10.0 ** random.integers(-6, 9)
    benefits = (random.random(12) - 0.1) * 10.0 ** random.integers(-9, 6)
    must = random.random(12) < 0.1
    budget = costs[must].sum() + costs[~must][: random.integers(7)].sum()
    fitting = SUBSETS[(SUBSETS @ costs <= budget * (1 + 1e-12)) & SUBSETS[:, must].all(axis=1)]
    chosen = select_within_budget(benefits, costs, budget, must).to_numpy()
    assert (fitting == chosen).all(axis=1).any()
    assert benefits @ chosen == pytest.approx((fitting @ benefits).max(), rel=1e-9, abs=0)


def test_a_large_choice_equals_dynamic_programming():
    random = np.random.default_rng(0)
    benefits, costs, best = random.random(3000), random.integers(5, 400, 3000), np.zeros(20_001)
    for benefit, cost in zip(benefits, costs, strict=True):
        best[cost:] = np.maximum(best[cost:], best[:-cost] + benefit)
    chosen = select_within_budget(benefits, costs, 20_000)
    assert costs @ chosen <= 20_000
    assert benefits @ chosen == pytest.approx(best[-1], rel=1e-9)


def test_a_budget_is_not_exceeded_by_a_cent():
    assert select_within_budget([1, 1], [5e6, 5e6 + 0.01], 1e7).sum() == 1
    assert select_within_budget([1, 1], [0.1, 0.2], 0.3).all()


def test_missing_and_zero_costs_are_reported_and_never_free():
    benefits = pd.Series([5, 4, 3], list("xyz"))
    costs = pd.Series({"z": 2, "y": 0, "x": None})
    with pytest.warns(rn.RisknbWarning, match="2 assets \\('x' and 'y'\\)"):
        assert select_within_budget(benefits, costs, 9).tolist() == [False, False, True]
    with pytest.raises(rn.RisknbError, match="no cost for 1 asset"):
        select_within_budget(benefits, costs, 9, [True, False, False])
    with pytest.raises(rn.RisknbError, match="costs 7, which is 2 more"):
        select_within_budget([1, 1], [3, 4], 5, [True, True])


def test_top_down_stops_at_the_first_repair_that_does_not_fit():
    repairs = Repairs.of([9, 8, 1, 2], [5, 6, 1, 1], [False, False, True, False])
    assert repairs.top_down(8).tolist() == [True, False, True, False]
    assert repairs.curve(by_value=True).to_numpy().tolist() == [[1, 1], [2, 3], [7, 12], [13, 20]]


def test_rules_compare_numbers_states_orders_and_dates():
    levels = ["Poor", "Fair", "Good", "Not applicable"]
    table = pd.DataFrame(
        {
            "condition": pd.Categorical(["Poor", "Good", None, levels[3]], levels, ordered=True),
            "adt": pd.array([10, 500, None, 7], "Int64"),
            "owner": ["city", "state", None, "city"],
            "levee": [False] * 4,
            "seen": pd.to_datetime(["2010-01-01", "2024-01-01", None, "2020-01-01"]),
        }
    )
    for rule, rows in [
        (("condition", ">=", "Fair"), [1]),
        (("adt", "!=", 10), [1, 3]),
        (("owner", "!=", "city"), [1]),
        (("levee", "==", True), []),
        (("seen", "<", "2015-06-01"), [0]),
    ]:
        assert table.index[rn.mcda.must_fix(table, [rule])].tolist() == rows
    for rule, words in [
        (("condition", "==", "poor"), "Did you mean 'Poor'"),
        (("owner", "<", "city"), "no order"),
        (("adt", ">", "__import__('os')"), "finite number"),
        (("adt", "or", 1), "no comparison"),
    ]:
        with pytest.raises(rn.RisknbError, match=words):
            Rule(*rule).matches(table)


def test_pooled_totals_are_the_mean_of_everyones(tmp_path):
    table, model = rn.datasets.culvert_clusters(), rn.datasets.culvert_model().with_reference(None)
    other = model.with_rating("FS4", 400).with_score("FS1", "levee", 0)
    saved = rn.load(Ballot("floods", other, "=afflux").save(tmp_path / "mine.json"))
    consensus = Consensus(table, [Ballot("paper", model), saved], top=4)
    first, second = model.evaluate(table), other.evaluate(table)
    mean = (first["total"] + second["total"]) / 2
    assert consensus.pooled.evaluate(table)["total"].tolist() == pytest.approx(mean.tolist())
    tops = [set(each.index[each["rank"] <= 4]) for each in (first, second)]
    assert (set(consensus.agreed), set(consensus.contested)) == (
        tops[0] & tops[1],
        tops[0] ^ tops[1],
    )
    assert consensus.ranks["floods"].sort_index().tolist() == second["rank"].tolist()


def test_a_weight_divides_people_only_where_assets_differ():
    table = pd.DataFrame({"a": [0, 1, 0, 1], "b": [0, 0, 0.5, 0.5]})
    model = ValueModel.from_table(
        table, {"a": 80, "b": 20}, attributes=[rn.mcda.Attribute("b", Linear(0, 1))]
    )
    ballots = [Ballot("one", model), Ballot("two", model.with_score("Failure", "a", 5))]
    # The weights differ equally, and a's variance is four times b's.
    assert Consensus(table, ballots).weights["disagreement"].tolist() == pytest.approx([0.8, 0.2])
    with pytest.raises(rn.RisknbError, match="different"):
        Consensus(table, [*ballots, Ballot("three", model.with_function("a", rn.mcda.Log(0, 9)))])


def test_equal_costs_buy_the_riskiest_and_leave_nothing_unproven():
    benefits = np.random.default_rng(0).random(5000)
    funded = select_within_budget(benefits, np.ones(5000), 100.5)
    assert funded.tolist() == (benefits >= np.sort(benefits)[-100]).tolist()


def test_a_choice_that_is_hard_to_prove_comes_close_and_prints_nothing(capfd):
    costs = np.random.default_rng(0).lognormal(10, 1, 200)
    funded = select_within_budget(costs, costs, budget := costs.sum() / 3)
    assert budget * (1 - 1e-5) < costs[funded].sum() <= budget
    assert capfd.readouterr().out == ""


def test_a_ballot_outlives_new_names_and_another_rule_for_gaps():
    table, model = rn.datasets.culvert_clusters(), rn.datasets.culvert_model()
    ballot = Ballot("floods", model.with_rating("FS4", 400))
    for old, new in [("FS4", "spare"), ("FS3", "FS4"), ("spare", "FS3")]:
        model = model.with_scenario(replace(model.scenario(old), name=new), replacing=old)
    model = model.with_gaps("basin", "worst")
    assert ballot.on(model).model.scenario("FS3").rating == 400
    consensus = Consensus(table, [Ballot("paper", model), ballot])
    assert consensus.ranks["floods"].sort_index().equals(ballot.model.evaluate(table)["rank"])


def test_a_new_scenario_under_a_name_that_another_once_had_is_not_that_one():
    model = rn.datasets.culvert_model()
    first = model.scenario("FS1")
    changed = model.with_scenario(replace(first, name="Collapse"), "FS1").with_scenario(first)
    assert len({each.identity for each in changed.scenarios}) == 5
    assert not Ballot("early", model).fits(changed)


def test_a_ballot_keeps_its_trade_offs_on_another_range():
    table = pd.DataFrame({"age": [0, 10], "traffic": [0, 40]})
    ballot = Ballot("roads", ValueModel.from_table(table, {"age": 100, "traffic": 20}))
    wider = ValueModel.from_table(table.assign(traffic=[0, 80]), {"age": 1, "traffic": 1})
    assert [swing.score for swing in ballot.on(wider).model.scenarios[0].swings] == [100, 40]
