"""The notebook widget of a comparison or a leaderboard."""

import secrets
from collections.abc import Hashable
from concurrent.futures import Future
from numbers import Integral
from typing import Any, get_args

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display

from synthwidget.errors import InputError, suggestion
from synthwidget.evaluation import Comparison, Leaderboard
from synthwidget.findings import Finding
from synthwidget.tables.where import Where, alternatives, named, parse_where
from synthwidget.ui import assets
from synthwidget.ui.handler import Handler, is_quick
from synthwidget.ui.jobs import Jobs
from synthwidget.ui.messages import Reply, Request
from synthwidget.ui.views.conditions import WhereJson, where_json
from synthwidget.ui.views.overview import finding_id
from synthwidget.ui.views.registry import TABS, tabs_of
from synthwidget.ui.views.state import MeasureName, first_state
from synthwidget.ui.views.subject import By, Subject, comparisons_of, filter_schema
from synthwidget.ui.views.summary import summary_html

# Seconds for which a message, and a cell that displays the widget, may hold up the kernel. A longer wait spares
# the front end a poll, but other cells cannot run meanwhile.
_MESSAGE_TIMEOUT = 0.5
_DISPLAY_TIMEOUT = 1.5
_PENDING = "<p>The verdict is being worked out. If this notebook has no kernel, run the cell again.</p>"


class Widget(anywidget.AnyWidget):
    """The front end on one subject. The public `SynthWidget` documents its traits."""

    _esm = assets.script("widget.js", tuple(TABS))
    _css = assets.styles()
    _summary_class = traitlets.Unicode().tag(sync=True)

    tab: Any = traitlets.Any("overview").tag(sync=True)
    pair: Any = traitlets.Any(None).tag(sync=True, to_json=lambda pair, _: pair and [str(name) for name in pair])
    where: Any = traitlets.Any().tag(sync=True, to_json=lambda where, self: self._where_json(where))
    generator: Any = traitlets.Any(None).tag(sync=True)
    by: Any = traitlets.Any("row").tag(sync=True)
    history: Any = traitlets.Any(None).tag(sync=True, to_json=lambda name, _: None if name is None else str(name))
    targets: Any = traitlets.Any(()).tag(sync=True, to_json=lambda names, _: [str(name) for name in names])
    measure: Any = traitlets.Any("fidelity").tag(sync=True)
    cluster: Any = traitlets.Any(None).tag(sync=True)
    _evidence: Any = traitlets.Any(None).tag(sync=True)

    def __init__(self, subject: Subject) -> None:
        self._handler = Handler(subject)
        self._tabs = tuple(tabs_of(subject))
        self._jobs = Jobs(self._handler, is_quick)
        state = first_state(subject)
        super().__init__(
            tab=state["tab"], where={}, targets=state["targets"], _summary_class=f"synthwidget-{secrets.token_hex(6)}"
        )
        self.on_msg(lambda _, message, __: self._reply(message["requests"], _MESSAGE_TIMEOUT))

    @property
    def report(self) -> Comparison:
        """The comparison of the subset on screen."""
        return self._handler.comparison(self.generator, self._where_json(self.where), self.by, self.targets)

    @property
    def finding(self) -> Finding | None:
        """The finding whose evidence is on screen."""
        if not (opened := self._evidence):
            return None
        listing = self._handler.comparison(self.generator, opened["where"], opened["by"], self.targets)
        return next((each for each in listing.findings if finding_id(each) == opened["id"]), None)

    def _where_json(self, where: Where) -> WhereJson:
        return where_json(where, filter_schema(self._handler.subject, where))

    @traitlets.validate("tab")
    def _known_tab(self, proposal: Any) -> str:
        tab = str(proposal.value).lower()
        if tab not in self._tabs:
            raise InputError(f"There is no tab {proposal.value!r}. {suggestion(tab, self._tabs)}")
        return tab

    @traitlets.validate("pair")
    def _known_pair(self, proposal: Any) -> tuple[Hashable, ...] | None:
        if proposal.value is None:
            return None
        if not isinstance(proposal.value, tuple | list) or len(proposal.value) != 2:
            raise InputError(f"A pair is two column names, as in ('age', 'income'), not {proposal.value!r}.")
        schema = filter_schema(self._handler.subject, dict.fromkeys(map(str, proposal.value)))
        pair = tuple(schema[name].name for name in proposal.value)
        if schema is not self._handler.schema and not all(
            map(self._handler.comparison(None, {}, "entity").schema.has, pair)
        ):
            raise InputError(f"A pair is two columns of the rows, or two of the histories. {pair!r} has one of each.")
        return pair

    @traitlets.validate("by")
    def _known_unit(self, proposal: Any) -> str:
        by = str(proposal.value).lower()
        if by not in get_args(By):
            raise InputError(f"widget.by is 'row' or 'entity', not {proposal.value!r}.")
        if by == "entity":
            self._need_entity("to show them by")
        return by

    @traitlets.validate("history")
    def _known_history(self, proposal: Any) -> Hashable | None:
        if proposal.value is None:
            return None
        self._need_entity("whose histories could be shown")
        return self._handler.schema[proposal.value].name

    @traitlets.validate("targets")
    def _known_targets(self, proposal: Any) -> tuple[Hashable, ...]:
        schema, value = self._handler.schema, () if proposal.value is None else proposal.value
        names = value if isinstance(value, tuple) and not schema.has(value) else alternatives(value)
        return tuple(dict.fromkeys(schema[name].name for name in names))

    @traitlets.validate("measure")
    def _known_measure(self, proposal: Any) -> str:
        measure, known = str(proposal.value).lower(), get_args(MeasureName)
        if measure not in known:
            raise InputError(f"There is no measure {proposal.value!r}. {suggestion(measure, known)}")
        return measure

    @traitlets.validate("cluster")
    def _sound_cluster(self, proposal: Any) -> int | None:
        if proposal.value is None:
            return None
        if isinstance(proposal.value, bool) or not isinstance(proposal.value, Integral) or proposal.value < 1:
            raise InputError(f"widget.cluster is a cluster's number, from 1 up, or None, not {proposal.value!r}.")
        return int(proposal.value)

    def _need_entity(self, purpose: str) -> None:
        if self._handler.schema.entity is None:
            raise InputError(f"These tables have no entity {purpose}. Name one with entity=.")

    @traitlets.validate("where")
    def _sound_where(self, proposal: Any) -> dict[Hashable, Any]:
        where = {} if proposal.value is None else proposal.value
        if callable(where):
            raise InputError("widget.where takes a dict. To filter by a function, display report.filter(function).")
        schema = filter_schema(self._handler.subject, where)
        parse_where(where, schema)
        return named(where, schema)

    @traitlets.validate("generator")
    def _known_generator(self, proposal: Any) -> str | None:
        if proposal.value is None:
            return None
        if not isinstance(self._handler.subject, Leaderboard):
            raise InputError("Only the widget of a Ranking has generators to choose from. See synthwidget.rank.")
        self._handler.comparison(str(proposal.value), {})
        return str(proposal.value)

    def _reply(self, requests: list[Request], *timeouts: float) -> None:
        buffers: list[bytes] = []
        replies = [_packed(request, job, buffers) for request, job in self._jobs.collect(requests, *timeouts)]
        self.send({"replies": replies}, buffers)

    def _push_first_view(self) -> None:
        """Reply before any request: under Run All, a request could wait behind the later cells."""
        generator = self.generator or next(iter(comparisons_of(self._handler.subject)))
        where, by_entity = self._where_json(self.where), self.by == "entity" and TABS[self.tab].switches
        targets = [str(name) for name in self.targets]

        def request(view: str) -> Request:
            found: Request = {"view": view, "generator": generator, "where": where, "targets": targets}
            return found | {"by": "entity"} if by_entity and view != "subset" else found

        views = ["subset", self.tab] if is_quick(request(self.tab)) else ["subset"]
        self._reply([{"view": "outline"}, *map(request, views)], _DISPLAY_TIMEOUT)
        later = [request("differences")] if self.tab == "overview" else []
        if by_entity:
            later.append({"view": "outline", "by": "entity"})
        self._reply([{"view": "library"}, *later], _DISPLAY_TIMEOUT, _DISPLAY_TIMEOUT)

    def _summary(self, html: str) -> dict[str, str]:
        return {"text/html": f'<div class="{self._summary_class}">{html}</div>'}

    def _ipython_display_(self) -> None:
        """Show the widget, then a plain summary that the notebook saves and a connected widget hides."""
        bundle, metadata = super()._repr_mimebundle_() or ({}, {})
        display(bundle, metadata=metadata, raw=True)
        self._push_first_view()
        subject = self._handler.subject
        if not _someone_is_watching():
            display(self._summary(summary_html(subject)), raw=True)
            return
        output = display(self._summary(_PENDING), raw=True, display_id=True)
        self._jobs.in_background(lambda: output.update(self._summary(summary_html(subject)), raw=True))

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict, dict]:
        bundle, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return bundle | self._summary(summary_html(self._handler.subject)), metadata

    def __repr__(self) -> str:
        return f"<SynthWidget on the {self.tab} tab>"

    def close(self) -> None:
        """Remove the widget, and drop the work that it has not yet begun."""
        # A constructor that refused its input leaves a half-made widget, which is closed when collected.
        if hasattr(self, "_jobs"):
            self._jobs.close()
        super().close()


def _packed(request: Request, job: Future, buffers: list[bytes]) -> Reply:
    if error := job.exception():
        cause = "" if isinstance(error, InputError) else f"This could not be computed. {type(error).__name__}: "
        return {"request": request, "error": f"{cause}{error}"}
    if isinstance(payload := job.result(), bytes):
        buffers.append(payload)
        return {"request": request, "buffer": len(buffers) - 1}
    return {"request": request, "data": payload}


def _someone_is_watching() -> bool:
    """False under nbconvert and its kin, which answer no prompts and stop listening after the last cell."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is not None and bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
