"""Fit a formula: formulaic makes its columns, and statsmodels fits them. Both load only here.

A formula is Python, so it may come only from the user's own code or command line.
"""

import re
import warnings
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.errors import suggestion
from synthwidget.findings.phrases import counted
from synthwidget.metrics.utility.effects.fitted import Fitted, read
from synthwidget.metrics.utility.effects.models import Unfit
from synthwidget.stats.regression import gram, independent_columns

_SURVIVAL = re.compile(r"\s*Surv\((?P<time>[^~]+),(?P<event>[^,~]+)\)\s*~(?P<terms>.*)", re.DOTALL)
_EXAMPLE = "Write it as in 'outcome ~ treatment + age + C(site)', with `backticks` around a name that has spaces."
_FUNCTIONS = "They have Surv(time, event), C, I, bs, cr, poly, log and np. For more, give a function that fits it."
# More is nearly always a key or a number taken as labels, and would take gigabytes.
_MOST_TERMS = 300


class FormulaFitter:
    """A formula with the labels, knots and centres of the original, so that its terms mean the same in any table.

    The model is Cox's for `Surv(time, event)`, logistic for an outcome of two labels or of 0 and 1, and else linear.
    """

    def __init__(self, formula: str, original: pd.DataFrame) -> None:
        from formulaic import Formula

        survival = _SURVIVAL.fullmatch(formula)
        text = f"{_term(survival['time'])} + {_term(survival['event'])} ~ {survival['terms']}" if survival else formula
        self._formula = formula
        original = self._readable(original)
        try:
            parsed = Formula(text, _context={"__formulaic_variables_available__": list(original.columns)})
        except Exception as error:
            raise Unfit(f"It cannot be parsed: {str(error).splitlines()[0].rstrip('.')}. {_EXAMPLE}") from error
        if "~" not in formula or "|" in re.sub(r"`.*?`|\(.*\)", "", formula) or not len(getattr(parsed, "lhs", ())):
            raise Unfit(f"It needs one outcome, then ~, then the terms. {_EXAMPLE}")
        try:
            matrices = parsed.get_model_matrix(original, context=_context(), output="sparse")
        except Exception as error:
            if name := _unknown_name(error):
                # Inside a call, formulaic spells a quoted name with underscores.
                name = next((each for each in re.findall("`(.*?)`", text) if re.sub(r"\W", "_", each) == name), name)
                if re.search(rf"(?<![\w.]){re.escape(name)}\(", formula):
                    raise Unfit(f"Formulas have no {name}() in this form. {_FUNCTIONS}") from error
                raise Unfit(f"There is no column {name!r}. {suggestion(name, original.columns)}") from error
            raise
        self._spec, outcome = matrices.model_spec, matrices.lhs
        if (terms := matrices.rhs.shape[1]) > _MOST_TERMS:
            raise Unfit(f"It has {terms:,} terms, and the most is {_MOST_TERMS}. Leave out columns with many labels.")
        labelled = bool(self._spec.lhs.factor_contrasts)
        if outcome.shape[1] != (2 if survival or labelled else 1) or (survival and labelled):
            raise Unfit("Its outcome must be one number, a column with two labels, or Surv(time, event) in numbers.")
        binary = labelled or bool(np.isin(outcome.data, (0, 1)).all())
        self._kind = "survival" if survival else "binary" if binary else "number"
        codes = set(np.unique(outcome[:, 1].toarray()).tolist()) if survival else {0, 1}
        if not (codes <= {0, 1} or codes == {1, 2}):
            raise Unfit("Its event has other codes than 0 and 1, or 1 and 2. Say which: Surv(time, status == 2).")
        # As in R, 1 is censored where the event is 2.
        self._event = max(codes | {1})

    def __call__(self, frame: pd.DataFrame) -> Fitted:
        from statsmodels.discrete.discrete_model import Logit
        from statsmodels.duration.hazard_regression import PHReg
        from statsmodels.regression.linear_model import OLS
        from statsmodels.tools.sm_exceptions import ModelWarning

        outcomes, design = self._matrices(self._readable(frame))
        # Of two labels, the later one is the event.
        outcome, matrix = outcomes.iloc[:, 0 if self._kind == "survival" else -1], design.to_numpy()
        if len(design) <= design.shape[1]:
            raise Unfit(f"Too few rows have all its values: {len(design):,}, for {counted(design.shape[1], 'term')}.")
        if outcome.nunique() < 2:
            raise Unfit("Its outcome does not vary.")
        # A fit needs a design of full rank. A term that then stands in for a dropped one is no longer itself.
        names, kept = design.columns, independent_columns(gram(matrix))
        dropped, design = np.delete(matrix, kept, axis=1), design.iloc[:, kept]
        shares = np.linalg.lstsq(matrix[:, kept], dropped)[0] * np.linalg.norm(matrix[:, kept], axis=0)[:, None]
        mixed = design.columns[(np.abs(shares) > 1e-6 * np.linalg.norm(dropped, axis=0)).any(axis=1)]
        # What statsmodels would warn of is said once, in the result.
        with warnings.catch_warnings(action="ignore", category=ModelWarning):
            if self._kind == "survival":
                design = design.drop(columns="Intercept", errors="ignore")
                result = PHReg(
                    outcome, design, status=1.0 * (outcomes.iloc[:, 1].to_numpy() == self._event), ties="efron"
                ).fit()
            else:
                result = (
                    Logit(outcome, design).fit(disp=False) if self._kind == "binary" else OLS(outcome, design).fit()
                )
            fitted = read(result, frame, design.index.to_numpy())
        names = names.drop("Intercept", errors="ignore")
        return fitted.take(names, np.where(names.isin(mixed), -1, fitted.names.get_indexer(names)))

    def _readable(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Names as text, and dates and durations in days, unless the formula takes them apart with `.dt`."""
        frame = frame.rename(columns=str)
        for name, values in frame.select_dtypes(["datetime", "datetimetz", "timedelta"]).items():
            if not re.search(rf"{re.escape(str(name))}`?\.dt\b", self._formula):
                start = pd.Timedelta(0) if values.dtype.kind == "m" else pd.Timestamp(0, tz=values.dt.tz)
                frame[name] = (values - start) / pd.Timedelta(days=1)
        return frame

    def _matrices(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The outcomes and the design, on the rows that have every value, and no label that the original lacks."""
        for spec in (self._spec.lhs, self._spec.rhs):
            for factor, state in spec.factor_contrasts.items():
                for name in spec.factor_variables[factor] & set(frame.columns):
                    if re.fullmatch(rf"(C\()?`?{re.escape(name)}`?(\)|,.*)?", str(factor)):
                        frame = frame[frame[name].isin(state.levels)]
        matrices = self._spec.get_model_matrix(frame, context=_context(), output="pandas")
        outcomes, design = (pd.DataFrame(each).astype(float) for each in (matrices.lhs, matrices.rhs))
        finite = np.isfinite(outcomes).all(axis=1) & np.isfinite(design).all(axis=1)
        return outcomes[finite], design[finite]


def _term(expression: str) -> str:
    """A column as it is, and anything else as Python, with true and false as numbers."""
    return expression if re.fullmatch(r"\s*([\w.]+|`[^`]*`)\s*", expression) else f"I(1 * ({expression.strip()}))"


@cache
def _context() -> dict[str, Any]:
    """A spline goes on beyond the original's range, where an honest sample has a value or two."""
    from formulaic.transforms import C, basis_spline, stateful_transform

    def extended(*arguments: Any, _state: Any = None, **options: Any) -> Any:
        return basis_spline(*arguments, _state=_state, **{"extrapolation": "extend", **options})

    return {"bs": stateful_transform(extended), "factor": C}


def _unknown_name(error: Any) -> str | None:
    """The name that a formula uses and that nothing defines, if that is the cause of an error."""
    while error is not None:
        if isinstance(error, NameError) and (found := re.search(r"[`'](.+?)[`'] is not", str(error))):
            return found[1]
        error = error.__cause__
    return None
