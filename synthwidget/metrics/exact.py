"""Rows that equal an original row in every scored column, counted over all rows."""

from dataclasses import dataclass

import numpy as np

from synthwidget.metrics.copying import Look, Rate
from synthwidget.tables import Chunk, Table


@dataclass(frozen=True)
class Matches:
    """A table's rows by how many original rows they equal: any, exactly one, or none."""

    any: Rate
    # Among rows that do not equal a duplicated row, which honest data hits all the time.
    lone: Rate


def _hashes(chunk: Chunk) -> list[np.ndarray]:
    return [chunk.hashes()]


def _distinct_rows(table: Table) -> tuple[np.ndarray, np.ndarray]:
    hashes, counts = np.unique(np.concatenate(table.reduce(_hashes)), return_counts=True)
    return hashes, counts.astype(np.int32)


def matches(table: Table, original: Table) -> Matches:
    """How a table's rows match the whole original. An original row does not count as matching itself."""
    whole = original.whole
    known, known_counts = whole.memo("distinct rows", lambda: _distinct_rows(whole))
    hashes, counts = (known, known_counts) if table is whole else _distinct_rows(table)
    places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    equals = np.where(known[places] == hashes, known_counts[places], 0) - (table is original)

    def rate(hit: np.ndarray, among: np.ndarray) -> Rate:
        sizes = counts[hit].astype(float)
        usual = 2.0 if table is original else 1.0
        return Rate(
            int(sizes.sum()), int(counts[among].sum()), sizes @ sizes / sizes.sum() if len(sizes) else usual
        )

    return Matches(rate(equals > 0, equals >= 0), rate(equals == 1, equals <= 1))


def exact_looks(synthetic: Matches, original: Matches, holdout: Matches | None) -> list[Look]:
    if holdout is None:
        return [Look(synthetic.lone, original.lone)]
    # Only a holdout can tell whether the original's duplicates are coincidences or one record entered twice.
    return [Look(synthetic.lone, original.lone + holdout.lone), Look(synthetic.any, holdout.any)]
