"""What one column's model is given: other columns, and numbers that are derived from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.density.data.binning import CODES, Binner, quantile_binner
from synthwidget.density.data.marginal import Marginal
from synthwidget.density.data.training import TrainingSet

# Of each kind. Each takes as much time as a column does.
_MOST_DERIVED = 10

# A number for each row, from the values of all columns.
Derived = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Contrast:
    """How far one number is above another, for their size. Trees would need a split for each size to see that."""

    first: int
    second: int

    def __call__(self, values: np.ndarray) -> np.ndarray:
        first, second = values[self.first] / 2, values[self.second] / 2
        return (first - second) / (np.abs(first) + np.abs(second) + 1e-300)


@dataclass(frozen=True, eq=False)
class Heaped:
    """How many rows carry a number, if it is a spike. Those who give one round sum tend to give others."""

    column: int
    marginal: Marginal

    def __call__(self, values: np.ndarray) -> np.ndarray:
        spikes, units = self.marginal.spikes, self.marginal.grid.to_units(values[self.column])
        places = np.searchsorted(spikes, units).clip(max=len(spikes) - 1)
        counts = self.marginal.counts[np.searchsorted(self.marginal.distinct, spikes)]
        return np.log(counts)[places] * (spikes[places] == units)


def derived_from(training: TrainingSet, columns: list[int]) -> list[Derived]:
    """What the codes of some columns hide, for the first of them that have any."""
    pairs = [pair for pair in training.close_pairs if set(pair) <= set(columns)]
    pairs.sort(key=lambda pair: min(map(columns.index, pair)))
    heaped = [column for column in columns if training.marginals[column].heaped]
    return [
        *(Contrast(*pair) for pair in pairs[:_MOST_DERIVED]),
        *(Heaped(column, training.marginals[column]) for column in heaped[:_MOST_DERIVED]),
    ]


@dataclass(frozen=True, eq=False)
class Predictors:
    """Some `columns`, and then numbers that are `derived` from the values, each with its binner."""

    columns: list[int]
    derived: list[tuple[Derived, Binner]]
    unordered: np.ndarray

    @classmethod
    def of(cls, training: TrainingSet, columns: list[int], functions: Sequence[Derived]) -> "Predictors":
        derived = [(function, quantile_binner(function(training.values))) for function in functions]
        unordered = [training.marginals[column].binner.unordered for column in columns] + [False] * len(derived)
        return cls(columns, derived, np.array(unordered, dtype=bool))

    def __call__(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Predictors x rows, from the values and codes of all columns."""
        derived = [binner(function(values)) for function, binner in self.derived]
        return np.ascontiguousarray(np.vstack([codes[self.columns], *derived]))

    def levels(self, values: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """Predictors x codes: the mean of the numbers that have each code. Missing and labels have none."""
        numbers = [*(values[column] for column in self.columns), *(function(values) for function, _ in self.derived)]
        levels = np.full((len(inputs), CODES), np.nan)
        for place in np.flatnonzero(~self.unordered):
            counts = np.bincount(inputs[place], minlength=CODES)
            means = np.bincount(inputs[place], numbers[place] / counts[inputs[place]], CODES)
            if len(used := np.flatnonzero(counts[1:]) + 1):
                levels[place, 1:] = np.interp(np.arange(1, CODES), used, means[used])
        return levels
