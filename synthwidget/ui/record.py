"""The record to sign, as plain data and as the HTML at the foot of an export."""

import datetime
import json
from html import escape
from typing import Any

from synthwidget.evaluation import Comparison, Leaderboard
from synthwidget.evaluation.about import About
from synthwidget.ui.sharing import plain

_HEADINGS = ("Table", "File", "Rows", "Columns", "SHA-256 of the content")
_CHECK = "Whoever holds a table can have synthwidget work out its content hash, to check that it is this one."
_SIGNATURE = '<p class="sw-signature"><span>Name</span><span>Date</span><span>Signature</span></p>'


def about_dict(subject: Comparison | Leaderboard[Any]) -> dict[str, Any] | None:
    if isinstance(subject, Comparison):
        return plain(subject.about.to_dict()) if subject.about else None
    return plain(About.joined([subject[name].about for name in subject]).to_dict())


def record_html(subject: Comparison | Leaderboard[Any]) -> str:
    """It needs no script."""
    if not (about := about_dict(subject)):
        return ""
    given = [
        f"{name}={value if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)}"
        for name, value in about["options"].items()
        if value is not None
    ]
    facts = {
        "Date": f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d} (UTC)",
        "Version": f"synthwidget {about['version']}",
        "Seed": about["seed"],
        "Options": ", ".join(given) or "the defaults",
    }
    head = "".join(f'<th scope="col">{heading}</th>' for heading in _HEADINGS)
    lines = "".join(map(_line, about["tables"]))
    terms = "".join(f"<dt>{term}</dt><dd>{escape(str(fact))}</dd>" for term, fact in facts.items())
    return (
        '<section class="sw-record"><h2>What was compared</h2>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table><dl>{terms}</dl>"
        f"<p>Sizes and hashes are those of the whole tables, before any filter. {_CHECK}</p>{_SIGNATURE}</section>"
    )


def _line(table: dict[str, Any]) -> str:
    title = table["role"].capitalize() + ("" if table["name"] is None else f": {table['name']}")
    cells = (escape(table["file"] or "(a frame)"), f"{table['rows']:,}", f"{table['columns']:,}")
    data = "".join(f"<td>{cell}</td>" for cell in (*cells, f"<code>{table['sha256']}</code>"))
    return f'<tr><th scope="row">{escape(title)}</th>{data}</tr>'
