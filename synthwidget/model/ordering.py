"""The order in which columns are drawn."""

import numpy as np

from synthwidget.model.relations import find_relations
from synthwidget.model.training import Training

_ALIKE = 1.25
_CANDIDATE_TERMS = 40
_CHECKED_ROWS = 1000
# The share of rows in which a sum or product must hold for its column to count as worked out from others.
_EXACT = 0.95


def fewest_values_first(training: Training, columns: int) -> list[int]:
    """Labels and codes go first, as trees split on them cleanly."""
    return np.argsort(_ranks(training, columns), kind="stable").tolist()


def _ranks(training: Training, columns: int) -> np.ndarray:
    """Ranks by the number of distinct values. Columns with about as many tie, so a series keeps its own order."""
    sizes = np.array([len(axis.distinct) for axis in training.axes[:columns]])
    steps = np.unique(sizes)
    return np.searchsorted(steps[1:][steps[1:] > _ALIKE * steps[:-1]], sizes, "right")


def choose_order(training: Training, columns: int) -> list[int]:
    """An order for the first so many columns, with each total after its terms."""
    order = fewest_values_first(training, columns)
    most_first = np.argsort(-_ranks(training, columns), kind="stable").tolist()
    measured = [column for column in most_first if training.axes[column].measured]
    if _quantities_lead(training, measured, order):
        order = most_first
    numbers = [column for column in order if not training.axes[column].categorical]
    for column in measured:
        if terms := _terms(training, column, numbers):
            numbers.remove(column)
            order.insert(max(map(order.index, [column, *terms])), order.pop(order.index(column)))
    return order


def _quantities_lead(training: Training, measured: list[int], columns: list[int]) -> bool:
    """Whether there are several finely measured columns that depend mostly on each other.

    Drawn late, they would get trees whose depth the codes before them have used up.
    """
    fine = [column for column in measured if training.axes[column].fine]
    among = sum(training.closest(column, columns)[0] in fine for column in fine) if len(fine) > 2 else 0
    return among > 2 and 2 * among > len(fine)


def _terms(training: Training, target: int, numbers: list[int]) -> tuple[int, ...]:
    """The columns of which this one is the sum or the product, if it is."""
    axis, values = training.axes[target], training.values[:, :_CHECKED_ROWS]
    values = values[:, ~np.isnan(values[target])]
    others = training.closest(target, numbers)[:_CANDIDATE_TERMS]
    for twin in find_relations(values, target, others, training.axes, thorough=True).twins[:1]:
        share = twin.matches(values, axis.grid.to_units(values[target]), axis).mean()
        if len(twin.columns) > 1 and min(twin.weights) > 0 and share >= _EXACT:
            return twin.columns
    return ()
