"""Chooses the smoothing of the whole model, by how near a trial sample lies to the real rows.

The null is each real row's similarity to its nearest neighbour among the others, leaving itself out.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synthwidget.density.estimator import JointModel
from synthwidget.metrics.disclosure.similarity import similarity
from synthwidget.stats.scores import dcr_error
from synthwidget.synthesis.transformer import TableTransformer
from synthwidget.tables.schema import FEWEST_ROWS

# A trial has as many rows as the original, within these limits. The least keeps its own noise small beside that of a
# small original, and the other two bound the time.
_TRIAL_ROWS = (400, 25_000)
_TRIAL_CELLS = 400_000
# A one-sided z-test at about 4.5%. It is stricter than a report's, which leaves a margin for the next sample's luck.
_TOO_NEAR = 1.7
# A sharper fit costs as much again, so it is tried only on clear evidence: 0.6% of samples lie this low by chance.
_TOO_FAR = -2.5
# Where no fit passes, each step of smoothing must lower z by this much to be worth the fidelity that it costs.
_Z_PER_STEP = 0.5


@dataclass(frozen=True, eq=False)
class Trial:
    """`z` is the sample's mean nearest-neighbour similarity less the real rows' own, in standard errors."""

    model: JointModel
    z: float
    copied: bool

    @property
    def passed(self) -> bool:
        return not self.copied and self.z < _TOO_NEAR


def tune(
    model: JointModel,
    fit: Callable[[JointModel], JointModel],
    transformer: TableTransformer,
    random: np.random.Generator,
) -> Trial:
    """The fitted model; a sharper one if it is needlessly smooth; or a smoother one if it lies too near."""
    trial = _try(model, transformer, random)
    trials = [trial]
    for smoother in model.smoother():
        if not trials[-1].passed:
            trials.append(_try(fit(smoother), transformer, random))
    # The real rows may lie far apart by chance, and then smoothing costs fidelity and gains nothing.
    return min(trials, key=lambda each: (not each.passed, each.copied, each.z + _Z_PER_STEP * trials.index(each)))


def _try(model: JointModel, transformer: TableTransformer, random: np.random.Generator) -> Trial:
    columns, rows = transformer.training.values.shape
    if rows < FEWEST_ROWS:
        return Trial(model, 0.0, copied=False)
    values = model.sample(int(np.clip(min(rows, _TRIAL_CELLS // columns), *_TRIAL_ROWS)), random)
    tables = transformer.prepare_with(transformer.inverse_transform(values)).tables
    found = similarity(tables["original"], tables["given"], None)
    # For a sample like the original in size and spread. The last term avoids dividing by zero.
    error = dcr_error(found.original, found.original) + 1e-7
    return Trial(model, float((found.s_max - found.o_max) / error), bool(found.rows_copied))
