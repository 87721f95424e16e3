"""Decide from the tables' profiles what each column is, and the format in which each table writes it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np

from synthwidget.errors import InputError, suggestion
from synthwidget.io.formats import Format, infer_formats
from synthwidget.io.formats.dates import DateFormat
from synthwidget.io.formats.infer_dates import DATE_ORDERS, date_candidates, of_the_period
from synthwidget.io.formats.texts import TextCounts
from synthwidget.personal import Certainty
from synthwidget.tables.columns import categorical_column, ordered_column, with_masked_labels, with_masked_values
from synthwidget.tables.kinds import infer_kind, personal_certainty
from synthwidget.tables.parser import Parser, is_boolean
from synthwidget.tables.profile import Frequencies, Profile
from synthwidget.tables.schema import SECONDS, Column, Kind

Profiles = Mapping[str, Profile]

_TYPED: dict[str | None, str] = {"number": "numeric", "date": "datetime", "duration": "duration"}
_ORDERED = ("numeric", "datetime")
# So few durations that many of them end up in the labels of levels. Among more, the edges are round numbers anyway.
_FEW_DURATIONS = 100
_IDENTIFIERS = "it holds identifiers or free text, which are only checked for reuse. Set kinds= to score it."
_PERSONAL = "it holds people's names, addresses or numbers, which are never shared and only checked for reuse."
_MAYBE_PERSONAL = (
    "it may hold people's names, so it is never shared, and only checked for more reuse than the original's own "
    "repeats explain. If they are people's, give it a header that says so, such as 'person'."
)


@dataclass(frozen=True)
class Plan:
    """What becomes of one column. Only a scored one has a `column`; the others have a reason.

    A `personal` column may hold people's names, addresses or numbers, and one that is `surely_personal` does.
    """

    kind: Kind | None
    parsers: Mapping[str, Parser] = field(default_factory=dict)
    column: Column | None = None
    reason: str | None = None
    notes: tuple[str, ...] = ()
    personal: bool = False
    surely_personal: bool = False


def check_kinds(kinds: Any, names: list[Hashable]) -> tuple[dict[Hashable, Kind], dict[Hashable, str]]:
    """The user's `kinds=`, keyed by the original's own column names, and the orders of day and month among them."""
    if not isinstance(kinds, Mapping):
        raise InputError("kinds= must be a dict such as {'postcode': 'categorical'}.")
    known, allowed = {str(name): name for name in names}, (*get_args(Kind), *DATE_ORDERS)
    for name, kind in kinds.items():
        if str(name) not in known:
            raise InputError(f"kinds= names {name!r}, which is not a column of the original. {suggestion(name, names)}")
        if kind not in allowed:
            raise InputError(f"kinds= gives {name!r} the unknown kind {kind!r}. {suggestion(kind, allowed)}")
    asked = {known[str(name)]: kind for name, kind in kinds.items()}
    orders = {name: kind for name, kind in asked.items() if kind in DATE_ORDERS}
    return {name: "datetime" if name in orders else kind for name, kind in asked.items()}, orders


def find_formats(
    profiles: Mapping[Hashable, Profiles], kinds: Mapping[Hashable, Kind], orders: Mapping[Hashable, str]
) -> dict[Hashable, dict[str, Format]]:
    """How text stands for numbers or dates, and numbers for dates."""
    coded = {name: found for name, each in profiles.items() if (found := _dates_as_numbers(each, kinds.get(name)))}
    formats = _text_formats(profiles, {**kinds, **dict.fromkeys(coded, "datetime")}, orders)
    return formats | {name: found | formats.get(name, {}) for name, found in coded.items()}


def _dates_as_numbers(profiles: Profiles, asked: Kind | None) -> dict[str, Format]:
    """The tables whose numbers are dates, such as a spreadsheet's serials: if asked, or if of another's period."""
    numbers = {table: each.numbers.values for table, each in profiles.items() if each.form == "number"}
    if not numbers or asked not in (None, "datetime"):
        return {}
    dates = {table: each.numbers.values for table, each in profiles.items() if each.form == "date"}
    texts = {table: TextCounts.of(each.texts) for table, each in profiles.items() if each.form == "text"}
    dates |= {table: each.known for table, each in date_candidates(texts, forced=False).items()}
    if not (asked or dates):
        return {}
    known = np.concatenate([np.empty(0), *dates.values()])
    formats = {table: DateFormat.of_numbers(values) for table, values in numbers.items()}
    found: dict[str, Format] = {
        table: each for table, each in formats.items() if asked or of_the_period(each.decode(numbers[table]), known)
    }
    reference = next(table for table, profile in profiles.items() if profile.form)
    return found if asked or reference in found or reference in dates else {}


def _text_formats(
    profiles: Mapping[Hashable, Profiles], kinds: Mapping[Hashable, str], orders: Mapping[Hashable, str]
) -> dict[Hashable, dict[str, Format]]:
    """Where the original holds numbers or dates, the other tables must too."""
    texts = {
        name: {table: profile.texts for table, profile in tables.items() if profile.form == "text"}
        for name, tables in profiles.items()
        # Labels that the user asks for are kept as typed, unless another table holds them as numbers.
        if kinds.get(name, "numeric") in _ORDERED or _reference(tables).form in _TYPED
    }
    texts = {name: tables for name, tables in texts.items() if tables}
    forced: dict[Hashable, Any] = {
        name: _TYPED[form] for name in texts if (form := _reference(profiles[name]).form) in _TYPED
    }
    forced |= {name: kind for name, kind in kinds.items() if kind in _ORDERED and name in texts}
    for name in list(forced):
        if all(is_boolean(profiles[name][table]) for table in texts[name]):
            del forced[name], texts[name]
    formats = infer_formats(texts, forced, orders)
    # Where the original parses and another table does not, that table is parsed by force.
    partly_parsed = {
        name: found["original"].kind
        for name, found in formats.items()
        if "original" in found and len(found) < len(texts[name]) and name not in forced
    }
    return infer_formats(texts, forced | partly_parsed, orders) if partly_parsed else formats


def _reference(profiles: Profiles) -> Profile:
    """The profile that decides a column's kind: the original's, or that of the first table that has any value."""
    return next((profile for profile in profiles.values() if profile.form), profiles["original"])


def plan_column(
    name: Hashable,
    profiles: Profiles,
    formats: Mapping[str, Format],
    asked: Kind | None,
    real: Profiles,
    zone: str | None = None,
) -> Plan:
    """The kind, parsers and levels of a column. `real` counts the units that carry each value in the real tables."""
    if any(profile.form == "nested" for profile in profiles.values()):
        return Plan(None, reason="its cells hold lists or dicts. Flatten it into plain columns to have it scored.")
    if not any(profile.form for table, profile in profiles.items() if table != "holdout"):
        return Plan(None, reason="every value is missing.")
    reference = next(table for table, profile in profiles.items() if profile.form)
    if reference not in formats and profiles[reference].form == "text":
        formats = {}
    parsers = {table: Parser(formats.get(table)) for table in profiles}
    boolean = any(is_boolean(profile) for profile in profiles.values()) and _two_valued(
        profiles[reference], parsers[reference]
    )
    certainty = Certainty.NO if boolean else personal_certainty(name, profiles[reference], parsers[reference])
    personal, sure = certainty > Certainty.NO, certainty is Certainty.SURE
    kind = asked or ("categorical" if boolean else "identifier" if personal else None)
    kind = kind or infer_kind(name, profiles[reference], parsers[reference])
    if kind == "identifier":
        reason = _PERSONAL if sure else _MAYBE_PERSONAL if personal else _IDENTIFIERS
        return Plan(kind, parsers, reason=reason, personal=personal, surely_personal=sure)
    if kind == "categorical":
        parsers = {table: replace(parser, boolean=boolean) for table, parser in parsers.items()}
        plan = Plan(kind, parsers, categorical_column(name, profiles, parsers, real))
    else:
        plan = _plan_ordered(name, kind, profiles, parsers, profiles[reference], real, zone)
    return replace(_scored_but_masked(plan), surely_personal=sure) if personal else plan


def _scored_but_masked(plan: Plan) -> Plan:
    """`kinds=` decides what is scored. It does not make people's values fit to share."""
    column = plan.column
    assert column
    if column.ordered:
        column = with_masked_values(column, [i for i, level in enumerate(column.levels) if level.role == "value"])
    else:
        column = with_masked_labels(column, range(len(column.vocabulary)))
    note = (
        f"{column.name!r} looks personal, so shared reports mask its values. "
        "If they are not people's, give it a header that says what they are, such as 'product' or 'city'."
    )
    return replace(plan, column=column, notes=(*plan.notes, note), personal=True)


def _two_valued(profile: Profile, parser: Parser) -> bool:
    if is_boolean(profile):
        return True
    values = parser.tally(profile).values
    return len(values) in (1, 2) and set(values) <= {0, 1}


def _plan_ordered(
    name: Hashable,
    kind: Kind,
    profiles: Profiles,
    parsers: dict[str, Parser],
    reference: Profile,
    real: Profiles,
    zone: str | None,
) -> Plan:
    notes, unit = [], None
    parser = next(parsers[table] for table in profiles if profiles[table] is reference)
    if reference.form == "duration" or (parser.format and parser.format.kind == "duration"):
        unit = _unit(parser.tally(reference))
        parsers = {table: replace(parser, divisor=SECONDS[unit]) for table, parser in parsers.items()}
        notes.append(f"{name!r} holds durations, compared as a number of {unit}.")
    tallies = {table: parsers[table].tally(profile) for table, profile in profiles.items()}
    what = "dates" if kind == "datetime" else "durations" if unit else "numbers"
    for table, profile in profiles.items():
        held = {"number": "numbers", "date": "dates", "duration": "durations"}.get(profile.form or "", what)
        if held != what and not parsers[table].format and not (held == "dates" and reference.form == "date"):
            raise InputError(
                f"Column {name!r} is compared as {what}, but the {table} table holds {held} in it. "
                "Convert it, so that all tables agree."
            )
        if unread := int(profile.texts.sum()) + profile.numbers.total - tallies[table].total:
            notes.append(f"{name!r} in the {table} table: {_cells(unread)} not {what}, counted as missing.")
        if profile.infinite:
            notes.append(f"{name!r} in the {table} table: {_cells(profile.infinite)} infinite, counted as missing.")
    if reference.present and not any(tallies[table].total for table in profiles if profiles[table] is reference):
        raise InputError(f"Column {name!r} cannot be {kind}: none of its values are {what}. Choose another kind.")
    has_missing = any(
        tallies[table].total < profile.numbers.total + profile.texts.sum() or profile.present < profile.rows
        for table, profile in profiles.items()
    )
    carriers = [tallies[t] if each is profiles[t] else parsers[t].tally(each) for t, each in real.items()]
    column = ordered_column(name, kind, tallies, carriers, has_missing, unit, zone)
    return Plan(kind, parsers, column, notes=tuple(notes))


def _unit(durations: Frequencies) -> str:
    """The largest unit that suits some durations. Where they are few, it must divide them into quarters."""
    typical, few = np.abs(durations.quantiles([0.1, 0.9])).max(), len(durations.values) <= _FEW_DURATIONS
    # Typical values are at least two units, as in "36 hours". Quarters, as in 1.25, still read well.
    suits = (
        unit
        for unit, size in SECONDS.items()
        if typical >= 2 * size and not (few and np.any(durations.values * 4 % size))
    )
    return next(suits, "seconds")


def _cells(count: int) -> str:
    return "1 cell is" if count == 1 else f"{count:,} cells are"
