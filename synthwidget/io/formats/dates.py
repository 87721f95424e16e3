"""Dates as text: ISO 8601, day or month first, month names, clock times and offsets."""

import datetime
import re
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthwidget.io.formats.durations import DAY
from synthwidget.io.formats.numbers import NumberFormat
from synthwidget.io.formats.texts import TextCounts, matches, trimmed, write_each

_EPOCH = datetime.datetime(1970, 1, 1)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_MONTH_NUMBERS = {"sept": 9} | {
    name.lower()[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 9)
}

_NAME = r"(?P<name>[A-Za-z]{3,9})\.?"
_WEEKDAY = r"(?:(?P<weekday>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*),? )?"
_DAY = r"(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>[AaPp][Mm])? ?(?:Z|UTC|GMT)?(?:(?P<zone>[-+]\d\d):?(?P<zoneminute>\d\d)?)?)?"
)
# Not every "1.2.10" is a date, so with points and a short year the other two parts have two digits.
_EITHER_ORDER = (
    rf"(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR}{_CLOCK}",
    rf"(?P<first>\d\d?)\. ?(?P<other>\d\d?)\. ?(?P<year>\d{{4}}){_CLOCK}",
    rf"(?P<first>\d\d)\.(?P<other>\d\d)\.(?P<year>\d\d){_CLOCK}",
)
_LAYOUTS = (
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_CLOCK}",
    *_EITHER_ORDER,
    rf"(?P<year>\d{{4}})年(?P<month>\d\d?)月(?P<day>\d\d?)日{_CLOCK}",
    rf"{_WEEKDAY}{_DAY}\.?[- /]?{_NAME},?[- /]?{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME}[- /]{_DAY},?[- /]{_YEAR}{_CLOCK}",
    rf"(?P<year>\d{{4}})[- /]{_NAME}[- /]{_DAY}{_CLOCK}",
    r"(?P<year>[12]\d{3})-(?P<month>\d\d)",
    r"(?P<month>\d\d)/(?P<year>[12]\d{3})",
    rf"{_NAME}[- ](?P<year>\d{{4}})",
    rf"(?P<year>\d{{4}})[- ]{_NAME}",
)
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?)?"
_ANY_LAYOUT = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", layout) for layout in _LAYOUTS))
EITHER_ORDER = "|".join(re.sub(r"\?P<\w+>", "?:", layout) for layout in _EITHER_ORDER)
SHORT_YEAR = r"(?:\d\d?[-/.]\d\d?[-/.]|.*[A-Za-z]{3}\.?,?[- /]?(?:\d\d?,?[- /])?)\d\d(?:[T, ]+\d\d?:.*)?"


def looks_like_date(text: str) -> bool:
    return _ANY_LAYOUT.fullmatch(text) is not None


@dataclass(frozen=True)
class DateFormat:
    """One way to write dates.

    Two-digit years fall in the century that starts at `earliest_year`. `encoding` says what a bare number
    stands for, if anything. `template` is filled in for writing, at `offset` seconds east of UTC.
    """

    kind: ClassVar[str] = "datetime"
    day_first: bool = False
    earliest_year: int = 1969  # as in strptime's %y
    encoding: str = ""
    template: str = "{year:04}-{month:02}-{day:02}"
    offset: int = 0

    def parse(self, texts: pd.Index) -> np.ndarray:
        return self.parse_trimmed(trimmed(texts))

    def parse_trimmed(self, texts: pa.Array) -> np.ndarray:
        values = _read_iso(texts)
        left = np.flatnonzero(np.isnan(values))
        for layout in _LAYOUTS:
            if not len(left):
                return values
            found = pc.extract_regex(texts.take(left), f"^{layout}$")
            fits = found.is_valid().to_numpy(zero_copy_only=False)
            if fits.any():
                values[left[fits]] = self._instants(found.filter(fits))
                left = left[~fits]
        if self.encoding:
            values[left] = self.decode(NumberFormat().parse_trimmed(texts.take(left)))
        return values

    def decode(self, numbers: np.ndarray) -> np.ndarray:
        """The instants that bare numbers stand for."""
        return _DECODERS[self.encoding](numbers)

    @classmethod
    def of_numbers(cls, numbers: np.ndarray) -> "DateFormat":
        encoding = infer_encoding(numbers)
        return cls(encoding=encoding, template=_ENCODING_TEMPLATES[encoding])

    @property
    def zoned(self) -> bool:
        """Whether the dates name their zone, or count from an instant in UTC."""
        return bool(re.search(r"Z|UTC|GMT|[-+]\d\d|\{seconds", self.template))

    def _instants(self, found: pa.StructArray) -> np.ndarray:
        parts = {field.name: found.field(field.name) for field in found.type}

        def number(name: str, default: int = 0, before: str = "") -> np.ndarray:
            if name not in parts:
                return np.full(len(found), float(default))
            # Parts repeat a great deal, so each distinct one is converted once.
            coded = parts[name].dictionary_encode()
            texts = coded.dictionary.to_pylist()
            read = _WORDS.get(name, lambda text: float(before + text))
            return np.array([read(text) if text else default for text in texts], float)[coded.indices]

        year, month, day = number("year"), number("name" if "name" in parts else "month"), number("day", 1)
        if "first" in parts:
            first, other = number("first"), number("other")
            day, month = (first, other) if self.day_first else (other, first)
        short = pc.binary_length(parts["year"]).to_numpy() == 2
        year = np.where(short, self.earliest_year + (year - self.earliest_year) % 100, year)
        hour, half, minute, second = number("hour"), number("half", -1), number("minute"), number("second")
        clock = np.where(half < 0, hour, hour % 12 + half) * 3600 + minute * 60 + second
        zone = number("zone")
        offset = zone * 3600 + np.copysign(number("zoneminute") * 60, zone)
        instants = _midnight(year, month, day) + clock - offset + number("fraction", before="0.")
        # 24:00 is the end of a day, and second 60 a leap second.
        return np.where((hour <= 24) & (minute < 60) & (second <= 60), instants, np.nan)

    def write(self, values: np.ndarray) -> np.ndarray:
        return write_each(values, self._write)

    def _write(self, seconds: float) -> str:
        moment = _EPOCH + datetime.timedelta(seconds=seconds + self.offset)
        return self.template.format(
            year=moment.year,
            short_year=moment.year % 100,
            month=moment.month,
            name=_MONTHS[moment.month - 1],
            day=moment.day,
            ordinal={1: "st", 2: "nd", 3: "rd"}.get(moment.day % 10 * (moment.day // 10 != 1), "th"),
            weekday=_WEEKDAYS[moment.weekday()],
            hour=moment.hour,
            short_hour=(moment.hour + 11) % 12 + 1,
            half="AM" if moment.hour < 12 else "PM",
            minute=moment.minute,
            second=moment.second,
            fraction=f"{moment.microsecond:06}",
            serial=seconds / DAY + _SERIAL_OF_1970,
            seconds=seconds,
        )

    def styled_like(self, cells: TextCounts) -> "DateFormat":
        """This format, writing dates as the most detailed of these cells does."""
        texts = cells.texts.filter(~matches(cells.texts, r"-?\d+(?:\.\d+)?"))
        lengths = pc.binary_length(texts).to_numpy()
        sample = TextCounts(texts, lengths).sample().texts.to_pylist()
        if len(texts):
            sample.append(texts[int(lengths.argmax())].as_py())
        found = [match for text in sorted(sample) for layout in _LAYOUTS if (match := re.fullmatch(layout, text))]
        if not found:
            return replace(self, template=_ENCODING_TEMPLATES.get(self.encoding, self.template))
        model = max(found, key=lambda match: (sum(map(bool, match.groups())), len(match[0])))
        template, end = "", 0
        for part in sorted((name for name, text in model.groupdict().items() if text), key=model.start):
            shortest = min(len(match[part] or "..") for match in found if match.re is model.re)
            template += model.string[end : model.start(part)] + self._field(part, model, shortest)
            end = model.end(part)
        zone, minutes = (model.groupdict().get(part) or "0" for part in ("zone", "zoneminute"))
        offset = int(zone) * 3600 + int(zone[0].strip("0") + minutes) * 60
        return replace(self, template=template + model.string[end:], offset=offset)

    def _field(self, part: str, model: re.Match[str], shortest: int) -> str:
        """The place in a template for one part of a date."""
        text = model[part]
        if part in ("zone", "zoneminute"):
            return text
        if part in ("first", "other"):
            part = "day" if (part == "first") == self.day_first else "month"
        if part == "year":
            return "{year:04}" if len(text) == 4 else "{short_year:02}"
        if part == "hour" and model["half"]:
            part = "short_hour"
        if part == "fraction" or (part in ("name", "weekday") and len(text) <= 3):
            return f"{{{part}:.{len(text)}}}"
        return f"{{{part}:02}}" if text.isdigit() and shortest > 1 else f"{{{part}}}"


def _read_iso(texts: pa.Array) -> np.ndarray:
    """ISO 8601, the commonest format, which Arrow parses much faster than by its parts. Anything else is NaN."""
    values = np.full(len(texts), np.nan)
    for zone, pattern in ((None, _ISO), ("UTC", _ISO + r"(?:Z|[-+]\d\d:\d\d)")):
        fits = matches(texts, pattern)
        try:
            values[fits] = texts.filter(fits).cast(pa.timestamp("us", zone)).cast(pa.int64()).to_numpy() / 1e6
        except pa.ArrowInvalid:
            continue  # One of them is no real day, such as 30 February; reading by parts loses only that one.
        if fits.all():
            break
    return values


def _midnight(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    real = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(real, (year - 1970) * 12 + month - 1, 0).astype("int64").astype("datetime64[M]")
    start, end = (each.astype("datetime64[D]").astype("int64") for each in (months, months + 1))
    return np.where(real & (day <= end - start), (start + day - 1) * DAY, np.nan)


def year_of(seconds: np.ndarray) -> np.ndarray:
    return seconds.astype("int64").astype("datetime64[s]").astype("datetime64[Y]").astype("int64") + 1970


def infer_encoding(numbers: np.ndarray) -> str:
    """What bare numbers in a column of dates stand for, going by their size."""
    # Four digits, up to a date that a contract or a forecast might reach.
    if ((numbers >= 1000) & (numbers < 2200) & (numbers % 1 == 0)).all():
        return "year"
    typical = np.median(np.abs(numbers))
    # A million spreadsheet days reach the year 4637. As YYYYMMDD, 1e7 to 3e7 are the years 1000 to 2999.
    return "serial" if typical < 1e6 else "digits" if 1e7 <= typical < 3e7 else "seconds"


_SERIAL_OF_1970 = 25_569  # days from a spreadsheet's day zero, 1899-12-30
_WORDS = {
    "name": lambda text: _MONTH_NUMBERS.get(text.lower(), np.nan),
    "half": lambda text: 12 * (text[0] in "Pp"),
}
_DECODERS = {
    "year": lambda numbers: _midnight(numbers, np.ones_like(numbers), np.ones_like(numbers)),
    "serial": lambda numbers: np.round((numbers - _SERIAL_OF_1970) * DAY),
    "digits": lambda numbers: _midnight(numbers // 10_000, numbers // 100 % 100, numbers % 100),
    # 1e11 seconds reach the year 5138, so anything larger is in another unit.
    "seconds": lambda numbers: np.where(np.abs(numbers) < 1e11, numbers, np.nan),
}
_ENCODING_TEMPLATES = {
    "year": "{year}",
    "serial": "{serial:.11g}",  # five digits of days and six decimals, which resolve a tenth of a second
    "digits": "{year:04}{month:02}{day:02}",
    "seconds": "{seconds:.0f}",
}
