"""Findings about one column at a time."""

from dataclasses import replace

import numpy as np
from scipy import special

from synthwidget.findings.evidence import COLUMN_ALARM, Evidence, homogeneity, moved_share, proportions, shift
from synthwidget.findings.finding import SERIOUS_SHARE, Finding
from synthwidget.findings.labels import label_faults
from synthwidget.findings.spans import sharpest
from synthwidget.findings.wording import contrast, listing, percent
from synthwidget.tables import Column, Table
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.tables.summaries import FAR, Detail

_TESTS_PER_COLUMN = 4


def column_finding(original: Table, synthetic: Table, j: int) -> Finding | None:
    """All that is wrong with a column by itself, as one finding that leads with the largest fault."""
    column = original.schema.columns[j]
    alarm = COLUMN_ALARM / len(original.schema.columns) / _TESTS_PER_COLUMN
    rows = original.rows, synthetic.rows
    real, made = original.counts.column(j).copy(), synthetic.counts.column(j).copy()
    faults = [_missing_rate(column, real, made, alarm)]
    if faults[0]:
        real[-1] = made[-1] = 0
    if column.ordered:
        faults.append(
            _out_of_range(column, synthetic.details[j], original.counts.column(j), synthetic.counts.column(j), alarm)
        )
        faults.append(_unrounded(column, synthetic.details[j].unrounded, rows, alarm))
    else:
        of_labels, explained = label_faults(
            column, original.details[j].counts, synthetic.details[j].counts, rows, alarm
        )
        faults += of_labels
        levels = column.codes(explained.astype(np.int32))
        np.subtract.at(real, levels, original.details[j].counts[explained])
        np.subtract.at(made, levels, synthetic.details[j].counts[explained])
    faults.append(_distribution(column, real, made, rows, alarm))
    found = sorted(filter(None, faults), key=lambda fault: -fault.size)
    if not found:
        return None
    message = " ".join(fault.message for fault in found[:3])
    return replace(found[0], message=message, size=sum(f.size for f in found), serious=any(f.serious for f in found))


def level_evidence(column: Column, real: np.ndarray, made: np.ndarray) -> Evidence:
    """How far counts over a column's levels differ, in any way or, if the levels have an order, by a shift."""
    evidence = homogeneity(real, made)
    present = len(column.levels) - column.has_missing
    if column.ordered and present > 2:
        return evidence.stronger(shift(real[..., :present], made[..., :present]))
    return evidence


def _missing_rate(column: Column, real: np.ndarray, made: np.ndarray, alarm: float) -> Finding | None:
    evidence = proportions(real[-1], real.sum(), made[-1], made.sum())
    shares = made[-1] / made.sum(), real[-1] / real.sum()
    wholly = shares[0] == 1 and shares[1] < 0.5
    if not column.has_missing or not (evidence.p < alarm or (wholly and made.sum() > 1 and evidence.p < 0.01)):
        return None
    message = f"{column.name} is missing {contrast(*shares)}."
    return Finding(
        "missing rate", (column.name,), message, float(evidence.size), bool(abs(shares[0] - shares[1]) >= SERIOUS_SHARE)
    )


def _out_of_range(column: Column, detail: Detail, real: np.ndarray, made: np.ndarray, alarm: float) -> Finding | None:
    real_rows, made_rows = (int(counts[: len(counts) - column.has_missing].sum()) for counts in (real, made))
    outside = detail.below + detail.above
    if not outside or not real_rows:
        return None
    # The probability that the k most extreme of all rows are all synthetic, however they split between the ends.
    log_p = special.betaln(real_rows + made_rows - outside + 1, outside) - special.betaln(
        made_rows - outside + 1, outside
    )
    log_p += np.log1p(outside * real_rows / (real_rows + made_rows))
    log_far, reach, far = _far_out(column, detail, real_rows, made_rows)
    if min(log_p, log_far) >= np.log(alarm):
        return None
    lowest, highest = ("earliest", "latest") if column.kind == "datetime" else ("lowest", "highest")
    sides = ((detail.below, f"below its {lowest}"), (detail.above, f"above its {highest}"))
    message = (
        f"{column.name} is outside the original's range in {percent(outside / made.sum())} of synthetic rows: "
        f"{listing([f'{count:,} {side} value' for count, side in sides if count])}."
    )
    absurd = log_far < np.log(alarm)
    if absurd:
        widths = "its whole width" if reach == 1 else f"{reach:,} times its width"
        message += f" {far:,} of them lie outside by {widths} or more."
    size = max(float(proportions(*np.array([0, real_rows, outside, made_rows])).size), -2 * log_far)
    serious = outside / made.sum() >= SERIOUS_SHARE or (absurd and reach >= 10)
    return Finding("out of range", (column.name,), message, size, bool(serious))


def _far_out(column: Column, detail: Detail, real_rows: int, made_rows: int) -> tuple[float, int, int]:
    """The log probability of values so far outside the real range, how many widths far, and how many values.

    The tail is taken to fall as a power: as slowly as real data ever does, unless the original shows a short one.
    """
    width = column.high - column.low
    if not width > 0 or real_rows < FEWEST_ROWS:
        return 0.0, 0, 0
    short = real_rows >= 500 and width <= 8 * column.scale and column.low < column.centre < column.high
    power = 3 if short else 0.5
    odds = made_rows / real_rows / (1.0 + FAR) ** power
    # Real data has the odd slip or code such as 999, so one or two rows prove nothing.
    log_p = np.where(np.asarray(detail.far) >= 3, detail.far * np.log(odds / (1 + odds)) + np.log(len(FAR)), 0)
    best = int(np.argmin(log_p))
    return float(log_p[best]), int(FAR[best]), int(np.asarray(detail.far)[best])


def _unrounded(column: Column, found: int, rows: tuple[int, int], alarm: float) -> Finding | None:
    if found * np.log(rows[1] / sum(rows)) >= np.log(alarm):
        return None
    steps = "whole numbers" if column.rounding == 1 else f"multiples of {column.rounding:g}"
    message = (
        f"{column.name} is not rounded in {percent(found / rows[1])} of synthetic rows, where the original has only "
        f"{steps}; its distribution is judged as if it were."
    )
    # Rounding is soon mended, so it ranks as the least of differences however many rows it touches.
    return Finding("not rounded", (column.name,), message, float(-np.log(alarm)))


def _distribution(
    column: Column, real: np.ndarray, made: np.ndarray, rows: tuple[int, int], alarm: float
) -> Finding | None:
    if not real.sum() or not made.sum():
        return None
    evidence = level_evidence(column, real, made)
    single = proportions(real, real.sum(), made, made.sum())
    if min(evidence.p, single.p.min() * len(real)) >= alarm:
        return None
    clause, _ = sharpest(column, real, made, rows)
    constant = np.count_nonzero(made) == 1 and column.levels[made.argmax()].role == "value" and made.sum() == rows[1]
    message = f"{column.name} is constant in the synthetic table: {clause}." if constant else f"{clause}."
    size = max(float(evidence.size), float(single.size.max()))
    moved = moved_share(real / real.sum() - made / made.sum(), real + made, real.sum(), made.sum())
    serious = moved * min(real.sum() / rows[0], made.sum() / rows[1]) >= SERIOUS_SHARE
    return Finding("distribution", (column.name,), message, size, bool(serious))
