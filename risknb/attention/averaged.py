"""The rules, averaged over a learned defect level."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, clone

from risknb.attention.classes import ANY, CLASSES, SETTLED, restricted
from risknb.attention.encoding import BridgeEncoder
from risknb.attention.inventory import Inventory
from risknb.attention.regression import SoftmaxRegression
from risknb.attention.rules import DEFECT, Rules, as_rules
from risknb.core.columns import Floats
from risknb.core.errors import InputError
from risknb.io.estimators import SaveableEstimator

_SORTED = np.argsort(CLASSES)


class AveragedRules(ClassifierMixin, SaveableEstimator):  # type: ignore[misc]
    """P(class | x) = Σ P(level | x) [rules(x, level) = class], over the five defect levels.

    The rules are known, so only the defect level, which an inventory lacks, is learnt. It is read
    from the column `defect_level` in `fit`, and never afterwards. Where the rules leave a set of
    classes, they share a level's probability as they did among the fitted bridges of that level.

    Parameters
    ----------
    defect_model
        Any classifier with `predict_proba`. It gets the codes of `BridgeEncoder`. The default is a
        calibrated softmax regression, which needs no torch.
    rules
        By default, those after the guidelines.

    Examples
    --------
    >>> from risknb.attention import class_probabilities
    >>> from risknb.datasets import inspected_bridges
    >>> model = AveragedRules().fit(inspected_bridges(300))
    >>> list(class_probabilities(model, inspected_bridges(5, random_state=1)))
    ['Low', 'Medium-Low', 'Medium', 'Medium-High', 'High']
    """

    saved_as = "averaged rules"

    def __init__(self, defect_model: Any = None, *, rules: Rules | None = None) -> None:
        self.defect_model = defect_model
        self.rules = rules

    def fit(self, bridges: Any, y: Any = None) -> Self:
        """Learn from the bridges that have a defect level. The classes, `y`, are not needed."""
        inventory, rules = Inventory.of(bridges), as_rules(self.rules)
        model = SoftmaxRegression() if self.defect_model is None else self.defect_model
        if not hasattr(model, "predict_proba"):
            raise InputError(
                f"defect_model is a {type(model).__name__}. Give a classifier with predict_proba."
            )
        inputs = rules.read(inventory)
        is_inspected = inputs[DEFECT] < len(CLASSES)
        if not is_inspected.any():
            raise InputError(f"No bridge has a {DEFECT!r}, which is what this model learns.")
        levels = inputs[DEFECT][is_inspected]
        encoder = BridgeEncoder().fit(inventory)
        # The rules have checked the spelling, and may know schemes that the encoder does not.
        codes = encoder.encode(inventory, checks_spelling=False)
        self.defect_model_ = clone(model).fit(codes[is_inspected], levels)
        classes = SETTLED[rules.follow(inputs)["attention"][is_inspected]]
        counts = np.zeros((len(CLASSES), len(CLASSES)))
        np.add.at(counts, (levels[classes >= 0], classes[classes >= 0]), 1)
        self.encoder_, self.class_counts_ = encoder, counts
        self.level_counts_ = np.bincount(levels, minlength=len(CLASSES))
        self.classes_: NDArray[Any] = np.array(CLASSES, object)[_SORTED]
        return self

    def defect_probabilities(self, bridges: Any) -> Floats:
        """P(defect level | x), from Low to High. A level that was never seen counts as one row."""
        self._require_fitted()
        codes = self.encoder_.encode(Inventory.of(bridges), checks_spelling=False)
        chances = np.ones((len(codes), len(CLASSES)))
        learnt = self.defect_model_.predict_proba(codes)
        chances[:, self.defect_model_.classes_] = learnt * self.level_counts_.sum()
        chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def joint_probabilities(self, bridges: Any) -> Floats:
        """P(defect level, class | x), shape (bridges, 5, 5), both from Low to High."""
        inventory, rules = Inventory.of(bridges), as_rules(self.rules)
        levels = self.defect_probabilities(inventory)
        outcomes = rules.by_defect_level(rules.read(inventory))
        sets = np.arange(ANY + 1, dtype=np.uint8).clip(min=1)
        shares = restricted(self.class_counts_[:, np.newaxis] + 1, sets)
        joint: Floats = shares[np.arange(len(CLASSES)), outcomes.T]
        joint *= levels[..., np.newaxis]
        return joint

    def predict_proba(self, bridges: Any) -> Floats:
        """P(class | x), with a column for each of `classes_`, which are in alphabetical order."""
        total: Floats = np.sum(self.joint_probabilities(bridges), axis=1)[:, _SORTED]
        return np.minimum(total, 1, out=total)

    def predict(self, bridges: Any) -> NDArray[Any]:
        """Each bridge's most probable class."""
        best = self.predict_proba(bridges).argmax(axis=1)
        classes: NDArray[Any] = self.classes_[best]
        return classes
