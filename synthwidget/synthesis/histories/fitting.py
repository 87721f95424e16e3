"""Fits the model of each moving column's next value."""

from dataclasses import replace

import numpy as np

from synthwidget.density.chain.fitting import fit_conditional
from synthwidget.density.chain.settings import DEFAULT
from synthwidget.density.data.grid import Grid
from synthwidget.density.data.marginal import describe
from synthwidget.density.data.training import TrainingSet, encode
from synthwidget.density.estimator import Step
from synthwidget.synthesis.histories.coding import Coding, code_labels, code_numbers
from synthwidget.synthesis.histories.context import Layout, Track
from synthwidget.synthesis.histories.inputs import Encoder, Selector
from synthwidget.synthesis.histories.memory import RECENT
from synthwidget.synthesis.histories.panel import Structure
from synthwidget.synthesis.histories.steps import Mover, Steps
from synthwidget.synthesis.histories.transition import fit_transition
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.threads import in_threads, one_core

# The cells of real rows' context that are kept, which is 300 MB; but so many rows at least.
_CELLS, _FEWEST_ROWS = 38_000_000, 5000
# Lines other than the row's own are only described, to give them a median and bins, on so many rows.
_DESCRIBED_ROWS = 4000
# A network has so many predictors for each unit of the root of its rows, within these limits.
_PREDICTORS_PER_ROOT, _PREDICTORS = 0.4, (10, 64)
# A regression is offered the first so many of them.
_TERMS = 24
# A network has an output for each label. With more, it would be slow, and would meet each too seldom.
_MOST_LABELS = 200
# Smaller fits spend most of their time in Python, where threads only wait for each other.
_THREADED_ROWS = 2000


def fit_steps(training: TrainingSet, structure: Structure, random: np.random.Generator, step: Step) -> Steps:
    layout = Layout.of(training, structure)
    most = max(_CELLS // layout.lines, _FEWEST_ROWS)
    context, entities = layout.replay(training.values, structure.panel, most, random)
    if not len(entities):
        return Steps(training, layout, ())
    examples, randoms = _Examples(training, structure, layout, context, entities), random.spawn(len(layout.tracks))

    def fit(place: int) -> Mover:
        mover = examples.fit(place, randoms[place])
        step()
        return mover

    with one_core("blas"):
        return Steps(training, layout, tuple(in_threads(fit, range(len(randoms)), len(entities) >= _THREADED_ROWS)))


class _Examples:
    """The `context` of real rows that follow another, and their `entities`."""

    def __init__(
        self, training: TrainingSet, structure: Structure, layout: Layout, context: np.ndarray, entities: np.ndarray
    ) -> None:
        self.training, self.structure, self.layout = training, structure, layout
        self.context, self.entities = context, entities
        # The lines that hold labels, and those whose numbers may be codes: the row's own, and its place.
        self.labels = {j for j, marginal in enumerate(training.marginals) if marginal.categorical}
        for track in [track for track in layout.tracks if track.column in self.labels]:
            self.labels |= {track.move, *(track.start + each for each in track.memory.labels)}
        self.coded = range(layout.places.start + 1)
        self.marginals = [*training.marginals] + [
            describe(context[j, :_DESCRIBED_ROWS], None if j in self.labels else Grid())
            for j in range(layout.columns, layout.lines)
        ]
        self.summaries = [line for track in layout.tracks for line in track.summaries]
        own = [line for track in layout.tracks for line in (track.scaled, track.move)]
        lines = list(dict.fromkeys([*range(layout.places.stop), *own, *self.summaries]))
        self.selector = Selector(context, lines, self.labels, self.coded)

    def fit(self, place: int, random: np.random.Generator) -> Mover:
        """The model of the track at some place in the order."""
        tracks, context, marginals = self.layout.tracks, self.context, self.marginals
        track, fresh = tracks[place], None
        drawn = self.training.with_parts([*sorted(self.structure.static), *(each.column for each in tracks[:place])])
        drawn = list(dict.fromkeys(drawn))
        lines = self._predictors(place, drawn)
        if track.column not in self.labels:
            coding = self._code_numbers(track, drawn, lines)
        elif len(marginals[track.column].distinct) <= _MOST_LABELS:
            coding = code_labels(track, track.column, marginals[track.column], context)
        else:
            coding = code_labels(track, track.move, marginals[track.move], context)
            fresh = fit_conditional(self._with_new_labels(track), track.column, drawn, DEFAULT, random)
        encoder = Encoder.of(context, lines, self.labels, self.coded, self.structure.order)
        transition = fit_transition(coding, encoder, marginals[track.start].binner, context, self.entities, random)
        known = frozenset([*drawn, track.column])
        return Mover(self.training, self.structure, known, tracks[0].move, transition, fresh).calibrated(
            context, random
        )

    def _predictors(self, place: int, drawn: list[int]) -> list[int]:
        """The track's own most telling summaries, and then whatever adds most. Its last value comes first."""
        tracks, places = self.layout.tracks, self.layout.places
        size = int(np.clip(np.sqrt(len(self.entities)) * _PREDICTORS_PER_ROOT, *_PREDICTORS))
        track, scaled = tracks[place], {each.column: each.scaled for each in tracks}
        first = [*track.summaries[: size // 8 + 1], *places[: size // 16]]
        # Beside the last value, the time seems to add little. But it tells when a lasting change is due.
        first += [j for j in drawn if j == self.structure.order]
        row = [*(scaled.get(j, j) for j in drawn), *(each.move for each in tracks[:place])]
        return self.selector.choose([track.scaled, track.move], first, [*row, *places, *self.summaries], size)

    def _code_numbers(self, track: Track, drawn: list[int], lines: list[int]) -> Coding:
        """A number may equal one of this row or of the last, as a spell starts where the one before it stopped."""
        lasts = {each.last for each in self.layout.tracks if each.column not in self.labels and each is not track}
        equals = sorted(set(drawn) - self.labels | lasts, key=lambda line: (line not in lines, line))[: 2 * _TERMS]
        # The gaps in time have sharp limits, which a residual's bins would blur.
        terms = [line for line in lines[1:] if line not in self.labels and track.column != self.structure.order]
        return code_numbers(track, self.context, self.marginals, equals, terms[:_TERMS])

    def _with_new_labels(self, track: Track) -> TrainingSet:
        """The rows whose label is new to their history, or all rows if those are too few."""
        values = self.context[: self.layout.columns, self.context[track.move] == RECENT]
        if values.shape[1] < FEWEST_ROWS:
            return self.training
        return replace(self.training, values=values, codes=encode(values, self.training.marginals))
