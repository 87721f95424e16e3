"""Open some tables, infer the schema that they share, and encode them by it."""

import numbers
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from synthwidget.errors import InputError
from synthwidget.io.indexes import read_levels
from synthwidget.io.sources import is_lazy, match_columns, open_table
from synthwidget.io.zones import has_zone
from synthwidget.tables.cells import Cells, read_cells
from synthwidget.tables.clocks import zone_of
from synthwidget.tables.encoding import ROWS_TO_WORK_IN_THREADS, Key, encode_table
from synthwidget.tables.entities.carriers import by_entity
from synthwidget.tables.entities.choice import Choice, choose, named_column
from synthwidget.tables.entities.placeholders import placeholder_keys
from synthwidget.tables.entities.scan import Scan
from synthwidget.tables.histories.tables import Histories
from synthwidget.tables.inference import Plan, Profiles, check_kinds, find_formats, plan_column
from synthwidget.tables.masking import mask_identifiers
from synthwidget.tables.parser import Parser
from synthwidget.tables.parts import DaskParts, Parts
from synthwidget.tables.profile import Profile
from synthwidget.tables.schema import REAL, Schema
from synthwidget.tables.summaries import add_each
from synthwidget.tables.table import Table
from synthwidget.tables.unread import unread
from synthwidget.threads import in_threads

# Reading does the most work a row, so it gains from threads soonest.
_ROWS_TO_READ_IN_THREADS = ROWS_TO_WORK_IN_THREADS // 10
_ABSENT = object()
_KEY_REASON = "it is the entity's key, which is only checked for reuse."
_OUTER_REASON = "it is another key, and each table has its own values of it."


@dataclass(frozen=True)
class Prepared:
    """The shared schema and the encoded tables.

    `parsers[table][column]` tells how that column was parsed. `lacking` and `extra` list, for each table, the
    original's columns that it does not have and its own that the original does not have. `blank` lists the
    identifier columns that it has, but with no value in them. `unread` lists what it has outside every test that could
    be real. `lengths` has the rows in each of its partitions.
    """

    schema: Schema
    tables: dict[str, Table]
    parsers: dict[str, dict[Hashable, Parser]]
    lacking: dict[str, list[Hashable]]
    extra: dict[str, list[Hashable]]
    blank: dict[str, list[Hashable]]
    unread: dict[str, list[Hashable]]
    histories: Histories | None
    lengths: dict[str, list[int]]


def prepare(
    tables: Mapping[str, Any], kinds: Any = None, seed: int = 0, entity: Any = False, order: Any = None
) -> Prepared:
    """Read, match and encode some tables. "original" comes first; "holdout" is real too; any other is synthetic.

    `entity` and `order` are columns, None to guess them, or False for none.
    """
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral) or seed < 0:
        raise InputError(f"seed= must be a whole number from 0 up, not {seed!r}.")
    levels = read_levels({table: open_table(source, table) for table, source in tables.items()}, entity, order)
    frames = levels.frames
    wanted = list(frames["original"].columns)
    asked, date_orders = check_kinds({} if kinds is None else kinds, wanted)
    entity, order = named_column("entity", entity, wanted), named_column("order", order, wanted)
    matches = {table: match_columns(wanted, list(frame.columns)) for table, frame in frames.items()}
    shared = _shared_columns(wanted, matches)

    # The key may be a column that the synthetic table lacks.
    names = shared if entity is False else wanted
    cells = {
        table: _cells(frame, [matches[table].get(name, _ABSENT) for name in names]) for table, frame in frames.items()
    }
    lengths, by_table = {}, {}
    for table, parts in cells.items():
        lengths[table], by_table[table] = _profile(parts, table)
    profiles = {name: {table: by_table[table][j] for table in frames} for j, name in enumerate(names)}
    formats = find_formats(profiles, asked, date_orders)

    zones = {name: zone_of(dtype) for name, dtype in frames["original"].dtypes.items()}

    def planned(columns: list[Hashable], real: Mapping[Hashable, Profiles]) -> dict[Hashable, Plan]:
        def plan(name: Hashable) -> Plan:
            return plan_column(name, profiles[name], formats.get(name, {}), asked.get(name), real[name], zones[name])

        large = sum(lengths["original"]) > ROWS_TO_WORK_IN_THREADS
        return dict(zip(columns, in_threads(plan, columns, large), strict=True))

    real = {name: {table: each[table] for table in REAL if table in each} for name, each in profiles.items()}
    scan = Scan(names, cells, profiles, planned(names, real))
    choice = choose(scan, entity, order, [name for name, kind in asked.items() if kind != "identifier"])
    unused = set(levels.on_trial) - {choice.key, choice.order}
    wanted, shared = ([name for name in each if name not in unused] for each in (wanted, shared))
    plans = {name: scan.plans[name] for name in shared}
    if choice.key is not None:
        if choice.key not in matches.get("holdout", wanted):
            raise InputError(f"The holdout table has no column {choice.key!r}. It needs the entity's key.")
        scored = [name for name in shared if plans[name].column and name != choice.key]
        plans |= planned(scored, _carriers(scan, scored, choice.key))
        plans[choice.key] = replace(
            scan.plans[choice.key], kind="identifier", column=None, reason=_KEY_REASON, notes=()
        )
    for name in plans.keys() & choice.outer:
        plans[name] = replace(plans[name], kind="identifier", column=None, reason=_OUTER_REASON, notes=())
    plans = mask_identifiers(scan, plans)

    lacking = {table: [name for name in wanted if name not in found] for table, found in matches.items()}
    extra = {
        table: [name for name in frame.columns if name not in set(matches[table].values())]
        for table, frame in frames.items()
    }
    notes = [*choice.notes, *levels.notes(wanted), *_reading_notes(frames, matches)]
    notes += _zone_notes(frames, matches, plans, profiles)
    schema = replace(_schema(plans, lacking, extra, notes, choice), date_orders=date_orders)
    placed = {names.index(name): plan for name, plan in plans.items()}

    def key(table: str) -> Key | None:
        return None if choice.key is None else Key(names.index(choice.key), placeholder_keys(scan, choice.key, table))

    encoded: dict[str, Table] = {}
    for table in frames:
        original = encoded.get("original")
        encoded[table] = encode_table(
            table, cells[table], lengths[table], placed, key(table), schema, int(seed), original
        )
    parsers = {table: {name: plan.parsers[table] for name, plan in plans.items() if plan.kind} for table in frames}
    blank = {
        table: [name for name in schema.identifiers if name in found and not profiles[name][table].present]
        for table, found in matches.items()
    }
    beside = {table: unread(frame, extra[table]) for table, frame in frames.items() if table not in REAL}
    histories = None if choice.key is None else Histories(encoded)
    return Prepared(schema, encoded, parsers, lacking, extra, blank, beside, histories, lengths)


def _carriers(scan: Scan, names: list[Hashable], key: Hashable) -> dict[Hashable, Profiles]:
    """Some columns' profiles in the real tables, counted by entity."""
    places = {name: scan.names.index(name) for name in names}
    counted = {
        table: by_entity(
            scan.cells[table],
            {j: scan.profiles[name][table] for name, j in places.items()},
            scan.names.index(key),
            scan.plans[key].parsers[table],
        )
        for table in REAL
        if table in scan.cells
    }
    return {name: {table: each[j] for table, each in counted.items()} for name, j in places.items()}


def _shared_columns(wanted: list[Hashable], matches: Mapping[str, Mapping[Hashable, Hashable]]) -> list[Hashable]:
    """The original's columns that some synthetic table has. Another that lacks one has it all missing."""
    synthetic = {table: found for table, found in matches.items() if table not in ("original", "holdout")}
    for table, found in synthetic.items():
        if not found:
            raise InputError(
                f"The {table} table has no column in common with the original, whose columns start with "
                f"{wanted[0]!r}. Give the tables the same column names."
            )
    shared = [name for name in wanted if not synthetic or any(name in found for found in synthetic.values())]
    if absent := [name for name in shared if name not in matches.get("holdout", shared)]:
        raise InputError(f"The holdout table has no column {absent[0]!r}. It needs every column that is compared.")
    return shared


def _reading_notes(frames: Mapping[str, Any], matches: Mapping[str, Mapping[Hashable, Hashable]]) -> list[str]:
    notes = []
    for table, frame in frames.items():
        notes += [f"The {table} table: {note}" for note in ([] if is_lazy(frame) else frame.attrs.get("notes", []))]
        notes += [
            f"Column {found!r} of the {table} table is matched to {name!r}."
            for name, found in matches[table].items()
            if str(name) != str(found)
        ]
    return notes


def _zone_notes(
    frames: Mapping[str, Any],
    matches: Mapping[str, Mapping[Hashable, Hashable]],
    plans: Mapping[Hashable, Plan],
    profiles: Mapping[Hashable, Profiles],
) -> Iterator[str]:
    """Local times beside zoned ones are off by some hours, which would otherwise look like the generator's fault."""
    for name in (name for name, plan in plans.items() if plan.kind == "datetime"):
        zoned = {
            has_zone(frame[matches[table][name]], plans[name].parsers[table].format): table
            for table, frame in frames.items()
            if profiles[name][table].present
        }
        if len(zoned) == 2:
            yield (
                f"{name!r} has a time zone in the {zoned[True]} table but none in the {zoned[False]} table, whose "
                "times count as UTC. If they are local times, give them their zone."
            )


def _schema(
    plans: Mapping[Hashable, Plan],
    lacking: Mapping[str, list],
    extra: Mapping[str, list],
    notes: list[str],
    choice: Choice,
) -> Schema:
    left_out = {name: plan.reason for name, plan in plans.items() if plan.reason}
    columns = tuple(plan.column for plan in plans.values() if plan.column)
    if not columns:
        name, reason = next(iter(left_out.items()))
        raise InputError(f"No column can be scored. {name!r}, for one, is left out because {reason}")
    for table in lacking:
        if table != "holdout":
            left_out |= {name: f"the {table} table does not have it." for name in lacking[table] if name not in plans}
            left_out |= dict.fromkeys(extra[table], "the original does not have it.")
    return Schema(
        columns=columns,
        identifiers=tuple(name for name, plan in plans.items() if plan.kind == "identifier"),
        kinds={name: plan.kind for name, plan in plans.items() if plan.kind},
        left_out=left_out,
        notes=(*notes, *(note for plan in plans.values() for note in plan.notes)),
        personal=tuple(name for name, plan in plans.items() if plan.personal),
        surely_personal=tuple(name for name, plan in plans.items() if plan.surely_personal),
        entity=choice.key,
        order=choice.order if any(column.name == choice.order for column in columns) else None,
    )


def _cells(frame: Any, names: list[Hashable]) -> Parts:
    parts = DaskParts(frame.to_delayed()) if is_lazy(frame) else Parts([frame])
    places = {name: place for place, name in enumerate(frame.columns)}
    return parts.map(partial(_read_partition, [places.get(name) for name in names], not parts.lazy))


def _read_partition(places: list[int | None], threaded: bool, frame: pd.DataFrame) -> list[Cells]:
    present = [series for _, series in frame.items()]
    columns = [pd.Series(np.nan, index=frame.index) if place is None else present[place] for place in places]
    return in_threads(read_cells, columns, threaded and len(frame) > _ROWS_TO_READ_IN_THREADS)


def _profile(parts: Parts, table: str) -> tuple[list[int], tuple[Profile, ...]]:
    """The rows in each partition, and each column's profile."""
    lengths, *profiles = parts.reduce(partial(_profile_partition, parts.lazy), add_each)
    if not sum(lengths):
        raise InputError(f"The {table} table is empty: it has no rows.")
    return lengths, tuple(profiles)


def _profile_partition(lazy: bool, columns: list[Cells]) -> tuple:
    rows = len(columns[0].values)
    profiles = in_threads(Profile.of, columns, not lazy and rows > ROWS_TO_WORK_IN_THREADS)
    return [rows], *(profile.compressed() if lazy else profile for profile in profiles)
