"""Settle `entity=` and `order=`: check what was given, guess what was not, and say what was taken."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any

from synthwidget.errors import InputError, suggestion
from synthwidget.tables.entities.guess import guess_key, unshared_keys
from synthwidget.tables.entities.order import can_order, guess_order
from synthwidget.tables.entities.scan import Scan


@dataclass(frozen=True)
class Choice:
    key: Hashable | None = None
    order: Hashable | None = None
    notes: tuple[str, ...] = ()
    # Other keys, such as the patients' clinics, of which each table has its own. Their values cannot be compared.
    outer: tuple[Hashable, ...] = ()


def named_column(option: str, given: Any, names: list[Hashable]) -> Any:
    """The original's own name for the column that an option gives. None and False stay as they are."""
    if given is None or given is False:
        return given
    known = {str(name): name for name in names}
    if str(given) in known:
        return known[str(given)]
    if given is True or isinstance(given, list | tuple | set):
        raise InputError(f"{option}= takes one column's name, or False for none, not {given!r}.")
    raise InputError(f"{option}= names {given!r}, which is not a column of the original. {suggestion(given, names)}")


def choose(scan: Scan, key: Any, order: Any, barred: Collection[Hashable]) -> Choice:
    """`key` and `order` are columns, None to guess, or False for none. No `barred` column is guessed."""
    ordered, guessed, notes = order is not None and order is not False, key is None, list[str]()
    outer, barred = list[Hashable](), {*barred, *[order] * ordered}
    if guessed:
        key, notes, outer = guess_key(scan, barred)
    if key is None or key is False:
        if ordered:
            raise InputError("order= orders the rows of each entity, and there is no entity. Name one with entity=.")
        return Choice(notes=tuple(notes))
    _check_key(scan, key)
    if not guessed:
        outer = unshared_keys(scan, key, barred - {key})
    if ordered:
        _check_order(scan, key, order)
    order = guess_order(scan, key) if order is None else order if ordered else None
    taken = (
        f"{key!r} is taken as the entity, whose rows make one history, "
        f"{'in their order in the table' if order is None else f'in the order of {order!r}'}."
    )
    advice = " Set entity= or order= to correct that, or entity=False if the rows are independent." * guessed
    return Choice(
        key, order, (taken + advice, *notes, *_missing_keys(scan, key)), tuple(name for name in outer if name != order)
    )


def _check_key(scan: Scan, key: Hashable) -> None:
    profiles = scan.profiles[key]
    if any(profile.form == "nested" for profile in profiles.values()):
        raise InputError(f"entity= names {key!r}, whose cells hold lists or dicts. Give a column of plain keys.")
    if not profiles["original"].present:
        raise InputError(f"entity= names {key!r}, which is empty in the original. Give a column that holds keys.")
    if "holdout" in profiles and not profiles["holdout"].present:
        raise InputError(
            f"The holdout table has no values of {key!r}, the entity's key. "
            "Give it its keys, or pass entity=False if the rows are independent."
        )
    if not profiles["original"].repeats:
        raise InputError(
            f"entity= names {key!r}, but no two original rows share a value of it. "
            "Give the column that an entity's rows have in common, or entity=False."
        )


def _check_order(scan: Scan, key: Hashable, order: Hashable) -> None:
    column = scan.plans[order].column
    if order == key:
        problem = "is the entity's key. Name the column that orders an entity's rows"
    elif not scan.profiles[order]["original"].present:
        problem = "is empty in the original. Name another column"
    elif column is None or not column.ordered:
        problem = "is not taken as numbers or dates. Convert it or set its kind with kinds="
    elif not can_order(scan, order):
        problem = "is absent or empty in the synthetic table. Name another column"
    else:
        return
    raise InputError(f"order= names {order!r}, which {problem}, or sort the rows and pass order=False.")


def _missing_keys(scan: Scan, key: Hashable) -> list[str]:
    def note(table: str, present: int, missing: int) -> str:
        if not present:
            return f"The {table} table has no values of {key!r}, so each of its rows counts as an entity of its own."
        return f"{key!r} is missing in {missing:,} of the {table} table's rows. Those are in no history."

    return [
        note(table, profile.present, missing)
        for table, profile in scan.profiles[key].items()
        if (missing := profile.rows - profile.present)
    ]
