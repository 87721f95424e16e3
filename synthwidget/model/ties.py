"""Keeps pairs of columns in step where one determines the other, as a town does its county."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Tie:
    """`seen` counts the rows of each symbol that go with each of the other column's values, its `keys`."""

    column: int
    keys: np.ndarray
    seen: sparse.csr_array

    @classmethod
    def of(cls, column: int, values: np.ndarray, symbols: np.ndarray, alphabet: int) -> "Tie":
        keys, places = np.unique(_keys(values[column]), return_inverse=True)
        ones = np.ones(len(symbols), np.float32)
        return cls(column, keys, sparse.csr_array((ones, (places, symbols)), shape=(len(keys), alphabet)))

    def mask(self, values: np.ndarray) -> np.ndarray:
        """Rows x symbols: which symbols each row may take."""
        wanted = _keys(values[self.column])
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        counts = self.seen[places].toarray()
        # What a single row shows is no rule, and would give that row away.
        return (counts > 0) | ((self.keys[places] != wanted) | (counts.sum(axis=1) < 2))[:, None]


def _keys(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), np.inf, values)
