"""A comparison or a leaderboard as strict JSON and as text. Both hold aggregates only."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from synthwidget.evaluation import Comparison, Leaderboard
from synthwidget.findings import Finding
from synthwidget.metrics.disclosure.risk.disclosure import Disclosure
from synthwidget.metrics.rules.rules import Rules
from synthwidget.metrics.utility.effects.effects import Effects
from synthwidget.stats.result import Result
from synthwidget.tables import Schema
from synthwidget.ui.record import about_dict
from synthwidget.ui.sharing import plain, public_where, withheld

FORMAT = 1


def report_dict(comparison: Comparison) -> dict[str, Any]:
    schema = comparison.schema
    head = {
        "format": FORMAT,
        "about": about_dict(comparison),
        "kinds": schema.kinds,
        "left_out": schema.left_out,
        "notes": schema.notes,
        "entity": schema.entity,
        "order": schema.order,
        "withheld": withheld(comparison),
    }
    if head["withheld"]:
        return plain(head)
    comparison.compute()
    filters = [
        public_where(each, comparison.schema_for(each)) if isinstance(each, Mapping) else "(function)"
        for each in comparison.filters
    ]
    univariate = {
        column.name: {
            "levels": [level.public for level in column.levels],
            "original": comparison.original.counts.column(j),
            "synthetic": comparison.synthetic.counts.column(j),
        }
        for j, column in enumerate(schema.columns)
    }
    body = {
        "filters": filters,
        "rows": comparison.rows,
        "kept": comparison.kept,
        "findings": [_finding_dict(finding, comparison.schema_for(finding.where)) for finding in comparison.findings],
        "verdict": _allowed(
            comparison.verdict, ("fidelity", "copying", "disclosure", "sentence", "disclosure_reason", "caveats")
        ),
        **{m.name: _allowed(comparison.result(m.result), m.shared) for m in comparison.metrics if m.shared is not None},
        "univariate": univariate,
        "units": comparison.units,
        "histories": comparison.histories and report_dict(comparison.histories),
    }
    return plain(head | body)


def ranking_dict(leaderboard: Leaderboard[Any]) -> dict[str, Any]:
    reason = withheld(leaderboard)
    table = [] if reason else plain(leaderboard.table.reset_index().to_dict("records"))
    reports = {name: report_dict(leaderboard[name]) for name in leaderboard}
    return {"format": FORMAT, "about": about_dict(leaderboard), "withheld": reason, "table": table, "reports": reports}


def _finding_dict(finding: Finding, schema: Schema) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "columns": [str(name) for name in finding.columns],
        "where": public_where(finding.where, schema),
        "message": finding.message,
        "fix": finding.fix,
        "serious": finding.serious,
    }


def _allowed(result: Result, shared: Sequence[str | Mapping[str, Any]]) -> dict[str, Any]:
    """Only what is on the allow-list is written, so nothing that holds rows can slip out."""
    fields = {}
    for entry in (*shared, "reason", "note"):
        if isinstance(entry, str):
            fields[entry] = _table(getattr(result, entry))
        else:
            fields |= {name: _table(aggregate(result)) for name, aggregate in entry.items()}
    return fields


def _table(value: Any) -> Any:
    """A matrix, which is labelled alike both ways, as its labels and values; any other frame as records."""
    if isinstance(value, pd.Series):
        return value.to_dict()
    if not isinstance(value, pd.DataFrame):
        return value
    if not value.index.equals(value.columns):
        return value.to_dict("records")
    return {"columns": [str(column) for column in value.columns], "values": value.to_numpy(dtype=float)}


def report_text(comparison: Comparison) -> str:
    if reason := withheld(comparison):
        return reason
    scored = len(comparison.schema.columns)
    schema = comparison.schema
    lines = [
        "{0:,} original {3}, {1:,} synthetic {3}, {2:,} columns scored".format(*comparison.rows, scored, schema.noun)
    ]
    if comparison.filters:
        lines[0] += " (the filter keeps {:.1%} and {:.1%})".format(*comparison.kept)
    if schema.entity is not None:
        lines += _wrapped(
            "{:,} original and {:,} synthetic entities, by {}".format(*comparison.units, schema.entity), ""
        )
    verdict = comparison.verdict
    words = f"Fidelity: {verdict.fidelity}. Copying: {verdict.copying}. Disclosure: {verdict.disclosure}."
    lines += ["", words, *_wrapped(" ".join([verdict.sentence, *verdict.caveats]), "")]
    lines += ["", f"{'':<17}score  honest sample"]
    for metric in comparison.metrics:
        for score in (score for score in metric.scores if score.printed):
            result, name = comparison.result(metric.result), score.name[0].lower() + score.name[1:]
            lines.append(f"{name:<17}" + (result.reason or f"{score.value(result):.3f}  {score.expected(result):.3f}"))
    if not schema.derived:
        lines += _section("Effects", comparison.result(Effects).lines())
    lines += _section("Disclosure, with 99% intervals", comparison.result(Disclosure).lines())
    lines += _section("Rules", comparison.result(Rules).lines())
    lines += _section("Findings", [f"{finding.message} {finding.fix}" for finding in comparison.findings])
    return "\n".join(lines + _schema_sections(comparison.schema))


def ranking_text(leaderboard: Leaderboard[Any]) -> str:
    if reason := withheld(leaderboard):
        return reason
    table = leaderboard.table.drop(columns="tied").round(3).to_string()
    return "\n".join([table, *_schema_sections(leaderboard[leaderboard.names[0]].schema)])


def _schema_sections(schema: Schema) -> list[str]:
    left_out = [f"{name}: {reason}" for name, reason in schema.left_out.items()]
    return _section("Left out", left_out) + _section("Notes", list(schema.notes))


def _section(title: str, entries: list[str]) -> list[str]:
    return ["", title, *(line for entry in entries for line in _wrapped(entry, "- "))] if entries else []


def _wrapped(text: str, bullet: str) -> list[str]:
    # Labels come from users' files, and must not be able to steer a terminal.
    text = "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
    return textwrap.wrap(text, 100, initial_indent=bullet, subsequent_indent=" " * len(bullet), break_on_hyphens=False)
