"""Keep the subgroups that are causes rather than symptoms, and put them in words."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np

from synthwidget.findings.evidence import homogeneity
from synthwidget.findings.finding import Finding, FrozenDict
from synthwidget.findings.rivals import Faults
from synthwidget.findings.rows import ODD_GRADE, Rows
from synthwidget.findings.search import LARGEST_SUBGROUP, Lead, Search
from synthwidget.findings.spans import Span, sharpest, within
from synthwidget.findings.wording import contrast, counted, listing
from synthwidget.tables import Chunk, Schema, Table
from synthwidget.tables.counts import level_offsets
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.tables.summaries import add_each

_MOST = 4
# Row for row, a subgroup must differ this many times more than the rest of the table does.
_CONCENTRATION = 6
# What a second condition must add to the evidence: about what the best of some hundreds adds by luck.
_SECOND_CONDITION = 8
_ALSO_WRONG = 0.002
_PLAINLY_WRONG = 1e-4
_SERIOUS_SHARE, _SERIOUS_GAP = 0.01, 0.25


def choose_subgroups(search: Search, faults: Faults) -> tuple[list[list[Lead]], Faults]:
    """Groups of leads that share a subgroup, and the whole-table faults that they do not account for.

    Once a subgroup is taken its rows are set aside, so the same fault seen from another side no longer shows.
    """
    rows, width = search.rows, search.rows.width
    chosen: list[list[Lead]] = []
    for lead in sorted(search.leads(), key=lambda lead: _SECOND_CONDITION * len(lead.spans) - lead.size):
        if len(chosen) == _MOST:
            break
        if faults.outweigh(lead) or any(_mirrors(lead, group, width) for group in chosen):
            continue
        if (chosen and not search.is_real(lead := _retested(rows, lead))) or not _concentrated(rows, lead):
            continue
        lead = _widened(search, rows, lead)
        masks = rows.inside(lead.spans)
        given = {span.position for span in lead.spans}
        plain = {j: _retested(rows, replace(lead, target=j), masks) for j in range(width) if j not in given}
        # A fault that shows in a column's own shares is easier to tell, and to see, than its misfit.
        own = plain.pop(lead.target % width)
        lead = replace(lead, target=own.target) if own.p < _PLAINLY_WRONG else lead
        others = sorted(
            (each for each in plain.values() if search.is_real(each) and not faults.outweigh(each)),
            key=lambda each: -each.size,
        )
        chosen.append([*others, lead] if others and lead.target >= width else [lead, *others])
        rows = rows.where([~mask for mask in masks])
        faults = faults.among(rows)
    return chosen, faults


def _mirrors(lead: Lead, group: list[Lead], width: int) -> bool:
    """Whether a lead is a chosen subgroup told backwards, with its condition and target swapped."""
    given, targets = {span.position for span in group[0].spans}, {each.target % width for each in group}
    return lead.target % width in given and any(span.position in targets for span in lead.spans)


def _retested(rows: Rows, lead: Lead, masks: list[np.ndarray] | None = None) -> Lead:
    evidence = rows.evidence(lead.target, masks or rows.inside(lead.spans))
    return replace(lead, size=float(evidence.size), p=float(evidence.p))


def _concentrated(rows: Rows, lead: Lead) -> bool:
    """Whether the target is much more wrong inside the subgroup than at the other levels of its conditions."""
    masks, size = rows.inside(lead.spans), rows.sizes[lead.target]
    share = max(masks[0].mean(), 1e-9)
    if masks[0].sum() < FEWEST_ROWS:
        return False
    if lead.target >= rows.width:
        # Misfits everywhere are loosened relations, which the pairs tell better.
        elsewhere = rows.evidence(lead.target, [~mask for mask in masks])
        if elsewhere.p < _ALSO_WRONG and elsewhere.size > lead.size / _CONCENTRATION:
            return False
    for span in lead.spans:
        cells = rows.schema.sizes[span.position] * size
        real, made = (
            np.bincount((codes[span.position] * size + codes[lead.target])[~mask], minlength=cells).reshape(-1, size)
            for codes, mask in zip(rows.sides, masks, strict=True)
        )
        outside = homogeneity(real, made).summed()
        if outside.p < _ALSO_WRONG and outside.size / max(1 - share, 1e-9) * _CONCENTRATION > lead.size / share:
            return False
    return True


def _widened(search: Search, rows: Rows, lead: Lead) -> Lead:
    """Drop one of two conditions if the rows that it keeps out are wrong as well."""
    options = []
    for span in lead.spans if len(lead.spans) == 2 else ():
        wider = _retested(rows, replace(lead, spans=(span,)))
        outer, inner = rows.inside(wider.spans), rows.inside(lead.spans)
        rest = [mine & ~theirs for mine, theirs in zip(outer, inner, strict=True)]
        if search.is_real(wider) and outer[0].mean() <= LARGEST_SUBGROUP[1] and _concentrated(rows, wider):
            p = min(
                rows.evidence(target, rest).p for target in range(lead.target % rows.width, len(rows.sizes), rows.width)
            )
            # The fewer rows a condition keeps out, the less they can show, and the less is lost by dropping it.
            doubt = 10 ** np.interp(inner[0].sum() / outer[0].sum(), [0.2, 0.55, 0.7, 0.88], [-4, -1.8, -1.4, 0.01])
            options += [wider] if p < doubt else []
    return max(options, key=lambda wider: wider.size, default=lead)


def subgroup_findings(original: Table, synthetic: Table, rows: Rows, groups: list[list[Lead]]) -> list[Finding]:
    """The chosen subgroups in words, with shares of levels from all rows and shares of misfits from the samples."""
    if not groups:
        return []
    schema = original.schema
    count = partial(_level_counts, schema, [(group[0].spans, group[0].target % rows.width) for group in groups])
    findings = []
    for group, real, made in zip(
        groups, *(table.reduce(count, add_each) for table in (original, synthetic)), strict=True
    ):
        lead, spans = group[0], sorted(group[0].spans, key=lambda span: span.position)
        names = [schema.names[each.target % rows.width] for each in group]
        if lead.target < rows.width:
            kind, (clause, gap) = "subgroup", sharpest(schema.columns[lead.target], real, made)
            clause += (
                f". {listing(names[1:])} {'differs' if len(names) == 2 else 'differ'} there too" if names[1:] else ""
            )
        else:
            kind, (clause, gap, partners) = "relation in subgroup", _misfit_clause(rows, lead)
            names += partners
        conditions = " and ".join(span.text(schema.columns[span.position]) for span in spans)
        message = f"Where {conditions} ({counted(real.sum(), 'row')}), {clause}."
        error = np.sqrt(0.25 / max(real.sum(), 1) + 0.25 / max(made.sum(), 1))
        serious = real.sum() >= _SERIOUS_SHARE * original.rows and gap - error >= _SERIOUS_GAP
        where = FrozenDict({schema.names[span.position]: span.where(schema.columns[span.position]) for span in spans})
        size = max(*(each.size for each in group), float(homogeneity(real, made).size))
        findings.append(Finding(kind, tuple(names), message, size, bool(serious), where))
    return findings


def _misfit_clause(rows: Rows, lead: Lead) -> tuple[str, float, list[Hashable]]:
    """The misfit in words, the gap in shares that it names, and the column with which it shows most."""
    masks, j, names = rows.inside(lead.spans), lead.target % rows.width, rows.schema.names
    real, made = (counts[ODD_GRADE:].sum() / max(counts.sum(), 1) for counts in rows.levels(lead.target, masks))
    by_level = homogeneity(*rows.grids(j, masks))
    excess = np.add.reduceat(
        by_level.statistic - by_level.freedom * (by_level.statistic > 0), level_offsets(rows.schema.sizes)[:-1]
    )
    excess[j] = -np.inf
    partner = names[int(np.argmax(excess))]
    clause = (
        f"{names[j]} relates differently to the other columns, most of all to {partner}: "
        f"its value is unusual for the rest of the row {contrast(made, real)}"
    )
    return clause, abs(made - real), [partner]


def _level_counts(schema: Schema, asked: list[tuple[tuple[Span, ...], int]], chunk: Chunk) -> tuple[np.ndarray, ...]:
    masks = [within(spans, chunk.codes) for spans, _ in asked]
    return tuple(
        np.bincount(chunk.codes[target][mask], minlength=schema.sizes[target])
        for (_, target), mask in zip(asked, masks, strict=True)
    )
