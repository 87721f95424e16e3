"""One synthetic table against the original: each metric's result, the findings and the verdict."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar

import pandas as pd

from synthwidget.cache import Cache, cached
from synthwidget.errors import InputError
from synthwidget.evaluation.about import About
from synthwidget.findings import Finding, Question, Verdict
from synthwidget.findings.detect.schema import schema_findings
from synthwidget.findings.evidence import MissingColumns
from synthwidget.findings.finding import worst_first
from synthwidget.findings.merge.fallbacks import without_explained
from synthwidget.findings.merge.rules import without_restated
from synthwidget.findings.phrases import listing
from synthwidget.findings.verdict import plainly_poor, verdict
from synthwidget.metrics.disclosure.overlap import overlaps
from synthwidget.metrics.disclosure.risk.attributes import Knowledge
from synthwidget.metrics.fidelity.differences import Differences
from synthwidget.metrics.fidelity.jensen_shannon import Fidelity
from synthwidget.metrics.metric import Metric, R
from synthwidget.metrics.registry import METRICS, metric_of
from synthwidget.metrics.utility.effects.analyses import Analysis
from synthwidget.rules import Declared, Unchecked
from synthwidget.stats.result import too_few
from synthwidget.tables import Schema, Table
from synthwidget.tables.histories.tables import Histories, Origin
from synthwidget.tables.preparation import Prepared
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.tables.where import Where, alternatives, matching, matching_function, named, parse_where
from synthwidget.threads import in_threads

Filter = Where | Callable[[pd.DataFrame], Any]
Progress = Callable[[str], object]
C = TypeVar("C", bound="Comparison")

# Smaller tables spend their time in Python, where threads only queue.
_THREADED_ROWS = 4000
_SPOILED = "The holdout repeats rows of the original, so it is not used."
_UNREAD = "Real values could hide in {}, which no test reads. Drop that, or make it a column of both tables."
_COPIES_ELSEWHERE = "No copies show among these rows, but the table as a whole copies real data."


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Two tables, or the part of them that some `filters` keep. `mismatches` are the findings about their columns."""

    original: Table
    synthetic: Table
    holdout: Table | None
    targets: tuple[int, ...]
    seed: int
    mismatches: tuple[Finding, ...]
    filters: tuple[Filter, ...] = ()
    # With an entity, the histories of all the tables that were prepared together.
    all_histories: Histories | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    # What the synthetic table holds that no test reads, and that could be real.
    unread: tuple[Hashable, ...] = ()
    about: About | None = None
    # The comparison that the first filter was applied to.
    unfiltered: "Comparison | None" = None
    analyses: tuple[Analysis, ...] = ()
    declared: tuple[Declared | Unchecked, ...] = ()
    cache: Cache = field(default_factory=Cache, init=False)

    @classmethod
    def of(
        cls, prepared: Prepared, table: str, target: Any, seed: int, sensitive: Any = None, known: Any = None
    ) -> Self:
        """The comparison of one of the prepared synthetic tables."""
        tables, targets = prepared.tables, _positions(target, prepared.schema)
        knowledge = Knowledge(
            *(
                None if each is None else tuple(dict.fromkeys(_positions(each, prepared.schema)))
                for each in (sensitive, known)
            )
        )
        knowledge.check(prepared.schema)
        mismatches = tuple(schema_findings(prepared.lacking[table], prepared.extra[table], prepared.blank[table]))
        return cls(
            tables["original"],
            tables[table],
            tables.get("holdout"),
            targets,
            int(seed),
            mismatches,
            (),
            prepared.histories,
            knowledge,
            tuple(prepared.unread[table]),
        )

    @property
    def schema(self) -> Schema:
        """The scored columns and their levels."""
        return self.original.schema

    @property
    def rows(self) -> tuple[int, int]:
        """The number of original and of synthetic rows."""
        return self.original.rows, self.synthetic.rows

    @property
    def units(self) -> tuple[int, int]:
        """The number of independent units in each table: entities if there are such, or else rows."""
        return self.original.units, self.synthetic.units

    @property
    def metrics(self) -> list[Metric[Any]]:
        """The metrics that apply."""
        return [each for each in METRICS if self.schema.entity is not None or "histories" not in each.inputs]

    @property
    @cached
    def histories(self) -> Self | None:
        """The same with one row an entity, or None without one. A filter keeps the whole history of each row."""
        if self.all_histories is None or self.schema.entity is None:
            return None
        of = self.all_histories.of
        original, synthetic, holdout = of(self.original), of(self.synthetic), self.holdout and of(self.holdout)
        tables = replace(self, original=original, synthetic=synthetic, holdout=holdout, targets=(), mismatches=())
        return replace(tables, unfiltered=self.unfiltered and self.unfiltered.histories)

    @property
    def origins(self) -> Mapping[Hashable, Origin]:
        """For each column of the histories, the column and the aspect that it sums up."""
        return self.all_histories.origins if self.all_histories else {}

    def schema_for(self, where: Where) -> Schema:
        """A schema that has a `where`'s columns, which with an entity may be the rows' or the histories'."""
        known = not isinstance(where, Mapping) or all(self.schema.has(name) for name in where)
        return self.schema if known or self.all_histories is None else self.all_histories.joint_schema

    @property
    def kept(self) -> tuple[float, float]:
        """The share of each table that the filter keeps."""
        return self.original.rows / self.original.whole.rows, self.synthetic.rows / self.synthetic.whole.rows

    @property
    def lazy(self) -> bool:
        """Whether a table is left to Dask, so that each filter reads it again."""
        return self.original.parts.lazy or self.synthetic.parts.lazy

    @property
    def lacking(self) -> frozenset[Hashable]:
        """Scored columns that this table lacks, which only other tables of a ranking have."""
        missing = (each.columns for each in self.mismatches if isinstance(each.evidence, MissingColumns))
        return frozenset(next(missing, ())).intersection(self.schema.names)

    def filter(self, where: Filter) -> Self:
        """The same for the rows that meet a `where`, or that a function from a frame to a boolean mask keeps."""
        return filter_all([self], where)[0]

    def with_targets(self, target: Hashable | list[Hashable]) -> Self:
        """The same with more targets for the utility models. Models already trained are used again."""
        return replace(self, targets=self.targets + _positions(target, self.schema))

    @property
    def target_names(self) -> tuple[Hashable, ...]:
        """The columns that `target=` named."""
        return tuple(dict.fromkeys(self.schema.names[j] for j in self.targets))

    def retargeted(self, targets: Sequence[Hashable]) -> Self:
        """The same as if `target=` had named just these columns, in its record too."""
        names = tuple(self.schema[name].name for name in targets)
        if names == self.target_names:
            return self
        about = self.about and replace(self.about, options={**self.about.options, "target": list(names) or None})
        return replace(self, targets=_positions(list(names), self.schema), about=about)

    @cached
    def result(self, kind: type[R]) -> R:
        """The result of the metric that gives this type."""
        try:
            return self._computed(metric_of(kind))
        except InputError:
            raise
        except Exception as error:
            # One failing metric costs its own result, not the report. An error's text may quote a value,
            # so the reason, which is shared, gives only its type.
            reason = f"It failed with {type(error).__name__}; the error is in this result's .failure."
            return kind(reason=reason, failure=error)

    def compute(self, *, progress: Progress | None = None) -> Self:
        """Compute every result now, on all cores. `progress` is told the name of each as it begins."""
        self._compute(lambda _: True, progress)
        return self

    @property
    def differences(self) -> list[Finding]:
        """The findings that need no model or neighbour search, and so come quickly."""
        return self._findings([metric_of(Differences)])

    @property
    def findings(self) -> list[Finding]:
        """The few things to fix, worst first."""
        return self._findings(self.metrics)

    @property
    @cached
    def verdict(self) -> Verdict:
        """Whether the table is faithful, whether it copies, and whether it gives members away."""
        fidelity = self.result(Fidelity)
        settled = plainly_poor(fidelity.gap, fidelity.error)
        needed = [each for each in self.metrics if each.check and not (settled and each.check.question == "fidelity")]
        findings = self._findings(needed)
        unassessed: dict[Question, str] = {}
        # A segment may have too few rows to show what the whole table does.
        if self.unfiltered and self.unfiltered._copies:
            unassessed["copying"] = _COPIES_ELSEWHERE
        if self.unread:
            unassessed.setdefault("copying", _UNREAD.format(listing(self.unread)))
        checks = [(metric.check, self.result(metric.result)) for metric in needed if metric.check]
        for check, result in checks:
            if reason := check.unassessed(result):
                unassessed.setdefault(check.question, reason)
        if reason := fidelity.reason or too_few(*self.units, FEWEST_ROWS, self.schema.unit_noun):
            unassessed.setdefault("fidelity", reason)
        caveats = [(check.question, text) for check, result in checks if (text := check.caveat(result))]
        return verdict(findings, unassessed, fidelity.gap, fidelity.error, caveats)

    @property
    def _copies(self) -> bool:
        checks = [(each.check, each.result) for each in self.metrics if each.check and each.check.question == "copying"]
        return any(check.findings(self.result(kind)) for check, kind in checks)

    def _findings(self, metrics: Sequence[Metric[Any]]) -> list[Finding]:
        with_histories = any("histories" in metric.inputs for metric in metrics)
        self._compute(lambda metric: bool(metric.check) and metric in metrics, None, with_histories)
        found = (
            each for metric in metrics if metric.check for each in metric.check.findings(self.result(metric.result))
        )
        told = without_explained(without_restated([*self.mismatches, *found]))
        return [replace(each, noun=self.schema.noun) for each in worst_first(told)]

    def _compute(
        self, wanted: Callable[[Metric[Any]], bool], progress: Progress | None, with_histories: bool = True
    ) -> None:
        def step(task: tuple[Comparison, Metric[Any]]) -> None:
            comparison, metric = task
            if progress:
                progress(metric.name if comparison is self else f"{metric.name} of histories")
            comparison.result(metric.result)

        comparisons = [self.histories, self] if with_histories and self.histories else [self]
        tasks = [(each, metric) for each in comparisons for metric in each.metrics if wanted(metric)]
        # The dearest go first, so that the cores finish together. Dask has workers of its own.
        tasks.sort(key=lambda task: (task[0] is self, -task[1].cost))
        in_threads(step, tasks, worth_it=not self.lazy and sum(self.rows) > _THREADED_ROWS)

    def _computed(self, metric: Metric[R]) -> R:
        inputs = {name: getattr(self, name) for name in metric.inputs}
        holdout = inputs.get("holdout")
        if holdout is None or not overlaps(holdout.whole, self.original.whole):
            return metric.compute(self.original, self.synthetic, *inputs.values())
        # A holdout that repeats the original would make copying look normal, and test models on their own rows.
        result = metric.compute(self.original, self.synthetic, *(inputs | {"holdout": None}).values())
        return replace(result, note=f"{_SPOILED} {result.note or ''}".strip())


def filter_all(comparisons: list[C], where: Filter) -> list[C]:
    """Filter comparisons that share an original, so that the filtered ones share theirs."""
    first = comparisons[0]
    if callable(where) and not isinstance(where, Mapping):
        narrow = partial(Table.filter, mask=partial(matching_function, where, first.schema))
    else:
        schema = first.schema_for(where) if first.schema.entity is not None else first.schema
        parse_where(where, schema)
        where = named(where, schema)
        if not where:
            return comparisons
        narrow = partial(_narrowed, where, first.all_histories)
    original, holdout = narrow(first.original), first.holdout and narrow(first.holdout)
    return [
        replace(
            each,
            original=original,
            holdout=holdout,
            synthetic=narrow(each.synthetic),
            filters=(*each.filters, where),
            unfiltered=each.unfiltered or each,
        )
        for each in comparisons
    ]


def _narrowed(where: Where, histories: Histories | None, table: Table) -> Table:
    """The rows that meet a `where`. An entry on a column of the histories keeps all the rows of an entity, or none."""
    own = {name: entry for name, entry in where.items() if table.schema.has(name)}
    if histories and len(own) < len(where):
        others = {name: entry for name, entry in where.items() if name not in own}
        table = table.of_entities(_narrowed(others, None, histories.of(table.whole)).entities.values)
    return table.filter(partial(matching, parse_where(own, table.schema))) if own else table


def _positions(target: Any, schema: Schema) -> tuple[int, ...]:
    """Where the columns of a `target=`, `sensitive=` or `known=` are."""
    if target is None:
        return ()
    several = isinstance(target, tuple) and target not in schema.names
    return tuple(schema.position(name) for name in (target if several else alternatives(target)))
