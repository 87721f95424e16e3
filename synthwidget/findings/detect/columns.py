"""Test one column at a time."""

import numpy as np

from synthwidget.findings import thresholds
from synthwidget.findings.detect.labels import label_findings
from synthwidget.findings.detect.selectors import sharpest_contrast
from synthwidget.findings.detect.tails import tail_finding
from synthwidget.findings.evidence import (
    Clause,
    Contrast,
    Distribution,
    MissingRate,
    OutOfRange,
    UnknownValues,
    Unrounded,
)
from synthwidget.findings.finding import Finding
from synthwidget.stats import budget, exact
from synthwidget.stats.contingency import ChiSquare, each_level, total_variation, two_proportions
from synthwidget.stats.null import Null, pearson_scores
from synthwidget.stats.units import Design
from synthwidget.tables import Column, Table, design_of, null_of
from synthwidget.tables.codes import listed_values
from synthwidget.tables.rounding import round_to_step
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.tables.summaries import FAR

# A tail is taken to fall as a power of the distance: as slowly as real data ever does, unless it is plainly short.
_LONG_TAIL, _SHORT_TAIL = 0.5, 3
# It is short if this many rows or more span so few standard deviations: a normal sample of 500 spans about six. Far
# larger ones span more, and are then given the long tail, which errs towards silence.
_SHORT_TAIL_ROWS, _SHORT_TAIL_DEVIATIONS = 500, 8


def column_findings(original: Table, synthetic: Table, j: int) -> list[Finding]:
    """All that is wrong with a column by itself. Rows that one finding accounts for are left out of the next test."""
    column = original.schema.columns[j]
    real_counts, synthetic_counts = original.counts.column(j).copy(), synthetic.counts.column(j).copy()
    findings = [_missing_rate(original, synthetic, j)]
    if findings[0]:
        real_counts[-1] = synthetic_counts[-1] = 0
    if column.ordered:
        findings += [_out_of_range(original, synthetic, j), _unrounded(original, synthetic, j)]
    else:
        of_labels, explained = label_findings(original, synthetic, j)
        findings += of_labels
        levels = column.codes(explained.astype(np.int32))
        np.subtract.at(real_counts, levels, original.details[j].counts[explained])
        np.subtract.at(synthetic_counts, levels, synthetic.details[j].counts[explained])
    findings.append(_distribution(original, synthetic, j, real_counts, synthetic_counts))
    found = [finding for finding in findings if finding]
    # Any other fault in a column moves its tails too, and may give it new values.
    for test in (tail_finding, _unknown_values):
        if not any(each.serious for each in found) and (finer := test(original, synthetic, j)):
            if finer.serious:
                return [finer, *(each for each in found if each.kind != Distribution.kind)]
            found += [finer] * (not any(each.evidence.visible for each in found))
    return found


def ordered_levels(column: Column) -> int:
    """How many of a column's levels are in order."""
    return len(column.levels) - column.has_missing if column.ordered else 0


def _level_share(null: Null, j: int, level: int, test: ChiSquare) -> ChiSquare:
    return null.corrected(test, lambda codes: codes[j] == level, 2, pearson_scores)


def _missing_rate(original: Table, synthetic: Table, j: int) -> Finding | None:
    column = original.schema.columns[j]
    if not column.has_missing:
        return None
    real_missing, synthetic_missing = (table.counts.column(j)[-1] for table in (original, synthetic))
    test = two_proportions(real_missing, original.rows, synthetic_missing, synthetic.rows)
    test = _level_share(null_of(original, synthetic), j, len(column.levels) - 1, test)
    contrast = Contrast(
        column.name, Clause(column.name, "missing"), real_missing / original.rows, synthetic_missing / synthetic.rows
    )
    outcome = budget.MISSING_RATE.outcome(test.p, len(original.schema.columns))
    if not outcome.rejected:
        return None
    return Finding(MissingRate(contrast), (column.name,), outcome, thresholds.ROWS(contrast.gap), float(test.weight))


def _out_of_range(original: Table, synthetic: Table, j: int) -> Finding | None:
    column, detail, width = original.schema.columns[j], synthetic.details[j], len(original.schema.columns)
    present = Design(*(int(table.counts.column(j)[: len(column.cuts) + 1].sum()) for table in (original, synthetic)))
    if not detail.outside or not present.original or not (outside := synthetic.unit_detail(j).outside):
        return None
    if original.clustered or synthetic.clustered:
        present = design_of(original, synthetic)
    log_far = _far_values(column, np.asarray(synthetic.unit_detail(j).far), present)
    best = int(np.argmin(log_far))
    distance = budget.FAR_VALUES.outcome(np.exp(log_far[best]), width * len(FAR))
    outcome = budget.strongest(budget.EXCEEDANCE.outcome(exact.exceedances(outside, present), width), distance)
    if not outcome.rejected:
        return None
    rows, widths = (int(np.asarray(detail.far)[best]), int(FAR[best])) if distance.rejected else (0, 0)
    share = detail.outside / synthetic.rows
    dates = column.kind == "datetime"
    negative = float(np.mean(synthetic.sample().values[j] < -column.step / 2)) * (column.low >= 0 and not dates)
    evidence = OutOfRange(column.name, dates, share, detail.below, detail.above, rows, widths, negative)
    weight = max(
        float(two_proportions(0, present.original, outside, present.synthetic).weight), -2 * float(log_far[best])
    )
    effect = thresholds.gravest(
        thresholds.ROWS(share), thresholds.FAR_OUT(widths), thresholds.IMPOSSIBLE_ROWS(negative)
    )
    return Finding(evidence, (column.name,), outcome, effect, weight)


def _unknown_values(original: Table, synthetic: Table, j: int) -> Finding | None:
    column = original.schema.columns[j]
    # An entity repeats its own numbers, which makes no list of them.
    if column.kind != "numeric" or column.step < 1 or original.clustered or original.schema.summarised:
        return None
    if (listed := listed_values(original.whole.sample().values[j])) is None:
        return None
    real, made = (round_to_step(table.sample().values[j], column.step) for table in (original, synthetic))
    real, made = (each[(each >= listed[0]) & (each <= listed[-1])] for each in (real, made))
    if not (found := int(np.count_nonzero(~np.isin(made, listed)))) or not len(real):
        return None
    pooled, design = np.unique(np.append(real, made), return_counts=True)[1], Design(len(real), len(made))
    outcome = budget.UNKNOWN_VALUES.outcome(exact.absent_labels(pooled, found, design), len(original.schema.columns))
    if not outcome.rejected:
        return None
    evidence = UnknownValues(column.name, found / len(synthetic.sample()))
    weight = float(two_proportions(0, len(real), found, len(made)).weight)
    return Finding(evidence, (column.name,), outcome, thresholds.ROWS(evidence.share), weight)


def _far_values(column: Column, far: np.ndarray, design: Design) -> np.ndarray:
    width = column.high - column.low
    if not width > 0 or design.original < FEWEST_ROWS:
        return np.zeros(len(FAR))
    narrow = width <= _SHORT_TAIL_DEVIATIONS * column.scale and column.low < column.centre < column.high
    short = narrow and design.original >= _SHORT_TAIL_ROWS
    return exact.far_values(far, FAR, _SHORT_TAIL if short else _LONG_TAIL, design)


def _unrounded(original: Table, synthetic: Table, j: int) -> Finding | None:
    column, found = original.schema.columns[j], synthetic.details[j].unrounded
    if not found:
        return None
    p_value = exact.all_synthetic(synthetic.unit_detail(j).unrounded, design_of(original, synthetic))
    outcome = budget.UNROUNDED.outcome(p_value, len(original.schema.columns))
    if not outcome.rejected:
        return None
    evidence = Unrounded(column.name, found / synthetic.rows, column.rounding)
    # Rounding is soon put right, so it ranks as the least of differences however many rows it touches.
    weight = float(-np.log(outcome.alpha))
    return Finding(evidence, (column.name,), outcome, thresholds.UNROUNDED_ROWS(evidence.share), weight)


def _distribution(
    original: Table, synthetic: Table, j: int, real_counts: np.ndarray, synthetic_counts: np.ndarray
) -> Finding | None:
    column, width = original.schema.columns[j], len(original.schema.columns)
    left = Design(real_counts.sum(), synthetic_counts.sum())
    if not left.fewest:
        return None
    null, single = null_of(original, synthetic), each_level(real_counts, synthetic_counts)
    overall = null.homogeneity(real_counts, synthetic_counts, ordered_levels(column), lambda codes: codes[j])
    shifted = ordered_levels(column) > 2 and overall.df == 1
    suspects = np.flatnonzero(single.p < budget.LEVEL_SHARE.level(width * len(real_counts))).tolist()
    levels = [_level_share(null, j, level, single[level]) for level in suspects]
    outcome = budget.strongest(
        budget.DISTRIBUTION.outcome(overall.p, width, "Wilcoxon rank-sum test" if shifted else None),
        *(budget.LEVEL_SHARE.outcome(test.p, width * len(real_counts)) for test in levels),
    )
    if not outcome.rejected:
        return None
    contrast = sharpest_contrast(column, real_counts, synthetic_counts, (original.rows, synthetic.rows))
    constant = synthetic_counts.max() == synthetic.rows and column.levels[synthetic_counts.argmax()].role == "value"
    gaps = real_counts / left.original - synthetic_counts / left.synthetic
    moved = total_variation(gaps, real_counts + synthetic_counts, left.variance * overall.design_effect)
    effect = thresholds.ROWS(moved * min(left.original / original.rows, left.synthetic / synthetic.rows))
    weight = max(float(each) for each in (overall.weight, *(test.weight for test in levels)))
    return Finding(Distribution(contrast, bool(constant)), (column.name,), outcome, effect, weight)
