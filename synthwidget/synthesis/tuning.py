"""Chooses the smoothing of the whole model: the most faithful fit whose rows neither copy nor give away real ones.

Disclosure can only be measured against people whom a model has not seen. So each fit has a twin, without some of the
rows, and the report's attacks are run on that. With fewer rows the twin leaks a little more, so it errs safely.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from synthwidget.density.data.training import TrainingSet
from synthwidget.density.estimator import JointModel, no_step
from synthwidget.errors import RuleWarning
from synthwidget.evaluation import Comparison
from synthwidget.metrics.disclosure.risk.disclosure import Disclosure, disclosure
from synthwidget.metrics.disclosure.risk.setting import CLOSER_LOOK
from synthwidget.metrics.disclosure.similarity import similarity
from synthwidget.synthesis.drawing import Drawing
from synthwidget.synthesis.transformer import TableTransformer
from synthwidget.tables.schema import FEWEST_ROWS

# A trial of the copy test has as many rows as the original, within these limits. The least keeps its own noise small
# beside that of a small original, and the other two bound the time.
_TRIAL_ROWS = (400, 10_000)
_TRIAL_CELLS = 400_000
# One row in so many is set aside. More would narrow the attack's interval little, and make the twin less alike.
ASIDE_ONE_IN = 3
# The twin has no more cells than this, which bounds the time. Risk falls as rows are added.
_TWIN_CELLS = 400_000
_FEWEST_TWIN_ROWS = 2 * CLOSER_LOOK
# Fidelity is judged on tables of up to so many cells. Larger ones are seldom poor, and take seconds to judge.
_JUDGED_CELLS = 200_000
# Smoothing cannot hide a rare label or what a rule looks up. Where it lowers the AUC by less than this, it would cost
# fidelity for nothing.
_LEAST_GAIN = 0.02

# Fits a model to some rows, and shows progress under a title.
Fit = Callable[[JointModel, TrainingSet, str], JointModel]


@dataclass(frozen=True)
class Judgement:
    """Of a trial sample: its worst finding if its fidelity was poor, and the reason if it could not be judged."""

    fault: str | None = None
    doubt: str | None = None

    @classmethod
    def of(cls, comparison: Comparison) -> "Judgement":
        verdict = comparison.verdict
        faults = (each.message for each in comparison.findings if each.evidence.question == "fidelity")
        return cls(next(faults, verdict.sentence) if verdict.fidelity == "poor" else None, verdict.reason)

    @property
    def notes(self) -> list[str]:
        poor = self.fault and f"A trial sample's fidelity was poor, and no closer fit was safe and better. {self.fault}"
        doubt = self.doubt and f"A report may not be able to clear these rows. {self.doubt}"
        return list(filter(None, [poor, doubt]))


@dataclass(frozen=True, eq=False)
class Trial:
    """A fitted model, what its twin gave away, whether it copied, and whether a more faithful one did either."""

    model: JointModel
    disclosure: Disclosure
    copied: bool
    smoothed: bool = False
    judgement: Judgement = field(default_factory=Judgement)

    @property
    def warning(self) -> str | None:
        faults = ["failed the copy test"] * self.copied
        if self.disclosure.found:
            faults.append(f"gave away people in the original (membership {self.disclosure.membership.summary()})")
        if not faults:
            return None
        return (
            f"No fit was safe. At best, a trial sample {' and '.join(faults)}. "
            "Use fewer columns or more rows, and check the result with compare() before sharing it."
        )

    @property
    def notes(self) -> list[str]:
        smoothed = "The model was smoothed, since a closer fit gave away or copied real rows. That weakens relations."
        return [*filter(None, [self.warning]), *self.judgement.notes, *[smoothed] * self.smoothed]


def tune(model: JointModel, fit: Fit, transformer: TableTransformer, seed: int, random: np.random.Generator) -> Trial:
    """The first of the model and its smoother kin that passes both tests or, if none does, the safest.

    If the model passes but its rows are poor, a sharper one is taken that passes too and is not.
    """
    model = fit(model, transformer.training, "Fitting")
    best = Trial(model, _disclosure(model, fit, transformer, seed, random), _copies(model, transformer, random))
    for smoother in model.smoother():
        if not best.warning:
            break
        risk = _disclosure(smoother, fit, transformer, seed, random)
        safer = best.disclosure.found and (
            not risk.found or risk.membership.auc < best.disclosure.membership.auc - _LEAST_GAIN
        )
        if safer or best.copied:
            copied = _copies(fit(smoother, transformer.training, "Tuning"), transformer, random)
            if (copied, not safer) < (best.copied, True):
                best = Trial(smoother, risk, copied, smoothed=True)
    best = replace(best, judgement=_judged(best.model, transformer, seed, random))
    if best.judgement.fault and not (best.warning or best.smoothed) and (sharper := model.sharper()):
        fit(sharper, transformer.training, "Tuning")
        judgement = _judged(sharper, transformer, seed, random)
        if not (judgement.fault or _copies(sharper, transformer, random)):
            trial = Trial(sharper, _disclosure(sharper, fit, transformer, seed, random), False, judgement=judgement)
            return best if trial.warning else trial
    return best


def is_judged(transformer: TableTransformer) -> bool:
    return FEWEST_ROWS <= transformer.training.rows <= _JUDGED_CELLS / transformer.training.columns


def _judged(model: JointModel, transformer: TableTransformer, seed: int, random: np.random.Generator) -> Judgement:
    """On a sample as large as the original."""
    if not is_judged(transformer):
        return Judgement()
    # A rule that is given up shows as a finding.
    with warnings.catch_warnings(action="ignore", category=RuleWarning):
        values = Drawing(transformer, (), random, no_step).rows(model, transformer.training.rows)
    drawn = transformer.inverse_transform(values).loc[:, list(transformer.schema.names)]
    return Judgement.of(Comparison.of(transformer.prepare_with(drawn), "given", None, seed))


def _disclosure(
    model: JointModel, fit: Fit, transformer: TableTransformer, seed: int, random: np.random.Generator
) -> Disclosure:
    training = transformer.training
    most = max(_TWIN_CELLS // training.columns, _FEWEST_TWIN_ROWS)
    aside = max(min(training.rows // ASIDE_ONE_IN, CLOSER_LOOK), training.rows - most)
    if aside < FEWEST_ROWS:
        return Disclosure(reason=f"It takes {FEWEST_ROWS * ASIDE_ONE_IN} rows to set enough aside to measure it.")
    twin = fit(model.clone(), training.without(aside), "Measuring risk")
    drawn = transformer.inverse_transform(twin.sample(training.rows - aside, random))
    tables = transformer.prepare_with(drawn, aside).tables
    # The twin's most exposed members say nothing of the model's, and would keep these tables alive.
    return replace(disclosure(tables["original"], tables["given"], tables["holdout"], seed=seed), _exposed=None)


def _copies(model: JointModel, transformer: TableTransformer, random: np.random.Generator) -> bool:
    columns, rows = transformer.training.values.shape
    if rows < FEWEST_ROWS:
        return False
    values = model.sample(int(np.clip(min(rows, _TRIAL_CELLS // columns), *_TRIAL_ROWS)), random)
    tables = transformer.prepare_with(transformer.inverse_transform(values)).tables
    return bool(similarity(tables["original"], tables["given"], None).rows_copied)
