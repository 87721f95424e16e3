"""What a finding's evidence must show: the figures that its sentence gives, and the values that it names.

Both are read from the `Evidence` that the sentence is made of, so they cannot disagree with it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from synthwidget.evaluation import Comparison
from synthwidget.findings import Evidence
from synthwidget.findings import evidence as kinds
from synthwidget.findings import history_evidence as histories
from synthwidget.findings.evidence import Clause, Conditional, Contrast, Correlations
from synthwidget.findings.phrases import percent, share_texts
from synthwidget.findings.rules import BrokenRule
from synthwidget.findings.wording import clause_text
from synthwidget.metrics.fidelity.detection import Detectable
from synthwidget.metrics.utility.effects.evidence import ChangedEffect, EffectSizes
from synthwidget.tables import Column, Schema
from synthwidget.tables.where import parse_where
from synthwidget.ui.views.plain import Both, both, number

# The two axes of a column's grid of steps.
_SIDES = ("previous", "next")
_FAULTS: dict[type, str] = {
    kinds.OutOfRange: "is outside the original's range",
    kinds.Unrounded: "is not rounded",
    kinds.UnknownValues: "has a value that the original lacks",
    kinds.Respelled: "is spelled differently",
}


class Exhibit(TypedDict):
    """Each table's figure, as the sentence writes it. `signed` ones run from -1 to 1, and others from 0."""

    label: str
    values: Both[float]
    texts: Both[str]
    signed: bool


class Mark(TypedDict):
    """The levels of a column that a sentence names. A range also has its `span` on the axis; None is an open end."""

    column: str
    levels: list[int]
    span: tuple[float | None, float | None] | None


class Breakdown(TypedDict):
    """The whole distribution of what no tab shows, such as a date's weekday or the gap between two columns."""

    name: str
    labels: list[str]
    counts: Both[list[int]]
    rows: Both[int]
    named: list[int]


@dataclass(frozen=True)
class _Claim:
    """A figure, and the values that it is about."""

    exhibit: Exhibit | None
    clauses: tuple[Clause, ...] = ()


def exhibits(evidence: Evidence) -> list[Exhibit]:
    return [claim.exhibit for part in _told(evidence) for claim in _claims(part) if claim.exhibit]


def marks(evidence: Evidence, comparison: Comparison) -> list[Mark]:
    clauses = [clause for part in _told(evidence) for claim in _claims(part) for clause in claim.clauses]
    if isinstance(evidence, histories.Transitions):
        found = [_mark(replace(each, column=evidence.column), comparison.schema) for each in clauses]
        return [each | {"column": f"{side} {evidence.column}"} for side, each in zip(_SIDES, found, strict=False)]
    schemas = [(each, comparison.schema_for({each.column: None})) for each in clauses]
    return [_mark(each, schema) for each, schema in schemas if schema.has(each.column)]


def breakdown(evidence: Evidence) -> Breakdown | None:
    for part in _told(evidence):
        if isinstance(part, kinds.FacetDistribution) and (tally := part.tally):
            column = part.contrast.column
            return {
                "name": str(column) if part.part == "gap" else f"the {part.part} of {column}",
                "labels": list(tally.labels),
                "counts": both(list(tally.original), list(tally.synthetic)),
                "rows": both(*tally.rows),
                "named": list(tally.named),
            }
    return None


def cited_lines(evidence: Evidence) -> list[str]:
    """The rule, or the outcome and the term, whose line in a table is the evidence."""
    match evidence:
        case BrokenRule():
            return [evidence.rule.text]
        case ChangedEffect():
            return [evidence.outcome, evidence.term]
        case EffectSizes():
            return [evidence.outcome]
    return []


def _told(evidence: Evidence) -> list[Evidence]:
    """The parts whose figures a sentence gives."""
    if isinstance(evidence, kinds.Merged):
        parts = evidence.parts[: evidence.LISTED if isinstance(evidence, kinds.SameColumn) else 1]
        return [each for part in parts for each in _told(part.evidence)]
    return _told(evidence.part.evidence) if isinstance(evidence, histories.OfHistories) else [evidence]


def _claims(evidence: Evidence) -> Iterator[_Claim]:
    match evidence:
        case kinds.MissingRate() | kinds.Distribution() | kinds.Tail() | kinds.FacetDistribution() | kinds.Subgroup():
            yield from _contrast(evidence.contrast)
        case kinds.FacetRelations(example=None):
            label = f"Two with the same {evidence.part if evidence.part not in ('labels', 'values') else 'value'}"
            yield _shares(f"{label} are alike in {evidence.partners[0]}", *evidence.agreement)
        case kinds.Relations() | kinds.FacetRelations() | kinds.SubgroupRelation() | histories.Transitions():
            yield from _example(evidence.example)
        case kinds.AbsentLabels():
            invented, named = evidence.kind == "invented", [Clause(evidence.column, each) for each in evidence.examples]
            shares = (0, evidence.share) if invented else (evidence.share, 0)
            label = f"{evidence.column} has a label that the {'original' if invented else 'synthetic table'} lacks"
            yield replace(_shares(label, *shares), clauses=tuple(named))
        case kinds.OutOfRange() | kinds.Unrounded() | kinds.UnknownValues() | kinds.Respelled():
            yield _shares(f"{evidence.column} {_FAULTS[type(evidence)]}", 0, evidence.share)
        case histories.KeylessRows():
            yield _shares(f"{evidence.key} names no history", evidence.original, evidence.synthetic, close=True)
        case histories.RepeatedHistories():
            yield _shares("A history repeats another", evidence.original, evidence.synthetic)
        case histories.StaticChanges():
            label = f"{evidence.columns[0]} changes within a history"
            yield _shares(label, evidence.original, evidence.synthetic, close=True)
        case histories.CopiedStatic():
            yield _shares("All static values are one real entity's", evidence.expected, evidence.share)
        case Detectable():
            label, texts = "AUC of a model that tells the table from real data", both("0.50", f"{evidence.auc:.2f}")
            yield _Claim(Exhibit(label=label, values=both(0.5, float(evidence.auc)), texts=texts, signed=False))


def _shares(label: str, original: float, synthetic: float, close: bool = False) -> _Claim:
    """`close` is for a sentence that gives close shares a digit more."""
    texts = share_texts(original, synthetic) if close else (percent(original), percent(synthetic))
    return _Claim(
        Exhibit(label=label, values=both(float(original), float(synthetic)), texts=both(*texts), signed=False)
    )


def _contrast(contrast: Contrast, given: Clause | None = None) -> Iterator[_Claim]:
    clauses = tuple(filter(None, (given, contrast.clause)))
    if contrast.clause is None:
        yield _Claim(None, clauses)
        return
    label = ("Where " if given else "") + ", ".join(map(clause_text, clauses))
    yield replace(_shares(label, contrast.original, contrast.synthetic, close=True), clauses=clauses)


def _example(example: Correlations | Conditional | None) -> Iterator[_Claim]:
    if isinstance(example, Conditional):
        yield from _contrast(example.contrast, example.given)
    elif example:
        values = float(example.original), float(example.synthetic)
        texts = both(*(f"{each:+z.2f}" for each in values))
        yield _Claim(Exhibit(label=example.method.capitalize(), values=both(*values), texts=texts, signed=True))


def _mark(clause: Clause, schema: Schema) -> Mark:
    column = schema[clause.column]
    if clause.label is not None:
        return {"column": str(column.name), "levels": _labelled(clause.label, column), "span": None}
    low, high = parse_where({column.name: (clause.low, clause.high)}, schema)[0].ranges[0]
    # Codes rise with the values, so the levels of a range run from that of one end to that of the other.
    # Without a step, a level ends where the next begins.
    first, last = column.codes(np.array([low, high if column.step else math.nextafter(high, low)])).tolist()
    span = number(low - column.step / 2), number(high + column.step / 2)
    return {"column": str(column.name), "levels": list(range(first, last + 1)), "span": span}


def _labelled(label: str, column: Column) -> list[int]:
    """A label's level, which may be `(other)`. A part of a date, such as a weekday, has none."""
    if not column.ordered and label in column.vocabulary:
        return column.codes(np.array([column.vocabulary.get_loc(label)])).tolist()
    return [i for i, level in enumerate(column.levels) if label in (level.public, level.role)][:1]
