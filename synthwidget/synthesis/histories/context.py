"""All that is known when a row is drawn, as one matrix with a column for each history.

Its lines are the row's own columns, its place in the history, and then a `Track` for each column that moves.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from synthwidget.density.chain.ordering import choose_order
from synthwidget.density.data.grid import Calendar
from synthwidget.density.data.marginal import Marginal
from synthwidget.density.data.training import TrainingSet
from synthwidget.synthesis.histories.memory import NO_LABEL, LabelMemory, NumberMemory
from synthwidget.synthesis.histories.panel import Panel, Structure
from synthwidget.tables.schema import FEWEST_ROWS

# With more labels than this, a share for each would crowd out the other predictors.
_MOST_TALLIED = 8
# Small counts move by whole steps, which no change of scale evens out. Three quarters of the numbers must be larger.
_FEWEST_UNITS = 10
# The gain in log-likelihood a step that is worth a change of scale.
_LEAST_GAIN = 0.05


@dataclass(frozen=True)
class Track:
    """The lines of one moving column: its memory from `start` on, and four more.

    With a `scale`, the memory is of `asinh(value / scale)`, on which a firm's growth is alike at every size.
    """

    column: int
    start: int
    memory: NumberMemory | LabelMemory
    scale: float = 0.0

    @property
    def block(self) -> slice:
        return slice(self.start, self.start + self.memory.size)

    @property
    def last(self) -> int:
        """The last value that was present, as it was."""
        return self.block.stop

    @property
    def move(self) -> int:
        """How this row's value relates to the earlier ones."""
        return self.last + 1

    @property
    def scaled(self) -> int:
        """This row's value on the scale of the memory."""
        return self.last + 2 if self.scale else self.column

    @property
    def stop(self) -> int:
        return self.last + 3

    @property
    def summaries(self) -> range:
        return range(self.start, self.start + self.memory.predictors)

    def note(self, context: np.ndarray) -> None:
        """Work out what follows from this row's value."""
        if self.scale:
            context[self.scaled] = np.arcsinh(context[self.column] / self.scale)
        context[self.move] = self.memory.move(context[self.block], context[self.scaled])

    def remember(self, context: np.ndarray) -> None:
        self.memory.remember(context[self.block], context[self.scaled])
        np.copyto(context[self.last], context[self.column], where=~np.isnan(context[self.column]))


@dataclass(frozen=True, eq=False)
class Layout:
    """A row has so many `columns`. The `tracks` are in the order in which they are drawn."""

    columns: int
    tracks: tuple[Track, ...]

    @classmethod
    def of(cls, training: TrainingSet, structure: Structure) -> "Layout":
        own = training.columns - training.indicators
        order = [structure.order, *choose_order(training, own), *range(own, training.columns)]
        tracks, start = [], training.columns + 3
        for j in (j for j in dict.fromkeys(order) if j is not None and j not in structure.static):
            values, marginal = training.values[j], training.marginals[j]
            if marginal.categorical:
                labels = np.unique(np.nan_to_num(values, nan=NO_LABEL)).tolist()
                tracks.append(Track(j, start, LabelMemory(tuple(labels) if len(labels) <= _MOST_TALLIED else ())))
            else:
                tracks.append(Track(j, start, NumberMemory(), _scale_of(values, marginal, structure.panel)))
            start = tracks[-1].stop
        return cls(training.columns, tuple(tracks))

    @property
    def places(self) -> range:
        """The lines of the rows before this one, the rows after it, and the rows in all."""
        return range(self.columns, self.columns + 3)

    @property
    def lines(self) -> int:
        return self.tracks[-1].stop if self.tracks else self.places.stop

    def walk(self, first: np.ndarray, lengths: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """From the first rows on, give each later place, the entities that reach it, and their context.

        The caller fills in the row and lets each track `note` it.
        """
        entities = np.argsort(-lengths, kind="stable")
        context, (before, after, total) = np.full((self.lines, len(lengths)), np.nan), self.places
        context[: self.columns], context[total] = first[:, entities], lengths[entities]
        for track in self.tracks:
            context[track.block] = track.memory.start(len(lengths))
            track.note(context)
        for place in range(1, lengths.max(initial=0)):
            context = context[:, : np.count_nonzero(context[total] > place)]
            for track in self.tracks:
                track.remember(context)
            context[before], context[after] = place, context[total] - place - 1
            yield place, entities[: context.shape[1]], context

    def replay(
        self, values: np.ndarray, panel: Panel, most: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The context of so many real rows that follow another, in random order, and the entity of each."""
        later = np.setdiff1d(np.arange(len(panel.rows)), panel.starts)
        chosen, slots = random.permutation(later)[:most], np.full(len(panel.rows), -1)
        slots[chosen] = np.arange(len(chosen))
        found = np.empty((self.lines, len(chosen)))
        for place, entities, context in self.walk(values[:, panel.rows[panel.starts]], panel.lengths):
            rows = panel.starts[entities] + place
            context[: self.columns] = values[:, panel.rows[rows]]
            for track in self.tracks:
                track.note(context)
            kept = slots[rows] >= 0
            found[:, slots[rows[kept]]] = context[:, kept]
        return found, panel.entities[chosen]


def _scale_of(values: np.ndarray, marginal: Marginal, panel: Panel) -> float:
    """The scale of the inverse hyperbolic sine under which the steps are likeliest, or 0 if they are best as they are.

    As for a Box-Cox transformation, the likelihood is of steps of one spread, here Laplace's, times the Jacobian.
    """
    values, grid = values[panel.rows], marginal.grid
    before, after = values[:-1], values[1:]
    moved = (np.diff(panel.entities) == 0) & (np.abs(after - before) > 0) & (before != 0) & (after != 0)
    if not marginal.quantitative or isinstance(grid, Calendar) or moved.sum() < FEWEST_ROWS:
        return 0.0
    before, after = before[moved], after[moved]
    if np.quantile(np.abs(after), 0.25) < _FEWEST_UNITS * grid.step / grid.scale:
        return 0.0

    def cost(scale: float) -> float:
        steps = np.arcsinh(after / scale) - np.arcsinh(before / scale) if scale else after - before
        spread = np.log(np.abs(steps - np.median(steps)).mean() + 1e-300)
        return float(spread + (np.log(np.hypot(after, scale)).mean() if scale else -_LEAST_GAIN))

    return min([0.0, *np.quantile(np.abs(after), [0.01, 0.1, 0.5]).tolist()], key=cost)
