"""The interface of a joint model. The Synthesizer and the likelihood metric use nothing else of one.

Values are matrices of columns by rows, with labels by number and NaN for missing. All randomness comes from the
generator passed in, and no method changes the arrays that it is given.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np

from synthwidget.density.data.training import TrainingSet
from synthwidget.density.data.values import ValueSet

# Called once for each column's worth of work, perhaps from several threads.
Step = Callable[[], None]


def no_step() -> None:
    """Report no progress."""


class IncompatibleConditions(Exception):
    """The condition on `column` has no probability together with those on the columns `given`."""

    def __init__(self, column: int, given: Sequence[int]) -> None:
        super().__init__(column, given)
        self.column, self.given = column, given


class Sampler(ABC):
    """A distribution that rows can be drawn from."""

    @abstractmethod
    def sample(self, rows: int, random: np.random.Generator, step: Step = no_step) -> np.ndarray:
        """New rows, with every column of the training set."""


class JointModel(Sampler):
    """A density estimator with scikit-learn's verbs, which can also condition and impute."""

    @abstractmethod
    def fit(self, training: TrainingSet, random: np.random.Generator, step: Step = no_step) -> Self:
        """Learn from the rows, in place."""

    @abstractmethod
    def score_samples(self, values: np.ndarray) -> np.ndarray:
        """Each row's log probability, which is finite. Unrounded columns count by their density.

        `values` may lack the training set's indicator columns, which are then marginalised out.
        """

    @abstractmethod
    def condition(self, allowed: Mapping[int, ValueSet], random: np.random.Generator, step: Step = no_step) -> Sampler:
        """The distribution given that some columns each lie in a set, to be asked for one row or more.

        Raises `IncompatibleConditions` if the sets cannot be met together.
        """

    @abstractmethod
    def impute(self, values: np.ndarray, random: np.random.Generator, step: Step = no_step) -> np.ndarray:
        """A copy with each missing cell drawn given the rest of its row. `values` may lack the indicator columns."""

    @abstractmethod
    def clone(self) -> "JointModel":
        """An unfitted model for other rows of the same columns, with the settings and structure of this one."""

    def sharper(self) -> "JointModel | None":
        """An unfitted model that would follow the training rows more closely than this fitted one, if there is any."""
        return None

    def smoother(self) -> "Sequence[JointModel]":
        """Unfitted models that would keep ever further from the training rows than this fitted one."""
        return ()
