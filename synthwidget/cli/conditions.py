"""Turn --where options into a `where` dict. The text is only ever split, never evaluated."""

import csv
import datetime
import json
import math
import re
import reprlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from synthwidget.errors import InputError, suggestion
from synthwidget.io.limits import MAX_NESTING

_OPERATOR = r"\s*(>=|<=|!=|==?|>|<)\s*(.*)"
_FORMS = "Write COLUMN=VALUE, COLUMN=A,B, COLUMN=LOW..HIGH, COLUMN>=LOW, or COLUMN= for missing values."


def parse_conditions(texts: Sequence[str], kinds: Mapping[Hashable, str]) -> dict[Hashable, Any]:
    """The conditions together. `kinds` tells a range of numbers from a label that looks like one."""
    where: dict[Hashable, Any] = {}
    for text in texts:
        for column, entry in _parse(text, kinds).items():
            where[column] = _joined_limits(column, where[column], entry) if column in where else entry
    return where


def _parse(text: str, kinds: Mapping[Hashable, str]) -> dict[Hashable, Any]:
    # Longest name first, since a name may itself hold an operator.
    for column in sorted(kinds, key=lambda name: -len(str(name))):
        if found := re.fullmatch(rf"\s*{re.escape(str(column).strip())}{_OPERATOR}", text, re.DOTALL):
            return {column: _entry(column, kinds[column], found[1], found[2].rstrip())}
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text))
        except RecursionError:
            raise InputError(f"--where is nested more than {MAX_NESTING} deep. Flatten it.") from None
        except ValueError as error:
            raise InputError(f"--where {text!r} is not valid JSON: {error}.") from None
    if found := re.fullmatch(rf"\s*(.+?){_OPERATOR}", text, re.DOTALL):
        raise InputError(f"--where: there is no column {found[1]!r}. {suggestion(found[1], kinds)}")
    raise InputError(f"--where {text!r} is not a condition. {_FORMS}")


def _entry(column: Hashable, kind: str, operator: str, text: str) -> Any:
    ordered = kind in ("numeric", "datetime")
    if operator in ("=", "=="):
        parts = next(csv.reader([re.sub(r"[\r\n]", " ", text)], skipinitialspace=True)) or [""]
        if kind == "numeric" and re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d*)?", text) and ",0" in text:
            raise InputError(f"--where: a comma separates values, so write {text!r} as {text.replace(',', '')}.")
        entries = [_value_or_range(column, kind, part) if ordered else part or None for part in parts]
        return entries[0] if len(entries) == 1 else entries
    if operator == "!=" or not ordered or not text:
        raise InputError(f"--where: {operator}{text} does not apply to the {kind} column {column!r}. {_FORMS}")
    end = _value(column, kind, text)
    if not operator.endswith("="):
        try:
            end = _just_past(end, 1 if operator == ">" else -1)
        except OverflowError:
            raise InputError(f"--where: no date is {operator}{text}. Years run from 1 to 9999.") from None
    return (end, None) if operator.startswith(">") else (None, end)


def _value_or_range(column: Hashable, kind: str, text: str) -> Any:
    ends = [_value(column, kind, end.strip()) for end in text.split("..", 1)]
    return tuple(ends) if len(ends) == 2 else ends[0]


def _value(column: Hashable, kind: str, text: str) -> Any:
    if not text:
        return None
    try:
        if kind == "datetime":
            moment = datetime.datetime.fromisoformat(text)
            if ":" not in text:
                return moment.date().isoformat()
            return (moment.astimezone(datetime.UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat()
        if math.isfinite(number := float(text)):
            return int(number) if number.is_integer() else number
    except (ValueError, OverflowError):
        pass
    wanted = "a date such as 2021-03-31" if kind == "datetime" else "a number"
    raise InputError(
        f"--where: {column!r} needs {wanted}, not {reprlib.repr(text)}. Give each condition its own --where."
    )


def _just_past(end: Any, direction: int) -> Any:
    """The nearest value past an end, since ranges include their ends."""
    if not isinstance(end, str):
        return math.nextafter(end, direction * math.inf)
    if ":" in end:
        return (datetime.datetime.fromisoformat(end) + datetime.timedelta(microseconds=direction)).isoformat()
    return (datetime.date.fromisoformat(end) + datetime.timedelta(days=direction)).isoformat()


def _joined_limits(column: Hashable, first: Any, second: Any) -> tuple:
    """A lower and an upper limit, given apart, as one range."""
    if isinstance(first, tuple) and isinstance(second, tuple):
        for low, high in ((first, second), (second, first)):
            if low[1] is None and high[0] is None:
                return low[0], high[1]
    raise InputError(f"--where names {column!r} twice. To allow several values, write {column}=A,B.")
