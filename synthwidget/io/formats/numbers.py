"""Numbers as text: decimal marks, thousands separators, currency signs and units."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthwidget.io.formats.texts import MAJORITY, TextCounts, matches, trimmed, write_each

_PLAIN = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF) ?"
_SYMBOL = r" ?[%‰$€£¥₹₩₽₺]"
_UNIT = rf"{_SYMBOL}| ?(?:[^\W\d]|°)[\w/°]{{0,7}}"
_AROUND = re.compile(rf"[-+(]?(?P<prefix>{_CURRENCY})?[-+(]?[\d.,'’ ]*\d(?P<suffix>{_UNIT})?\)?")
# A number as any format writes it.
WRITTEN_NUMBER = rf"{_PLAIN}|[-+]?(?:{_CURRENCY})?[\d.,'’ ]*\d(?:[eE][-+]?\d+)?(?:{_UNIT})?"


@dataclass(frozen=True)
class NumberFormat:
    """One way to write numbers. `places` is the number of decimals, where every value has the same."""

    kind: ClassVar[str] = "numeric"
    decimal: str = "."
    thousands: str = ""
    prefix: str = ""
    suffix: str = ""
    places: int | None = None

    def parse(self, texts: pd.Index) -> np.ndarray:
        return self.parse_trimmed(trimmed(texts))

    def parse_trimmed(self, texts: pa.Array) -> np.ndarray:
        values = np.full(len(texts), np.nan)
        texts = self._without_unit(texts)
        if self.decimal == ".":
            with suppress(pa.ArrowInvalid):  # clean numbers, which are most, need no pattern
                return np.array(pc.cast(texts, pa.float64()))
        plain = matches(texts, _PLAIN) if self.decimal == "." else np.zeros(len(texts), bool)
        values[plain] = _floats(texts.filter(plain))
        if not plain.all():
            values[~plain] = self._read_separated(texts.filter(~plain))
        return values

    def _without_unit(self, texts: pa.Array) -> pa.Array:
        """The texts without their currency sign or unit."""
        if self.prefix:
            texts = pc.replace_substring_regex(texts, rf"^([-+(]?){re.escape(self.prefix.strip())} ?", r"\1")
        if self.suffix:
            texts = pc.replace_substring_regex(texts, rf" ?{re.escape(self.suffix.strip())}(\)?)$", r"\1")
        return texts

    def _read_separated(self, texts: pa.Array) -> np.ndarray:
        other = "," if self.decimal == "." else "."
        mark, separator = re.escape(self.decimal), f"[{other} '’]"
        # Groups of three, or the Indian 12,34,567.
        whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{separator}\d{{3}})+|[1-9]\d?(?:{separator}\d\d)+{separator}\d{{3}})"
        unsigned = rf"(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?"
        readable = matches(texts, rf"[-+]?(?:{unsigned}|(?i:inf|infinity))|\({unsigned}\)")
        texts = texts.filter(readable)
        for old, new in [*((each, "") for each in f"{other} '’)"), ("(", "-"), (self.decimal, ".")]:
            texts = pc.replace_substring(texts, old, new)
        values = np.full(len(readable), np.nan)
        values[readable] = _floats(texts)
        return values

    def write(self, values: np.ndarray) -> np.ndarray:
        return write_each(values, self._write)

    def _write(self, value: float) -> str:
        digits = f"{abs(value):,.{self.places}f}" if self.places is not None else ""
        if not digits or float(digits.replace(",", "")) != abs(value):
            digits = f"{abs(value):,}".removesuffix(".0")
        digits = digits.translate({ord(","): self.thousands, ord("."): self.decimal})
        return f"{'-' if value < 0 else ''}{self.prefix}{digits}{self.suffix}"

    def styled_like(self, cells: TextCounts) -> "NumberFormat":
        """This format, writing its thousands and decimals as these cells do."""
        texts = self._without_unit(cells.texts)
        texts = texts.filter(matches(texts, r"[-+]?[\d.,'’ ]+"))
        marks = pc.find_substring(texts, self.decimal).to_numpy()
        places = np.where(marks < 0, 0, pc.binary_length(texts).to_numpy() - marks - 1)
        separators = (each for each in ",. '’" if each != self.decimal)
        return replace(
            self,
            thousands=next((each for each in separators if pc.any(pc.match_substring(texts, each)).as_py()), ""),
            places=int(places[0]) if len(places) and (places == places[0]).all() else None,
        )


def _floats(texts: pa.Array) -> np.ndarray:
    return pc.cast(pc.utf8_ltrim(texts, "+"), pa.float64()).to_numpy()


def with_unit(cells: TextCounts) -> NumberFormat:
    """A format with the currency sign or unit that these cells carry, if most of them carry the same."""
    sample = cells.sample()
    seen: Counter[tuple[str, str]] = Counter()
    for text, count in zip(sample.texts.to_pylist(), sample.counts, strict=True):
        if found := _AROUND.fullmatch(text):
            seen[found["prefix"] or "", found["suffix"] or ""] += count
    prefix, suffix = max(sorted(seen), key=seen.__getitem__, default=("", ""))
    return NumberFormat(prefix=prefix, suffix=suffix)


def has_worded_unit(number_format: NumberFormat) -> bool:
    """Whether the numbers end in letters: "12 kg" does, but so do labels such as "36 months"."""
    return bool(number_format.suffix) and not re.fullmatch(_SYMBOL, number_format.suffix)


def are_codes(cells: TextCounts) -> bool:
    """Whether these digits name things, so that reading them as quantities would lose something."""
    whole = matches(cells.texts, r"[-+]?\d+")
    if not whole.any():
        return False
    digits = cells.texts.filter(whole)
    # A leading zero, or a phone number: a plus and more digits than a signed quantity usually has.
    if matches(digits, r"0\d+|\+\d{8,}").any():
        return True
    if cells.share(whole) < MAJORITY or matches(cells.texts, r"[-+]?\d*[.,]\d+").any():
        return False
    # A float rounds whole numbers above 2**53, which has 16 digits.
    long = pc.utf8_ltrim(digits.filter(matches(digits, r"[-+]?\d{16,}")), "+-")
    if len(long) and pc.any(pc.or_(pc.greater(pc.binary_length(long), 16), pc.greater(long, str(2**53)))).as_py():
        return True
    # Serial numbers of which some carry a letter, such as C536379 among invoice numbers.
    others = cells.texts.filter(~whole)
    lettered = matches(others, r"[A-Za-z]{1,4}[-/]?\d{3,}[A-Za-z]*|\d{3,}[-/]?[A-Za-z]{1,4}\d*")
    return bool((lettered & ~matches(others, _PLAIN)).any())
