"""What a column of many labels says about another, which a few dozen codes and bins are too coarse to show."""

from dataclasses import dataclass, field

import numpy as np

from synthwidget.density.chain.offsets import Offset
from synthwidget.density.data.binning import CODES
from synthwidget.density.data.training import TrainingSet, standard_ranks

# From this intraclass correlation up, a number may be measured from its label's centre, as a place is from its town.
_CONCENTRATED = 0.9
# A label's mean is used if this share of its variance is signal, by the Spearman-Brown formula. Otherwise it would
# mostly tell of the label's own few rows.
_RELIABLE = 0.7
# From this correlation up, labels that lack codes are drawn before a column, which could not tell them apart.
_LEADING = 0.2
# Each is one more predictor.
_MOST_MEANS = 3


@dataclass(frozen=True, eq=False)
class LabelMeans:
    """Target encoding: a number for each of some `labels` of a `column`. Any other gets NaN."""

    column: int
    labels: np.ndarray
    means: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.labels, values[self.column])
        return np.where(
            np.append(self.labels, np.nan)[places] == values[self.column], np.append(self.means, 0)[places], np.nan
        )


@dataclass(frozen=True, eq=False)
class Centres(Offset):
    """The offset of a number that lies near a centre for each label. A label that has none gets the `constant`."""

    medians: LabelMeans = field(kw_only=True)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.nan_to_num(self.medians(values), nan=self.constant)

    def known(self, values: np.ndarray) -> np.ndarray:
        return ~np.isnan(self.medians(values))


def leading_labels(training: TrainingSet, target: int) -> list[int]:
    """The columns of labels that should be drawn before this one."""
    marginal, related = training.marginals[target], training.intraclass[:, target]
    return [
        column
        for column in np.flatnonzero(related >= _LEADING).tolist()
        if (marginal.quantitative and related[column] >= _CONCENTRATED)
        or len(training.marginals[column].distinct) > max(CODES - 2, len(marginal.distinct) * marginal.categorical)
    ]


def centres(training: TrainingSet, target: int, given: list[int]) -> list[Centres]:
    """Those of the labels that hold the number most tightly, if any do."""
    marginal, related = training.marginals[target], training.intraclass[given, target]
    if not marginal.quantitative or related.max(initial=0) < _CONCENTRATED:
        return []
    column = given[related.argmax()]
    labels, own = training.values[[column, target]][:, ~np.isnan(training.values[[column, target]]).any(axis=0)]
    own = own[np.lexsort((own, labels))]
    distinct, counts = np.unique(labels, return_counts=True)
    starts = np.cumsum(counts) - counts
    # Halfway between the two rows around the middle, so that no centre is one row's own value.
    low, high = own[starts + (counts // 2 - 1).clip(min=0)], own[starts + np.minimum((counts + 1) // 2, counts - 1)]
    medians = low / 2 + high / 2
    found = LabelMeans(column, distinct[counts > 1], medians[counts > 1])
    return [Centres((column,), constant=marginal.median, medians=found)]


def label_means(training: TrainingSet, target: int, given: list[int]) -> list[LabelMeans]:
    """The target's mean rank for each label, in the columns that have more labels than codes and bear on it."""
    related = training.intraclass[:, target]
    many = [column for column in given if related[column] and len(training.marginals[column].distinct) > CODES - 2]
    found = []
    for column in sorted(many, key=lambda column: -related[column])[:_MOST_MEANS]:
        labels, places, counts = np.unique(training.values[column], return_inverse=True, return_counts=True)
        means = np.bincount(places, standard_ranks(training.values[target])) / counts
        kept = (counts * related[column] / (1 + (counts - 1) * related[column]) >= _RELIABLE) & (counts > 1)
        found.append(LabelMeans(column, labels[kept], means[kept]))
    return found
