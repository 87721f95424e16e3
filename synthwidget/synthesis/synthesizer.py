"""The generator's public face."""

import numbers
import warnings
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from synthwidget.density.data.training import TrainingSet
from synthwidget.density.defaults import synthesis_model
from synthwidget.density.estimator import JointModel, Sampler
from synthwidget.errors import DisclosureWarning, InputError
from synthwidget.metrics.disclosure.risk.disclosure import Disclosure
from synthwidget.synthesis.conditions import conditioned_on
from synthwidget.synthesis.drawing import Drawing
from synthwidget.synthesis.histories.model import HistoryModel
from synthwidget.synthesis.history_tuning import tune_histories
from synthwidget.synthesis.made_up import Issuer
from synthwidget.synthesis.progress import column_progress
from synthwidget.synthesis.transformer import TableTransformer
from synthwidget.synthesis.tuning import Trial, tune
from synthwidget.tables.table import SAMPLE_ROWS
from synthwidget.tables.where import Condition, Where, parse_where, unknown_labels

# Each takes about as much memory as the model itself.
_CACHED_CONDITIONS = 4


@dataclass(eq=False)
class _Fitted:
    transformer: TableTransformer
    model: JointModel | HistoryModel
    trial: Trial
    issuer: Issuer
    # With histories, the model of single rows, once something has asked for it.
    of_rows: JointModel | None = None
    conditioned: dict[frozenset[Condition], Sampler] = field(default_factory=dict)


class Synthesizer:
    """Learns a table's joint distribution, one column given those before it, and draws new rows from it.

    A fitted model holds real rows. Share what it draws, never the model.

    Parameters
    ----------
    seed : int
        The same table, seed and sequence of calls give the same rows.
    kinds : dict, optional
        Column to "numeric", "categorical", "datetime" or "identifier", where the guess is wrong.
    entity, order : column or False, optional
        The key of whatever owns several rows, and the column that orders them. Both are guessed, as by `compare`.
        With an entity, the model draws new entities and then their histories. `entity=False` turns that off.
    rules : list, optional
        Expressions or functions that every row must keep, as for `compare`. Those found in the original are kept too.
    progress : bool or callable
        True shows the progress of long work on a terminal or in a notebook. A function is given each line.

    Examples
    --------
    >>> model = Synthesizer(seed=0).fit(original)
    >>> model.sample(150, where={"species": "setosa", "sepal_width": 3.0})
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        kinds: Mapping[Any, str] | None = None,
        entity: Any = None,
        order: Any = None,
        rules: Any = None,
        progress: bool | Callable[[str], object] = True,
    ) -> None:
        self.seed = seed
        self._asked_kinds = kinds
        self._asked_entity, self._asked_order = entity, order
        self._rules = rules
        self._progress = progress
        self._state: _Fitted | None = None

    @property
    def kinds(self) -> dict[Hashable, str]:
        """The kind that each column was given."""
        return dict(self._fitted.transformer.schema.kinds)

    @property
    def entity(self) -> Hashable | None:
        """The key of whatever owns several rows, or None if the rows are independent."""
        return self._fitted.transformer.schema.entity

    @property
    def order(self) -> Hashable | None:
        """The column that orders an entity's rows, or None if their order in the table does."""
        return self._fitted.transformer.schema.order

    @property
    def notes(self) -> list[str]:
        """What was converted, replaced or left empty, and a warning if copying or disclosure could not be avoided."""
        schema = self._fitted.transformer.schema
        whose = "one row's" if schema.entity is None else "one entity's"
        return [
            *self._fitted.trial.notes,
            *schema.notes,
            *(
                f"{each.column.name!r} gets made-up labels for {len(each.labels):,} that are personal or {whose} own."
                for each in self._fitted.transformer.rare.values()
                if len(each.labels) > 1
            ),
            *(
                f"{name!r} gets made-up values: it holds identifiers, personal values or free text."
                if name in schema.identifiers
                else f"{name!r} is left empty: {reason}"
                for name, reason in schema.left_out.items()
            ),
        ]

    @property
    def disclosure(self) -> Disclosure:
        """The risk that `fit` measured, as `report.disclosure` has it: by attacking a fit without some of the rows."""
        return self._fitted.trial.disclosure

    def fit(self, original: Any) -> Self:
        """Learn from a pandas, Polars, Arrow or Dask frame, or a file: at most 100,000 random rows of it.

        With an entity, it learns from whole histories, up to 160,000 rows of them.
        """
        transformer = TableTransformer.of(
            original, self._asked_kinds, self.seed, self._rules, self._asked_entity, self._asked_order
        )
        fitting, drawing = np.random.default_rng([self.seed, 21]).spawn(2)
        progress = partial(column_progress, progress=self._progress)

        def fit(model: JointModel, training: TrainingSet, what: str) -> JointModel:
            with progress(what, training.columns) as step:
                return model.fit(training, fitting, step)

        model: JointModel | HistoryModel
        if structure := transformer.structure:
            model, trial = tune_histories(synthesis_model(), fit, progress, transformer, structure, self.seed, fitting)
        else:
            model = (trial := tune(synthesis_model(), fit, transformer, self.seed, fitting)).model
        if trial.warning:
            warnings.warn(trial.warning, DisclosureWarning, stacklevel=2)
        self._state = _Fitted(transformer, model, trial, Issuer(drawing))
        return self

    def sample(self, n: int | None = None, *, entities: int | None = None, where: Where | None = None) -> pd.DataFrame:
        """Draw `n` new rows, with the original's columns and dtypes. Each call gives other rows.

        Parameters
        ----------
        entities : int, optional
            In place of `n`: so many new entities, each with its whole history. With `n`, the last may be cut short.
        where : dict, optional
            Column to a value, a list, an inclusive `(low, high)` tuple or None for missing. Every row meets
            all entries, and the other columns are drawn given them.

        Raises
        ------
        InputError
            If no row can meet the conditions and keep the rules.
        """
        if n is not None and entities is not None:
            raise InputError("Give a number of rows or entities=, not both.")
        count, noun = (n, "rows") if entities is None else (entities, "entities")
        if isinstance(count, bool) or not isinstance(count, numbers.Integral) or count < 0:
            raise InputError(f"The number of {noun} must be a whole number from 0 up, not {count!r}.")
        fitted = self._fitted
        if entities is not None and self.entity is None:
            raise InputError(
                "The original has no entity. Give a number of rows, or name the key with Synthesizer(entity=)."
            )
        where = {} if where is None else where
        conditions = parse_where(where, fitted.transformer.schema)
        sampler = self._conditioned(conditions, where) if conditions else fitted.model
        transformer, random = fitted.transformer, fitted.issuer.stream()
        with column_progress("Drawing", transformer.training.columns, self._progress) as step:
            drawing = Drawing(transformer, conditions, random, step)
            if not count:
                values = np.empty((transformer.training.columns + 1, 0))
            elif isinstance(fitted.model, HistoryModel):
                values = drawing.histories(fitted.model, sampler, int(count), whole=entities is not None)
            else:
                values = drawing.rows(sampler, int(count))
        table = transformer.inverse_transform(values, partial(fitted.issuer.values, random=random))
        if entities is None and (structure := transformer.structure) and structure.keyless:
            owners = values[-1].astype(int)
            table[self.entity] = table[self.entity].mask(
                random.random(owners.max(initial=0) + 1)[owners] < structure.keyless
            )
        return table

    def score_samples(self, table: Any) -> np.ndarray:
        """The natural log of each row's joint probability, identifiers aside.

        A rounded number counts by its probability, and an unrounded one by its density.
        """
        fitted = self._fitted
        values = fitted.transformer.transform(table).values
        shared = ((values[j] == each.merged) * np.log(len(each.labels)) for j, each in fitted.transformer.rare.items())
        return self._row_model().score_samples(values) - sum(shared)

    def impute(self, table: Any) -> pd.DataFrame:
        """A copy of the table with each missing cell drawn given the rest of its row, identifiers aside."""
        fitted = self._fitted
        given, random = fitted.transformer.transform(table), fitted.issuer.stream()
        model = self._row_model()
        with column_progress("Imputing", len(given.values), self._progress) as step:
            values = model.impute(given.values, random, step)
        return fitted.transformer.fill(given, values, partial(fitted.issuer.values, random=random))

    def __repr__(self) -> str:
        if self._state is None:
            return f"Synthesizer(seed={self.seed}), not fitted"
        rows, columns = self._state.transformer.frame.shape
        return "\n".join([f"Synthesizer(seed={self.seed}), fitted on {rows:,} rows of {columns} columns", *self.notes])

    @property
    def _fitted(self) -> _Fitted:
        if self._state is None:
            raise InputError("This Synthesizer is not fitted yet. Call .fit(original) first.")
        return self._state

    def _row_model(self) -> JointModel:
        """Scores and imputation go row by row, so with histories they need a model of their own."""
        fitted = self._fitted
        if isinstance(fitted.model, JointModel):
            return fitted.model
        if fitted.of_rows is None:
            training = fitted.transformer.training.take(slice(SAMPLE_ROWS))
            with column_progress("Fitting to single rows", training.columns, self._progress) as step:
                fitted.of_rows = synthesis_model().fit(training, np.random.default_rng([self.seed, 23]), step)
        return fitted.of_rows

    def _conditioned(self, conditions: tuple[Condition, ...], where: Where) -> Sampler:
        fitted = self._fitted
        schema, training = fitted.transformer.schema, fitted.transformer.training
        key = frozenset(conditions)
        if (conditioned := fitted.conditioned.get(key)) is None:
            random = np.random.default_rng([self.seed, 22])
            with column_progress("Fitting to the conditions", training.columns, self._progress) as step:
                try:
                    conditioned = conditioned_on(
                        conditions, fitted.model, training, schema, fitted.transformer.rare, random, step
                    )
                except InputError as error:
                    raise InputError(" ".join([str(error), *unknown_labels(where, schema)])) from None
            fitted.conditioned = {
                **dict(list(fitted.conditioned.items())[1 - _CACHED_CONDITIONS :]),
                key: conditioned,
            }
        return conditioned
