"""The network and the averaged rules beside three baselines, on bridges that they have not seen."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from risknb.attention import measures
from risknb.attention.averaged import AveragedRules
from risknb.attention.chain import labelled
from risknb.attention.classes import CLASSES, HIGH, as_classes
from risknb.attention.encoding import BridgeEncoder
from risknb.attention.inventory import Inventory, as_bridges
from risknb.attention.models import Predictor, class_codes
from risknb.attention.network import AttentionNetwork, NeuralClassifier
from risknb.attention.rules import DEFECT, Rules, as_rules
from risknb.attention.settings import as_folds, deal
from risknb.core.checks import as_choice, as_whole, require_columns
from risknb.core.columns import Flags, Floats, Integers, states_of
from risknb.core.errors import InputError, RisknbError
from risknb.core.meanings import column_named, renamed_to
from risknb.core.neural import has_torch
from risknb.core.parallel import interruptibly, spread
from risknb.core.pools import single_threaded, torch_single_threaded
from risknb.core.progress import Progress
from risknb.core.seeds import RandomState, seed_from, stream
from risknb.core.wording import listing

_BINS = 10
_DRAWS = 1000
_NAMES = np.array(CLASSES, object)
_BASELINES = {
    "majority": DummyClassifier(),
    "logistic regression": LogisticRegression(solver="newton-cholesky"),
    "gradient boosting": HistGradientBoostingClassifier(
        max_iter=50, learning_rate=0.15, max_depth=4, early_stopping=False, random_state=0
    ),
}


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """Held-out results, pooled over the folds.

    Attributes
    ----------
    scores
        A row a `model` and `measure`: its `value`, and a 95% interval from `low` to `high`.
    predictions
        A row a `model` and `bridge`: its `true` and `predicted` class, and each class's chance.
    """

    design: str
    scores: pd.DataFrame = field(repr=False)
    predictions: pd.DataFrame = field(repr=False)

    @property
    def summary(self) -> pd.DataFrame:
        """The values, a row a model and a column a measure."""
        return self.scores.pivot_table("value", "model", "measure", sort=False, dropna=False)

    @property
    def best(self) -> str:
        """The most accurate model."""
        return str(self.summary["accuracy"].idxmax())

    def confusion(self, model: str | None = None) -> pd.DataFrame:
        """Counts of bridges, a row a true class and a column a predicted one."""
        rows = self._of(model)
        return pd.crosstab(rows["true"], rows["predicted"], dropna=False)

    def calibration(
        self, model: str | None = None, *, of: str | None = None, bins: int = _BINS
    ) -> pd.DataFrame:
        """A row a bin that is not empty: `predicted` chance, `observed` share, and `bridges`.

        The chance is that of the likeliest class, or of the class `of`.
        """
        rows = self._of(model)
        chances, true = rows[list(CLASSES)].to_numpy(), rows["true"].cat.codes.to_numpy()
        called = chances.argmax(axis=1)
        if of is not None:
            called[:] = CLASSES.index(as_choice(of, "class", CLASSES))
        chance = chances[np.arange(len(rows)), called]
        cases = pd.DataFrame({"predicted": chance, "observed": true == called})
        binned = cases.groupby(_bin(chance, as_whole(bins, "bins", 1)))
        return binned.mean().assign(bridges=binned.size()).rename_axis("bin")

    def _of(self, model: str | None) -> pd.DataFrame:
        name = as_choice(model or self.best, "model", self.summary.index)
        return self.predictions[self.predictions["model"] == name]

    def _repr_html_(self) -> str:
        cells = [
            "–" if np.isnan(value) else f"{value:.3f} ({low:.3f}–{high:.3f})"
            for value, low, high in self.scores[["value", "low", "high"]].to_numpy()
        ]
        table = self.scores.assign(cell=cells).groupby(["model", "measure"], sort=False)["cell"]
        return table.first().unstack(sort=False).to_html()


def compare_models(
    bridges: Any,
    network: Any = None,
    *,
    within: str | None = None,
    across: str | None = None,
    folds: int = 5,
    others: Mapping[str, Any] | None = None,
    rules: Rules | None = None,
    random_state: RandomState = 0,
    progress: Progress | None = None,
) -> ModelComparison:
    """Cross-validate the majority class, logistic regression, boosting, the network and the rules.

    The classes are the column `attention`, or else those of `labelled(bridges)`. No model sees a
    held-out bridge's defect level. `within="state"` learns and tests inside each state;
    `across="state"` tests each state on what the others taught. `network` replaces the default
    `AttentionNetwork`, and `others` adds classifiers of the table, by name. All are fitted afresh.
    Without torch the default network is left out, with a warning.

    Intervals come from resampling the tested bridges. They leave out the luck of the training rows
    and of the choice of groups.
    """
    progress, rules, seed = progress or Progress(), as_rules(rules), seed_from(random_state)
    table = renamed_to(as_bridges(bridges), ["attention", DEFECT])
    table = table if "attention" in table.columns else labelled(table, rules)
    require_columns(table, [DEFECT])
    true = class_codes(table["attention"], "The classes in the column 'attention'")
    splits, design = _splits(table, true, within, across, folds, seed)
    inventory = Inventory.of(table)
    is_poor = rules.read(inventory)[DEFECT] == HIGH
    BridgeEncoder().fit(inventory).encode(inventory)  # Any warning comes once, here.
    models, blind = _models(network, rules, others), table.drop(columns=[DEFECT, "attention"])
    config = get_config()

    def held_out(name: str, seen: Integers, unseen: Integers) -> tuple[Floats, Integers]:
        model = clone(models[name])
        learnt, tested = inventory.take(seen), inventory.take(unseen)
        features: Any = learnt
        if name in _BASELINES:
            # Logistic regression refuses one class.
            model = model if np.ptp(true[seen]) else DummyClassifier()
            features = BridgeEncoder().fit(learnt).encode(learnt)
        elif not isinstance(model, AttentionNetwork | AveragedRules):
            features = blind.iloc[seen]
        watched = {"progress": progress} if isinstance(model, NeuralClassifier) else {}
        try:
            model.fit(features, _NAMES[true[seen]], **watched)
        except RisknbError:
            raise
        except ValueError as error:
            raise InputError(
                f"The model {name!r} cannot learn from these bridges: {error}. Give one that reads "
                "a table, such as make_pipeline(BridgeEncoder(), classifier)."
            ) from error
        chances = Predictor(model, learnt)(tested, lambda: blind.iloc[unseen])
        if getattr(model, "class_weight", None) is None or not isinstance(model, AttentionNetwork):
            return chances, chances.argmax(axis=1)
        return chances, class_codes(model.predict(tested), "The predictions")

    def run(name: str, split: tuple[Integers, Integers]) -> tuple[Floats, Integers]:
        def work() -> tuple[Floats, Integers]:
            with _one_thread(), config_context(**config):  # Both are settings of a thread.
                return held_out(name, *split)

        return interruptibly(work, progress)  # scikit-learn's fits cannot be told to stop.

    scores, predictions = [], []
    order = np.argsort(np.concatenate([unseen for _, unseen in splits]))
    for done, name in enumerate(models):
        progress.report(f"Testing {name}", done / len(models))
        with _one_thread():
            parts = spread(partial(run, name), splits, is_large=len(table) > 1500)
        chances, called = (np.concatenate(each)[order] for each in zip(*parts, strict=True))
        scores += [(name, *row) for row in _scores(chances, called, true, is_poor, seed)]
        columns = {"model": name, "bridge": table.index.to_flat_index()}
        columns |= {"true": as_classes(true), "predicted": as_classes(called)}
        predictions.append(pd.DataFrame(columns | dict(zip(CLASSES, chances.T, strict=True))))
    progress.report("Done", 1.0)
    return ModelComparison(
        design,
        pd.DataFrame(scores, columns=["model", "measure", "value", "low", "high"]),
        pd.concat(predictions, ignore_index=True),
    )


def _models(network: Any, rules: Rules, others: Any) -> dict[str, Any]:
    """The classifiers to compare, by name."""
    if not isinstance(others := {} if others is None else others, Mapping):
        raise InputError("Give others by name, as in {'forest': classifier}.")
    if network is None and has_torch("The network is left out."):
        network = AttentionNetwork()
    if type(network) is NeuralClassifier:
        network = AttentionNetwork(**network.get_params())
    models = {**_BASELINES, "network": network, "averaged rules": AveragedRules(rules=rules)}
    if taken := models.keys() & others:
        raise InputError(f"others has {listing(taken)}, which is already compared. Rename it.")
    if network is None:
        del models["network"]
    models |= others
    for name, model in models.items():
        if not hasattr(model, "predict_proba"):
            raise InputError(
                f"The model {name!r} is a {type(model).__name__}. Give a classifier with "
                "predict_proba, such as a search's best_model."
            )
    return models


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep BLAS, OpenMP and any torch to one thread, so that results repeat."""
    with ExitStack() as limits:
        limits.enter_context(single_threaded())
        if sys.modules.get("torch"):
            limits.enter_context(torch_single_threaded())
        yield


def _splits(
    table: pd.DataFrame, true: Integers, within: Any, across: Any, folds: int, seed: int
) -> tuple[list[tuple[Integers, Integers]], str]:
    """The rows to learn from and to test on, and that design in words."""
    if within is not None and across is not None:
        raise InputError("Both within and across are given. Compare once with each.")
    groups = np.zeros(len(table), np.intp)
    if (column := across if within is None else within) is not None:
        groups = states_of(table[column_named(table, column)])[0]
        if (groups < 0).any():
            gaps = listing(table.index[groups < 0], 3)
            raise InputError(f"Column {column!r} is missing in row {gaps}. Fill or drop them.")
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    if across is not None:
        if len(members) < 2:
            raise InputError(f"Column {across!r} has one value. Give bridges of two or more.")
        everyone = np.arange(len(table))
        return [(np.delete(everyone, rows), rows) for rows in members], f"each {across} held out"
    splits = []
    for rows in members:
        fold_of = deal(true[rows], folds := as_folds(folds, len(rows)), seed)
        splits += [(rows[fold_of != fold], rows[fold_of == fold]) for fold in range(folds)]
    return splits, f"{folds} folds" + (f" within each {within}" if within is not None else "")


def _bin(chances: Floats, bins: int) -> Integers:
    return np.minimum((chances * bins).astype(np.intp), bins - 1)


def _scores(
    chances: Floats, called: Integers, true: Integers, is_poor: Flags, seed: int
) -> list[tuple[str, float, float, float]]:
    """Each measure with its interval. Bridges that count alike are resampled as one cell."""
    confidence, is_right = chances.max(axis=1), chances.argmax(axis=1) == true
    shape = (_BINS, 2, 2, len(CLASSES), len(CLASSES))
    cells = np.ravel_multi_index((_bin(confidence, _BINS), is_right, is_poor, true, called), shape)
    counts = np.bincount(cells, minlength=np.prod(shape))
    excess = np.bincount(cells, confidence - is_right, len(counts)) / np.maximum(counts, 1)
    draws = stream(seed, 2).multinomial(len(cells), counts / len(cells), _DRAWS)
    samples = np.vstack([counts, draws])
    gaps = (samples * excess).reshape(len(samples), _BINS, -1).sum(axis=2)
    by_condition = samples.reshape(-1, *shape).sum(axis=(1, 2))
    confusion, poor = by_condition.sum(axis=1), by_condition[:, 1].sum(axis=1)
    with np.errstate(invalid="ignore"):
        found = {
            "accuracy": measures.accuracy(confusion),
            "macro F1": measures.macro_f1(confusion),
            "recall of High": confusion[:, HIGH, HIGH] / confusion[:, HIGH].sum(axis=1),
            "poor called High": poor[:, HIGH] / poor.sum(axis=1),
            "calibration error": np.abs(gaps).sum(axis=1) / len(cells),
        }
    rows = []
    for measure, values in found.items():
        value = float(values[0])
        low, high = (value, value) if np.isnan(value) else np.nanquantile(values, [0.025, 0.975])
        # Resampling adds noise, which inflates a calibration error that is already small.
        rows.append((measure, value, min(low, value), max(high, value)))
    return rows
