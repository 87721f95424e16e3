"""Tuning for a table of histories, in which entities are set aside and attacked.

Only the model of the openings is smoothed. The later rows' networks already stop by entities that they have not seen.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from synthwidget.density.estimator import JointModel, Step, no_step
from synthwidget.evaluation.comparison import Comparison
from synthwidget.metrics.disclosure.entities import CopiedEntities
from synthwidget.metrics.disclosure.risk.disclosure import Disclosure
from synthwidget.metrics.disclosure.similarity import Similarity
from synthwidget.synthesis.drawing import Drawing
from synthwidget.synthesis.histories.fitting import fit_steps
from synthwidget.synthesis.histories.model import HistoryModel, NewEntity
from synthwidget.synthesis.histories.panel import Structure
from synthwidget.synthesis.transformer import TableTransformer
from synthwidget.synthesis.tuning import ASIDE_ONE_IN, Fit, Judgement, Trial, is_judged
from synthwidget.tables import prepare
from synthwidget.tables.schema import FEWEST_ROWS

# The twin and the entities set aside have about so many cells, which bounds the time. Risk falls as entities are added.
_CELLS = 250_000
_UNMEASURED = Disclosure(reason=f"It takes {FEWEST_ROWS * ASIDE_ONE_IN} entities to set enough aside to measure it.")


def tune_histories(
    opening: JointModel,
    fit: Fit,
    progress: Callable[[str, int], AbstractContextManager[Step]],
    transformer: TableTransformer,
    structure: Structure,
    seed: int,
    random: np.random.Generator,
) -> tuple[HistoryModel, Trial]:
    """The model, and the trial of its openings. `progress` shows work on so many columns under a title."""

    def unopened(entities: int, title: str) -> HistoryModel:
        rows, training, part = structure.first(entities, transformer.training)
        with progress(title, training.columns - len(structure.static)) as step:
            steps = fit_steps(training, part, random, step)
        return HistoryModel(training, part, tuple(NewEntity.of(transformer.real[:, rows], part)), opening, steps)

    entities = len(structure.panel.lengths)
    affordable = int(np.searchsorted(structure.panel.starts, _CELLS / transformer.training.columns))
    attacked = min(entities, max(affordable, FEWEST_ROWS * ASIDE_ONE_IN))
    aside = attacked // ASIDE_ONE_IN * (attacked >= FEWEST_ROWS * ASIDE_ONE_IN)
    whole = unopened(entities, "Fitting histories")
    twin = unopened(attacked - aside, "Measuring risk") if aside else whole

    def tried(model: JointModel, smoothed: bool) -> Trial:
        model = fit(model, whole.openings(), "Tuning" if smoothed else "Fitting")
        if entities < FEWEST_ROWS:
            return Trial(model, _UNMEASURED, False, smoothed=smoothed)
        tested = replace(twin, opening=fit(model.clone(), twin.openings(), "Measuring risk") if aside else model)
        compared = _compared(tested, aside, transformer, structure, seed, random)
        copied = compared.result(Similarity).rows_copied or (
            compared.histories and compared.result(CopiedEntities).findings
        )
        risk = replace(compared.result(Disclosure), _exposed=None) if aside else _UNMEASURED
        return Trial(model, risk, bool(copied), smoothed=smoothed)

    trial = tried(opening, smoothed=False)
    for smoother in trial.model.smoother():
        if trial.warning and _faults(other := tried(smoother, smoothed=True)) < _faults(trial):
            trial = other
    model = replace(whole, opening=trial.model)
    if is_judged(transformer):
        trial = replace(trial, judgement=Judgement.of(_compared(model, 0, transformer, structure, seed, random)))
    return model, trial


def _faults(trial: Trial) -> tuple[bool, bool]:
    return trial.copied, bool(trial.disclosure.found)


def _compared(
    model: HistoryModel,
    aside: int,
    transformer: TableTransformer,
    structure: Structure,
    seed: int,
    random: np.random.Generator,
) -> Comparison:
    """A model's draws, against the first entities, which it was fitted on, and so many of the next as a holdout."""
    schema, panel, members = transformer.schema, structure.panel, len(model.structure.panel.lengths)
    drawn = Drawing(transformer, (), random, no_step).histories(model, model, members, whole=True)
    kinds = transformer.kinds
    names = [schema.entity, *kinds]
    real = transformer.frame.loc[panel.rows, names]
    tables = {"original": real[panel.entities < members], "given": transformer.inverse_transform(drawn)[names]}
    if aside:
        tables["holdout"] = real[(panel.entities >= members) & (panel.entities < members + aside)]
    # The first entities may happen to have a row each, and are then independent rows.
    entity = schema.entity if panel.lengths[:members].max() > 1 else False
    order = False if schema.order is None or entity is False else schema.order
    return Comparison.of(prepare(tables, kinds, seed, entity, order), "given", None, seed)
