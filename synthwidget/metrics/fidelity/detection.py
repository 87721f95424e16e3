"""Detection: a classifier two-sample test, in which boosted trees try to tell the two tables apart."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.findings import Evidence, Finding, fixed_by, sentence, thresholds
from synthwidget.findings.phrases import listing
from synthwidget.metrics.features import detailed_features
from synthwidget.metrics.metric import Check, Metric, Score
from synthwidget.stats import budget
from synthwidget.stats.budget import Outcome
from synthwidget.stats.result import Result, sampled, too_few
from synthwidget.stats.scores import auc, auc_error, auc_p_value, auc_variance, aucs
from synthwidget.stats.units import Units
from synthwidget.tables import Chunk, Table
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.threads import one_core

# The rows taken from each table, and the cells from both, which keep this under a second.
_ROWS = 25_000
_CELLS = 1_500_000
# More rows of the larger table than this many times the smaller's add time, but hardly any power.
_IMBALANCE = 3
_FOLDS = 3
# With this many rows, one fold gives a steady figure.
_ONE_FOLD_ROWS = 6000
# Permutation importance only has to rank the columns, so it is kept small.
_PERMUTED_COLUMNS = 40
_PERMUTED_ROWS = 1200
# A finding names the first few columns that have at least this share of the highest importance.
_NAMED, _NAMED_SHARE = 3, 0.25


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Detection(Result):
    """The AUC, on unseen rows, of a model that tries to tell synthetic rows from real ones.

    Attributes
    ----------
    auc, expected, error : float
        0.5 is a coin toss and 1 is always right. `error` is the standard error under the null.
    importance : Series
        How far the AUC falls when each column is shuffled, largest first.
    """

    auc: float = np.nan
    expected: float = 0.5
    error: float = np.nan
    importance: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))

    @property
    def outcome(self) -> Outcome:
        """Whether the AUC is above one half by more than chance."""
        return budget.DETECTION.outcome(auc_p_value(self.auc, self.error))

    def summary(self) -> str:
        return f"AUC {self.auc:.3f}; an honest sample would score 0.5 ± {2 * self.error:.3f}"


def detection(original: Table, synthetic: Table, seed: int) -> Detection:
    # A keyless row may belong to an entity that the model has learned, along with that entity's table.
    if min(original.keyless_length, synthetic.keyless_length) > 1:
        original, synthetic = original.keyed, synthetic.keyed
    if reason := too_few(original.units, synthetic.units, FEWEST_ROWS, original.schema.unit_noun):
        return Detection(reason=reason)
    schema = original.schema
    size = min(_ROWS, _IMBALANCE * min(original.rows, synthetic.rows), _CELLS // len(schema.columns) // 2)
    samples = original.sample(size), synthetic.sample(size)
    both, units = Chunk.concatenate(samples), Units.of_tables([sample.units for sample in samples])
    features, categorical, sources = detailed_features(both, schema)
    labels = np.arange(len(both)) >= len(samples[0])
    random = np.random.default_rng([seed, 11])
    folds = units.folds(_FOLDS, both.hashes(), random)
    tests = [test for k in range(_FOLDS) if _has_both(labels[test := folds == k]) and _has_both(labels[~test])]
    tests = tests[:1] if len(both) >= _ONE_FOLD_ROWS else tests
    if not tests:
        return Detection(reason="There are too few different rows to train a detector and test it.")

    with one_core():
        models = [fit_detector(features[~test], labels[~test], seed, categorical) for test in tests]
        scored = [(test, model.decision_function(features[test])) for model, test in zip(models, tests, strict=True)]
        drops = permutation_importance(models[0], features[tests[0]], labels[tests[0]], random)
    drops = np.bincount(sources, drops)
    importance = pd.Series(drops, index=pd.Index(schema.names, tupleize_cols=False), name="importance")
    return Detection(
        auc=float(np.mean([auc(labels[test], scores) for test, scores in scored])),
        error=auc_error([auc_variance(labels[test], scores, Units(units.keys[test])) for test, scores in scored]),
        importance=importance.sort_values(ascending=False, kind="stable"),
        note=sampled((len(samples[0]), len(samples[1])), (original.rows, synthetic.rows)),
    )


def _has_both(labels: np.ndarray) -> bool:
    return bool(labels.any() and not labels.all())


def fit_detector(features: np.ndarray, labels: np.ndarray, seed: int, categorical: np.ndarray | None = None) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    # The model grows with the rows: a small table cannot support many trees, and a large one needs them.
    rows = len(features)
    model = HistGradientBoostingClassifier(
        max_iter=int(np.clip(rows // 100, 20, 80)),
        learning_rate=0.15,
        max_leaf_nodes=31 if rows > 1000 else 8,
        min_samples_leaf=int(np.clip(rows // 20, 3, 20)),
        l2_regularization=3,
        categorical_features=categorical,
        early_stopping=False,
        random_state=seed % 2**32,
    )
    return model.fit(features, labels)


def permutation_importance(
    model: Any, features: np.ndarray, labels: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The fall in AUC with each column shuffled. A wide table is first narrowed down by shuffling groups."""
    shown = random.permutation(len(features))[:_PERMUTED_ROWS]
    features, labels = features[shown], labels[shown]
    shuffled, width = features[random.permutation(len(features))], features.shape[1]

    def drops(groups: Sequence[Any]) -> np.ndarray:
        """All are predicted in one call, with the rows as they are first."""
        mixed = np.tile(features, (len(groups) + 1, 1, 1))
        for copy, columns in zip(mixed[1:], groups, strict=True):
            copy[:, columns] = shuffled[:, columns]
        areas = aucs(labels, model.decision_function(mixed.reshape(-1, width)).reshape(len(mixed), -1))
        return np.maximum(areas[0] - areas[1:], 0.0)

    def in_batches(groups: Sequence[Any]) -> np.ndarray:
        step = _CELLS // features.size + 1
        return np.concatenate([drops(groups[start : start + step]) for start in range(0, len(groups), step)])

    suspects = np.arange(width)
    if width > 3 * _PERMUTED_COLUMNS:
        groups = np.array_split(suspects, _PERMUTED_COLUMNS)
        order = np.argsort(-in_batches(groups), kind="stable")
        suspects = np.concatenate([groups[i] for i in order])[: 2 * _PERMUTED_COLUMNS]
    importance = np.zeros(width)
    importance[suspects] = in_batches(suspects.tolist())
    return importance


def leading_columns(importance: np.ndarray) -> np.ndarray:
    """The positions of the few columns that a detector mostly goes by."""
    order = np.argsort(-importance, kind="stable")[:_NAMED]
    return order[importance[order] > _NAMED_SHARE * importance.max()]


@fixed_by("No one column or pair accounts for it. Fit the generator more closely, or try another.")
@dataclass(frozen=True)
class Detectable(Evidence):
    kind, fallback = "detectable", True
    auc: float
    columns: tuple[Hashable, ...]


@sentence.register
def _detectable(fault: Detectable, rows: str) -> str:
    columns = f", mostly by {listing(fault.columns)}" if fault.columns else ""
    return f"A model tells synthetic {rows} from real ones with AUC {fault.auc:.2f}, where a coin gets 0.50{columns}."


def _findings(result: Detection) -> list[Finding]:
    if not result.outcome.rejected:
        return []
    importance = result.importance
    columns = tuple(importance.index[leading_columns(importance.to_numpy())].tolist())
    effect, z = thresholds.AUC(result.auc - 2 * result.error), (result.auc - result.expected) / result.error
    return [Finding(Detectable(result.auc, columns), columns, result.outcome, effect, z**2)]


def _remark(result: Detection) -> str:
    columns = result.importance[result.importance > 0].index[: _NAMED * result.outcome.rejected]
    return f"It goes mostly by {', '.join(map(str, columns))}." if len(columns) else ""


METRIC = Metric(
    name="detection",
    summary="How well a model tells the tables apart.",
    result=Detection,
    compute=detection,
    inputs=("seed",),
    cost=0.3,
    shared=("auc", "expected", "error", "importance"),
    scores=(
        Score(
            "Detection AUC",
            lambda result: result.auc,
            lambda result: result.expected,
            "How well a model tells the tables apart. 0.5 is a coin toss, 1 is always right.",
            scale=(0.4, 1),
            remark=_remark,
            printed=True,
            leaderboard="detection_auc",
        ),
    ),
    # It is a safety net, so a table that it cannot judge is left to the other tests.
    check=Check("fidelity", _findings, unassessed=lambda _: None),
)
