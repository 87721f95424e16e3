"""Keep text from running as a formula in a spreadsheet, by the apostrophe that marks a cell as text there."""

import re

import pandas as pd

from synthwidget.io.formats.durations import DURATION
from synthwidget.io.formats.numbers import WRITTEN_NUMBER

_START = r"\s*[-=+@]"
_FORMULA = re.compile(_START)
# These start with a sign, but can neither call nor compute anything.
_HARMLESS = re.compile(rf"\s*(?:[-+]+|{WRITTEN_NUMBER}|{DURATION})\s*")
# Replacing this with its group takes the mark off.
MARKED = rf"^'+({_START})"


def is_formula(cell: object) -> bool:
    """Whether a spreadsheet would take this cell of a text file for a formula."""
    return isinstance(cell, str) and bool(_FORMULA.match(cell)) and not _HARMLESS.fullmatch(cell)


def unmarked(text: str) -> str:
    return re.sub(MARKED, r"\1", text)


def with_formulas_marked(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each label and column name that would be a formula."""
    marked = table.rename(columns=_marked)
    for place, (_, column) in enumerate(table.items()):
        if column.dtype.kind in "OU" and any(map(is_formula, column.to_numpy(object))):
            marked.isetitem(place, column.astype(object).map(_marked))
    return marked


def _marked(cell: object) -> object:
    return f"'{cell}" if is_formula(cell) else cell
