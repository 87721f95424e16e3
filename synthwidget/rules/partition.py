"""Whether columns group the rows alike."""

import numpy as np

from synthwidget.rules.rule import Values


def partition(values: np.ndarray) -> np.ndarray:
    """For each row, the first row with the same value. Columns that group the rows alike have equal partitions."""
    _, first, which = np.unique(values, return_index=True, return_inverse=True)
    return first[which].astype(np.int32)


def one_to_one(values: Values, a: int, b: int) -> bool:
    """Whether each of two columns determines the other, so that they are one thing coded twice."""
    return np.array_equal(partition(values[a]), partition(values[b]))
