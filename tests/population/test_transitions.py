import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import risknb as rn
from risknb.datasets.structures import inspection_records
from risknb.population import Histories, TransitionModel, fit_transitions, pool_transitions

STATES = ["good", "fair", "poor", "failed"]
WEAR = TransitionModel(
    [[0.85, 0.12, 0.03, 0], [0, 0.8, 0.17, 0.03], [0, 0, 0.9, 0.1], [0, 0, 0, 1]], STATES
)
RECORDS = inspection_records(WEAR, 150)
HISTORIES = Histories.from_long(RECORDS)


@pytest.mark.parametrize("seed", range(3))
def test_a_known_matrix_is_recovered_from_uneven_gaps_and_repairs(seed):
    records = inspection_records(WEAR, 6000, inspected=0.3, random_state=seed)
    histories = Histories.from_long(records.sample(frac=1, random_state=0))
    np.testing.assert_allclose(fit_transitions(histories).matrix, WEAR.matrix, atol=0.012)
    pairs = histories.pairs
    ignoring_gaps = pd.crosstab(pairs["before"], pairs["after"], normalize="index")
    assert abs(ignoring_gaps.to_numpy() - WEAR.matrix.to_numpy()).max() > 0.15
    repaired = inspection_records(WEAR, 6000, inspected=0.3, repair=0.8, random_state=seed)
    histories = Histories.from_long(repaired)
    assert histories.set_aside["reason"].str.contains("repaired").sum() > 1000
    np.testing.assert_allclose(fit_transitions(histories).matrix, WEAR.matrix, atol=0.012)


@pytest.mark.parametrize("improvements", ["set aside", "keep"])
def test_the_estimate_is_the_maximum_that_a_general_optimiser_finds(improvements):
    cycle = [[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.15, 0.1, 0.75]]
    histories = Histories.from_long(inspection_records(cycle, 80), improvements=improvements)
    counts = histories.pairs.groupby(["gap", "before", "after"]).size()
    allowed = np.ones((3, 3), bool) if improvements == "keep" else np.triu(np.ones((3, 3), bool))

    def matrix(logits):
        return special.softmax(np.where(allowed, logits.reshape(3, 3), -np.inf), axis=1)

    def loss(logits):
        powers = {g: np.linalg.matrix_power(matrix(logits), g) for g in counts.index.levels[0]}
        return -sum(n * np.log(powers[g][i, j]) for (g, i, j), n in counts.items())

    best = optimize.minimize(loss, 2 * np.eye(3).ravel())
    model = fit_transitions(histories)
    np.testing.assert_allclose(model.matrix, matrix(best.x), atol=1e-4)
    assert model.log_likelihood(histories) == pytest.approx(-best.fun, abs=1e-5)
    assert sum(model.exposure) == pytest.approx(histories.pairs["gap"].sum())


def test_wide_long_and_dated_tables_give_the_same_matrix():
    expected = fit_transitions(HISTORIES).matrix
    wide = RECORDS.astype({"state": str}).pivot(index="asset", columns="year", values="state")
    wide = wide.iloc[:, ::-1].rename(columns=str).reset_index().assign(owner="county")
    days = pd.to_timedelta(np.random.default_rng(0).integers(60, size=len(RECORDS)), "D")
    dated = RECORDS.assign(year=pd.to_datetime(RECORDS["year"].astype(str), format="%Y") + days)
    for histories in (
        Histories.from_wide(wide, STATES, asset="asset"),
        Histories.from_long(dated),
        Histories.from_long(dated.assign(year=dated["year"].dt.date)),
        Histories.from_long(RECORDS.assign(year=RECORDS["year"] * 12), step=12),
    ):
        pd.testing.assert_frame_equal(fit_transitions(histories).matrix, expected)


def test_every_record_is_used_or_listed_with_its_reason():
    rows = [
        ("A", 2000, "8", False, None),
        ("A", 2001, "N", False, "not one of the states"),
        ("A", 2002, 7.0, False, None),
        ("A", 2002, "7", False, "repeats another record"),
        ("A", 2003, 8, False, "better than at the last inspection, so taken as repaired"),
        ("A", 2004, None, True, "no rating"),
        ("A", 2005, 7, None, "repaired since the last inspection"),
        ("A", 2005.1, 7, False, "less than half a step after the last inspection"),
        ("A", 2006, 7, False, "ratings disagree"),
        ("A", 2006, 3, False, "ratings disagree"),
        ("A", 2008, 4.5, False, None),
        ("A", None, 6, False, "no time"),
        (None, 2000, 6, False, "no asset"),
        ("B", 2000, 6, False, "the only usable inspection of its asset"),
    ]
    table = pd.DataFrame(rows, columns=["asset", "year", "state", "works", "expected"])
    states = {"good": [9, 8], "fair": 7, "poor": pd.Interval(0, 6)}
    with pytest.warns(rn.RisknbWarning, match=r"1 record set aside: not one of the states \('N'\)"):
        histories = Histories.from_long(table, states, repaired="works")
    assert histories.set_aside["reason"].to_dict() == table["expected"].dropna().to_dict()
    assert histories.pairs.to_numpy().tolist() == [
        ["A", 2002, 2, "good", "fair"],
        ["A", 2008, 3, "fair", "poor"],
    ]


def test_rounded_gaps_and_states_without_evidence_are_warned_of():
    with pytest.warns(rn.RisknbWarning, match="Rounding to whole steps moved 1 gap"):
        Histories.from_wide({2000: [1], 2001.4: [2]}, [1, 2])
    histories = Histories.from_wide({2000: ["good"] * 4, 2002: ["good"] + ["failed"] * 3}, STATES)
    with pytest.warns(rn.RisknbWarning, match="starts in state 'fair' and 'poor'"):
        model = fit_transitions(histories)
    np.testing.assert_allclose(model.matrix.loc["good"], [0.5, 0, 0, 0.5], atol=1e-9)
    assert model.exposure[1:3] == (0, 0)


def test_a_scale_that_runs_from_worst_to_best_is_noticed():
    grades = RECORDS["state"].cat.rename_categories(list("ABCD"))
    backwards = RECORDS.assign(state=grades.cat.reorder_categories(list("DCBA")))
    with pytest.warns(rn.RisknbWarning, match="More ratings improve than worsen if 'D'"):
        Histories.from_long(backwards)
    assert len(Histories.from_long(backwards, list("ABCD")).pairs) == len(HISTORIES.pairs)


def test_a_forecast_follows_the_closed_form():
    found = WEAR.forecast({"good": 0.5, "fair": 0.5}, 10)
    years = np.arange(11)
    np.testing.assert_allclose(found["good"], 0.5 * 0.85**years)
    fair = 0.5 * 0.8**years + 0.5 * 0.12 * (0.85**years - 0.8**years) / (0.85 - 0.8)
    np.testing.assert_allclose(found["fair"], fair)
    np.testing.assert_allclose(WEAR.over(10).loc["poor", "failed"], 1 - 0.9**10)


def test_a_matrix_is_read_by_its_labels_on_either_axis():
    assert TransitionModel(WEAR.matrix[::-1]) == WEAR
    assert TransitionModel(pd.DataFrame(WEAR.probabilities, index=STATES)) == WEAR
    assert TransitionModel(pd.DataFrame(WEAR.probabilities, columns=STATES)) == WEAR
    numbered = TransitionModel(pd.DataFrame(WEAR.probabilities).iloc[[2, 0, 3, 1]])
    assert (numbered.states, numbered.probabilities) == ((0, 1, 2, 3), WEAR.probabilities)


def test_boston_deck_ratings_give_a_transition_matrix(shared):
    years = {}
    for year in range(2007, 2017):
        file = shared / f"data/boston/bridge_condition_{year}.csv"
        table = pd.read_csv(file, dtype=str, encoding="latin-1")
        names, ratings = (table.filter(regex=end).iloc[:, 0] for end in ("BIN$", "_58$"))
        years[year] = ratings.set_axis(names)
    decks = pd.DataFrame(years)
    states = {9: 9, 8: 8, 7: 7, 6: 6, 5: 5, 4: 4, 3: [3, 2, 1, 0]}
    with pytest.warns(rn.RisknbWarning, match=r"not one of the states \('N' and '\?'\)"):
        histories = Histories.from_wide(decks, states)
    numbers = decks.apply(pd.to_numeric, errors="coerce").clip(lower=3)
    firsts = (numbers.count(axis=1) > 1).sum()
    assert firsts + len(histories.pairs) + len(histories.set_aside) == decks.count().sum()
    # Nearly every gap is a year, so plain counting must come close.
    before, after = numbers.iloc[:, :-1].to_numpy().ravel(), numbers.iloc[:, 1:].to_numpy().ravel()
    counted = pd.crosstab(before[after <= before], after[after <= before], normalize="index")
    found = fit_transitions(histories).matrix
    np.testing.assert_allclose(found, counted.iloc[::-1, ::-1], atol=0.01)
    assert len(histories.pairs) > 10_000


def farms(seed, strength, sizes, inspected=0.5):
    random = np.random.default_rng(seed)
    truths, tables = {}, []
    for farm, size in enumerate(sizes):
        gammas = random.gamma(strength * WEAR.matrix.to_numpy())
        truths[farm] = TransitionModel(gammas / gammas.sum(axis=1, keepdims=True), STATES)
        records = inspection_records(truths[farm], size, inspected=inspected, random_state=random)
        tables.append(records.assign(asset=records["asset"] + 1000 * farm, farm=farm))
    return truths, pd.concat(tables)


@pytest.mark.parametrize("seed", range(5))
def test_pooling_lowers_the_error_of_sparse_members(seed):
    truths, records = farms(seed, 30, [4] * 15 + [100] * 10)
    histories = Histories.from_long(records)
    pooled = pool_transitions(histories, records.set_index("asset")["farm"])
    together, errors = fit_transitions(histories), []
    for farm, own in records.groupby("farm"):
        with warnings.catch_warnings():  # A sparse farm has states that it knows nothing of.
            warnings.filterwarnings("ignore", "No pair of inspections starts")
            models = pooled[farm], fit_transitions(Histories.from_long(own)), together
        errors.append([((m.matrix - truths[farm].matrix) ** 2).to_numpy().sum() for m in models])
    sparse, rich = np.mean(errors[:15], axis=0), np.mean(errors[15:], axis=0)
    assert sparse[0] < 0.5 * sparse[1]
    assert rich[0] < 0.5 * rich[2]
    assert pooled.own_share["fair"][:15].mean() < 0.5 < pooled.own_share["fair"][15:].mean()


@pytest.mark.parametrize(("strength", "low", "high"), [(10, 7, 15), (80, 55, 130), (1e8, 1e3, 1e7)])
def test_the_strength_comes_from_how_much_members_differ(strength, low, high):
    _, records = farms(0, strength, [40] * 60)
    members = records.set_index("asset")["farm"].to_dict() | {"new asset": "new farm"}
    pooled = pool_transitions(Histories.from_long(records), members)
    assert low < pooled.strength < high
    np.testing.assert_allclose(pooled["new farm"].matrix, pooled.population.matrix)


def test_yearly_records_of_two_states_give_the_beta_binomial_estimate():
    random = np.random.default_rng(0)
    sizes = random.integers(5, 60, 30)
    lost = random.binomial(sizes, random.beta(3, 12, 30))
    after = np.concatenate([np.arange(size) < k for size, k in zip(sizes, lost, strict=True)])
    histories = Histories.from_wide({1: np.zeros(len(after), int), 2: after.astype(int)}, [0, 1])
    pooled = pool_transitions(histories, pd.Series(np.repeat(range(30), sizes)))
    best = optimize.minimize(
        lambda x: -stats.betabinom.logpmf(lost, sizes, *np.exp(x)).sum(), [1, 1]
    )
    a, b = np.exp(best.x)
    assert pooled.strength == pytest.approx(a + b, rel=1e-3)
    np.testing.assert_allclose(pooled.matrices[:, 0, 1], (lost + a) / (sizes + a + b), rtol=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Histories.from_long(RECORDS, time="yaer"), "Did you mean 'year'"),
        (
            lambda: Histories.from_long(RECORDS.assign(state=RECORDS["state"].cat.codes)),
            "from best to worst",
        ),
        (lambda: Histories.from_long(RECORDS, set(STATES)), "from best to worst"),
        (lambda: Histories.from_long(RECORDS, [1, 2]), "No rating is one of the states"),
        (lambda: Histories.from_long(RECORDS, {1: STATES, 2: "poor"}), "'poor' belongs to 1 and 2"),
        (lambda: Histories.from_long(RECORDS.assign(year="2020-01-01")), "to_datetime"),
        (lambda: Histories.from_long(RECORDS, step=0.001), "longer step"),
        (lambda: Histories.from_long(RECORDS.assign(year=pd.Timestamp(0)), step=2), "duration"),
        (lambda: Histories.from_long(RECORDS, repaired="year"), "Give True where"),
        (lambda: Histories.from_wide(RECORDS, STATES), "do not name two or more years"),
        (lambda: Histories.from_wide(RECORDS, STATES, years=2020), "list of columns"),
        (lambda: TransitionModel(np.eye(2), "ab"), "a name for each row"),
        (lambda: fit_transitions(RECORDS), "from_long"),
        (lambda: fit_transitions(Histories.from_long(RECORDS[:1])), "No asset has two"),
        (lambda: TransitionModel([[0.5, 0.4], [0, 1]]), "row from 0 sums to 0.9"),
        (lambda: TransitionModel([[1.1, -0.1], [0, 1]]), "is -0.1"),
        (lambda: TransitionModel([[1, 0]]), "square"),
        (lambda: TransitionModel(np.eye(2), STATES), "for 2 rows"),
        (lambda: TransitionModel(WEAR.matrix.rename(index=str.upper)), "labelled .'GOOD'"),
        (lambda: WEAR.forecast("goood", 3), "Did you mean 'good'"),
        (lambda: WEAR.forecast("good", 2.5), "whole number"),
        (lambda: pool_transitions(HISTORIES, {1: "A"}), "belongs to no member"),
        (lambda: pool_transitions(HISTORIES, "farm"), "dict or a Series"),
        (lambda: pool_transitions(HISTORIES, RECORDS.set_index("asset")["year"]), "more than one"),
        (lambda: pool_transitions(HISTORIES, dict.fromkeys(range(151), "A")), "Only member 'A'"),
        (lambda: pool_transitions(HISTORIES)["X"], "no member 'X'"),
    ],
)
def test_bad_input_is_refused_with_its_remedy(call, message):
    with pytest.raises(rn.RisknbError, match=message):
        call()
