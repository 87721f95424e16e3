"""From the conditions of a `where` to the sets of values that the model is conditioned on."""

from collections.abc import Mapping, Sequence

import numpy as np

from synthwidget.density.data.marginal import Marginal
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.data.values import ValueSet
from synthwidget.density.estimator import IncompatibleConditions, JointModel, Sampler, Step
from synthwidget.errors import InputError
from synthwidget.rules import Rule
from synthwidget.synthesis.histories.model import HistoryModel
from synthwidget.synthesis.rare import RareLabels
from synthwidget.tables import Column, Schema
from synthwidget.tables.where import Condition


def conditioned_on(
    conditions: Sequence[Condition],
    model: JointModel | HistoryModel,
    training: TrainingSet,
    schema: Schema,
    rare: Mapping[int, RareLabels],
    random: np.random.Generator,
    step: Step,
) -> Sampler:
    """The model under some conditions, or an `InputError` that says why no row can meet them."""
    allowed = {
        each.position: _allowed_by(
            each, schema.columns[each.position], training.marginals[each.position], rare.get(each.position)
        )
        for each in conditions
    }
    for column, each in allowed.items():
        if not len(each.low) and not each.contains(training.values[column]).any():
            raise InputError(
                f"No row can meet the condition on {schema.names[column]!r}: the original holds "
                "nothing like it. Choose a label that it has, or values within its range."
            )
    try:
        return model.condition(allowed, random, step)
    except IncompatibleConditions as error:
        others = ", ".join(repr(schema.names[other]) for other in error.given)
        raise InputError(
            f"No row can meet the condition on {schema.names[error.column]!r} together with {others}: nothing "
            "in the original comes near that combination. Widen or drop one of them."
        ) from None


def with_named_labels(
    values: np.ndarray,
    conditions: Sequence[Condition],
    rare: Mapping[int, RareLabels],
    rules: Sequence[Rule],
    random: np.random.Generator,
) -> np.ndarray:
    """Rows that were drawn under some conditions, with the rare labels that those name, and what follows from them."""
    for each in (each for each in conditions if each.position in rare):
        values = np.delete(values, rare[each.position].resolve(values[each.position], each, random), axis=1)
        free = {rule.derives for rule in rules} - {other.position for other in conditions}
        for rule in (rule for rule in rules if each.position in rule.sources and rule.derives in free):
            derived = rule.derive(values)
            np.copyto(values[rule.derives], derived, where=~np.isnan(derived + values[rule.derives]))
    return values


def _allowed_by(condition: Condition, column: Column, marginal: Marginal, rare: RareLabels | None) -> ValueSet:
    """The values that meet a condition and that the model can give."""
    missing = condition.missing or (column.has_missing and len(column.levels) - 1 in condition.levels)
    if marginal.categorical:
        labels = marginal.distinct.astype(np.int32)
        chosen = condition.mask(labels, column.codes(labels))
        if rare:
            chosen[labels == rare.merged] = len(rare.meeting(condition)) > 0
        return ValueSet(marginal.distinct[chosen], marginal.distinct[chosen], missing)
    edges = np.concatenate([[-np.inf], column.cuts, [np.inf]])
    bins = [(edges[i], np.nextafter(edges[i + 1], -np.inf)) for i in condition.levels if i < len(edges) - 1]
    merged: list[list[float]] = []
    for low, high in sorted([*condition.ranges, *bins]) if len(marginal.distinct) else []:
        low, high = _reachable(low, high, column, marginal)
        if low > high:
            continue
        if merged and low <= merged[-1][1]:
            merged[-1][1] = max(high, merged[-1][1])
        else:
            merged.append([low, high])
    lows, highs = np.array(merged).reshape(-1, 2).T
    return ValueSet(lows, highs, missing)


def _reachable(low: float, high: float, column: Column, marginal: Marginal) -> tuple[float, float]:
    """The part of a range that the real values span, kept within the limits of unconditional draws if it can be."""
    if column.step >= 1:
        low, high = np.ceil(low), np.floor(high)
    bottom, top = marginal.grid.to_values(np.array([marginal.low, marginal.high]))
    if low > top or high < bottom:
        bottom, top = column.low, column.high
    return max(low, bottom), min(high, top)
