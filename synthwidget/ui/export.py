"""The offline report: the widget's front end in one HTML file, with its payloads worked out in advance."""

import base64
import gzip
import json
import warnings
from collections.abc import Mapping

from synthwidget.errors import InputError
from synthwidget.evaluation import Filter
from synthwidget.io.output import StrPath, check_destination, whole_file
from synthwidget.ui import assets
from synthwidget.ui.record import record_html
from synthwidget.ui.views import stored
from synthwidget.ui.views.registry import TABS
from synthwidget.ui.views.state import State
from synthwidget.ui.views.subject import Subject
from synthwidget.ui.views.summary import summary_html

# The policy lets the file run its own code and reach nothing else.
_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Synthetic data report</title>
<style>
{styles}
</style>
<script>
addEventListener("load", () => document.getElementById("sw-end") || document.body.classList.add("sw-damaged"));
</script>
</head>
<body>
<header><h1>Synthetic data report</h1>
<p class="sw-damage" role="alert">This file is cut off or damaged, so the report cannot be shown. \
Ask for it to be sent again.</p></header>
<main><noscript>{summary}<p>The tabs and plots need JavaScript.</p></noscript></main>
<footer>{record}<p>Made with synthwidget. {holds}</p></footer>
<script type="application/octet-stream" id="sw-content">{content}</script>
<script type="application/octet-stream" id="sw-library">{library}</script>
<script type="module">
{script}
</script>
<div id="sw-end"></div>
</body>
</html>
"""
_AGGREGATES = (
    "This file holds aggregates only: no row of either table, and no label that only a few real rows carry. "
    "Such labels are numbered instead, as (rare 1), and a value in a filter that would give a row away is (hidden)."
)
_RECORDS = "This file contains real rows."


def write_html(
    subject: Subject, path: StrPath, *, subsets: Mapping[str, Filter] | None = None, records: bool = False
) -> None:
    """Write the report whole or not at all. See `Report.to_html`."""
    check_destination(path)
    text = page(subject, {} if subsets is None else subsets, records)
    with whole_file(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def page(subject: Subject, subsets: Mapping[str, Filter], records: bool, state: State | None = None) -> str:
    """The file opens on the `state`, whose filter is the last of the `subsets`."""
    if not isinstance(records, bool):
        raise InputError(f"records must be True or False, not {records!r}.")
    if not isinstance(subsets, Mapping) or not all(
        isinstance(each, Mapping) or callable(each) for each in subsets.values()
    ):
        raise InputError("subsets gives each filter a name, as in subsets={'Women': {'sex': 'Female'}}.")
    content = stored.content(subject, subsets, records, state)
    for subset in content["outline"]["subsets"]:
        if subset["withheld"]:
            warnings.warn(f"{subset['name']!r} is left out of the report. {subset['withheld']}", stacklevel=4)
    packed = gzip.compress(json.dumps(content, separators=(",", ":"), allow_nan=False).encode(), 6, mtime=0)
    return _PAGE.format(
        styles=assets.styles("page"),
        summary=summary_html(subject),
        record=record_html(subject),
        holds=_RECORDS if records else _AGGREGATES,
        content=base64.b64encode(packed).decode(),
        library=base64.b64encode(assets.bokeh_library()).decode(),
        script=assets.script("page.js", tuple(TABS)),
    )
