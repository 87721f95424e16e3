"""Lengths of time and times of day as text: "2 days 03:00:00", "01:30:15"."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthwidget.io.formats.texts import FEW_VALUES, TextCounts, matches, trimmed, write_each

DAY = 86400.0  # in seconds, the unit of all dates and durations

_CLOCK = r"(?P<sign>[-+]?)(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
DURATION = rf"(?:(?P<days>-?\d+) days?,? ?)?(?:{_CLOCK})?"


@dataclass(frozen=True)
class DurationFormat:
    """Durations, read as seconds. The fields say which parts are written."""

    kind: ClassVar[str] = "duration"
    days: bool = False
    clock: bool = True
    seconds: bool = True

    def parse(self, texts: pd.Index) -> np.ndarray:
        return self.parse_trimmed(trimmed(texts))

    def parse_trimmed(self, texts: pa.Array) -> np.ndarray:
        readable = matches(texts, DURATION) & ~matches(texts, "")
        parts = pc.extract_regex(texts.filter(readable), f"^{DURATION}$")
        days, hours, minutes, seconds = (
            pc.replace_substring_regex(parts.field(name), "^$", "0").cast(pa.float64()).to_numpy()
            for name in ("days", "hours", "minutes", "seconds")
        )
        sign = np.where(matches(parts.field("sign"), "-"), -1, 1)
        values = np.full(len(texts), np.nan)
        values[readable] = days * DAY + sign * (hours * 3600 + minutes * 60 + seconds)
        return values

    def write(self, values: np.ndarray) -> np.ndarray:
        return write_each(values, self._write)

    def _write(self, value: float) -> str:
        value = round(value, 6)
        days, rest = divmod(value, DAY) if self.days else (0, abs(value))
        minutes, seconds = divmod(rest, 60)
        clock = "{:02}:{:02}".format(*divmod(int(minutes), 60))
        if self.seconds or seconds:
            clock += f":{seconds:09.6f}".removesuffix(".000000")
        if not self.days:
            return f"-{clock}" if value < 0 else clock
        return f"{days:.0f} days {'+' * (days < 0)}{clock}" if self.clock or rest else f"{days:.0f} days"


def infer_durations(tables: Mapping[str, TextCounts], *, forced: bool) -> dict[str, DurationFormat]:
    """The format of a column in each table, if the first with values holds durations."""
    reference = next((cells for cells in tables.values() if cells.rows), None)
    if not forced:
        if reference is None or not matches(reference.sample().texts, r".*\d:\d\d.*").any():
            return {}
        # A few values such as "1:50" may be scales or time slots, and lose nothing as labels.
        if len(reference.texts) <= FEW_VALUES and not matches(reference.texts, r".*:\d\d:\d\d.*").any():
            return {}
        if not reference.nearly_all(matches(reference.texts, DURATION)):
            return {}
    return {
        name: DurationFormat(*(bool(matches(cells.texts, f".*{part}.*").any()) for part in ("day", ":", ":..:")))
        for name, cells in tables.items()
    }
