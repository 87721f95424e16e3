"""Test each facet by itself, and against every other column."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from synthwidget.findings import thresholds
from synthwidget.findings.detect.pairs import change_of_strength
from synthwidget.findings.detect.selectors import sharpest_contrast
from synthwidget.findings.evidence import (
    Clause,
    Conditional,
    Contrast,
    FacetDistribution,
    FacetRelations,
    GapDistribution,
    Names,
    Tally,
)
from synthwidget.findings.finding import Finding
from synthwidget.stats import budget
from synthwidget.stats.budget import Test
from synthwidget.stats.contingency import ChiSquare, g_test, two_proportions
from synthwidget.stats.null import ClusteredNull, deal
from synthwidget.stats.strata import Stratified
from synthwidget.tables import Chunk, Table, null_of
from synthwidget.tables.facets import Facet, Part, facets_of
from synthwidget.tables.gaps import Gap, gaps_of
from synthwidget.tables.schema import FEWEST_ROWS

# The rows from each table, and the pairs of a facet and a column, which together keep this to a fraction of a second.
_ROWS, _FEWEST_SAMPLED, _CELLS, _PAIRS = 50_000, 2000, 5_000_000, 1000
# Entities are summed in so many buckets, since every static column's test is run again on them.
_BUCKETS = 128
# An example is given if its shares differ by this much of the fault's own size.
_TELLING = 0.5


def facet_findings(original: Table, synthetic: Table) -> list[Finding]:
    """For each facet, at most one finding on its distribution and one on its relations."""
    schema, width = original.schema, len(original.schema.columns)
    if schema.summarised:
        return []
    # Where there are too many, dates go first, and then the columns that hide the most rows.
    facets = sorted(facets_of(schema), key=lambda facet: -_hidden_rows(original, facet))[: max(_PAIRS // width, 3)]
    repeating = [i for i, name in enumerate(schema.identifiers) if name != schema.entity and _repeats(original, i)]
    gaps = gaps_of(schema, Chunk.concatenate([table.sample(_FEWEST_SAMPLED) for table in (original, synthetic)]))
    if not (count := len(facets) + len(repeating) + len(gaps)):
        return []
    size = int(np.clip(_CELLS // (count * width), _FEWEST_SAMPLED, _ROWS))
    # Pearson's statistic has a heavy tail where small cells are split unevenly, so the samples are made equal.
    sizes = [min(size, original.rows, synthetic.rows)] * 2
    # But entities are exchangeable only if each has the same part of its rows drawn.
    if original.clustered or synthetic.clustered:
        part = min(2 * size / (original.rows + synthetic.rows), 1)
        sizes = [int(np.ceil(part * table.rows)) for table in (original, synthetic)]
    rows = _Rows(original, synthetic, (original.sample(sizes[0]), synthetic.sample(sizes[1])))
    hidden: list[Facet | Gap] = [*facets, *gaps]
    found = [test(rows, facet, count) for facet in hidden for test in (_distribution, _facet_relations)]
    found += [_identifier_relations(rows, i, count) for i in repeating]
    return _one_a_pair(sorted(filter(None, found), key=lambda finding: -finding.weight))


def _repeats(table: Table, i: int) -> bool:
    """Whether an identifier's values come twice or more on average, as the names of storms or dishes do."""
    texts = table.sample(_FEWEST_SAMPLED).identifiers[i].drop_null()
    return len(texts) >= max(2 * len(texts.unique()), FEWEST_ROWS)


def _hidden_rows(table: Table, facet: Facet) -> float:
    roles = [level.role for level in facet.column.levels]
    return table.counts.column(facet.position)[roles.index("other")] if facet.part == "labels" else np.inf


@dataclass(frozen=True, eq=False)
class _Rows:
    """A sample of each table, laid end to end."""

    original: Table
    synthetic: Table
    samples: tuple[Chunk, Chunk]

    @cached_property
    def both(self) -> Chunk:
        return Chunk.concatenate(self.samples)

    @cached_property
    def made(self) -> np.ndarray:
        return np.arange(len(self.both)) >= len(self.samples[0])

    @cached_property
    def _buckets(self) -> tuple[np.ndarray, np.ndarray]:
        buckets, in_synthetic = deal([each.units for each in self.samples], _BUCKETS)
        return np.concatenate(buckets), in_synthetic

    def test(self, cells: Stratified, rows: np.ndarray, test: Test, comparisons: int) -> ChiSquare | None:
        """The test of some `rows`' cells, if it rejects."""
        found, null = cells.test, null_of(self.original, self.synthetic)
        if isinstance(null, ClusteredNull) and test.outcome(found.p, comparisons).rejected:
            buckets, in_synthetic = self._buckets
            found = cells.clustered(buckets[rows], in_synthetic, float(in_synthetic.mean()), null.inflation)
        return found if test.outcome(found.p, comparisons).rejected else None

    def counts(self, rows: np.ndarray, cells: np.ndarray, size: int) -> list[np.ndarray]:
        """Each table's counts of some rows' cells."""
        return [np.bincount(cells[self.made[rows] == side], minlength=size) for side in (False, True)]

    def real_units(self, values: np.ndarray, size: int) -> np.ndarray:
        """Values by units: which real units have each value, for as many units as sharing asks for."""
        units, values = self.samples[0].units.numbers, values[~self.made]
        held = np.zeros((size, 4 * FEWEST_ROWS), dtype=bool)
        held[values[values >= 0], units[values >= 0] % held.shape[1]] = True
        return held


def _weight(test: ChiSquare) -> float:
    """With entities, the evidence is no more than their own test gives."""
    return float(min(test.weight, -2 * np.log(test.least_p)) if test.least_p else test.weight)


def _distribution(rows: _Rows, facet: Facet | Gap, facets: int) -> Finding | None:
    values = facet.of(rows.both)
    inside = np.flatnonzero(values >= 0)
    real, made = rows.counts(inside, values[inside], facet.size)
    if isinstance(facet, Facet) and facet.part == "labels":
        # Labels that one table lacks have tests of their own.
        held = (table.whole.details[facet.position].counts > 0 for table in (rows.original, rows.synthetic))
        inside = inside[np.logical_and(*held)[values[inside]]]
    cells = Stratified(np.zeros(len(inside), dtype=np.intp), values[inside], rows.made[inside])
    if not len(inside) or not (test := rows.test(cells, inside, budget.FACET, facets)):
        return None
    firsts, lasts, sums = _runs(facet, np.column_stack([real, made]))
    shares, contrast = sums / [len(each) for each in rows.samples], Contrast(facet.subject)
    tally = None
    if len(sums):
        strength = two_proportions(sums[:, 0], real.sum(), sums[:, 1], made.sum()).statistic
        # A run and its complement tie. The one that is rarer among real rows says what went wrong.
        best = np.lexsort((sums[:, 0], -np.round(strength, 6)))[0]
        clause = Clause(facet.subject, facet.text(firsts[best], lasts[best]))
        contrast = Contrast(facet.subject, clause, *shares[best])
        if facet.part != "labels":
            named = (firsts[best] + np.arange((lasts[best] - firsts[best]) % facet.size + 1)) % facet.size
            counts, sizes = (tuple(real.tolist()), tuple(made.tolist())), (len(rows.samples[0]), len(rows.samples[1]))
            tally = Tally(facet.labels, *counts, sizes, tuple(named.tolist()))
    effect = thresholds.ROWS(cells.moved() * len(inside) / len(values))
    evidence = (GapDistribution if facet.part == "gap" else FacetDistribution)(facet.part, contrast, tally)
    return Finding(evidence, facet.names, budget.FACET.outcome(test.p, facets), effect, _weight(test))


def _facet_relations(rows: _Rows, facet: Facet | Gap, facets: int) -> Finding | None:
    values = facet.of(rows.both)
    return _relations(
        rows, facet.names, facet.subject, facet.part, values, facets, partial(_example, rows, facet, values)
    )


def _identifier_relations(rows: _Rows, i: int, facets: int) -> Finding | None:
    """Only the values that both tables hold count, so made-up ones are no fault. None is named."""
    values = rows.both.identifier_codes(i)
    shared = np.isin(values, np.intersect1d(values[rows.made], values[~rows.made]))
    name = rows.original.schema.identifiers[i]
    return _relations(rows, (name,), name, "values", np.where(shared, values, -1), facets, lambda _: None)


def _relations(
    rows: _Rows,
    own: Names,
    subject: Hashable,
    part: Part,
    values: np.ndarray,
    facets: int,
    example_in: Callable[[int], Conditional | None],
) -> Finding | None:
    schema = rows.original.schema
    inside, comparisons = np.flatnonzero(values >= 0), facets * max(len(schema.columns) - 1, 1)
    strata, made, wrong = values[inside], rows.made[inside], []
    for j, column in enumerate(schema.columns if len(inside) else ()):
        if column.name not in own:
            partner = rows.both.codes[j, inside] if column.ordered else column.canonical(rows.both.values[j][inside])
            cells = Stratified(strata, partner.astype(np.intp), made)
            if test := rows.test(cells, inside, budget.FACET_RELATION, comparisons):
                wrong.append((test, j, cells))
    if not wrong:
        return None
    wrong.sort(key=lambda each: -each[0].weight)
    test, j, cells = wrong[0]
    (before, before_any), (after, after_any) = cells.agreement(False), cells.agreement(True)
    change = change_of_strength(before - before_any, after - after_any) or "changed"
    moved, share = cells.moved(), len(inside) / len(values)
    example = example_in(j)
    partners = tuple(schema.names[each[1]] for each in wrong)
    told = example if example and example.contrast.gap >= _TELLING * moved else None
    evidence = FacetRelations(f"relation {change}", change, part, subject, partners, share, told, (before, after))
    effect = (thresholds.ROWS if change == "changed" else thresholds.RELATION_ROWS)(moved * share)
    return Finding(
        evidence, (*own, *partners), budget.FACET_RELATION.outcome(test.p, comparisons), effect, _weight(test)
    )


def _example(rows: _Rows, facet: Facet | Gap, values: np.ndarray, j: int) -> Conditional | None:
    """The label or run in which another column's levels differ most clearly."""
    column, inside = rows.original.schema.columns[j], np.flatnonzero(values >= 0)
    size = len(column.levels)
    grids = rows.counts(inside, values[inside] * size + rows.both.codes[j, inside], facet.size * size)
    firsts, lasts, sums = _runs(
        facet, np.hstack([*(each.reshape(-1, size) for each in grids), rows.real_units(values, facet.size)])
    )
    real, made, units = np.hsplit(sums, [size, 2 * size])
    enough = np.flatnonzero((np.count_nonzero(units, axis=1) >= FEWEST_ROWS) & made.any(axis=1))
    if not len(enough):
        return None
    best = enough[np.argmax(g_test(real[enough], made[enough]).weight)]
    clause = Clause(facet.subject, facet.text(firsts[best], lasts[best]))
    return Conditional(clause, sharpest_contrast(column, real[best], made[best]))


def _runs(facet: Facet | Gap, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first and last value of everything that can be named, and the sums of `counts` over each."""
    if isinstance(facet, Facet) and facet.part == "labels":
        public = np.flatnonzero(~facet.column.rare & counts.any(axis=1))
        return public, public, counts[public]
    lengths, firsts = (each.ravel() for each in np.mgrid[1 : facet.size, : facet.size])
    if facet.part == "gap":
        lengths, firsts = (each[firsts + lengths <= facet.size] for each in (lengths, firsts))
    running = np.vstack([0 * counts[:1], counts, counts]).cumsum(axis=0)
    return firsts, (firsts + lengths - 1) % facet.size, running[firsts + lengths] - running[firsts]


def _one_a_pair(findings: list[Finding]) -> list[Finding]:
    """One fault shows from both sides of a pair, in each facet that meets a wrong column, and in a gap's two ends."""
    kept: list[Finding] = []
    for finding in findings:
        causes = GapDistribution | FacetRelations if isinstance(finding.evidence, FacetRelations) else GapDistribution
        graver = (each for each in kept if isinstance(each.evidence, causes) and each.serious >= finding.serious)
        if not any(set(finding.columns[:2]) & set(each.columns[:2]) for each in graver):
            kept.append(finding)
    return kept
