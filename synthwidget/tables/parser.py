"""How one table's cells in one column become the numbers or labels that all tables share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from synthwidget.io.formats import Format
from synthwidget.io.formats.dates import DateFormat
from synthwidget.tables.cells import LARGEST_EXACT, Cells, Form, as_text, date_text, without_float_error
from synthwidget.tables.profile import Frequencies, Profile, pooled_texts

BOOLEAN_LABELS = {"true": "True", "false": "False", "1": "True", "0": "False"}


def is_boolean(profile: Profile) -> bool:
    """Whether a column holds only true and false, each written one way."""
    if profile.form != "text" or len(profile.texts) > 2:
        return False
    return {text.casefold() for text in profile.texts.index} <= {"true", "false"}


@dataclass(frozen=True)
class Parser:
    """`format` parses text, and numbers that are dates.

    `divisor` turns seconds into a duration's unit, and `boolean` reads 1 as True.
    """

    format: Format | None = None
    divisor: float = 1.0
    boolean: bool = False

    def numbers(self, cells: Cells) -> np.ndarray:
        values = cells.values
        if cells.form == "text":
            values = np.append(self._parse(cells.texts), np.nan).take(values)
        elif cells.form == "number":
            values = self._decoded(values)
        return values if self.divisor == 1 else values / self.divisor

    def tally(self, profile: Profile) -> Frequencies:
        tally = profile.numbers
        if self.format or len(profile.texts):
            written = Frequencies(self._parse(profile.texts.index), profile.texts.to_numpy())
            tally = Frequencies.pooled([Frequencies(self._decoded(tally.values), tally.counts), written])
        return Frequencies(tally.values / self.divisor, tally.counts)

    def labels(self, cells: Cells) -> tuple[np.ndarray, pd.Index]:
        """Each row's position among some labels, -1 where missing, and those labels, which may repeat."""
        if cells.form == "text":
            return cells.values, self._canonical(cells.texts)
        codes, distinct = pd.factorize(cells.values)
        return codes, self._labels_of(distinct, cells.form)

    def label_counts(self, profile: Profile) -> pd.Series:
        if not (len(profile.numbers.values) or self.format or self.boolean):
            return profile.texts
        written = self._labels_of(profile.numbers.values, profile.form or "number")
        return pooled_texts(
            [
                pd.Series(profile.texts.to_numpy(), index=self._canonical(profile.texts.index)),
                pd.Series(profile.numbers.counts, index=written),
            ]
        )

    def _decoded(self, numbers: np.ndarray) -> np.ndarray:
        return self.format.decode(numbers) if isinstance(self.format, DateFormat) and self.format.encoding else numbers

    def _parse(self, texts: pd.Index) -> np.ndarray:
        if self.format is None or not len(texts):
            return np.full(len(texts), np.nan)
        values = self.format.parse(texts)
        values = np.where(np.isinf(values), np.nan, values)
        return without_float_error(values) if self.format.kind == "numeric" else values

    def _canonical(self, texts: pd.Index) -> pd.Index:
        if self.format is None:
            return self._as_booleans(texts)
        values = self._parse(texts)
        written = self._labels_of(np.nan_to_num(values), "date" if self.format.kind == "datetime" else "number")
        return written.where(~np.isnan(values), texts)

    def _labels_of(self, values: np.ndarray, form: Form) -> pd.Index:
        if form == "date":
            texts = pa.array([date_text(value) for value in values], pa.string())
        elif np.all((values % 1 == 0) & (np.abs(values) < LARGEST_EXACT)):
            texts = pa.array(values.astype(np.int64)).cast(pa.string())
        else:
            texts = pa.array([as_text(value) for value in values.tolist()], pa.string())
        return self._as_booleans(pd.Index(pd.arrays.ArrowStringArray(texts)))

    def _as_booleans(self, texts: pd.Index) -> pd.Index:
        if not self.boolean:
            return texts
        return pd.Index([BOOLEAN_LABELS.get(text.casefold(), text) for text in texts], dtype="string[pyarrow]")
