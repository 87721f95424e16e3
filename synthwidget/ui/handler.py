"""Handle the live widget's requests."""

import json
from collections.abc import Hashable, Sequence
from functools import lru_cache, partial

from synthwidget.cache import Cache, cached
from synthwidget.errors import InputError
from synthwidget.evaluation import Comparison, Leaderboard
from synthwidget.ui import assets, export
from synthwidget.ui.messages import Request
from synthwidget.ui.sharing import withheld
from synthwidget.ui.views import outline
from synthwidget.ui.views.conditions import WhereJson
from synthwidget.ui.views.plain import Reason
from synthwidget.ui.views.registry import QUICK_VIEWS, TABS
from synthwidget.ui.views.state import State
from synthwidget.ui.views.subject import By, Subject, filter_schema, first_comparison, shown_by

# A filtered table is a copy of its rows, so only the subset on screen and the one before it are kept.
_KEPT_SUBSETS = 2
# Slow work cannot be stopped once begun, and takes longer on more rows. So past this many, the front end's pauses
# grow with the rows, up to a factor at which the wait would be worse than the wasted work.
_QUICK_ROWS = 400_000
_SLOWEST_PACE = 4.0

_OF_COMPARISON = {name: view for tab in TABS.values() for name, view in tab.of_comparison.items()}
_OF_LEADERBOARD = {name: view for tab in TABS.values() for name, view in tab.of_leaderboard.items()}


def is_quick(request: Request) -> bool:
    # The outline by entity waits for the histories to be summed up, and every other view by entity comes after it.
    if request["view"] == "outline":
        return request.get("by") != "entity"
    return request["view"] in QUICK_VIEWS | {"library", "subset", "labels"}


class _Subset:
    """A filter that is applied once, however many threads want its rows together."""

    def __init__(self, subject: Subject, where: str) -> None:
        self._subject, self._where, self.cache = subject, where, Cache()

    @cached
    def filtered(self) -> Subject:
        where = json.loads(self._where)
        return self._subject.filter(where) if where else self._subject

    @cached
    def retargeted(self, targets: tuple[Hashable, ...]) -> Subject:
        return self.filtered().retargeted(targets)


class Handler:
    """Gives the payload or the bytes for each request about one subject."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.schema = first_comparison(subject).schema
        self._subset = lru_cache(_KEPT_SUBSETS)(partial(_Subset, subject))
        self._whole = _Subset(subject, "{}")

    def filtered(self, where: WhereJson, targets: Sequence[Hashable] | None = None) -> Subject:
        subset = self._subset(json.dumps(where)) if where else self._whole
        return subset.filtered() if targets is None else subset.retargeted(tuple(map(str, targets)))

    def comparison(
        self, generator: str | None, where: WhereJson, by: By = "row", targets: Sequence[Hashable] | None = None
    ) -> Comparison:
        subject = self.filtered(where, targets)
        return shown_by(subject[generator or subject.names[0]] if isinstance(subject, Leaderboard) else subject, by)

    def _pace(self) -> float:
        comparison = first_comparison(self.subject)
        return 1.0 if comparison.lazy else min(max(sum(comparison.rows) / _QUICK_ROWS, 1.0), _SLOWEST_PACE)

    def _export(self, state: State) -> bytes:
        """A file that opens on what is on screen. Under a finding's evidence, its subset is the one that lists that."""
        where = (state["evidence"] or state)["where"]
        if reason := withheld(self.filtered(where)):
            raise InputError(f"{reason} Widen or clear the filter to export.")
        subject = self.filtered({}, state["targets"])
        return export.page(subject, {"Filtered": where} if where else {}, False, state).encode()

    def __call__(self, request: Request) -> object:
        view, where, by = request["view"], request.get("where", {}), request.get("by", "row")
        if view == "library":
            return assets.bokeh_library()
        if view == "outline":
            shown = self.subject if by == "row" else self.comparison(None, {}, by)
            return outline.outline(shown, records=True) | {"pace": self._pace()}
        if view == "export":
            return self._export(request["state"])
        if view == "labels":
            (name,) = request["columns"]
            return outline.labels(filter_schema(self.subject, {name: None})[name])
        targets = request.get("targets")
        subject, comparison = (
            self.filtered(where, targets),
            self.comparison(request.get("generator"), where, by, targets),
        )
        if view in _OF_LEADERBOARD and comparison.original.rows and isinstance(subject, Leaderboard):
            return _OF_LEADERBOARD[view](subject)
        if view == "subset":
            return outline.subset(comparison, where)
        if reason := outline.emptiness(comparison, where):
            return Reason(reason=reason)
        return _OF_COMPARISON[view](comparison, *map(comparison.schema.position, request.get("columns", [])))
