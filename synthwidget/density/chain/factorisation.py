"""The chain rule: a joint distribution factorised into each column's, given the columns before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from synthwidget.density.chain.conditional import Conditional
from synthwidget.density.chain.constraints import Constraints
from synthwidget.density.chain.fitting import fit_conditional
from synthwidget.density.chain.settings import Settings
from synthwidget.density.data.cycles import seasonal_rates, thinned
from synthwidget.density.data.training import TrainingSet, encode
from synthwidget.density.data.values import ValueSet
from synthwidget.density.estimator import Step
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.threads import in_threads

# Smaller fits spend most of their time in Python, where threads only wait for each other.
_THREADED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Chain:
    """`asked` has the values that some columns are held to."""

    training: TrainingSet
    settings: Settings
    conditionals: tuple[Conditional, ...]
    asked: Mapping[int, ValueSet] = field(default_factory=dict)

    @property
    def order(self) -> list[int]:
        return [conditional.target for conditional in self.conditionals]

    def complete(self, values: np.ndarray, start: int, random: np.random.Generator, step: Step) -> None:
        """Ancestral sampling of the columns from place `start` in the order on, in place."""
        codes = encode(values, self.training.marginals)
        for place in range(start, len(self.conditionals)):
            self.draw(place, values, codes, random)
            step()

    def draw(self, place: int, values: np.ndarray, codes: np.ndarray, random: np.random.Generator) -> None:
        """Fill in the column at one place in the order, and its codes."""
        later = {conditional.target for conditional in self.conditionals[place + 1 :]}
        known = set(range(self.training.columns)) - later
        conditional = self.conditionals[place]
        constraints = Constraints(self.training, conditional.target, known, self.asked)
        fill_column(conditional, constraints, values, codes, random)

    def score_samples(self, values: np.ndarray) -> np.ndarray:
        """The joint log probability of the columns given. Any that are left out must be the last in the chain."""
        codes = encode(values, self.training.marginals[: len(values)])
        given = (conditional for conditional in self.conditionals if conditional.target < len(values))
        return np.sum([conditional.score_samples(values, codes) for conditional in given], axis=0)


def fill_column(
    conditional: Conditional,
    constraints: Constraints,
    values: np.ndarray,
    codes: np.ndarray,
    random: np.random.Generator,
) -> None:
    """Draw one column for some rows, in place, with its rules and conditions kept and its cycles worked out."""
    training, target = constraints.training, conditional.target
    allowed, cycles = constraints.allowed(target), [each for each in training.cycles if each.source == target]

    def propose(rows: np.ndarray) -> np.ndarray:
        if allowed.single:
            return np.full(len(rows), np.nan if allowed.missing else allowed.low[0])
        return conditional.sample(values[:, rows], codes[:, rows], allowed, random)

    rates = seasonal_rates(propose, values.shape[1], cycles, _like(constraints)[target], random) if cycles else []
    constraints.draw(values, thinned(propose, rates, random), random)
    # A rule may have moved a column that has a condition.
    for j in {target, *constraints.asked}:
        codes[j] = training.marginals[j].binner(values[j])
    for cycle in cycles:
        values[cycle.column] = cycle.part(values[target])
        codes[cycle.column] = training.marginals[cycle.column].binner(values[cycle.column])


def _like(constraints: Constraints) -> np.ndarray:
    """The real rows that meet the conditions, or all of them if those are too few to give shares."""
    real, meets = constraints.training.values, np.ones(constraints.training.rows, dtype=bool)
    for j, allowed in constraints.asked.items():
        meets &= allowed.contains(real[j])
    return real[:, meets] if meets.sum() >= FEWEST_ROWS else real


def fit_chain(
    training: TrainingSet,
    order: Sequence[int],
    settings: Settings,
    random: np.random.Generator,
    step: Step,
) -> Chain:
    randoms = random.spawn(len(order))

    def fit(place: int) -> Conditional:
        conditional = fit_conditional(
            training, order[place], training.with_parts(order[:place]), settings, randoms[place]
        )
        step()
        return conditional

    # Worked out before the threads start, or each would do it.
    _ = training.association, settings.trees or training.close_pairs, settings.thorough and training.intraclass
    threaded = settings.thorough and training.rows >= _THREADED_ROWS
    return Chain(training, settings, tuple(in_threads(fit, range(len(order)), threaded)))
