"""Results as the plain lists and dicts that JSON carries."""

import math
from typing import Any, Generic, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from synthwidget.evaluation import Comparison

T = TypeVar("T")
TableName = Literal["original", "synthetic"]
TABLES: tuple[TableName, TableName] = ("original", "synthetic")


class Both(TypedDict, Generic[T]):
    original: T
    synthetic: T


class Reason(TypedDict):
    """What a view gives in place of its payload when it has nothing to show."""

    reason: str


def number(value: float, digits: int | None = None) -> float | None:
    """A number, or None for NaN. The front end rounds what it shows, so give `digits` only if it shows them all."""
    if not math.isfinite(value):
        return None
    return float(value) if digits is None else round(float(value), digits)


def scores(values: ArrayLike) -> list[Any]:
    """Many scores in few digits, which round to three or fewer as the exact ones would.

    They are rounded to odd: the last digit is never 0 unless it is exact, so none lands on a tie.
    """
    scaled = (np.asarray(values, dtype=float) * 1e5).round(6)
    return numbers(np.where(scaled % 1 == 0, scaled, np.floor(scaled / 2) * 2 + 1) / 1e5, 5)


def numbers(values: ArrayLike, digits: int = 3) -> list[Any]:
    """Rounded numbers, with None for NaN, nested as they came."""
    rounded = np.asarray(values, dtype=float).round(digits)
    return np.where(np.isfinite(rounded), rounded.astype(object), np.array(None)).tolist()


def both(original: T, synthetic: T) -> Both[T]:
    return {"original": original, "synthetic": synthetic}


def row_counts(comparison: Comparison) -> Both[int]:
    return both(*map(int, comparison.rows))
