"""The error budget: every test that can raise a finding, and its significance level. docs/methods.md explains each.

The null hypothesis is always that both tables are samples of one population.
"""

from dataclasses import dataclass
from typing import SupportsFloat

# The most that all tests together may raise any alarm under the null. The calibration tests hold them to it.
FAMILY_WISE_ALPHA = 0.05


@dataclass(frozen=True)
class Test:
    """A test's standard `name`, its level `alpha`, and how many `times` a report can spend that."""

    __test__ = False

    name: str
    alpha: float
    times: int = 1

    def level(self, comparisons: float = 1) -> float:
        """The Bonferroni-corrected level of each of so many comparisons."""
        return self.alpha / comparisons

    def outcome(self, p_value: SupportsFloat, comparisons: float = 1, method: str | None = None) -> "Outcome":
        return Outcome(self, float(p_value), self.level(comparisons), method)


@dataclass(frozen=True)
class Outcome:
    """One run of a test: its uncorrected p-value, and the corrected level that it had to be below."""

    test: Test
    p_value: float
    alpha: float
    # Which form of the test it was, where that has several.
    method: str | None = None

    @property
    def rejected(self) -> bool:
        return self.p_value < self.alpha

    @property
    def ratio(self) -> float:
        """The p-value as a multiple of its level, by which the outcomes of different tests compare."""
        return self.p_value / self.alpha


def strongest(*outcomes: Outcome) -> Outcome:
    return min(outcomes, key=lambda outcome: outcome.ratio)


# The levels are round numbers that give each family about a fifth of the budget. A family's tests overlap, so the
# more it has, the further it stays below the sum of their levels. Each comment names the kinds of finding.

# Single columns. Each level is divided by the number of columns.
MISSING_RATE = Test("G-test of two proportions", 0.002)  # missing rate
DISTRIBUTION = Test("G-test of homogeneity", 0.002, times=2)  # distribution; also as a rank-sum test
LEVEL_SHARE = Test("G-test of one level's share", 0.002)  # distribution
EXCEEDANCE = Test("exceedance test", 0.002)  # out of range
FAR_VALUES = Test("power-law tail test", 0.002)  # out of range
UNROUNDED = Test("binomial test of unrounded values", 0.002)  # not rounded
RESPELLED = Test("binomial test of a respelled label", 0.002)  # spelling
ABSENT_LABEL = Test("binomial test of one absent label", 0.002, times=2)  # never generated, invented
ABSENT_LABELS = Test("Chernoff bound on all absent labels", 0.002, times=2)  # never generated, invented
UNKNOWN_VALUES = Test("Chernoff bound on numbers that a list lacks", 0.001)  # invented

# Pairs of columns. Each level is divided by the number of pairs.
INTERACTION = Test("log-linear test of no three-way interaction", 0.005)  # relation ..., combination
RANK_CORRELATION = Test("t-test of two rank correlations", 0.0025)  # relation ...

# Rules. Each level is divided by its kinds of rule that were found, times the rules of that kind. A formula or an order
# that is true of the population is never broken by chance, so it spends next to nothing. A pattern of which values go
# together is more often an accident of the sample, so it gets less.
RULE = Test("rate test of a broken rule", 0.005)  # rule broken, relation out of order
PATTERN = Test("rate test of a broken pattern", 0.001)  # rule broken

# Conclusions. A level is divided among the estimates that could change one. The CHOSEN tests are run only on what
# `target=` and `analysis=` name.
ASSOCIATION = Test("test of a clear association", 0.003)  # relation lost, flipped, invented
COLUMN_ASSOCIATIONS = Test("Stouffer's test of a column's clearest associations", 0.003)  # relation lost, flipped
EFFECT = Test("Wald test of a clear effect", 0.001)  # effect lost, reversed, invented
EFFECT_SIZES = Test("Wald test of the size of a model's effects", 0.001)  # effects shrunk, inflated
CHOSEN_ASSOCIATION = Test("test of a chosen column's clear association", 0.004)  # relation lost, flipped, invented
CHOSEN_EFFECT = Test("Wald test of a chosen effect", 0.004)  # effect lost, reversed, invented
CHOSEN_EFFECT_SIZES = Test("Wald test of the size of chosen effects", 0.002, times=2)  # effect resized, effects ...

# Subgroups, and relations in them. Each level is divided by the subgroups that could be named, times the targets.
ONE_CONDITION = Test("G-test or rank-sum test under one condition", 0.006, times=2)
TWO_CONDITIONS = Test("G-test or rank-sum test under two conditions", 0.006, times=2)

# What the levels hide.
TAIL = Test("binomial test of the most extreme units", 0.002)  # tail; divided by the columns, ends and depths
FACET = Test("Pearson's test with exact moments", 0.001)  # distribution, gap; divided by the facets
FACET_RELATION = Test("stratified Pearson's test with exact moments", 0.002)  # relation ...; by facets times columns

# Whole rows.
DETECTION = Test("classifier two-sample test", 0.002)  # detectable
NEAR_COPIES = Test("rate test of near copies", 0.001, times=6)  # copied rows, at six nested radii
LINKED_COPIES = Test("rate test of linked rows", 0.002, times=3)  # copied rows, at three nested scores
LINKED_RECORDS = Test("exponential tail test of the best links", 0.00025, times=5)  # copied rows; the best 1 to 10
EXACT_COPIES = Test("rate test of exact copies", 0.002, times=2)  # copied rows, against the original and the holdout
RARE_COPIES = Test("Poisson test of exact copies of rare rows", 0.002)  # copied rows
SAME_ROWS = Test("permutation test of equal tables", 0.01)  # copied rows
REUSED_IDENTIFIERS = Test("rate test of reused identifiers", 0.002)  # reused identifiers
ALTERED_IDENTIFIERS = Test("rate test of reformatted identifiers", 0.001)  # reused identifiers
REAL_PEOPLE = Test("Poisson test of single people's identifiers", 0.00025, times=4)  # reused identifiers; 1 to 6

# Histories. With an entity, the tests above are also run on the table that has one row an entity.
LOST_HISTORIES = Test("binomial test of histories of several rows", 0.001)  # history lost
KEYLESS_ROWS = Test("rate test of rows without a key", 0.001)  # history keyless rows
KEYLESS_VALUES = Test("G-test or rank-sum test of rows without a key", 0.001)  # history keyless values
REPEATED_HISTORIES = Test("rate test of repeated histories", 0.001)  # history repeated
STATIC_CHANGE = Test("rate test of changes in a static column", 0.002)  # history static change
TRANSITIONS = Test("test of a pair, on consecutive rows", 0.001, times=2)  # history transitions
STATIC_COPIES = Test("rate test of copied static values", 0.002)  # history static copied

# Disclosure. Each tests against a limit well above chance, and so spends far less than its level. They give the ends of
# the 99% intervals.
MEMBERSHIP = Test("test of the membership AUC or true-positive rate", 0.005, times=2)  # membership disclosure
ATTRIBUTE_RISK = Test("score test of an attribute's excess risk", 0.005)  # attribute disclosure; divided by the columns
SINGLING_OUT = Test("score test of the excess risk of singling out", 0.005)  # singling out

# These raise no finding, and so spend none of the budget: they colour a view, or set a holdout or a key aside.
HEATMAP_CELL = Test("test of each heatmap cell", 0.01, times=0)
PLACEHOLDER_KEY = Test("Pareto tail test of a history's length", 0.001, times=0)
DESIGN = Test("Poisson test of too few repeated keys", 0.001, times=0)
HOLDOUT_OVERLAP = Test("rate test of holdout rows in the original", 0.002, times=0)
HOLDOUT_SHIFT = Test("classifier two-sample test of the holdout", 0.002, times=0)
SHARED_ENTITIES = Test("sign test of entities in both real tables", 0.002, times=0)
QUICK_ATTACK = Test("test of a quick likelihood-ratio attack", 0.002, times=0)
