"""Numbers that are a fixed list, as occupation codes and the years of a survey are."""

import numpy as np

from synthwidget.tables.schema import FEWEST_ROWS

# A fresh row has a new value as often as a row is the only one with its own (Good-Turing). This much is next to never.
_NEW = 0.03


def listed_values(values: np.ndarray) -> np.ndarray | None:
    """Some real rows' distinct numbers, if they are whole, hardly any is new, and they leave numbers out between."""
    present = values[~np.isnan(values)]
    if len(present) < FEWEST_ROWS / _NEW or np.any(present[:100] % 1):
        return None
    distinct, counts = np.unique(present, return_counts=True)
    # Rows at a spike, such as a zero for "none", say nothing of the other values.
    closed = np.count_nonzero(counts == 1) <= _NEW * (len(present) - counts.max())
    return distinct if closed and len(distinct) <= np.ptp(distinct) else None
