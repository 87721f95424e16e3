"""Every payload that an exported file holds: for all rows, the named subsets and the findings' evidence."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NotRequired, TypedDict

import numpy as np

from synthwidget.errors import InputError
from synthwidget.evaluation import Comparison, Filter, Leaderboard
from synthwidget.tables import Schema
from synthwidget.threads import in_threads
from synthwidget.ui.sharing import public_where, withheld
from synthwidget.ui.views import distributions, heatmap, histories, outline
from synthwidget.ui.views.conditions import WhereJson, where_json
from synthwidget.ui.views.excerpt import excerpt
from synthwidget.ui.views.outline import NamedSubset, Outline
from synthwidget.ui.views.overview import FindingCard
from synthwidget.ui.views.plain import Reason
from synthwidget.ui.views.readers import for_readers
from synthwidget.ui.views.registry import tabs_of
from synthwidget.ui.views.state import State, first_state
from synthwidget.ui.views.subject import (
    By,
    Subject,
    by_entity,
    comparisons_of,
    filter_schema,
    first_comparison,
    shown_by,
)
from synthwidget.ui.views.tab import Payload, Tab, View

# Cells of 2-D histograms. A cell takes about a byte and a half in the file, so these come to under a megabyte.
_CELLS_IN_FILE = 500_000
# Adult's pairs have 17,000 cells, so a table of its size keeps every pair in each subset and each finding's subgroup.
_LEAST_CELLS_IN_SUBSET = 30_000
_CELLS_IN_EVIDENCE = 24_000
# Histories have several columns for each of the rows', so most of their pairs say the same. This is about 200 pairs.
_MOST_CELLS_BY_ENTITY = 30_000
# Each column's course takes a pass over the histories and a few kilobytes, so a wide table keeps only its worst.
_MOST_COURSES = 30
# A finding lists its worst columns first. More of them would show how far the fault goes, at the square of the cost.
_CITED_COLUMNS = 6
# A filter that cannot be written out in full goes by the name of its subset, under this key.
_BY_NAME = "(subset)"
_EVIDENCE_VIEWS = {**heatmap.TAB.aggregates, **distributions.TAB.aggregates}
_NOT_HELD = "This file does not hold that view."
_EXCERPT = "For this subgroup the file holds, and scores, only the columns that its findings name."
_COURSE_LEFT_OUT = "To stay small, this file follows only the worst columns."
_LEFT_OUT = {
    "pair": "To stay small, this file keeps only the worst pairs.",
    "course": _COURSE_LEFT_OUT,
    "example": _COURSE_LEFT_OUT,
}


class Stored(TypedDict):
    """Payloads by view, and what to say of any that is `absent`.

    A view that takes columns is stored under its plural, as `pairs` are, by those columns' positions.
    A finding's subgroup has only its evidence's tabs. Its `parent` is the named subset that has them all.
    """

    payloads: dict[str, Any]
    absent: str | None
    parent: NotRequired[WhereJson]


class StoredSubset(Stored):
    generator: str | None
    where: WhereJson
    by: By


class Content(TypedDict):
    """`left_out` has what to say, for each view that takes columns, of the columns that are not stored."""

    outline: Outline
    outline_by_entity: Outline | None
    state: State
    subsets: list[StoredSubset]
    left_out: dict[str, str]


@dataclass(frozen=True)
class _Subgroup:
    """What some `findings` are about: the rows `within` a comparison, which go by `where` in the file."""

    generator: str | None
    where: WhereJson
    by: By
    comparison: Comparison
    within: WhereJson
    parent: WhereJson
    findings: list[FindingCard]


def content(subject: Subject, subsets: Mapping[str, Filter], records: bool, state: State | None = None) -> Content:
    """The whole content of an exported file. With a `state`, it opens on that, in the last of the `subsets`."""
    named: list[tuple[str, WhereJson, Subject]] = [("All rows", {}, subject)]
    named += [(str(name), _where(str(name), each, subject), subject.filter(each)) for name, each in subsets.items()]
    tabs, tables = tabs_of(subject), len(comparisons_of(subject))
    cells = max(_CELLS_IN_FILE // (len(named) * tables), _LEAST_CELLS_IN_SUBSET)
    opening = state or first_state(subject)
    stored: dict[str, StoredSubset] = {}
    menu: list[NamedSubset] = []
    subgroups: dict[str, _Subgroup] = {}
    for name, where, part in named:
        reason = None if records else withheld(part)
        where = {_BY_NAME: name} if reason and where else where
        menu.append({"name": name, "where": where, "withheld": reason})
        for generator, comparison in comparisons_of(part).items():
            entries = _entries(comparison, list(tabs.values()), reason, records, cells, opening)
            stored |= dict(_keyed(generator, where, by, entry) for by, entry in entries.items())
            for by, finding in _cited(entries):
                inside = where | finding["where"]
                fresh = _Subgroup(generator, inside, by, comparison, finding["where"], where, [])
                subgroups.setdefault(_key(generator, inside, by), fresh).findings.append(finding)
        if isinstance(part, Leaderboard):
            boards = {} if reason else {key: view for tab in tabs.values() for key, view in tab.of_leaderboard.items()}
            payloads = {key: _attempt(partial(view, part)) for key, view in boards.items()}
            stored |= [_keyed(None, where, "row", {"payloads": payloads, "absent": reason})]

    # Evidence comes last, since a named subset with the same rows holds more.
    first, wanted = first_comparison(subject), [each for key, each in subgroups.items() if key not in stored]
    found = in_threads(partial(_evidence, records, _CELLS_IN_EVIDENCE // tables), wanted, not first.lazy)
    for each, own in zip(wanted, found, strict=True):
        stored |= [_keyed(each.generator, each.where, each.by, own | {"parent": each.parent})]
    opening = _opening(opening, menu[-1]["where"] if state else {}, stored)
    return {
        "outline": outline.outline(subject, records) | {"subsets": menu},
        "outline_by_entity": outline.outline(by_entity(first), records) if "entity" in _units(first) else None,
        "state": opening,
        "subsets": for_readers(list(stored.values())),
        "left_out": _LEFT_OUT,
    }


def _opening(state: State, where: WhereJson, stored: Mapping[str, StoredSubset]) -> State:
    """A state with its filter as the file names it, and by default the table that ranks first."""
    board = stored[_key(None, where, "row")]["payloads"].get("ranking", {})
    generator = state["generator"] or (board["standings"][0]["name"] if "standings" in board else None)
    state = state | {"generator": generator, "where": where}
    if opened := state["evidence"]:
        listing = stored.get(_key(generator, where, opened["by"]))
        cards = [each for each in _findings(listing["payloads"] if listing else {}) if each["id"] == opened["id"]]
        state["evidence"] = opened | {"where": where} if cards else None
        state["where"] = where | cards[0]["where"] if cards else where
    return state


def _key(generator: str | None, where: WhereJson, by: By) -> str:
    return json.dumps([generator, where, by], sort_keys=True)


def _keyed(generator: str | None, where: WhereJson, by: By, entry: Stored) -> tuple[str, StoredSubset]:
    return _key(generator, where, by), {"generator": generator, "where": where, "by": by, **entry}


def _units(comparison: Comparison) -> list[By]:
    return ["row"] if comparison.schema.entity is None else ["row", "entity"]


def _cited(entries: Mapping[By, Stored]) -> list[tuple[By, FindingCard]]:
    """Every finding, with the unit by which its evidence is shown."""
    return [
        ("entity" if finding["by_entity"] else by, finding)
        for by, entry in entries.items()
        for finding in _findings(entry["payloads"])
    ]


def _findings(payloads: dict[str, Any]) -> list[FindingCard]:
    return payloads.get("verdict", {}).get("findings", [])


def _where(name: str, condition: Filter, subject: Subject) -> WhereJson:
    """The `where` that stands for a named subset in the file."""
    if not isinstance(condition, Mapping):
        return {_BY_NAME: name}
    schema = filter_schema(subject, condition)
    try:
        where = where_json(condition, schema)
        public = public_where(where, schema)
        return where if public == where else public | {_BY_NAME: name}
    except InputError as error:
        raise InputError(f"Subset {name!r}: {error}") from None


def _entries(
    comparison: Comparison, tabs: list[Tab], reason: str | None, records: bool, cells: int, opening: State
) -> dict[By, Stored]:
    """What is stored for one table of a named subset. A `reason` withholds it all."""
    entries: dict[By, Stored] = {}
    for by in _units(comparison):
        if absent := reason or _withheld(comparison, by, records):
            entries[by] = {"payloads": {}, "absent": absent}
            continue
        shown = [tab for tab in tabs if by == "row" or tab.switches]
        views = {name: view for tab in shown for name, view in tab.aggregates.items()}
        if records:
            views |= {name: view for tab in shown for name, view in tab.records.items()}
        entries[by] = _stored(shown_by(comparison.compute(), by), outline.subset(comparison, {}), views)
    for by, entry in entries.items():
        payloads, findings = entry["payloads"], [finding for unit, finding in _cited(entries) if unit == by]
        if "heatmap" in payloads:
            own, room = shown_by(comparison, by), cells if by == "row" else min(cells, _MOST_CELLS_BY_ENTITY)
            payloads["pairs"] = _attempt(partial(_pairs, own, own.schema, room, payloads, findings, opening["pair"]))
        if "columns" in payloads.get("histories", {}):
            payloads |= _courses(comparison, payloads, records, opening["history"])
    return entries


def _withheld(comparison: Comparison, by: By, records: bool) -> str | None:
    """Rows with no key are units but have no history, so the histories can be too few where the rows are not."""
    return None if records else withheld(comparison) or withheld(shown_by(comparison, by))


def _evidence(records: bool, cells: int, subgroup: _Subgroup) -> Stored:
    rows, by = subgroup.comparison.filter(subgroup.within), subgroup.by
    if reason := _withheld(rows, by, records):
        return {"payloads": {}, "absent": reason}
    sizes, whole = outline.subset(rows, {}), shown_by(rows, by)
    names = [name for each in subgroup.findings for name in each["columns"][:_CITED_COLUMNS]]
    # With an entity, chance levels are resampled for every pair, which costs as much in a subgroup as in the table.
    cut = rows.schema.entity is not None and 0 < len(set(names)) < len(whole.schema.names)
    shown = excerpt(whole, names) if cut else whole
    entry = _stored(shown, sizes, _EVIDENCE_VIEWS)
    if "heatmap" in (payloads := entry["payloads"]):
        payloads["pairs"] = _attempt(partial(_pairs, shown, whole.schema, cells, payloads, subgroup.findings))
        for measure in payloads["heatmap"].get("measures", []) if cut else ():
            measure["notes"].append(_EXCERPT)
    return entry


def _stored(comparison: Comparison, sizes: outline.SubsetView, views: Mapping[str, View]) -> Stored:
    if reason := outline.emptiness(comparison, {}):
        return {"payloads": {"subset": sizes}, "absent": reason}
    payloads = {name: _attempt(partial(view, comparison)) for name, view in views.items()}
    return {"payloads": {"subset": sizes, **payloads}, "absent": _NOT_HELD}


def _courses(
    comparison: Comparison, payloads: dict[str, Any], records: bool, chosen: str | None
) -> dict[str, dict[str, Payload]]:
    """The Histories tab's views of the worst columns, and of those that the findings cite."""
    names = [each["name"] for each in payloads["histories"]["columns"][:_MOST_COURSES]] + ([chosen] if chosen else [])
    names += [name for each in _findings(payloads) if each["tab"] == "histories" for name in each["columns"][:1]]
    positions = sorted(set(map(comparison.schema.position, names)))
    views: dict[str, Callable[..., Payload]] = {"courses": histories.course}
    if records:
        views["examples"] = histories.example
    stored = {}
    for name, view in views.items():
        found = in_threads(_attempt, [partial(view, comparison, j) for j in positions], not comparison.lazy)
        stored[name] = dict(zip(map(str, positions), found, strict=True))
    return stored


def _pairs(
    comparison: Comparison,
    outlined: Schema,
    cells: int,
    payloads: dict[str, Any],
    findings: list[FindingCard],
    chosen: tuple[str, str] | None = None,
) -> dict[str, heatmap.Pair]:
    """The findings' pairs, the `chosen` one and as many of the worst as fit, by their `outlined` positions.

    Any cut is noted in the other payloads.
    """
    schema, worst = comparison.schema, heatmap.worst_pairs(comparison)
    fitting = int(np.searchsorted(schema.sizes[worst].prod(axis=1).cumsum(), cells, side="right"))
    cited = [each["columns"][:2] for each in findings if each["tab"] == "heatmap"]
    cited += [list(chosen)] if chosen and chosen[0] != chosen[1] and all(map(schema.has, chosen)) else []
    kept = {tuple(sorted(map(schema.position, names))) for names in cited}
    kept |= set(map(tuple, worst[:fitting].tolist()))
    if len(kept) < len(worst):
        note = f"This file has 2-D histograms for only the {len(kept):,} worst of {len(worst):,} pairs."
        for payload in (payloads.get("overview", {}), *payloads["heatmap"].get("measures", [])):
            payload.get("notes", []).append(note)
    found = heatmap.pairs(comparison, [(a, b) for a, b in sorted(kept)])
    return {",".join(str(outlined.position(name)) for name in grids["columns"]): grids for grids in found}


def _attempt(view: Callable[[], Payload]) -> Payload:
    """One view that fails costs one tab. An error's text may quote a value, so it stays out of the file."""
    try:
        return view()
    except InputError:
        raise
    except Exception as error:
        return Reason(reason=f"This part could not be computed: it failed with {type(error).__name__}.")
