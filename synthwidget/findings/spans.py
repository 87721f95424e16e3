"""Runs of levels that a finding can name: one label, a range of values, or missing."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from synthwidget.findings.evidence import proportions
from synthwidget.findings.wording import contrast
from synthwidget.tables import Column
from synthwidget.tables.rounding import number_text, tidy


@dataclass(frozen=True)
class Span:
    """Levels `start` up to but not including `stop` of the column at `position`."""

    position: int
    start: int
    stop: int

    def holds(self, codes: np.ndarray) -> np.ndarray:
        """Which rows are inside, given all columns' codes."""
        return (codes[self.position] >= self.start) & (codes[self.position] < self.stop)

    def where(self, column: Column) -> Any:
        if self.stop - self.start == 1 and not column.levels[self.start].masked:
            return column.levels[self.start].where
        last = self.stop == len(column.levels) - column.has_missing
        return (
            None if self.start == 0 else column.levels[self.start].ends[0],
            None if last else column.levels[self.stop - 1].ends[1],
        )

    def text(self, column: Column) -> str:
        """The span as a clause, such as "age is 30 to 44"."""
        level = column.levels[self.start]
        if self.stop - self.start == 1 and level.role != "range" and not level.masked:
            return f"{column.name} is {'missing' if level.role == 'missing' else level.public}"
        low, high = self.where(column)
        if column.rounding:  # the values that the bounds round to
            low = None if low is None else tidy(low + column.rounding / 2)
            high = None if high is None else tidy(high + column.step - column.rounding / 2)
        low, high = (
            end.removesuffix(" 00:00:00") if isinstance(end, str) else None if end is None else number_text(end)
            for end in (low, high)
        )
        is_date, unit = column.kind == "datetime", f" {column.unit}" if column.unit else ""
        if low is None:
            return f"{column.name} is {high}{unit} or {'earlier' if is_date else 'less'}"
        if high is None:
            return f"{column.name} is {low}{unit} or {'later' if is_date else 'more'}"
        return f"{column.name} is {low if low == high else f'{low} to {high}'}{unit}"


def within(spans: tuple[Span, ...], codes: np.ndarray) -> np.ndarray:
    """Which rows are inside all the spans."""
    return np.logical_and.reduce([span.holds(codes) for span in spans])


def spans_of(column: Column) -> np.ndarray:
    """The start and stop of every span that can be named without giving a rare value away, as two rows."""
    levels, count = column.levels, len(column.levels) - column.has_missing
    if column.ordered:
        starts = [i for i in range(count) if i == 0 or not levels[i].masked]
        stops = [i + 1 for i in range(count) if i == count - 1 or not levels[i].masked]
        spans = [(start, stop) for start in starts for stop in stops if 0 < stop - start < count]
    else:
        spans = [(i, i + 1) for i in range(count) if levels[i].role == "value" and not levels[i].masked]
    if column.has_missing:
        spans.append((count, count + 1))
    return np.array(spans, dtype=np.intp).reshape(-1, 2).T


def span_sums(counts: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The sums of counts over spans of their first axis."""
    running = np.zeros((len(counts) + 1, *counts.shape[1:]), dtype=np.int64)
    np.cumsum(counts, axis=0, out=running[1:])
    return running[stops] - running[starts]


def sharpest(
    column: Column, real: np.ndarray, made: np.ndarray, rows: tuple[int, int] | None = None
) -> tuple[str, float]:
    """The clause that best shows how two rows of level counts differ, and the gap in shares that it names.

    Shares are of `rows`, where the counts leave some rows out.
    """
    starts, stops = spans_of(column)
    real_rows, made_rows = (max(total, 1) for total in rows or (real.sum(), made.sum()))
    if not len(starts):
        return f"{column.name} is spread differently over its values", 0.0
    mine, theirs = span_sums(real, starts, stops), span_sums(made, starts, stops)
    strength = proportions(mine, real.sum(), theirs, made.sum()).statistic
    # Of a span and its complement, name the rarer, then the narrower.
    best = np.lexsort((stops - starts, mine / real_rows > 0.5, -np.round(strength, 6)))[0]
    shares = theirs[best] / made_rows, mine[best] / real_rows
    return f"{Span(0, starts[best], stops[best]).text(column)} {contrast(*shares)}", float(abs(shares[0] - shares[1]))
