"""What works on any fitted classifier of the classes, whether risknb's or scikit-learn's."""

from collections.abc import Callable, Hashable
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError
from sklearn.inspection import permutation_importance
from sklearn.pipeline import Pipeline

from risknb.attention.averaged import AveragedRules
from risknb.attention.classes import CLASSES
from risknb.attention.encoding import ENCODED, BridgeEncoder
from risknb.attention.inventory import Inventory, as_bridges
from risknb.attention.network import AttentionNetwork
from risknb.attention.rules import DEFECT
from risknb.attention.settings import as_labels
from risknb.attention.vocabulary import CLASS, VARIABLES, feature_of
from risknb.core.checks import as_table, as_whole, require_columns
from risknb.core.columns import Floats, Integers
from risknb.core.errors import InputError, RisknbError
from risknb.core.meanings import renamed_to
from risknb.core.seeds import RandomState, seed_from
from risknb.core.wording import listing
from risknb.io.records import encode


class Predictor:
    """A fitted classifier as a function from bridges to probabilities, from Low to High.

    The model gets the table, cut to the columns that it was fitted on; or, if it was fitted on the
    codes of a `BridgeEncoder`, those.
    """

    def __init__(self, model: Any, inventory: Inventory) -> None:
        name = type(model).__name__
        if not hasattr(model, "predict_proba"):
            raise InputError(
                f"The model is a {name}, which gives no probabilities. Give a fitted classifier "
                "with predict_proba, such as AveragedRules().fit(bridges) or a search's best_model."
            )
        if not hasattr(model, "classes_"):
            raise InputError(f"This {name} is not fitted yet. Call fit first.")
        last_step = model[-1] if isinstance(model, Pipeline) else model
        if feature_of(getattr(last_step, "target_", None)) == DEFECT:
            raise InputError(
                "The model predicts the defect level, not the class. Give "
                "AveragedRules(NeuralClassifier()).fit(bridges), which turns one into the other."
            )
        self.model = model
        self._positions = class_codes(model.classes_, "The model's classes")
        self._names = getattr(model, "feature_names_in_", None)
        self._is_ours = isinstance(model, AttentionNetwork | AveragedRules)
        takes_codes = (
            getattr(model, "n_features_in_", None) == len(ENCODED)
            if self._names is None
            else tuple(self._names) == ENCODED
        )
        self._encoder = BridgeEncoder().fit(inventory) if takes_codes else None

    def __call__(self, inventory: Inventory, table: Callable[[], pd.DataFrame]) -> Floats:
        """Shape (bridges, 5). The table is only built for a model that needs one."""
        if self._is_ours:
            learnt = self.model.predict_proba(inventory)
        elif self._encoder:
            codes = self._encoder.encode(inventory)
            learnt = self._ask(codes if self._names is None else pd.DataFrame(codes, None, ENCODED))
        elif self._names is None:
            learnt = self._ask(table())
        else:
            # A ColumnTransformer does without the columns that it drops, such as the classes.
            features = renamed_to(table(), self._names).filter(items=self._names)
            if features.empty:
                raise InputError(
                    f"The model was fitted on {listing(self._names)}, and the table of bridges has "
                    "no such column. Fit it on a table like this one."
                )
            learnt = self._ask(features)
        probabilities = np.zeros((len(inventory), len(CLASSES)))
        for position, column in zip(self._positions, learnt.T, strict=True):
            probabilities[:, position] += column
        return probabilities

    def _ask(self, features: Any) -> Floats:
        try:
            learnt = np.asarray(self.model.predict_proba(features), float)
        except RisknbError:
            raise
        except (ValueError, TypeError, KeyError, NotFittedError) as error:
            raise InputError(
                f"The model cannot read these bridges: {error}. Fit it on a table like this one, "
                "as in make_pipeline(BridgeEncoder(), classifier)."
            ) from error
        if not ((learnt >= 0).all() and np.abs(learnt.sum(axis=1) - 1).max() < 1e-4):
            raise InputError("The model's probabilities do not sum to 1. Check how it was fitted.")
        return learnt


def class_codes(labels: Any, name: str) -> Integers:
    """0 to 4 for each label, in any spelling of the classes."""
    codes, states = pd.factorize(np.asarray(labels, object), use_na_sentinel=False)
    options = [None if pd.isna(state) else CLASS.option_of(state) for state in states]
    if wrong := [s for s, o in zip(states, options, strict=True) if o in {None, CLASS.unknown}]:
        raise InputError(f"{name} include {listing(wrong)}. They must be among {listing(CLASSES)}.")
    return np.array(options, np.intp)[codes]


def class_probabilities(model: Any, bridges: Any) -> pd.DataFrame:
    """A fitted classifier's probabilities: a row a bridge, and a column a class, Low to High."""
    table = as_bridges(bridges)
    inventory = Inventory.of(table)
    probabilities = Predictor(model, inventory)(inventory, lambda: table)
    return pd.DataFrame(probabilities, table.index, list(CLASSES))


def same_model(first: Any, second: Any) -> bool:
    """Whether two models have the same type, options and fitted values.

    risknb's are compared as they would be saved, and others by `joblib.hash`.
    """
    if first is second or type(first) is not type(second):
        return first is second
    try:
        return bool(encode(first) == encode(second))
    except InputError:
        return _hash(first) == _hash(second)


def _hash(model: Any) -> object:
    try:
        return joblib.hash(model)
    except Exception:  # noqa: BLE001  A model may hold anything, such as a lambda.
        return id(model)


def feature_importance(
    model: Any, features: Any, y: Any, *, repeats: int = 10, random_state: RandomState = 0
) -> pd.DataFrame:
    """The accuracy that a fitted model loses when a column is shuffled. Use held-out rows.

    A row a column that the model reads, most important first: `label`, `importance`, and its
    standard deviation over the repeats, `spread`. Columns that stand in for each other, such as
    length and spans, share their importance.
    """
    table = as_table(features, "table of features")
    repeats = as_whole(repeats, "repeats", 1)
    codes, classes = as_labels(y, len(table))
    if not hasattr(model, "classes_"):
        raise InputError(f"This {type(model).__name__} is not a fitted classifier. Call fit first.")
    if not set(classes.tolist()) & set(model.classes_.tolist()):
        raise InputError(
            f"y has {listing(classes)}, but the model predicts {listing(model.classes_)}. "
            "Give the labels that it was fitted on."
        )
    if hasattr(model, "feature_names_in_"):
        table = renamed_to(table, model.feature_names_in_)
        require_columns(table, model.feature_names_in_)
        table = table[list(model.feature_names_in_)]
    elif not hasattr(model, "n_features_in_"):
        table = table[[name for name in table if feature_of(name) not in {None, DEFECT}]]
    is_ours = isinstance(model, AttentionNetwork | AveragedRules)
    model.predict(table)  # Any warning about the table comes once, here.

    def score(model: Any, shuffled: pd.DataFrame, truth: Any) -> float:
        given = Inventory.of(shuffled).quiet() if is_ours else shuffled
        return float(np.mean(model.predict(given) == truth))

    seed = seed_from(random_state) % 2**32
    losses = permutation_importance(
        model, table, classes[codes], scoring=score, n_repeats=repeats, random_state=seed
    )
    found = pd.DataFrame(
        {
            "label": [_label_of(name) for name in table.columns],
            "importance": losses.importances_mean,
            "spread": losses.importances_std,
        },
        table.columns.rename("feature"),
    )
    return found.sort_values("importance", ascending=False, kind="stable")


def _label_of(column: Hashable) -> str:
    feature = feature_of(column)
    return VARIABLES[feature].label if feature else str(column)
