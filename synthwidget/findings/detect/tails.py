"""Test a number's tails, where a few rows that no level tells apart can hold most of its total."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from synthwidget.findings import thresholds
from synthwidget.findings.evidence import Clause, Contrast, Tail
from synthwidget.findings.finding import Finding
from synthwidget.stats import budget
from synthwidget.stats.contingency import two_proportions
from synthwidget.tables import Table
from synthwidget.tables.rounding import round_to_step, roundest
from synthwidget.tables.summaries import HUGE

# The most extreme 16, 32, 64, ... units are counted. Fewer could not all fall to one table beyond chance.
_DEPTHS = 16 * 2 ** np.arange(11)
# A deeper tail fills a level of its own.
_DEEPEST = 1 / 12


@dataclass(frozen=True, order=True)
class _End:
    """One tail at one depth. Its values, times the `sign`, lie from `start` up."""

    p_value: float
    lightness: float
    sign: int
    start: float


def tail_finding(original: Table, synthetic: Table, j: int) -> Finding | None:
    """Whether the most extreme units of both tables together are too often of one."""
    column, schema = original.schema.columns[j], original.schema
    if column.kind != "numeric" or schema.summarised or not any(each.role == "range" for each in column.levels):
        return None
    both = zip((1, -1), _extremes(original, j), _extremes(synthetic, j), strict=True)
    ends = [end for sign, real, made in both for end in _ends(real, made, sign)]
    if not ends or not (outcome := budget.TAIL.outcome(min(ends).p_value, len(schema.columns) * len(ends))).rejected:
        return None
    end, tables = min(ends), (original, synthetic)
    real, made = values = [end.sign * _present(table, j) for table in tables]
    excesses = [(each - end.start).clip(min=0) for each in values]
    # At worst, an entity's rows are all one value.
    variance = sum(each.var() / min(len(each), table.units) for each, table in zip(excesses, tables, strict=True))
    change = abs(excesses[1].mean() - excesses[0].mean()) - np.sqrt(variance)
    effect = thresholds.TAIL(change / (np.abs(real - end.sign * column.centre).mean() or np.inf))
    low, high = (end.start, None) if end.sign > 0 else (None, 0.0 - end.start)
    shares = (int((each >= end.start).sum()) / len(table.sample()) for each, table in zip(values, tables, strict=True))
    contrast = Contrast(column.name, Clause(column.name, None, low, high, column.unit), *shares)
    evidence = Tail(contrast, end.sign > 0, end.sign * float(real.mean()), end.sign * float(made.mean()))
    return Finding(evidence, (column.name,), outcome, effect, -end.lightness)


def _ends(real: np.ndarray, made: np.ndarray, sign: int) -> Iterator[_End]:
    """A two-sided binomial test at each depth, of two tables' values in rising order."""
    depths = _DEPTHS[_DEEPEST * (len(real) + len(made)) >= _DEPTHS]
    if not (len(depths) and len(real) and len(made)):
        return
    highest = np.sort(np.concatenate([each[-2 * depths[-1] :] for each in (real, made)]))[::-1]
    found, other = (len(each) - np.searchsorted(each, highest[depths - 1]) for each in (made, real))
    share = len(made) / (len(real) + len(made))
    p_values = 2 * np.minimum(special.bdtr(found, found + other, share), special.bdtr(other, found + other, 1 - share))
    weights = two_proportions(other, len(real), found, len(made)).weight
    for p_value, weight, depth in zip(p_values, weights, depths, strict=True):
        below, at, above = highest[[2 * depth - 1, depth - 1, depth // 2 - 1]].tolist()
        # A round number among many rows, so that it is nobody's own value.
        start = roundest(below, above, at, is_date=False) if below < above and p_value < budget.TAIL.alpha else at
        yield _End(float(p_value), -float(weight), sign, start)


def _extremes(table: Table, j: int) -> list[np.ndarray]:
    """Each unit's highest value, and minus its lowest, both in rising order."""
    if not table.clustered:
        values = np.sort(_present(table, j))
        return [values, -values[::-1]]
    sample = table.entity_sample
    values, known = _rounded(table, j, sample.rows.values[j]), sample.keyed | (table.keyless_length == 1)
    extremes = (np.fmax.reduceat(sign * values, sample.starts)[known] for sign in (1, -1))
    return [np.sort(each[~np.isnan(each)]) for each in extremes]


def _present(table: Table, j: int) -> np.ndarray:
    values = _rounded(table, j, table.sample().values[j])
    return values[~np.isnan(values)]


def _rounded(table: Table, j: int, values: np.ndarray) -> np.ndarray:
    rounding = table.schema.columns[j].rounding
    return (round_to_step(values, rounding) if rounding else values).clip(-HUGE, HUGE)
