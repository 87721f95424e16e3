"""The visit sequence: the order in which columns are drawn."""

import numpy as np

from synthwidget.density.chain.labels import leading_labels
from synthwidget.density.data.training import ASSOCIATION_LEVELS, TrainingSet

# Centrality sums only the strongest associations, or in a wide table the noise of the rest would swamp them.
_RELATIVES = 20
# Four standard deviations of the association of two unrelated columns that use all their levels.
_CLEAR = 4 * np.sqrt(2) * (ASSOCIATION_LEVELS - 1)


def by_centrality(training: TrainingSet, columns: int) -> list[int]:
    """The first so many columns, those most associated with the others first.

    Each later column then has a few strong predictors. The other way round, a central column would have to be pieced
    together from many weak ones, which trees do badly.
    """
    strongest = np.sort(training.association[:columns, :columns], axis=1)[:, -_RELATIVES:]
    # Chi-square grows with the levels, which would put a species after the measurements it explains.
    levels = np.array(
        [np.clip(len(marginal.distinct), 2, ASSOCIATION_LEVELS) for marginal in training.marginals[:columns]]
    )
    order = np.argsort(-strongest.sum(axis=1) / np.sqrt(levels - 1), kind="stable").tolist()
    parts = {cycle.column for cycle in training.cycles}
    return [column for column in order if column not in parts]


def choose_order(training: TrainingSet, columns: int) -> list[int]:
    """By centrality, but what a column follows from comes forward, so that later columns still see both."""
    order: dict[int, None] = {}
    seen = set()

    def place(column: int) -> None:
        if column not in seen:
            seen.add(column)
            for source in _sources(training, column):
                place(source)
            order[column] = None

    for column in by_centrality(training, columns):
        place(column)
    return list(order)


def _sources(training: TrainingSet, column: int) -> list[int]:
    """The columns that a rule derives it from, the finest last to take up the slack, and dates that it cycles with."""
    terms = [j for rule in training.rules if rule.derives == column for j in rule.sources]
    related = training.association[column]
    dates = [each.source for each in training.cycles if related[each.column] > related[each.source] + _CLEAR]
    return [
        *leading_labels(training, column),
        *dates,
        *sorted(terms, key=lambda j: len(training.marginals[j].distinct)),
    ]
