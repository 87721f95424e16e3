"""Keep the subgroups that are causes rather than symptoms, and put them in words."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from synthwidget.findings.evidence import homogeneity, shift
from synthwidget.findings.finding import Finding, FrozenDict
from synthwidget.findings.search import LARGEST_SUBGROUP, Lead, Rows, Search
from synthwidget.findings.spans import Span, sharpest
from synthwidget.findings.wording import counted, listing
from synthwidget.tables import Chunk, Schema, Table
from synthwidget.tables.schema import FEWEST_ROWS
from synthwidget.tables.summaries import add_each

_MOST = 4
# Row for row, a subgroup must differ this many times more than the rest of the table does.
_CONCENTRATION = 6
# What a second condition must add to the evidence: about what the best of some hundreds adds by luck.
_SECOND_CONDITION = 12
_ALSO_WRONG = 0.002
_SERIOUS_SHARE, _SERIOUS_GAP = 0.01, 0.25


def choose_subgroups(search: Search, rival: Callable[[Lead], float]) -> tuple[list[list[Lead]], Rows]:
    """Groups of leads that share a subgroup, and the rows outside them all.

    `rival` gives the evidence of any whole-table finding that could explain a lead. Once a subgroup is taken
    its rows are set aside, so the same fault seen from another side no longer shows.
    """
    rows, leads = search.rows, search.leads()
    leads = [lead for lead in leads if lead.size >= rival(lead)]
    chosen: list[list[Lead]] = []
    for lead in sorted(leads, key=lambda lead: _SECOND_CONDITION * len(lead.spans) - lead.size):
        if len(chosen) == _MOST:
            break
        if any(_mirrors(lead, group) for group in chosen):
            continue
        if chosen and not search.is_real(lead := _retested(rows, lead)):
            continue
        if not _concentrated(rows, lead):
            continue
        lead = _widened(search, rows, lead)
        masks = rows.inside(lead.spans)
        given = {lead.target, *(span.position for span in lead.spans)}
        others = [
            _retested(rows, replace(lead, target=j), masks)
            for j in range(len(rows.schema.columns))
            if j not in given
        ]
        others = [other for other in others if search.is_real(other) and other.size >= rival(other)]
        chosen.append([lead, *sorted(others, key=lambda other: -other.size)])
        rows = rows.where([~mask for mask in masks])
    return chosen, rows


def _mirrors(lead: Lead, group: list[Lead]) -> bool:
    """Whether a lead is a chosen subgroup told backwards, with its condition and target swapped."""
    given, targets = {span.position for span in group[0].spans}, {each.target for each in group}
    return lead.target in given and any(span.position in targets for span in lead.spans)


def _retested(rows: Rows, lead: Lead, masks: list[np.ndarray] | None = None) -> Lead:
    evidence = rows.evidence(lead.target, masks or rows.inside(lead.spans))
    return replace(lead, size=float(evidence.size), p=float(evidence.p))


def _concentrated(rows: Rows, lead: Lead) -> bool:
    """Whether the target is much more wrong inside the subgroup than at the other levels of its conditions."""
    masks, size = rows.inside(lead.spans), rows.schema.sizes[lead.target]
    share = max(masks[0].mean(), 1e-9)
    if masks[0].sum() < FEWEST_ROWS:
        return False
    for span in lead.spans:
        cells = rows.schema.sizes[span.position] * size
        real, made = (
            np.bincount((codes[span.position] * size + codes[lead.target])[~mask], minlength=cells).reshape(
                -1, size
            )
            for codes, mask in zip(rows.sides, masks, strict=True)
        )
        outside = homogeneity(real, made).summed()
        if (
            outside.p < _ALSO_WRONG
            and outside.size / max(1 - share, 1e-9) * _CONCENTRATION > lead.size / share
        ):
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
            p = min(float(rows.evidence(lead.target, rest).p), _misfit(search, rows.where(rest), lead.target))
            # The fewer rows a condition keeps out, the less they can show, and the less is lost by dropping it.
            doubt = np.interp(
                inner[0].sum() / outer[0].sum(), [0.55, 0.7, 0.8, 0.88], [0.005, 0.05, 0.3, 1.01]
            )
            options += [wider] if p < doubt or wider.size + _SECOND_CONDITION > lead.size else []
    return max(options, key=lambda wider: wider.size, default=lead)


def _misfit(search: Search, rows: Rows, target: int) -> float:
    """The p-value of the target's fitting the rest of its row worse in one table than in the other.

    Swapping two equally common labels changes no count, but it does put them in the wrong rows.
    """
    grid = sum(counts.against(target) for counts in search.counts) + 1.0
    offsets = search.counts[0].offsets
    affinity = np.log(grid / grid.sum(axis=1, keepdims=True) / (grid.sum(axis=0) / grid.sum()))
    affinity[offsets[target] : offsets[target + 1]] = 0
    fits = [affinity[codes + offsets[:-1, None], codes[target]].sum(axis=0) for codes in rows.sides]
    if not all(map(len, fits)):
        return 1.0
    edges = np.quantile(np.concatenate(fits), np.linspace(0, 1, 11)[1:-1])
    return float(shift(*(np.bincount(np.searchsorted(edges, fit), minlength=10) for fit in fits)).p)


def subgroup_findings(original: Table, synthetic: Table, groups: list[list[Lead]]) -> list[Finding]:
    """The chosen subgroups in words, with numbers from all rows."""
    if not groups:
        return []
    schema = original.schema
    count = partial(_level_counts, schema, [(group[0].spans, group[0].target) for group in groups])
    findings = []
    for group, real, made in zip(
        groups, *(table.reduce(count, add_each) for table in (original, synthetic)), strict=True
    ):
        lead, spans = group[0], sorted(group[0].spans, key=lambda span: span.position)
        clause, gap = sharpest(schema.columns[lead.target], real, made)
        names = [schema.names[each.target] for each in group]
        conditions = " and ".join(span.text(schema.columns[span.position]) for span in spans)
        message = f"Where {conditions} ({counted(real.sum(), 'row')}), {clause}."
        if names[1:]:
            message += f" {listing(names[1:])} {'differs' if len(names) == 2 else 'differ'} there too."
        error = np.sqrt(0.25 / max(real.sum(), 1) + 0.25 / max(made.sum(), 1))
        serious = real.sum() >= _SERIOUS_SHARE * original.rows and gap - error >= _SERIOUS_GAP
        where = FrozenDict(
            {schema.names[span.position]: span.where(schema.columns[span.position]) for span in spans}
        )
        size = max(lead.size, float(homogeneity(real, made).size))
        findings.append(Finding("subgroup", tuple(names), message, size, bool(serious), where))
    return findings


def _level_counts(
    schema: Schema, asked: list[tuple[tuple[Span, ...], int]], chunk: Chunk
) -> tuple[np.ndarray, ...]:
    masks = [np.logical_and.reduce([span.holds(chunk.codes) for span in spans]) for spans, _ in asked]
    return tuple(
        np.bincount(chunk.codes[target][mask], minlength=schema.sizes[target])
        for (_, target), mask in zip(asked, masks, strict=True)
    )
