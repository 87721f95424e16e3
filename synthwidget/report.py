"""The Report: the public face of a comparison, and `compare`, which makes one."""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from synthwidget.errors import RuleWarning
from synthwidget.evaluation import Comparison
from synthwidget.evaluation.about import About, Source
from synthwidget.metrics.fidelity.distributions import Bivariate, Density, bivariate, density, univariate
from synthwidget.metrics.metric import Metric
from synthwidget.metrics.registry import METRICS
from synthwidget.metrics.rules.found import declared_rules
from synthwidget.metrics.utility.effects.analyses import analyses_of
from synthwidget.metrics.utility.effects.effects import Effects
from synthwidget.metrics.utility.prediction import Utility
from synthwidget.rules import Unchecked
from synthwidget.tables import prepare
from synthwidget.ui import sharing, summary
from synthwidget.ui.display import Displayable

if TYPE_CHECKING:
    from synthwidget.metrics.disclosure.risk.disclosure import Disclosure
    from synthwidget.metrics.disclosure.similarity import Similarity
    from synthwidget.metrics.fidelity.accuracy import Accuracy
    from synthwidget.metrics.fidelity.clusters import Clusters
    from synthwidget.metrics.fidelity.correlation import Correlation
    from synthwidget.metrics.fidelity.detection import Detection
    from synthwidget.metrics.fidelity.jensen_shannon import Fidelity
    from synthwidget.metrics.fidelity.likelihood import Likelihood
    from synthwidget.metrics.rules.rules import Rules


class Report(Comparison, Displayable):
    """A synthetic table judged against the original. Make one with `compare`.

    Each result is computed when first read, then kept. One that cannot be computed is NaN with a `.reason`.
    In a notebook the Report shows as the widget; `print` gives a text summary.
    """

    # Hints for editors and type checkers. The properties themselves come from the metrics' declarations.
    fidelity: "Fidelity"
    accuracy: "Accuracy"
    correlation: "Correlation"
    rules: "Rules"
    detection: "Detection"
    clusters: "Clusters"
    utility: Utility
    effects: Effects
    similarity: "Similarity"
    disclosure: "Disclosure"
    likelihood: "Likelihood"

    @property
    def kinds(self) -> dict[Hashable, str]:
        """Each column's kind: "numeric", "categorical", "datetime" or "identifier"."""
        return dict(self.schema.kinds)

    @property
    def left_out(self) -> dict[Hashable, str]:
        """Why each unscored column is not scored."""
        return dict(self.schema.left_out)

    @property
    def notes(self) -> list[str]:
        """What was converted or skipped while the tables were read."""
        return list(self.schema.notes)

    @property
    def entity(self) -> Hashable | None:
        """The column whose rows are judged together as one history, if there is one."""
        return self.schema.entity

    @property
    def order(self) -> Hashable | None:
        """The column that orders each entity's rows. With None they keep their order in the table."""
        return self.schema.order

    @property
    def withheld(self) -> str | None:
        """Why this subset is left out of anything saved, if it is."""
        return sharing.withheld(self)

    def univariate(self, column: Hashable) -> pd.DataFrame:
        """Row counts per level, in columns `original` and `synthetic`."""
        return univariate(self.original, self.synthetic, self.schema.position(column))

    def bivariate(self, a: Hashable, b: Hashable) -> Bivariate:
        """Each table's grid of row counts, with a's levels down and b's across."""
        return bivariate(self.original, self.synthetic, self.schema.position(a), self.schema.position(b))

    def density(self, column: Hashable) -> Density:
        """Smooth curves of a numeric or datetime column."""
        return density(self.original, self.synthetic, self.schema.position(column))

    def utility_for(self, target: Hashable | list[Hashable]) -> Utility:
        """`utility` with more targets in its table. Models already trained are used again."""
        return self.with_targets(target).utility

    def to_dict(self) -> dict[str, Any]:
        """Every result as strict JSON, aggregates only."""
        return summary.report_dict(self)

    def __str__(self) -> str:
        return summary.report_text(self)

    def __repr__(self) -> str:
        subset = "a subset" if self.filters else "{:,} original and {:,} synthetic rows".format(*self.rows)
        return f"<Report of {subset}, {len(self.schema.columns):,} columns scored>"


def _property(metric: Metric[Any]) -> property:
    return property(lambda report: report.result(metric.result), doc=metric.summary)


for _metric in METRICS:
    if _metric.shared is not None:
        setattr(Report, _metric.name, _property(_metric))


def compare(
    original: Any,
    synthetic: Any,
    *,
    holdout: Any = None,
    kinds: Mapping[Any, str] | None = None,
    target: Any = None,
    analysis: Any = None,
    sensitive: Any = None,
    known: Any = None,
    rules: Any = None,
    entity: Any = None,
    order: Any = None,
    seed: int = 0,
) -> Report:
    """Judge a synthetic table against the original.

    Parameters
    ----------
    original, synthetic : table
        A pandas, Polars, Arrow or Dask frame, or the path of a CSV, TSV, Parquet or xlsx file.
    holdout : table, optional
        Real rows that the generator never saw. Disclosure is measured against them. They also sharpen the copy test
        and test the utility models.
    kinds : dict, optional
        Corrects a guess: column -> "numeric", "categorical", "datetime" or "identifier". "day-first" and
        "month-first" are dates, and settle ones such as 03/04/2021.
    target : column or list of columns, optional
        Outcomes that matter: each is in the utility table, and has its effects and associations checked more closely.
    analysis : formula, function or list of those, optional
        The regressions whose conclusions must hold: a formula such as "y ~ treat + C(site)", or a function from a
        frame to a fitted statsmodels or lifelines model. A formula is run as Python, so take none from a stranger.
    sensitive, known : column or list of columns, optional
        The columns that an attacker would want to guess, and those that they could know. By default each column is
        guessed from all the others.
    rules : list of expressions or functions, optional
        What every row must keep, such as "total == price * quantity", beside the rules found in the original. One that
        cannot be checked gives a warning, and is listed in `report.rules.problems`.
    entity : column or False, optional
        The key of whatever owns several rows, such as a patient. It is guessed if not given; False is for none.
    order : column or False, optional
        The numbers or dates that order each entity's rows. It is guessed too; False is for their order in the table.
    seed : int
        The same input and seed give the same numbers.

    Raises
    ------
    InputError
        If a table or option cannot be used. The message names the cause and the fix.
    """
    options = {"kinds": kinds, "target": target, "entity": entity, "order": order}
    options |= {"sensitive": sensitive, "known": known, "analysis": analysis, "rules": rules}
    return reports(original, {None: synthetic}, holdout, seed, options)[0]


def reports(
    original: Any, synthetic: Mapping[str | None, Any], holdout: Any, seed: int, options: Mapping[str, Any]
) -> list[Report]:
    """A Report for each synthetic table, by its name if it has one. Every one of the `options` goes on record."""
    keys = {name: "synthetic" if name is None else f"synthetic ({name})" for name in synthetic}
    tables = {"original": original, **{keys[name]: table for name, table in synthetic.items()}}
    tables |= {} if holdout is None else {"holdout": holdout}
    sources = {key: Source(table, key) for key, table in tables.items()}
    frames = {key: source.frame for key, source in sources.items()}
    prepared = prepare(frames, options["kinds"], seed, options["entity"], options["order"])
    analyses = analyses_of(options["analysis"], prepared.tables["original"])
    declared = declared_rules(options["rules"], prepared.tables["original"])
    options = {**options, "analysis": [each.name for each in analyses], "rules": [each.public for each in declared]}
    for each in (each for each in declared if isinstance(each, Unchecked)):
        warnings.warn(each.message, RuleWarning, stacklevel=3)
    return [
        replace(
            Report.of(prepared, key, options["target"], seed, options["sensitive"], options["known"]),
            about=About.of(sources, prepared, key, name, seed, options),
            analyses=analyses,
            declared=declared,
        )
        for name, key in keys.items()
    ]
