"""Effect sizes, and the size at which each makes a finding serious and the table poor.

Tests say whether a difference is real. These say whether it matters, which is a judgement and not a derivation.
"""

import math
from dataclasses import dataclass

from synthwidget.stats.conclusions import GONE


@dataclass(frozen=True)
class Effect:
    """How large a fault is: the `value` of some `measure`, and the `limit` from which it is serious."""

    measure: str
    value: float
    limit: float

    @property
    def serious(self) -> bool:
        return self.value >= self.limit


@dataclass(frozen=True)
class Threshold:
    measure: str
    limit: float

    def __call__(self, value: float) -> Effect:
        return Effect(self.measure, float(value), self.limit)


def gravest(*effects: Effect) -> Effect:
    """The effect that is largest for its limit."""
    return max(effects, key=lambda effect: (effect.serious, effect.value / effect.limit))


# A tenth of the rows moves a reported share or mean by enough to be noticed.
ROWS = Threshold("share of rows that would have to change", 0.1)
# Half as much will do where a group or a relation is wholly gone, reversed or new, which changes a conclusion.
LABEL_ROWS = Threshold("share of rows with labels that one table lacks", ROWS.limit / 2)
RELATION_ROWS = Threshold(ROWS.measure, ROWS.limit / 2)
# About the step from a weak correlation to a moderate one, or from that to a strong one.
CORRELATION_CHANGE = Threshold("change in rank correlation, less its standard error", 0.25)
# However few rows it moves, a clear association or effect that is gone, reversed or new changes a conclusion.
CONCLUSION = Threshold("share of a clear association that one table lacks", 1 - GONE)
# An effect that is a quarter off would be reported as another size, and a study planned on it would be far too small.
EFFECT_SIZE = Threshold("share by which effects are too small or large, less its standard error", 0.25)
# A few values this far out dominate a column's variance, and every regression on it.
FAR_OUT = Threshold("widths of the original's range beyond it", 10)
# For amounts that are mostly small, this is about a tenth of the column's total.
TAIL = Threshold("the tail's change to the mean, less its standard error, in mean absolute deviations", 0.1)
# A subgroup has few rows, so its shares must be further off, and it must be large enough for someone to report on.
SUBGROUP_GAP = Threshold("gap in a subgroup's shares, less its standard error", 0.25)
SUBGROUP_SHARE = 0.01
SMALL_SUBGROUP_GAP = Threshold(SUBGROUP_GAP.measure, math.inf)
# Halfway from a coin toss to certainty.
AUC = Threshold("detector's AUC, less two standard errors", 0.75)
# Faults that are each too small to be serious add up when nearly every pair has one.
FIDELITY_GAP = Threshold("mean fidelity's shortfall from its expected value", 0.05)
# Rows that break a rule are plainly impossible, so a few are enough, and one is if the user has declared the rule.
RULE_BREAKS = Threshold("share of rows that break a rule, less the share expected", 0.01)
IMPOSSIBLE_ROWS = Threshold("share of rows of a sort that the original never has", RULE_BREAKS.limit)
DECLARED_BREAKS = Threshold("rows that break a declared rule, unless the original breaks it as often", 1)
# A person whose sex or date of birth changes is plainly impossible, so a few are enough.
STATIC_CHANGES = Threshold("share of histories in which a static column changes", 0.01)
# Repeats add nothing that an analysis can use, so they count as rows that would have to change.
REPEATED_HISTORIES = Threshold("share of histories that repeat another", ROWS.limit)

# A generator learns from its rows, so members always fit it a little better. These allow a tenth of the way from a coin
# toss to certainty, three members picked for each non-member, and one member in twenty given away.
MEMBERSHIP_AUC = Threshold("lower bound of the membership AUC", 0.55)
MEMBERSHIP_TPR = Threshold("lower bound of the share of members picked out at 1% false positives", 0.03)
# The share of non-members wrongly picked, at which that rate is measured.
FALSE_POSITIVE_RATE = 0.01
EXCESS_RISK = Threshold("lower bound of the excess risk", 0.05)

# Any copy beyond chance is one too many, and so is a lost column or key.
COPIED = Threshold("share of synthetic rows that are copied", -math.inf)
MISSING_COLUMNS = Threshold("columns", 1)
LOST_HISTORIES = Threshold("share of histories that are lost", 1)
# These are put right in one line of code, and mislead nobody meanwhile.
UNROUNDED_ROWS = Threshold("share of rows that are not rounded", math.inf)
UNUSED_COLUMNS = Threshold("columns", math.inf)
