"""The user's own analyses: formulas, and functions from a frame to a fitted model."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from synthwidget.cache import cached
from synthwidget.errors import InputError
from synthwidget.metrics.utility.effects.fitted import Fitted, read
from synthwidget.metrics.utility.effects.formulas import FormulaFitter
from synthwidget.metrics.utility.effects.models import Fit, Influence, Model, Term, Unfit
from synthwidget.metrics.utility.effects.privacy import HIDDEN, Secrets, too_few_behind
from synthwidget.stats.regression import sandwich
from synthwidget.stats.units import Design, Units
from synthwidget.tables import Chunk, Column, Table

Fitter = Callable[[pd.DataFrame], Fitted]

# Refits for a model that tells nothing of its rows. Intervals are then 7% wider than with endless ones.
_JACKKNIFE_GROUPS = 20


@dataclass(frozen=True, eq=False)
class Analysis:
    """A formula or a function, and a `name` for it that may be shared."""

    given: str | Callable[[pd.DataFrame], Any]
    name: str


def analyses_of(option: Any, original: Table) -> tuple[Analysis, ...]:
    """What `analysis=` holds. Nothing is parsed or run yet, so that a mistake in one costs only its own result."""
    given = [] if option is None else list(option) if isinstance(option, list | tuple) else [option]
    names: list[str] = []
    for each in given:
        if isinstance(each, str):
            name = _secrets(original).hidden_from(each) if re.search(r"['\"\d]", each) else each
        elif callable(each):
            name = f"{getattr(getattr(each, 'func', each), '__name__', type(each).__name__).strip('<>')}()"
        else:
            raise InputError(
                "analysis takes a formula such as 'y ~ x', a function from a frame to a fitted model, or a list of "
                f"those, not {type(each).__name__}."
            )
        names.append(f"{name} ({len(names) + 1})" if name in names else name)
    return tuple(map(Analysis, given, names))


def analysed(original: Table, synthetic: Table, analysis: Analysis) -> Model:
    """An analysis fitted to both tables. Only the original's terms are compared."""
    fitter, real = _of_original(original, analysis)
    made, secrets = _fitted(fitter, synthetic, "synthetic"), _secrets(original.whole)
    if not len(real.names):
        raise Unfit("It has no term but the intercept.")
    tables = original, synthetic
    private = np.array([secrets.shown_in(name) for name in real.names])
    for table, fitted in zip(tables, (real, made), strict=True):
        if fitted.design is not None:
            units = Units(np.arange(len(fitted.design)) if fitted.rows is None else _units(table, fitted).keys)
            private |= real.names.isin(fitted.names[too_few_behind(fitted.names, fitted.design, units)])

    def pooled() -> Influence | None:
        frame = pd.concat([_frame(table) for table in tables], ignore_index=True)
        try:
            both = fitter(frame)
        except Exception:
            return None  # keys that both tables use may upset a function; then the Wald test stands alone
        places = both.names.get_indexer(real.names)
        if both.rows is None or (places < 0).any() or (found := both.influence()) is None:
            return None
        units = Units(Units.of_tables([_rows(table).units for table in tables]).keys[both.rows])
        return Influence.of(found[0] @ found[1][:, places], units, both.rows >= len(_rows(original)))

    outcome = HIDDEN if secrets.shown_in(real.outcomes[0]) else real.outcomes[0]
    columns = tuple(dict.fromkeys(name for each in real.outcomes for name in secrets.columns_in(each)))
    terms = tuple(
        Term(name, secrets.columns_in(name), bool(each)) for name, each in zip(real.names, private, strict=True)
    )
    design = Design(_units(original, real).count(), _units(synthetic, made).count())
    after = made.fit.take(made.names.get_indexer(real.names))
    return Model(
        analysis.name,
        outcome,
        outcome,
        columns,
        real.method,
        real.ratio,
        True,
        terms,
        real.fit,
        after,
        design,
        pooled,
        given=True,
    )


@cached
def _of_original(original: Table, analysis: Analysis) -> tuple[Fitter, Fitted]:
    """The tables of a ranking share this."""
    given = analysis.given

    def of_function(frame: pd.DataFrame) -> Fitted:
        assert callable(given)
        # It may change the frame that it is given.
        return read(given(frame.copy()), frame)

    try:
        fitter = FormulaFitter(given, _frame(original)) if isinstance(given, str) else of_function
    except Unfit as error:
        # The parser may quote the formula.
        raise Unfit(_secrets(original.whole).hidden_from(str(error))) from error
    except Exception as error:
        raise _failed("original", error) from error
    return fitter, _fitted(fitter, original, "original")


def _fitted(fitter: Fitter, table: Table, role: str) -> Fitted:
    try:
        with np.errstate(all="ignore"):
            fitted = fitter(_frame(table))
            if len(fitted.names) and not np.isfinite(fitted.fit.estimates + fitted.fit.error).any():
                raise Unfit("None of its terms can be estimated. They may be constant, or sums of each other.")
            if fitted.names.has_duplicates:
                raise Unfit("Two of its terms have the same name.")
            return replace(fitted, fit=_by_units(fitter, fitted, table))
    except Unfit as error:
        raise Unfit(f"On the {role} table: {str(error)[0].lower()}{str(error)[1:]}") from error
    except Exception as error:
        raise _failed(role, error) from error


def _failed(role: str, error: Exception) -> Unfit:
    """An error's text may quote a value, and the message is shared, so it gives only the type."""
    kind = type(error).__name__
    if "Convergence" in kind or "Separation" in kind or isinstance(error, np.linalg.LinAlgError):
        return Unfit(f"On the {role} table: it did not converge. A term may be constant, or predict the outcome.")
    return Unfit(f"On the {role} table: it failed with {kind}; the error is in report.effects.failure.")


def _by_units(fitter: Fitter, fitted: Fitted, table: Table) -> Fit:
    """Intervals are clustered where entities have several rows. Tests take the robust covariance in any case."""
    own = fitted.fit
    if fitted.grouped:
        return own
    if fitted.rows is None or (found := fitted.influence()) is None:
        return _jackknifed(fitter, fitted, table) if table.clustered else own
    scores, bread = found
    covariance = sandwich(scores, bread, _units(table, fitted))
    fit = Fit.normal(own.estimates, covariance) if table.clustered else replace(own, covariance=covariance)
    return fit.at_least(own.error**2)


def _jackknifed(fitter: Fitter, fitted: Fitted, table: Table) -> Fit:
    """The delete-a-group jackknife over entities, which needs nothing of a model but its estimates."""
    units = _rows(table).units
    groups = min(_JACKKNIFE_GROUPS, units.count())
    refits = [fitter(_frame(table)[units.numbers % groups != k].reset_index(drop=True)) for k in range(groups)]
    estimates = np.array([each.fit.take(each.names.get_indexer(fitted.names)).estimates for each in refits])
    centred = estimates - estimates.mean(axis=0)
    covariance = (groups - 1) / groups * centred.T @ centred
    fit = Fit.normal(fitted.fit.estimates, covariance, float(special.stdtrit(groups - 1, 0.975)))
    # So few groups give a rough variance, which in the far tail of a test acts as a larger one.
    return replace(fit, covariance=covariance * (groups - 1) / max(groups - 7, 1)).at_least(fitted.fit.error**2)


def _units(table: Table, fitted: Fitted) -> Units:
    keys = _rows(table).units.keys
    return Units(keys if fitted.rows is None else keys[fitted.rows])


@cached
def _rows(table: Table) -> Chunk:
    """The rows in their own order: all, or a sample of a very large table, which keeps histories whole."""
    rows = table.entity_sample.rows if table.clustered else table.sample()
    return rows.take(np.argsort(rows.positions))


@cached
def _frame(table: Table) -> pd.DataFrame:
    """Whole numbers are integers, so that terms are named as in a fit to the user's own frame."""
    schema = table.schema
    frame = _rows(table).canonical(schema).frame(schema).reset_index(drop=True)
    for column in schema.columns:
        if column.kind == "numeric" and not column.unit and not column.has_missing:
            values = frame[column.name].to_numpy()
            if (np.abs(values) < 2**53).all() and not (values % 1).any():
                frame[column.name] = values.astype(np.int64)
        elif not column.ordered and column.typed is None and column.rare.any():
            frame[column.name] = _with_common_first(frame[column.name], column)
    return frame


def _with_common_first(labels: pd.Series, column: Column) -> pd.Series:
    """Models measure a column's labels against its first. A rare one there would make all of them private."""
    held, rare = sorted(labels.dropna().unique()), set(column.vocabulary[column.rare])
    if not held or held[0] not in rare:
        return labels
    return labels.astype(pd.CategoricalDtype(sorted(held, key=rare.__contains__)))


@cached
def _secrets(original: Table) -> Secrets:
    return Secrets(original.schema, _rows(original))


def rows_analysed(original: Table, synthetic: Table) -> tuple[int, int]:
    return len(_rows(original)), len(_rows(synthetic))
