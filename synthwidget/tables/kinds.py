"""Give each column one kind, judged from the original."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from synthwidget.tables.profile import Profile, Tally
from synthwidget.tables.reading import Reading
from synthwidget.tables.schema import Kind

# With fewer rows than this, distinct values are no sign of anything.
_ENOUGH = 20
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|ssn|iban|phone|telephone|e?-?mail)([\W_](number|no))?$)|[a-z]I[dD]$"
)
_ID_TEXT = r"[^@\s]+@[^@\s]+\.\w+|https?://\S+|[0-9a-fA-F-]{24,}"
_SERIAL = r"[A-Za-z]{0,4}[-_]?\d{6,}[A-Za-z]?"


def infer_kind(name: Hashable, profile: Profile, reading: Reading) -> Kind:
    """The kind of a column, from the first table that has values in it."""
    spelled = reading.spelling.kind if reading.spelling else None
    if profile.form == "date" or spelled == "datetime":
        return "datetime"
    if "duration" in (profile.form, spelled):
        return "numeric"
    if profile.form == "number" or spelled == "numeric":
        if _numbers_identify(name, reading.tally(profile), profile):
            return "identifier"
        return "categorical" if profile.declared_categorical and profile.form == "number" else "numeric"
    return "identifier" if _texts_identify(name, profile) else "categorical"


def _numbers_identify(name: Hashable, tally: Tally, profile: Profile) -> bool:
    if len(tally.values) < _ENOUGH or np.any(tally.values[:100] % 1) or np.any(tally.values % 1):
        return False
    if _named_like_one(name, profile):
        return True
    # Quantities this close together would coincide now and then; keys are made so that they never do.
    low, high = tally.quantiles([0.25, 0.75])
    ties = min((tally.total / 2) ** 2 / max(high - low, 1), tally.total / 2)
    return (ties >= 10 and profile.repeats <= 0.02 * (ties - 10)) or _evenly_spaced(tally, profile)


def _evenly_spaced(tally: Tally, profile: Profile) -> bool:
    return profile.repeats == 0 and bool(np.all(np.diff(tally.values) == 1))


def _named_like_one(name: Hashable, profile: Profile) -> bool:
    """A name such as customer_id, on more values than a code list like store_id would have."""
    distinct = profile.present - profile.repeats
    many = distinct >= _ENOUGH and (distinct > profile.present / 5 or distinct > 1000)
    return many and bool(_ID_NAME.search(str(name)))


def _texts_identify(name: Hashable, profile: Profile) -> bool:
    distinct = profile.present - profile.repeats
    examples = pd.Series(profile.texts.index[:200])
    if distinct >= _ENOUGH / 2 and profile.repeats == 0:
        return True
    if distinct < _ENOUGH:
        return False
    share = distinct / profile.present
    if share > 0.8 or _named_like_one(name, profile) or examples.str.fullmatch(_ID_TEXT).mean() > 0.9:
        return True
    if distinct >= 5 * _ENOUGH and examples.str.fullmatch(_SERIAL).mean() > 0.9:
        return True
    is_prose = share > 0.2 and examples.str.count(" ").mean() >= 4
    return bool(is_prose)
