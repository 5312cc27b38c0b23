"""Each exercise's answer for a seed, with the mistakes that students make and what to tell them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from risknb import attention, bayes, clustering, datasets, fragility, mcda, population


@dataclass(frozen=True)
class Expected:
    """The `value`, a general `hint`, and by a more pointed hint the wrong value that earns it."""

    value: Any
    hint: str
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    tolerance: float = 0


EXERCISES: dict[str, Callable[[int], Expected]] = {}


def _exercise(name: str) -> Callable[[Callable[[int], Expected]], Callable[[int], Expected]]:
    return lambda solve: EXERCISES.setdefault(name, solve)


def _culverts(seed: int, falling: bool = True) -> tuple[pd.DataFrame, mcda.ValueModel]:
    table = datasets.culvert_inventory(300, random_state=seed)
    scores = {"lowest_rating": 100, "adt": 60, "length_m": 30}
    swings = [
        mcda.Swing(column, score, falling=falling and column == "lowest_rating")
        for column, score in scores.items()
    ]
    return table, mcda.ValueModel.from_table(table, [mcda.Scenario("Failure", swings)])


@_exercise("1.1")
def _best_width(seed: int) -> Expected:
    table = _culverts(seed)[0]
    sweep = clustering.silhouette_sweep(table[["year_built", "length_m", "adt"]])
    mistakes = {
        "That is the best k. What is the width there?": sweep.best_k,
        "That is for all columns. Keep the three.": clustering.silhouette_sweep(table).scores.max(),
    }
    hint = "Give ClusterExplorer columns=[...], and read the top of the curve."
    return Expected(sweep.scores.max(), hint, mistakes, 0.01)


@_exercise("1.2")
def _riskiest(seed: int) -> Expected:
    right, wrong = (
        m.evaluate(t)["total"].idxmax() for t, m in (_culverts(seed, f) for f in (True, False))
    )
    mistakes = {"A high rating is good, so risk must fall with it.": wrong}
    return Expected(right, "Build the model with from_table, and look at rank 1.", mistakes)


@_exercise("1.3")
def _undominated(seed: int) -> Expected:
    table, model = _culverts(seed)
    dominated = model.dominance(table)["dominated"]
    mistakes = {"Those are the dominated ones. Count the others.": dominated.sum()}
    return Expected((~dominated).sum(), "model.dominance(mine) has a column to count.", mistakes)


@_exercise("1b.1")
def _stable_up_to(seed: int) -> Expected:
    table, model = _culverts(seed)
    row = model.stability(table, top=10).iloc[1]
    mistakes = {"That is the range's lower end.": row["low"]}
    return Expected(row["high"], "Set the top to 10, and read the range of adt.", mistakes, 0.1)


@_exercise("1b.2")
def _sure(seed: int) -> Expected:
    table, model = _culverts(seed)
    sure = [
        (model.acceptability(table, 10, doubt)["chance_in_top"] >= 0.95).sum()
        for doubt in (0.5, 0.25)
    ]
    mistakes = {"That is for the default of 25%. Widen the uncertainty.": sure[1]}
    return Expected(sure[0], "Count the rows whose chance_in_top is 0.95 or more.", mistakes)


@_exercise("1b.3")
def _removed(seed: int) -> Expected:
    table, model = _culverts(seed)
    totals = model.evaluate(table)["total"]
    repairs = mcda.Repairs.of(totals, table["length_m"])
    mistakes = {
        "That is top-down funding. The best choice does better.": totals[
            repairs.top_down(200)
        ].sum()
    }
    hint = "Add up the totals of the culverts that select_within_budget chooses."
    return Expected(totals[repairs.best(200)[0]].sum(), hint, mistakes, 0.01)


def _bridges(seed: int) -> pd.DataFrame:
    return bayes.prepare(datasets.bridges(random_state=seed), identifier="Bridge_id", complete=True)


def _network(seed: int) -> bayes.Network:
    return bayes.Network.fit(_bridges(seed), datasets.bridge_arcs())


@_exercise("2.1")
def _slab(seed: int) -> Expected:
    network, span = _network(seed), {"Max_span_length": 12}
    mistakes = {
        "That is before any evidence. Enter the span.": network.posteriors()["Bridge_type"]["Slab"],
        "That is the chance of the evidence itself.": network.probability(span),
    }
    hint = "Give the span as evidence, and read the state Slab."
    return Expected(network.posteriors(span)["Bridge_type"]["Slab"], hint, mistakes, 0.005)


@_exercise("2.2")
def _worth_knowing(seed: int) -> Expected:
    network = _network(seed)
    bits = [network.informative("Span_No", known) for known in ({"Bridge_length": 60}, {})]
    mistakes = {"That is the best with no evidence, and here it is known.": bits[1].index[0]}
    return Expected(bits[0].index[0], "network.informative takes a target and evidence.", mistakes)


@_exercise("2.3")
def _planning_error(seed: int) -> Expected:
    errors = [
        bayes.cross_validate(_bridges(seed), ["hc"], "Bridge_type", known).errors["error"].iloc[0]
        for known in (["Operation", "Underneath"], "all")
    ]
    mistakes = {"That is with all other variables known. A planner has two.": errors[1]}
    return Expected(
        errors[0], "Give cross_validate a target, and those two as evidence.", mistakes, 0.02
    )


@_exercise("3.1")
def _value_of_certainty(_: int) -> Expected:
    walk = datasets.walk_or_tv()
    blind = walk.with_information("plan", drop="forecast").value_of_information("weather")
    mistakes = {"That is for someone with no forecast. You have one.": blind}
    return Expected(
        walk.value_of_information("weather"), "Use the diagram as it is.", mistakes, 0.05
    )


@_exercise("3.2")
def _below_target(seed: int) -> Expected:
    found = datasets.offshore_fleet(60, 2, seed).assess()[()].availability()
    mistakes = {
        "That leaves out the shared weather.": found.independent_failure_probability,
        "That is the mean availability.": found.mean,
    }
    return Expected(found.failure_probability, "Look at the inventory's own node.", mistakes, 0.001)


@_exercise("3.3")
def _added_loss(seed: int) -> Expected:
    fleet = datasets.offshore_fleet(60, 2, seed)
    before, after = fleet.assess(), fleet.assess({fleet.nodes.at_level("structure")[0]: "failed"})
    mistakes = {"That is the new total. By how much did it rise?": after.expected_loss[0]}
    rise = after.expected_loss[0] - before.expected_loss[0]
    return Expected(
        rise, "Subtract the fleet's expected loss before from that after.", mistakes, rise / 100
    )


@_exercise("4.1")
def _wear(seed: int) -> Expected:
    frame, motion = fragility.ShearFrame(), fragility.stochastic_motion(random_state=seed)
    right, by_pga = (
        frame.respond([motion.scaled_to(0.8, t)] * 2).events["wear"] for t in (frame.periods[0], 0)
    )
    mistakes = {
        "That is after the first event.": right.iloc[0],
        "You scaled the peak ground acceleration. Give scaled_to the period.": by_pga.iloc[-1],
    }
    return Expected(right.iloc[-1], "Give respond a list with the motion twice.", mistakes, 0.005)


@_exercise("4.2")
def _new_frame(seed: int) -> Expected:
    table = datasets.earthquake_sequences(400, random_state=seed)
    first, every = (
        fragility.SoftmaxFragility("ordinal")
        .fit(rows["intensity"], rows["damage"])
        .curves([0.7])
        .exceedance[2]
        .iloc[0]
        for rows in (table.query("event == 1"), table)
    )
    mistakes = {"That mixes in worn frames. Keep first events only.": every}
    return Expected(first, "curves([0.7]).exceedance has a column for each state.", mistakes, 0.01)


@_exercise("4.3")
def _gain_from_memory(seed: int) -> Expected:
    models = {"memoryless": fragility.Memoryless(), "HMM": fragility.DependentHMM(3)}
    scores = fragility.compare_models(
        datasets.earthquake_sequences(400, random_state=seed), models
    ).scores
    mistakes = {"That is its log-loss. How far is it below the other's?": scores["log_loss"]["HMM"]}
    return Expected(
        scores["gain"]["HMM"], "Give compare_models a dict of the two models.", mistakes, 0.01
    )


@_exercise("5.1")
def _high_bridges(seed: int) -> Expected:
    table = datasets.inspected_bridges(500, seed)
    mistakes = {
        "That counts the defect level, which is one input of many.": (
            table["defect_level"] == "High"
        ).sum()
    }
    return Expected(
        (attention.structural_class(table) == "High").sum(), "Use structural_class.", mistakes
    )


@_exercise("5.2")
def _squashed(_: int) -> Expected:
    span, length = (attention.squash([50], at_90)[0] for at_90 in (25, 1000))
    mistakes = {"That is the curve of the total length.": length}
    return Expected(span, "The code is 1 − 10^(−x / x₉₀).", mistakes, 0.002)


@_exercise("5.3")
def _visits(seed: int) -> Expected:
    table = datasets.inspected_bridges(500, seed)
    triage = attention.Triage(
        attention.AveragedRules().fit(table), table.drop(columns="defect_level")
    )
    curve, known = triage.plan(0).curve(501), (attention.structural_class(table) == "High").sum()
    mistakes = {"With the defect levels in the table, nothing is left to find.": 0.8 * known}
    enough = curve.query("share_caught >= 0.8")["capacity"].iloc[0]
    return Expected(enough, "Move the capacity until the sentence beside it says 80%.", mistakes, 2)


@_exercise("6.1")
def _filled(seed: int) -> Expected:
    table = datasets.inspected_bridges(800, seed)[
        ["material", "scheme", "max_span_m", "year_built"]
    ]
    known, hidden = table.iloc[:600], table.iloc[600:]
    network = bayes.Network.fit(known, bayes.learn_structure(known))
    right = (
        network.predict(hidden, "material").astype(str) == hidden["material"].astype(str)
    ).mean()
    mistakes = {"That is the share that is wrong.": 1 - right}
    return Expected(
        right, "Learn and fit on the first 600 rows, and predict the rest.", mistakes, 0.01
    )


@_exercise("6.2")
def _ten_years(seed: int) -> Expected:
    model = population.fit_transitions(
        population.Histories.from_long(datasets.defect_records(seed))
    )
    mistakes = {"That is after one year.": model.matrix["High"]["Medium"]}
    return Expected(
        model.over(10)["High"]["Medium"], "over(10) has a row for each level now.", mistakes, 0.005
    )


@_exercise("6.3")
def _price_of_a_rule(seed: int) -> Expected:
    table = datasets.inspected_bridges(800, seed)
    costs, poor = table["length_m"], table["defect_level"] == "High"
    free, ruled = (
        table["adt"][mcda.select_within_budget(table["adt"], costs, costs.sum() / 5, must)].sum()
        for must in (None, poor)
    )
    mistakes = {"That is the share that is kept. How much is given up?": ruled / free}
    return Expected(
        1 - ruled / free, "Choose twice, with and without must_fix, and compare.", mistakes, 0.005
    )
