"""Likelihood: how probable each row is under a model of the original."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from synthwidget.errors import InputError
from synthwidget.metrics.result import Result, empty_array, sampled, too_few
from synthwidget.tables import Chunk, Schema, Table
from synthwidget.tables.chunk import scramble
from synthwidget.tables.schema import FEWEST_ROWS

if TYPE_CHECKING:
    from synthwidget.model.chain import Chain

# The cells that each of the two models learns from, and that are scored in each table.
_TRAINING_CELLS = 100_000
_SCORED_CELLS = 750_000
_FEWEST_TRAINING_ROWS = 300
_FEWEST_SCORED_ROWS = 1000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Likelihood(Result):
    """The negative natural log of each scored row's joint probability. The higher, the less likely.

    Attributes
    ----------
    original, synthetic : ndarray
        One score a row. No original row is scored by a model that saw it.
    original_rows, synthetic_rows : Chunk or None
        The scored rows, in the same order, which is random. `positions` are their places in your tables.
    """

    original: np.ndarray = empty_array()
    synthetic: np.ndarray = empty_array()
    original_rows: Chunk | None = None
    synthetic_rows: Chunk | None = None
    _schema: Schema | None = None

    def outliers(self, n: int = 10, *, table: str = "synthetic") -> pd.DataFrame:
        """The `n` least likely scored rows of the "synthetic" or the "original" table, least likely first.

        The index is each row's position in your table (for `iloc`), and the last column its score.
        """
        if not isinstance(n, int | np.integer) or n < 0:
            raise InputError(f"The number of rows must be a whole number from 0 up, not {n!r}.")
        if table not in ("synthetic", "original"):
            raise InputError(f"table= must be 'synthetic' or 'original', not {table!r}.")
        scores, rows = getattr(self, table), getattr(self, f"{table}_rows")
        worst = np.argsort(-scores, kind="stable")[:n]
        frame = rows.take(worst).frame(self._schema) if rows else pd.DataFrame()
        frame.insert(len(frame.columns), "negative_log_probability", scores[worst], allow_duplicates=True)
        return frame

    def summary(self) -> str:
        original, synthetic = np.median(self.original), np.median(self.synthetic)
        return f"median negative log probability: original {original:.1f}, synthetic {synthetic:.1f}"


@dataclass(frozen=True, eq=False)
class _Halves:
    """Two models of the original, fitted on different rows, and the positions of those rows."""

    chains: tuple["Chain", ...]
    seen: tuple[np.ndarray, ...]

    def score(self, table: Table, own: bool) -> tuple[Chunk, np.ndarray]:
        """Score each row by one model: for the original's `own` rows, one that did not see them."""
        from synthwidget.model.training import as_matrix

        rows = table.sample(max(_FEWEST_SCORED_ROWS, _SCORED_CELLS // len(table.schema.columns)))
        which = scramble(rows.positions.astype(np.uint64)) % 2
        for model, seen in enumerate(self.seen if own else ()):
            which[np.isin(rows.positions, seen)] = 1 - model
        values, scores = as_matrix(rows), np.empty(len(rows))
        for model, chain in enumerate(self.chains):
            scores[which == model] = -chain.log_probability(values.compress(which == model, axis=1))
        return rows, scores


def _fit_halves(original: Table, seed: int) -> _Halves:
    # The model needs numba, which is slow to load and has no part in the first view.
    from synthwidget.model.chain import fit_chain
    from synthwidget.model.grid import grid_of
    from synthwidget.model.ordering import hubs_first
    from synthwidget.model.settings import QUICK
    from synthwidget.model.training import Training, as_matrix

    columns = original.schema.columns
    rows = original.sample(2 * max(_FEWEST_TRAINING_ROWS, _TRAINING_CELLS // len(columns)))
    values = as_matrix(rows)
    # Both models count in the same steps, or their scores would not be on one scale.
    grids = list(map(grid_of, columns, values))
    random = np.random.default_rng([seed, 23])
    halves = [Training.of(np.ascontiguousarray(values[:, half::2]), grids) for half in (0, 1)]
    order = hubs_first(halves[0], len(columns))
    chains = tuple(fit_chain(half, order, QUICK, random) for half in halves)
    return _Halves(chains, (rows.positions[::2], rows.positions[1::2]))


def likelihood(schema: Schema, original: Table, synthetic: Table, seed: int) -> Likelihood:
    if reason := too_few(original.rows, synthetic.rows, 1) or too_few(original.whole.rows, FEWEST_ROWS, FEWEST_ROWS):
        return Likelihood(reason=reason)
    halves = original.whole.memo(("likelihood model", seed), partial(_fit_halves, original.whole, seed))
    real, real_scores = original.memo(("likelihood", seed), partial(halves.score, original, own=True))
    made, made_scores = halves.score(synthetic, own=False)
    return Likelihood(
        original=real_scores,
        synthetic=made_scores,
        original_rows=real,
        synthetic_rows=made,
        _schema=schema,
        note=sampled((len(real), len(made)), (original.rows, synthetic.rows)),
    )
