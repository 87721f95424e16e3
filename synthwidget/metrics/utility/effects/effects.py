"""Effects: the same regressions on both tables, term by term."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.findings import Finding
from synthwidget.findings.phrases import counted, listing
from synthwidget.metrics.metric import Check, Metric, Score
from synthwidget.metrics.utility.effects import automatic
from synthwidget.metrics.utility.effects.analyses import Analysis, analysed, rows_analysed
from synthwidget.metrics.utility.effects.automatic import regression
from synthwidget.metrics.utility.effects.judgement import Judged, effect_findings
from synthwidget.metrics.utility.effects.models import Model, Unfit
from synthwidget.metrics.utility.study import study_of
from synthwidget.stats.conclusions import chance_range
from synthwidget.stats.dependence import dependence
from synthwidget.stats.result import Result, empty_frame, sampled, too_few
from synthwidget.tables import Table
from synthwidget.tables.nulls import clustered_null
from synthwidget.tables.schema import FEWEST_ROWS

_SIDES = ("original", "synthetic")
_FIGURES = tuple(f"{side}{end}" for side in _SIDES for end in ("", "_low", "_high"))
TABLE_COLUMNS = ("outcome", "term", *_FIGURES, "overlap", "standardised_difference", "changed", "model", "private")
MODEL_COLUMNS = ("model", "outcome", "method", "ratio", "chosen", "given", "retained", "expected", "error")
_TEXTS = {"outcome", "term", "changed", "model", "method", "ratio"}
# The verdict waits for these outcomes, and each candidate takes a forest. So a wide table tries only so many.
_CANDIDATES = 48
# About a screenful.
_PRINTED = 20
_NOTHING_CLEAR = "The original has no effect that is clear enough to keep."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Effects(Result):
    """The coefficients of the same regressions in both tables.

    Attributes
    ----------
    table : DataFrame
        A line a term. Each table's estimate has its 95% interval in `_low` and `_high`. `overlap` is 1 for equal
        intervals and negative for ones that lie apart, and `standardised_difference` is synthetic less original, in
        the original's standard errors. `changed` is "lost", "reversed" or "invented" beyond chance, or None.
        A `private` term has a rare or personal label, or few rows behind it, and is neither tested nor shared.
    models : DataFrame
        A line a model, with its own `retained`. If it has a `ratio`, its coefficients are the logarithms of that.
        It is `chosen` if `target=` or `analysis=` asked for it, and `given` if the latter did.
    retained, expected, error : float
        The share of the effects' size that the synthetic table keeps, what an honest sample would keep, and the
        standard error. They are means over the models that were asked for, or over all if none was.
    problems : tuple of str
        Why a model that was asked for could not be fitted.
    """

    table: pd.DataFrame = empty_frame(*TABLE_COLUMNS)
    models: pd.DataFrame = empty_frame(*MODEL_COLUMNS)
    retained: float = np.nan
    expected: float = np.nan
    error: float = np.nan
    problems: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def shared_table(self) -> pd.DataFrame:
        """The `table` without its private terms."""
        table = self.table
        return table[~table["private"].astype(bool)].drop(columns="private")

    @property
    def _kept(self) -> str:
        if not np.isfinite(self.retained):
            return _NOTHING_CLEAR
        low, high = chance_range(self.expected, self.error)
        return f"{self.retained:.0%} of the effects' size is retained; honest samples keep {low:.0%} to {high:.0%}."

    def lines(self) -> list[str]:
        """The result in a few sentences, which may be shared."""
        if self.reason:
            return [self.reason]
        table = self.shared_table
        changed = table.dropna(subset="changed")
        named = [f"{line['term']} in {line['model']} ({line['changed']})" for line in changed.to_dict("records")]
        models = f"{counted(len(table), 'effect')} in {counted(len(self.models), 'model')}"
        ending = f"changed beyond chance: {listing(named)}" if named else "none is lost, reversed or invented"
        return [f"{models}; {ending}.", self._kept, *self.problems]

    def summary(self) -> str:
        table = self.shared_table[["outcome", "term", *_SIDES, "overlap", "changed"]].fillna({"changed": ""})
        first = table.sort_values("changed", key=lambda words: words == "", kind="stable").head(_PRINTED)
        text = first.to_string(index=False, float_format="{:.3g}".format)
        text += f"\nand {len(table) - len(first):,} more terms in .table" * (len(table) > len(first))
        return "\n".join([self._kept, *self.problems, text])


def effects(
    original: Table,
    synthetic: Table,
    holdout: Table | None,
    targets: tuple[int, ...],
    analyses: tuple[Analysis, ...],
    seed: int,
    told: list[Finding],
) -> Effects:
    schema = original.schema
    if schema.derived:
        return Effects(reason="Effects are not estimated on summaries of histories, but on the tables as given.")
    if reason := too_few(original.units, synthetic.units, FEWEST_ROWS, schema.unit_noun):
        return Effects(reason=reason, problems=(f"No analysis was run. {reason}",) * bool(analyses))
    asked: dict[str, Callable[[], Model]] = {
        f"The analysis {each.name}": partial(analysed, original, synthetic, each) for each in analyses
    }
    asked |= {f"The model of {schema.names[j]}": partial(regression, original, synthetic, j, True) for j in targets}
    others = [] if analyses else [j for j in _best_predicted(original, holdout, seed) if j not in targets]
    models, problems, failure, null = [], [], None, clustered_null(synthetic, original)
    unasked: list[tuple[str, Callable[[], Model]]] = [
        ("", partial(regression, original, synthetic, j, False)) for j in others
    ]
    for title, fit in [*asked.items(), *unasked]:
        try:
            models.append(replace(fit(), inflation=null.inflation if null else 1.0))
        except Unfit as error:
            problems += [f"{title} was not run. {error}"] * bool(title)
            failure = failure or _cause(error)

    problems += [
        f"The analysis {each.name} was not compared: too few rows lie behind each term. Merge its rare labels."
        for each in models
        if each.given and all(term.private for term in each.terms)
    ]
    judged = [Judged(model, sum(each.chosen == model.chosen for each in models)) for model in models]
    named = [schema.position(name) for each in models if each.chosen for name in each.columns if schema.has(name)]
    findings = tuple(effect_findings(original, synthetic, judged, [*targets, *named], told))
    if not models:
        reason = " ".join(problems) or "No column can be regressed on the others in these rows."
        return Effects(reason=reason, problems=tuple(problems), failure=failure, findings=findings)
    lines = _frame([_model_line(each) for each in judged], MODEL_COLUMNS)
    clear = lines.dropna(subset="retained")
    # Models share rows, so the mean of their errors is the most that the error of their mean can be.
    means = (clear[clear["chosen"]] if clear["chosen"].any() else clear)[["retained", "expected", "error"]].mean()
    return Effects(
        table=_frame([line for each in judged for line in _term_lines(each)], TABLE_COLUMNS),
        models=lines,
        retained=float(means["retained"]),
        expected=float(means["expected"]),
        error=float(means["error"]),
        problems=tuple(problems),
        findings=findings,
        failure=failure,
        note=_sampling(original, synthetic, models),
    )


def _best_predicted(original: Table, holdout: Table | None, seed: int) -> list[int]:
    """The utility table's targets. In a wide table they are the best of the columns most related to another."""
    among = np.arange(len(original.schema.columns))
    if len(among) > _CANDIDATES:
        related = dependence(original.counts) * (1 - np.eye(len(among)))
        among = np.sort(np.argsort(-related.max(axis=0), kind="stable")[:_CANDIDATES])
    return study_of(original, holdout, seed).best(among.tolist())


def _cause(error: BaseException | None) -> Exception | None:
    """The error that a message was written about, if any."""
    while isinstance(error, Unfit):
        error = error.__cause__
    return error if isinstance(error, Exception) else None


def _sampling(original: Table, synthetic: Table, models: list[Model]) -> str | None:
    """The note for the models that were given the fewest rows."""
    if all(each.given for each in models):
        return sampled(rows_analysed(original, synthetic), (original.rows, synthetic.rows))
    chosen = [each.chosen for each in models]
    most = automatic.CHOSEN_ROWS if all(chosen) else automatic.ROWS
    note = sampled((most, most), (original.rows, synthetic.rows))
    return (
        f"{note} A target gets up to {automatic.CHOSEN_ROWS:,}." if note and any(chosen) and not all(chosen) else note
    )


def _model_line(judged: Judged) -> dict[str, Any]:
    model = judged.model
    about = {"model": model.name, "outcome": model.outcome, "method": model.method, "ratio": model.ratio}
    return about | {"chosen": model.chosen, "given": model.given, **vars(judged.retention)}


def _term_lines(judged: Judged) -> list[dict[str, Any]]:
    model, real, made = judged.model, judged.model.original, judged.model.synthetic
    changed = {model.tested[each.place]: each.change for each in judged.changed}
    shared = np.minimum(real.high, made.high) - np.maximum(real.low, made.low)
    with np.errstate(divide="ignore", invalid="ignore"):
        overlap = (shared / (real.high - real.low) + shared / (made.high - made.low)) / 2
        difference = (made.estimates - real.estimates) / real.error
    ends = (each for fit in (real, made) for each in (fit.estimates, fit.low, fit.high))
    figures = dict(zip(_FIGURES, ends, strict=True))
    figures |= {"overlap": overlap, "standardised_difference": difference}
    return [
        {"outcome": model.outcome, "term": term.name, "changed": changed.get(i), "model": model.name}
        | {"private": term.private, **{name: values[i] for name, values in figures.items()}}
        for i, term in enumerate(model.terms)
    ]


def _frame(lines: list[dict[str, Any]], columns: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: pd.Series([line[name] for line in lines], dtype=object if name in _TEXTS else None) for name in columns}
    )


def _caveat(result: Effects) -> str | None:
    crashed = result.failure is not None and not result.problems
    return f"Effects were not compared. {result.reason}" if crashed else " ".join(result.problems) or None


METRIC = Metric(
    name="effects",
    summary="Whether regressions lead to the same conclusions in both tables.",
    result=Effects,
    compute=effects,
    inputs=("holdout", "targets", "analyses", "seed", "differences"),
    cost=0.1,
    shared=("retained", "expected", "error", "problems", "models", {"table": lambda result: result.shared_table}),
    scores=(
        Score(
            "Effects retained",
            lambda result: result.retained,
            lambda result: result.expected,
            "How large regression effects are in the synthetic table, as a share of the original's.",
            scale=(0, 1.2),
            percent=True,
            reason=lambda result: result.reason or _NOTHING_CLEAR,
            chance=lambda result: chance_range(result.expected, result.error),
            leaderboard="effects",
        ),
    ),
    # A model that cannot be fitted is said beside the verdict, and leaves it to the other tests.
    check=Check("fidelity", lambda result: result.findings, lambda _: None, _caveat),
    tab="utility",
)
