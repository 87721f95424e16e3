"""Decide which text columns hold dates, whether the day or the month comes first, and the century."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from synthwidget.errors import InputError
from synthwidget.io.formats.ambiguity import (
    Candidates,
    Columns,
    consensus,
    mostly_readable,
    only_fit,
    table_conventions,
    unambiguous_values,
)
from synthwidget.io.formats.dates import (
    EITHER_ORDER,
    SHORT_YEAR,
    DateFormat,
    infer_encoding,
    looks_like_date,
    year_of,
)
from synthwidget.io.formats.durations import DAY
from synthwidget.io.formats.numbers import NumberFormat
from synthwidget.io.formats.texts import MAJORITY, TextCounts, matches

Dates = Candidates[DateFormat]
# In the order of the two conventions.
DATE_ORDERS = ("month-first", "day-first")

# A few bookings may lie ahead. More than this share do only under a header that says so.
_AHEAD = 0.1
_FORTHCOMING = re.compile("due|matur|expir|end|until|next|forecast|plan|renew|retire|deadline|target", re.IGNORECASE)


def date_candidates(tables: Mapping[str, TextCounts], *, forced: bool) -> dict[str, Dates]:
    """The candidate formats of one column in each table where it holds dates."""
    if forced:
        return {name: _candidates(cells, bare_numbers=True) for name, cells in tables.items()}
    if not any(_resembles_dates(cells.sample()) for cells in tables.values()):
        return {}
    candidates = {name: _candidates(cells, bare_numbers=False) for name, cells in tables.items()}
    dated = {name: each for name, each in candidates.items() if each.cells.nearly_all(each.readable)}
    if not dated:
        return {}
    # A spreadsheet may have turned one table's dates into day numbers: they then fall among the other's.
    known = np.concatenate([each.known for each in dated.values()])
    for name in candidates.keys() - dated.keys():
        as_numbers = _candidates(tables[name], bare_numbers=True)
        if of_the_period(as_numbers.known, known):
            candidates[name] = as_numbers
    first = next(each for each in candidates.values() if each.cells.rows)
    if not first.cells.nearly_all(first.readable):
        return {}
    return mostly_readable(candidates)


def of_the_period(instants: np.ndarray, known: np.ndarray) -> bool:
    """Whether what some numbers would stand for falls among the dates of another table."""
    instants = instants[np.isfinite(instants)]
    return bool(len(instants) and len(known) and known.min() <= np.median(instants) <= known.max())


def _resembles_dates(sample: TextCounts) -> bool:
    return sample.share(np.array([looks_like_date(text) for text in sample.texts.to_pylist()], bool)) >= MAJORITY


def _candidates(cells: TextCounts, *, bare_numbers: bool) -> Dates:
    default = DateFormat()
    if bare_numbers:
        numbers = NumberFormat().parse_trimmed(cells.texts)
        numbers = numbers[np.isfinite(numbers)]
        default = replace(default, encoding=infer_encoding(numbers) if len(numbers) else "")
    formats = (default, replace(default, day_first=True))
    return Candidates.of(cells, formats, can_differ=bool(matches(cells.texts, EITHER_ORDER).any()))


def resolve_date_formats(
    columns: Columns[DateFormat], orders: Mapping[Hashable, str]
) -> dict[Hashable, dict[str, DateFormat]]:
    """The format of each column in each table. `orders` are the user's word on some columns, from DATE_ORDERS."""
    told = {column: DATE_ORDERS.index(order) for column, order in orders.items()}
    conventions = table_conventions(columns)
    return {
        column: {
            name: replace(
                each.formats[_day_month_order(column, name, tables, conventions, told)],
                earliest_year=_earliest_year(column, name, tables),
            ).styled_like(each.cells)
            for name, each in tables.items()
        }
        for column, tables in columns.items()
    }


def _day_month_order(
    column: Hashable,
    name: str,
    tables: Mapping[str, Dates],
    conventions: Mapping[str, int | None],
    told: Mapping[Hashable, int],
) -> int:
    """0 if the month comes first, 1 if the day does."""
    candidates = tables[name]
    if mixture := candidates.mixture():
        raise InputError(
            f"Column {column!r} of the {name} table has dates with the month first ({mixture[0]!r}) and "
            f"with the day first ({mixture[1]!r}). Write them as year-month-day."
        )
    if not candidates.undecided:
        return (conventions[name] or 0) if candidates.proven is None else candidates.proven

    # Monthly data never has a day above 12, but the other table may show that its days are all the 1st.
    elsewhere = unambiguous_values({other: each for other, each in tables.items() if other != name}, conventions)
    days = np.unique(_day_of_month(elsewhere))
    by_days = only_fit(candidates, lambda values: bool(np.isin(_day_of_month(values), days).all()))
    everywhere = set(conventions.values()) - {None}
    # The evidence, from the nearest to the farthest.
    for choice in (
        told.get(column),
        conventions[name],
        by_days if len(days) <= 2 else None,  # monthly or twice monthly; among more days, a fit may be chance
        consensus(tables.values()),
        everywhere.pop() if len(everywhere) == 1 else None,
        next(iter(told.values())) if len(set(told.values())) == 1 else None,
    ):
        if choice is not None:
            return choice
    raise InputError(
        f"Column {column!r} of the {name} table is ambiguous: "
        f"{candidates.cells.take(candidates.ambiguous).example()!r} may have the day or the month first, and no "
        "other date settles it. Set kinds= to 'day-first' or 'month-first' for it, or write them as year-month-day."
    )


def _day_of_month(seconds: np.ndarray) -> np.ndarray:
    days = (seconds // DAY).astype("int64").astype("datetime64[D]")
    return (days - days.astype("datetime64[M]")).astype("int64")


def _earliest_year(column: Hashable, name: str, tables: Mapping[str, Dates]) -> int:
    """Where the century of two-digit years starts."""
    short = {other: matches(each.cells.texts, SHORT_YEAR) & each.readable for other, each in tables.items()}
    if not short[name].any():
        return DateFormat.earliest_year
    if full := [each.known for other, each in tables.items() if len(each.known) and not short[other].any()]:
        # Centre the century on the full years, leaving out the odd placeholder such as 9999-12-31.
        low, high = year_of(np.quantile(np.concatenate(full), [0.001, 0.999]))
        if high - low < 100:
            return int((low + high + 1) // 2 - 50)
    else:
        # Cutting the century at its longest stretch of unused years keeps the dates in order.
        years = np.unique(year_of(np.concatenate([each.known for each in tables.values()])) % 100) + 1900
        gaps = years - np.append(years[-1] - 100, years[:-1])
        start = int(years[gaps.argmax()])
        if gaps.max() > 1:
            usual = (start - DateFormat.earliest_year) % 100 < gaps.max()
            if not usual:
                return start
            # Most columns record the past, so births in 45 were not in 2045.
            read = year_of(np.concatenate([each.known for each in tables.values()]))
            ahead = np.mean(read > date.today().year) > _AHEAD and not _FORTHCOMING.search(str(column))
            return start if ahead and read.min() >= 2000 else DateFormat.earliest_year
    raise InputError(
        f"Column {column!r} of the {name} table is ambiguous: "
        f"{tables[name].cells.take(short[name]).example()!r} has a two-digit year, and the column's dates "
        "span a century or more. Write the years in full."
    )
