"""Numbers whose digits are a time or a date, such as 1435 and 20210331."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.rules.rule import SLIPS, Field, Rule, Values
from synthwidget.rules.sample import Sample

# Two in five other numbers end in 60 to 99, so this many distinct ones all pass for times once in a million columns.
_DISTINCT = 27
# Times that end in fewer ways than the quarters of an hour could be round amounts.
_ENDINGS = 4
# Times are spread over several hours. The years 1900 to 1959 are not.
_HOURS = 4
_YEARS = 1800, 2200


def _is_time(number: np.ndarray) -> np.ndarray:
    return (number >= 0) & (number <= 2400) & (number % 100 < 60)


def _is_month(number: np.ndarray) -> np.ndarray:
    return (number // 100 >= _YEARS[0]) & (number // 100 <= _YEARS[1]) & (number % 100 >= 1) & (number % 100 <= 12)


def _is_date(number: np.ndarray) -> np.ndarray:
    valid = _is_month(number // 100)
    months = np.where(valid, (number // 10_000 - 1970) * 12 + number // 100 % 100 - 1, 0).astype("datetime64[M]")
    days = ((months + 1).astype("datetime64[D]") - months.astype("datetime64[D]")).astype(int)
    return valid & (number % 100 >= 1) & (number % 100 <= days)


_LAYOUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "date, as YYYYMMDD": _is_date,
    "month, as YYYYMM": _is_month,
    "clock time, as HHMM": _is_time,
    "clock time, as HHMMSS": lambda number: _is_time(number // 100) & (number % 100 < 60),
    "date and time, as YYYYMMDDHHMM": lambda number: _is_date(number // 10_000) & _is_time(number % 10_000),
}


@dataclass(frozen=True)
class Digits(Rule):
    """A column's digits are valid in a `layout`."""

    kind = "digits"
    column: int
    layout: str

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def violations(self, values: Values) -> np.ndarray:
        return ~np.isnan(values[self.column]) & ~self.valid(values[self.column])

    def valid(self, numbers: np.ndarray) -> np.ndarray:
        return _LAYOUTS[self.layout](numbers) & (numbers % 1 == 0)

    def text(self, fields: Sequence[Field]) -> str:
        return f"{fields[self.column].name} is a valid {self.layout}"


def find_digits(sample: Sample) -> Iterator[Digits]:
    for j in sample.columns:
        distinct = sample.distinct(j)
        if sample.fields[j].kind != "numeric" or sample.fields[j].unit or np.any(distinct[:100] % 1):
            continue
        for layout in _LAYOUTS:
            rule, first = Digits(j, layout), distinct[:300]
            if not _telling(layout, first) or rule.violations({j: first}).mean() > 5 * SLIPS:
                continue
            if rule.violations(sample.values).sum() <= SLIPS / 2 * rule.applies(sample.values).sum():
                yield rule
                break


def _telling(layout: str, distinct: np.ndarray) -> bool:
    """Whether other numbers would hardly look like this by chance."""
    if not layout.startswith("clock"):
        return len(np.unique(distinct % 100)) >= _ENDINGS or len(distinct) >= _DISTINCT
    minutes = distinct // 100 if layout.endswith("SS") else distinct
    # Small counts are all below 60 without being times.
    late = minutes[minutes >= 100]
    enough = len(late) >= _DISTINCT and len(np.unique(late % 100)) >= _ENDINGS
    return enough and len(np.unique(late // 100)) >= _HOURS
