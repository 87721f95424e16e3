"""Test the models' differences, and tell each fault that no other finding has told."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from synthwidget.findings import Finding, thresholds
from synthwidget.findings.detect.associations import associations_of
from synthwidget.findings.evidence import Relations, Subgroup
from synthwidget.findings.finding import worst_first
from synthwidget.findings.merge.fallbacks import says_more
from synthwidget.findings.merge.relation_evidence import relation_finding
from synthwidget.findings.merge.relations import group_pairs
from synthwidget.metrics.utility.effects.evidence import ChangedEffect, EffectSizes
from synthwidget.metrics.utility.effects.models import Model
from synthwidget.stats import budget
from synthwidget.stats.budget import Outcome
from synthwidget.stats.conclusions import Retention, shrinkage_contrast
from synthwidget.tables import Table


@dataclass(frozen=True)
class TermFault:
    """One of a model's tested terms, by its place among them, that differs beyond chance."""

    place: int
    change: Any
    outcome: Outcome
    z: float


@dataclass(frozen=True, eq=False)
class Judged:
    """A model that shares its tests' levels with others, so many `models` in all."""

    model: Model
    models: int

    @cached_property
    def retention(self) -> Retention:
        return Retention.of(self.model.estimates, *self.model.covariances)

    @cached_property
    def changed(self) -> list[TermFault]:
        """The terms that are lost, reversed or invented, worst first."""
        test, estimates = budget.CHOSEN_EFFECT if self.model.chosen else budget.EFFECT, self.model.estimates
        share = budget.Test(test.name, test.level(self.models))
        return self._faults(estimates.changed, test, self.models * estimates.comparisons(share))

    def finding(self, told: Sequence[Finding]) -> Finding | None:
        """Its gravest fault, unless a serious finding tells that already."""
        if self.changed:
            # A fault in one column alone does not tell that the user's own conclusion has changed.
            wider = [each for each in told if len({*each.columns, *each.where}) > 1]
            return self._of_terms(self.changed, wider if self.model.given else told)
        model = self.model
        # Nobody would mend one term's size in a model that they did not ask for.
        words = np.full(len(model.tested) * model.chosen, "resized", dtype=object)
        resized = self._faults(words, budget.CHOSEN_EFFECT_SIZES, 2 * self.models * len(words))
        found = list(filter(None, [self._of_sizes(told), self._of_terms(resized, told)]))
        if not found:
            return None
        # All effects or one: the better supported tells it.
        effect = thresholds.gravest(*(each.effect for each in found))
        return replace(max(found, key=lambda each: each.weight), effect=effect)

    def _faults(self, words: np.ndarray, test: budget.Test, comparisons: float) -> list[TermFault]:
        faults = []
        for place in np.flatnonzero(words.astype(bool)).tolist():
            z, p = self.model.test(np.eye(len(words))[place], test.level(comparisons))
            faults.append(TermFault(place, words[place], test.outcome(p, comparisons), z))
        return sorted((each for each in faults if each.outcome.rejected), key=lambda each: -each.z)

    def _of_terms(self, faults: list[TermFault], told: Sequence[Finding]) -> Finding | None:
        model = self.model
        named = [(each, model.terms[model.tested[each.place]]) for each in faults]
        named = [(fault, term) for fault, term in named if not _told(term.columns, model.columns, told)]
        if not named:
            return None
        (worst, term), estimate = named[0], model.estimates[named[0][0].place]
        before, after, others = float(estimate.before), float(estimate.after), tuple(t.name for _, t in named[1:])
        evidence = ChangedEffect(
            worst.change, model.title, term.name, model.ratio, before, after, others, not model.chosen
        )
        if worst.change != "resized":
            effect = thresholds.CONCLUSION(float(estimate.share_gone))
        else:
            effect = thresholds.EFFECT_SIZE((abs(before - after) - estimate.error) / max(abs(before), abs(after)))
        columns = (*term.columns, *model.columns, *(name for _, each in named[1:] for name in each.columns))
        return Finding(evidence, tuple(dict.fromkeys(columns)), worst.outcome, effect, worst.z**2)

    def _of_sizes(self, told: Sequence[Finding]) -> Finding | None:
        model, kept = self.model, self.retention
        predictors = [name for term in model.terms for name in term.columns]
        if np.isnan(kept.retained) or _told(predictors, model.columns, told):
            return None
        test = budget.CHOSEN_EFFECT_SIZES if model.chosen else budget.EFFECT_SIZES
        weights = shrinkage_contrast(model.estimates, model.covariance)
        z, p = model.test(weights, test.level(2 * self.models))
        shrunk = weights @ (model.estimates.before - model.estimates.after) > 0
        if not (outcome := test.outcome(p, 2 * self.models)).rejected or shrunk != (kept.retained < kept.expected):
            return None
        gap = abs(kept.expected - kept.retained) - kept.error
        effect = thresholds.EFFECT_SIZE(gap / max(kept.expected, kept.retained))
        evidence = EffectSizes(model.title, kept.retained, kept.expected, not model.chosen)
        return Finding(evidence, model.columns, outcome, effect, z**2)


def effect_findings(
    original: Table, synthetic: Table, models: Sequence[Judged], outcomes: Sequence[int], told: Sequence[Finding]
) -> list[Finding]:
    """`outcomes` are the columns that the user chose, and `told` the findings about columns, pairs and subgroups."""
    found: list[Finding] = []
    for each in (each for each in models if each.model.chosen):
        # The user's own model says more than a relation does, so it stands wherever it accounts for the whole of one.
        own = each.finding([*(other for other in told if not isinstance(other.evidence, Relations | Subgroup)), *found])
        wider = [other for other in told if not (own and says_more(own, other))]
        found += filter(None, [each.finding([*wider, *found])])
    # Adjusting for other columns can hide a loss, so a chosen outcome's plain associations get a closer look too.
    names, faults = original.schema.names, associations_of(synthetic, original).faults(outcomes) if outcomes else []
    faults = [each for each in faults if not _told([names[each.a]], [names[each.b]], [*told, *found])]
    found += [relation_finding(original, synthetic, group) for group in group_pairs(faults)]
    # The other models have each other's outcomes among their terms, so they mostly repeat each other.
    screened = (each.finding([*told, *found]) for each in models if not each.model.chosen)
    return found + worst_first(filter(None, screened))[:1]


def _told(predictors: Iterable[Hashable], outcomes: Iterable[Hashable], findings: Sequence[Finding]) -> bool:
    """Whether a serious finding is about a predictor and an outcome, or about nothing but some of them."""
    first, second = set(predictors), set(outcomes)
    named = ({*each.columns, *each.where} for each in findings if each.serious)
    return any((each & first and (each & second or not second)) or (each and each <= first | second) for each in named)
