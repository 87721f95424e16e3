"""The verdict and scores as script-free HTML, for readers who have no kernel."""

from html import escape
from typing import Any

from synthwidget.evaluation import Comparison, Leaderboard
from synthwidget.ui.sharing import withheld
from synthwidget.ui.views import overview
from synthwidget.ui.views.ranking import ranking, score_columns
from synthwidget.ui.views.readers import without_advice
from synthwidget.ui.views.scores import ScoreCard
from synthwidget.ui.views.subject import Subject, first_comparison

# The worst come first, and a longer list would push the next cell off the screen.
_MOST_FINDINGS = 10


def summary_html(subject: Subject) -> str:
    """Aggregates only, since notebooks save it."""
    if reason := withheld(subject):
        return _tag("p", reason)
    return _leaderboard(subject) if isinstance(subject, Leaderboard) else _comparison(subject)


def _comparison(comparison: Comparison) -> str:
    """It has the scores that cost nothing more once the verdict is known."""
    verdict = overview.verdict(comparison)
    scores = overview.overview(comparison)["scores"] + verdict["scores"]
    words, sentence = verdict["words"], without_advice(verdict["sentence"])
    findings = "".join(_tag("li", each["message"]) for each in verdict["findings"][:_MOST_FINDINGS])
    return "".join(
        [
            _tag(
                "h4",
                f"Fidelity: {words['fidelity']}. Copying: {words['copying']}. Disclosure: {words['disclosure']}.",
            ),
            _tag("p", " ".join([sentence, *verdict["caveats"], _sizes(comparison)])),
            _table(["Score", "Value", "Expected"], [_score_cells(each) for each in scores]),
            findings and f"<ol>{findings}</ol>",
        ]
    )


def _sizes(comparison: Comparison) -> str:
    schema = comparison.schema
    rows = "{0:,} original {2}, {1:,} synthetic {2}.".format(*comparison.rows, schema.noun)
    if schema.entity is None:
        return rows
    return "{} They belong to {:,} and {:,} entities, by {}.".format(rows, *comparison.units, schema.entity)


def _score_cells(score: ScoreCard) -> list[str]:
    if score["value"] is None:
        return [score["name"], without_advice(score["reason"] or "not assessed"), ""]
    return [score["name"], *(_figure(each, score["percent"]) for each in (score["value"], score["expected"]))]


def _leaderboard(leaderboard: Leaderboard[Any]) -> str:
    columns = score_columns(first_comparison(leaderboard))
    headings = [
        "Synthetic table",
        "Rank",
        "Verdict",
        "Copying",
        "Disclosure",
        "Fidelity",
        *(column["name"] for column in columns),
    ]
    lines = [
        [
            *(each["name"], each["place"], each["words"]["fidelity"]),
            *(each["words"]["copying"], each["words"]["disclosure"]),
            _figure(each["fidelity"], False),
            *(_figure(each["scores"][column["key"]], column["percent"]) for column in columns),
        ]
        for each in ranking(leaderboard)["standings"]
    ]
    return _table(headings, lines)


def _figure(value: float | None, percent: bool) -> str:
    return "n/a" if value is None else f"{value:.1%}" if percent else f"{value:.3f}"


def _table(headings: list[str], lines: list[list[str]]) -> str:
    head = "".join(_tag("th", heading) for heading in headings)
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in line)}</tr>" for line in lines)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _tag(name: str, text: str) -> str:
    # These classes keep MathJax from typesetting a label such as $$x$$.
    return f'<{name} class="tex2jax_ignore mathjax_ignore">{escape(text)}</{name}>'
