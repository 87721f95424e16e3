"""The chain of conditionals, as a `JointModel`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from synthwidget.density.chain.conditioning import fit_conditioned
from synthwidget.density.chain.factorisation import fit_chain
from synthwidget.density.chain.imputation import impute_sequentially
from synthwidget.density.chain.ordering import by_centrality, choose_order
from synthwidget.density.chain.settings import SHARP, SMOOTHER, Settings
from synthwidget.density.data.training import TrainingSet
from synthwidget.density.data.values import ValueSet
from synthwidget.density.estimator import JointModel, Sampler, Step, no_step


@dataclass(eq=False)
class SequentialModel(JointModel):
    """Sequential synthesis with a classifier of states for each column. With no `order`, `fit` chooses one."""

    settings: Settings
    order: Sequence[int] | None = None

    def fit(self, training: TrainingSet, random: np.random.Generator, step: Step = no_step) -> Self:
        if self.order is None:
            own = training.columns - training.indicators
            choose = choose_order if self.settings.thorough else by_centrality
            # Indicators come last, so that leaving them out marginalises them.
            self.order = [*choose(training, own), *range(own, training.columns)]
        self._chain = fit_chain(training, self.order, self.settings, random, step)
        return self

    def sample(self, rows: int, random: np.random.Generator, step: Step = no_step) -> np.ndarray:
        values = np.full((self._chain.training.columns, rows), np.nan)
        self._chain.complete(values, 0, random, step)
        return values

    def score_samples(self, values: np.ndarray) -> np.ndarray:
        return self._chain.score_samples(values)

    def condition(self, allowed: Mapping[int, ValueSet], random: np.random.Generator, step: Step = no_step) -> Sampler:
        return fit_conditioned(self._chain, allowed, random, step)

    def impute(self, values: np.ndarray, random: np.random.Generator, step: Step = no_step) -> np.ndarray:
        return impute_sequentially(self._chain, values, random, step)

    def clone(self) -> JointModel:
        return SequentialModel(self.settings, self.order)

    def sharper(self) -> JointModel:
        return SequentialModel(SHARP, self.order)

    def smoother(self) -> Sequence[JointModel]:
        return [SequentialModel(settings, self.order) for settings in SMOOTHER]
