"""The states among which a column's next value is chosen, and what each would mean in a given row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from synthwidget.density.chain.discretiser import Discretiser, discretise
from synthwidget.density.chain.offsets import Offset, find_relations
from synthwidget.density.chain.truncation import allowed_fractions, draw_within
from synthwidget.density.data.binning import CODES, Binner, quantile_binner
from synthwidget.density.data.grid import grid_of_numbers
from synthwidget.density.data.marginal import Marginal, describe
from synthwidget.density.data.values import ValueSet
from synthwidget.synthesis.histories.context import Track
from synthwidget.synthesis.histories.memory import NO_LABEL, RECENT, LabelMemory

# The network has an output for each bin, so it learns more of them more slowly than trees do.
_BINS = 64
# Codings are compared on so many rows.
_TRIAL_ROWS = 8000


@dataclass(frozen=True, eq=False)
class Coding:
    """The states of line `target` of the context. That is a track's column, or its `scaled` line, or its `move`.

    For numbers, `steps` and `levels` bin what a state would mean: its step from the last value, and its own value.
    """

    track: Track
    target: int
    discretiser: Discretiser
    steps: Binner | None = None
    levels: Binner | None = None

    @property
    def meanings(self) -> int:
        """How many meanings there are."""
        return RECENT + 1 if self.steps is None else CODES * (1 + bool(self.levels))

    def meaning(self, context: np.ndarray) -> np.ndarray:
        """Rows x kinds of meaning x states."""
        discretiser, memory, rows = self.discretiser, self.track.memory, context.shape[1]
        if self.target == self.track.move:
            return np.zeros((rows, 0, len(discretiser.low)), np.uint16)
        if isinstance(memory, LabelMemory):
            # The last state is a spare, for the places in the list that are empty or hold a label that has no state.
            labels = np.append(np.nan_to_num(discretiser.low, nan=NO_LABEL), np.inf)
            recent, places = memory.recent(context[self.track.block]), np.full((rows, len(labels)), RECENT, np.uint16)
            states = np.searchsorted(labels[:-1], recent)
            places[np.arange(rows), np.where(labels[states] == recent, states, -1)] = np.arange(RECENT)[:, None]
            return places[:, None, :-1]
        offsets = discretiser.offsets(context) if self.levels else np.zeros((len(discretiser.components) + 1, 1))
        middles = discretiser.low + (discretiser.points - 1) // 2 * discretiser.stride
        values = discretiser.marginal.grid.to_values(middles + offsets[discretiser.component].T)
        scaled = np.arcsinh(values / self.track.scale) if self.target != self.track.scaled else values
        assert self.steps
        found = [self.steps(scaled - context[self.track.start, :, None])]
        return np.stack(found + ([self.levels(values) + CODES] if self.levels else []), axis=1).astype(np.uint16)

    def states(self, context: np.ndarray) -> np.ndarray:
        """Each real row's state, or -1 if none holds its value."""
        units, states = self.discretiser.marginal.grid.to_units(context[self.target]), np.full(context.shape[1], -1)
        for rows, found in reversed(list(self.discretiser.states_of(units, context))):
            states[rows] = found
        return states

    def draw(
        self, probs: np.ndarray, context: np.ndarray, allowed: ValueSet, limits: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """An allowed value of the column for each row, within its `limits`."""
        scale = self.track.scale * self._rescaled
        if scale:
            allowed = ValueSet(np.arcsinh(allowed.low / scale), np.arcsinh(allowed.high / scale), allowed.missing)
            limits = np.arcsinh(limits / scale)
        offsets = self.discretiser.offsets(context)
        running = (probs * allowed_fractions(allowed, self.discretiser, offsets, limits)).cumsum(axis=1, dtype=float)
        # Stratified uniforms keep a sample's counts nearer to those expected than independent ones would.
        uniforms = (random.permutation(len(probs)) + random.random(len(probs))) / len(probs)
        states = (running > uniforms[:, None] * running[:, -1:]).argmax(axis=1)
        # With no state left, any number within the limits will do.
        states = np.where(running[:, -1] > 0, states, probs.argmax(axis=1))
        drawn = draw_within(allowed, self.discretiser, offsets, limits, states, random)
        if not scale:
            return drawn
        return np.where(drawn == context[self.track.start], context[self.track.last], np.sinh(drawn) * scale)

    @property
    def _rescaled(self) -> bool:
        return self.target not in (self.track.column, self.track.move)

    def cost(self, context: np.ndarray, marginal: Marginal) -> float:
        """The nats that it takes to write each row's value with no model: its state, and its place in the state."""
        states, own = self.states(context), self.discretiser.marginal.grid
        points = self.discretiser.points[states]
        if self._rescaled:
            slope = np.hypot(np.nan_to_num(context[self.track.column]), self.track.scale)
            points = points * slope * (own.step / own.scale) / (marginal.grid.step / marginal.grid.scale)
        # Each row is left out of its state's count, or more states would always seem better.
        shares = (np.bincount(states + 1)[states + 1] - 0.5) / len(states)
        return float(np.mean(np.log(points.clip(min=1) / shares)))


def code_labels(track: Track, target: int, marginal: Marginal, context: np.ndarray) -> Coding:
    return Coding(track, target, discretise(marginal, context[target], context, (), Offset(), _BINS)[0])


def code_numbers(
    track: Track, context: np.ndarray, marginals: Sequence[Marginal], equals: Sequence[int], terms: Sequence[int]
) -> Coding:
    """The briefest of several codings: the value itself, its step, or its residual from a regression on `terms`.

    The last two are also tried on the track's own scale. `equals` are the lines that the value may often equal.
    """
    marginal, head, marginals = marginals[track.column], context[:, :_TRIAL_ROWS], list(marginals)
    equalities = find_relations(head, track.column, [track.last, *equals], marginals, thorough=True).equalities
    options = [(track.column, equalities, Offset())]
    if marginal.quantitative:
        options.append((track.column, equalities, _line(track.last, marginals)))
        if track.scale:
            marginals[track.scaled] = _rescaled(marginal, context[track.scaled], track.scale)
            equalities = (last := _line(track.start, marginals),)
            options.append((track.scaled, equalities, last))
        relations = find_relations(head, track.scaled, [track.start, *terms], marginals, thorough=False)
        options += [(track.scaled, equalities, trend) for trend in relations.trends if terms]

    def coded(option: tuple[int, Sequence[Offset], Offset], rows: np.ndarray) -> Coding:
        target, equalities, trend = option
        units = marginals[target].grid.to_units(rows[target])
        return Coding(track, target, discretise(marginals[target], units, rows, equalities, trend, _BINS)[0])

    coding = coded(min(options, key=lambda option: coded(option, head).cost(head, marginal)), context)
    moving = any(each.offset.columns for each in coding.discretiser.components)
    levels = quantile_binner(context[coding.target]) if moving else None
    return replace(coding, steps=quantile_binner(context[track.move]), levels=levels)


def _line(line: int, marginals: Sequence[Marginal]) -> Offset:
    return Offset((line,), (1.0,), (marginals[line].median,))


def _rescaled(marginal: Marginal, scaled: np.ndarray, scale: float) -> Marginal:
    """A column's marginal on its track's scale, where it is unrounded."""
    found = describe(scaled, grid_of_numbers(np.append(scaled, np.pi)))

    def moved(units: np.ndarray) -> np.ndarray:
        return found.grid.to_units(np.arcsinh(marginal.grid.to_values(units) / scale))

    low, high = moved(np.array([marginal.low, marginal.high]))
    return replace(found, spikes=moved(marginal.spikes), sample_uniques=np.empty(0), heaping=1.0, low=low, high=high)
