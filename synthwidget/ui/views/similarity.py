"""The Similarity tab: nearest rows and the copy test."""

import math

import pandas as pd

from synthwidget.evaluation import Comparison
from synthwidget.findings.phrases import listing
from synthwidget.metrics.disclosure.similarity import METRIC, Similarity, caveat
from synthwidget.ui.views.axes import Histogram, histogram
from synthwidget.ui.views.nouns import reworded
from synthwidget.ui.views.plain import TABLES, Reason
from synthwidget.ui.views.rows import SHOWN_ROWS, RowTable, cell_texts, line, row_heading, shown_frame
from synthwidget.ui.views.scores import Headline, headline
from synthwidget.ui.views.tab import Tab

# As many column names as fit in a few lines.
_NAMED = 20
# Every copy is listed up to this many, so that a few can be found and taken out.
_MOST_COPIES = 25


class SimilarityView(Headline):
    """Each of the `sentences` comes with whether it is bad news."""

    sentences: list[tuple[str, bool | None]]
    facts: list[tuple[str, str]]
    histogram: Histogram


def similarity(comparison: Comparison) -> SimilarityView | Reason:
    result = comparison.result(Similarity)
    if result.reason:
        return Reason(reason=result.reason)
    return {
        **headline(comparison, METRIC),
        "sentences": [(reworded(text, comparison.schema), bad) for text, bad in _sentences(result)],
        "facts": [(reworded(name, comparison.schema), value) for name, value in _facts(result)],
        "histogram": histogram(result.original, result.synthetic, top=1.0),
    }


def _sentences(result: Similarity) -> list[tuple[str, bool | None]]:
    tests = {
        True: "Some synthetic rows share more with one real row than honest data would.",
        False: "The synthetic rows share no more with single real rows than honest data would.",
        None: result.copy_reason or "",
    }
    mean = (
        "On average the synthetic rows are too close: s_max exceeds o_max by more than sampling error."
        if result.too_close
        else "On average they are not too close: s_max does not exceed o_max by more than sampling error."
    )
    reused = [f"Real values of {each.column} reappear in the synthetic table." for each in result.reuse if each.found]
    return [
        *((each, True) for each in reused),
        (tests[result.rows_copied], result.rows_copied),
        *((each, None) for each in filter(None, [caveat(result)])),
        (mean, result.too_close),
    ]


def _facts(result: Similarity) -> list[tuple[str, str]]:
    shares = [("Very like one real row", result.near_share, result.expected_near_share)]
    if not math.isnan(result.closer_to_original):
        shares.append(("Nearer the original than the holdout", result.closer_to_original, result.expected_closer))
    shares += [(f"Real values in {each.column}", each.share, each.expected) for each in result.reuse]
    copied = [("Copied columns", listing(result.copied_columns, _NAMED))] if result.copied_columns else []
    return [
        *copied,
        ("Exact copies", f"{result.exact_copies:,.0f} (expected {result.expected_copies:,.0f})"),
        *((name, f"{share:.1%} (expected {expected:.1%})") for name, share, expected in shares),
        ("s_max: synthetic row to nearest real row", f"{result.s_max:.4f}"),
        ("o_max: real row to nearest other real row", f"{result.o_max:.4f}"),
    ]


def closest(comparison: Comparison) -> RowTable | Reason:
    result = comparison.result(Similarity)
    if result.reason:
        return Reason(reason=result.reason)
    pairs = result.closest(_MOST_COPIES)
    pairs = pairs.iloc[: max(SHOWN_ROWS, int(pairs["copy"].sum()))]
    synthetic, original = (
        shown_frame(pd.DataFrame(pairs[table]), comparison.schema) for table in ("synthetic", "original")
    )
    lines = []
    for index in range(len(pairs)):
        alike = f"{pairs['similarity'].iloc[index]:.4f}{' (copy)' if pairs['copy'].iloc[index] else ''}"
        mine, theirs = ([alike, *cell_texts(table.iloc[index])] for table in (synthetic, original))
        headings = {table: row_heading(table, pairs[f"{table}_row"].iloc[index], comparison.schema) for table in TABLES}
        lines += [
            line(headings["synthetic"], "synthetic", mine, against=theirs),
            line(headings["original"], "original", ["", *theirs[1:]], starts=False),
        ]
    return {"columns": ["Similarity", *map(str, synthetic.columns)], "lines": lines}


TAB = Tab(working="Searching for nearest rows", aggregates={"similarity": similarity}, records={"closest": closest})
