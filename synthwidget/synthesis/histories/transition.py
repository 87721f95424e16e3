"""The distribution of one column in a history's next row, given the rows before and the columns drawn so far."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from synthwidget.density.chain.discretiser import MISSING, Discretiser
from synthwidget.density.data.binning import CODES, Binner
from synthwidget.density.data.values import ValueSet
from synthwidget.synthesis.histories.coding import Coding
from synthwidget.synthesis.histories.inputs import Encoder
from synthwidget.synthesis.histories.learning import fit_networks
from synthwidget.synthesis.histories.network import Choices, Network

# Rows times states handled at once.
_BLOCK_CELLS = 1_000_000
# After a value that so many rows have had, a state that never followed is ruled out, unless one followed only once.
# That is the Good-Turing estimate of the unseen, and keeps a fixed schedule or a one-way status exact.
_FEWEST_ROWS = 10
# The weight of what is ruled out: so small that it counts only where a condition or a limit leaves nothing else.
_RULED_OUT = 1e-12
# Curves are steep, so that weight decay holds back a shift of the whole distribution less than finer detail. The more
# rows there are, the less that is needed.
_STEEPNESS_ROWS, _STEEPNESS = (2000, 50_000), (6, 2)


@dataclass(frozen=True, eq=False)
class Question:
    """Puts a context to a network. `shared` and `curves` are those of `Choices`."""

    coding: Coding
    encoder: Encoder
    shared: np.ndarray
    curves: np.ndarray

    @classmethod
    def of(cls, coding: Coding, encoder: Encoder, states: np.ndarray) -> "Question":
        groupings = coding.discretiser.groupings(states)[:-1]
        sizes = groupings.max(axis=1) + 1
        shared = (groupings + (sizes.cumsum() - sizes)[:, None]).astype(np.uint16)
        return cls(coding, encoder, shared, _curves(coding.discretiser, states))

    def __call__(self, context: np.ndarray) -> Choices:
        first = int(self.shared.max()) + 1
        own, outputs = self.coding.meaning(context) + np.uint16(first), first + self.coding.meanings + len(self.curves)
        return Choices(self.encoder(context), np.ascontiguousarray(own), self.shared, self.curves, outputs)

    def blocks(self, rows: int) -> list[slice]:
        step = _BLOCK_CELLS // max(self.shared.shape[1], CODES) + 1
        return [slice(start, start + step) for start in range(0, rows, step)]


@dataclass(frozen=True, eq=False)
class Transition:
    """`possible` is codes x states: the weight of each state after each code that `binner` gives the last value."""

    question: Question
    networks: tuple[Network, ...]
    binner: Binner
    possible: np.ndarray

    def sample(
        self, context: np.ndarray, allowed: ValueSet, limits: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """An allowed value for each history, within its `limits` if those leave any."""
        drawn, coding = np.empty(context.shape[1]), self.question.coding
        for rows in self.question.blocks(len(drawn)):
            choices, possible = self.question(context[:, rows]), self.binner(context[coding.track.start, rows])
            probs = sum(network.probs(choices) for network in self.networks) * self.possible[possible]
            drawn[rows] = coding.draw(probs, context[:, rows], allowed, limits[:, rows], random)
        return drawn


def fit_transition(
    coding: Coding,
    encoder: Encoder,
    binner: Binner,
    context: np.ndarray,
    entities: np.ndarray,
    random: np.random.Generator,
) -> Transition:
    """Learn from the context of some real rows, and their `entities`."""
    states = coding.states(context)
    known = np.flatnonzero(states >= 0) if states.max() >= 0 else np.arange(len(states))
    states = np.where(states < 0, len(coding.discretiser.low) - 1, states)[known]
    question = Question.of(coding, encoder, states)
    blocks = [question(context[:, rows]) for rows in question.blocks(len(entities))]
    inputs, own = np.vstack([each.inputs for each in blocks]), np.vstack([each.own for each in blocks])
    networks = fit_networks(replace(blocks[0], inputs=inputs, own=own).take(known), states, entities[known], random)

    seen = np.zeros((CODES, len(coding.discretiser.low)))
    np.add.at(seen, (binner(context[coding.track.start, known]), states), 1)
    closed = (seen.sum(axis=1) >= _FEWEST_ROWS) & ~(seen == 1).any(axis=1)
    possible = np.where((seen == 0) & (closed[:, None] | ~seen.any(axis=0)), _RULED_OUT, 1)
    # Not even a limit may make a gap in a column that has none.
    possible[:, MISSING] *= seen[:, MISSING].any()
    return Transition(question, networks, binner, possible)


def _curves(discretiser: Discretiser, states: np.ndarray) -> np.ndarray:
    """Curves x states: a slope and two bends over the normal scores of the residuals' states, or else the values'.

    One output then shifts a whole distribution, and another widens it, which few rows suffice to learn.
    """
    counts, components = np.bincount(states, minlength=len(discretiser.low)) + 0.5, discretiser.components
    residual = [i for i, each in enumerate(components, 1) if each.offset.columns and each.binned]
    plain = [i for i, each in enumerate(components, 1) if not (each.offset.columns or discretiser.marginal.categorical)]
    sized = np.flatnonzero(np.isin(discretiser.component, residual or plain))
    sized, scores = sized[np.argsort(discretiser.low[sized], kind="stable")], np.zeros(len(counts))
    scores[sized] = ndtri((counts[sized].cumsum() - counts[sized] / 2) / counts[sized].sum())
    steepness = np.interp(len(states), _STEEPNESS_ROWS, _STEEPNESS)
    return (steepness * np.array([scores, scores**2 / 2, np.abs(scores)])).astype(np.float32)
