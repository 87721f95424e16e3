"""The joint distribution as a chain of columns, each modelled on those before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.synthesis.allowed import anything
from synthwidget.synthesis.conditional import QUICK, Conditional, Effort, fit_conditional
from synthwidget.synthesis.training import Training, encode
from synthwidget.threads import in_threads

Step = Callable[[], None]

_MANY_VALUES = 250
_TRIAL_CELLS = 100_000
_THREADED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Chain:
    training: Training
    links: tuple[Conditional, ...]

    def complete(self, values: np.ndarray, start: int, random: np.random.Generator, step: Step) -> None:
        """Draw the columns from link `start` on, in place."""
        axes = self.training.axes
        codes = encode(values, axes)
        for link in self.links[start:]:
            axis = axes[link.target]
            values[link.target] = link.draw(values, codes, anything(axis), random)
            codes[link.target] = axis.coder(values[link.target])
            step()

    def log_probability(self, values: np.ndarray) -> np.ndarray:
        """The joint log probability of the columns given, which must be the first ones in the chain."""
        codes = encode(values, self.training.axes[: len(values)])
        return np.sum([link.log_probability(values, codes) for link in self.links[: len(values)]], axis=0)


def fit_chain(
    training: Training,
    order: Sequence[int],
    effort: Effort,
    random: np.random.Generator,
    step: Step = lambda: None,
) -> Chain:
    randoms = random.spawn(len(order))

    def fit(place: int) -> Conditional:
        link = fit_conditional(training, order[place], order[:place], effort, randoms[place])
        step()
        return link

    # Worked out before the threads start, or each would do it.
    _ = training.association, effort.thorough and training.determines
    threaded = effort.thorough and training.rows >= _THREADED_ROWS
    return Chain(training, tuple(in_threads(fit, range(len(order)), threaded)))


def fewest_values_first(training: Training, columns: int) -> list[int]:
    return sorted(range(columns), key=lambda column: len(training.axes[column].distinct))


def choose_order(training: Training, columns: int, random: np.random.Generator) -> list[int]:
    """An order for the first so many columns.

    Labels and codes usually go first, as trees split on them cleanly. Where quantities depend mostly on each
    other, held-out rows may favour drawing those first, before the codes have used up the trees' depth.
    """
    usual = fewest_values_first(training, columns)
    few = [
        column
        for column in usual
        if len(training.axes[column].distinct) < _MANY_VALUES or training.axes[column].categorical
    ]
    many = [column for column in reversed(usual) if column not in few]
    if len(many) < 3:
        return usual
    trial = training.take(slice(max(500, _TRIAL_CELLS // columns)))
    effort = Effort(QUICK.trees, 0, QUICK.predictors, QUICK.bins, thorough=True)
    scores = [
        sum(link.score for link in fit_chain(trial, order, effort, random).links)
        for order in (usual, many + few)
    ]
    import os

    if os.environ.get("V"):
        print(scores)
    return many + few if scores[1] > scores[0] else usual
