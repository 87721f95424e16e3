"""Instants as the clocks of a column's own time zone show them. Values stay in UTC; only cuts and words are local."""

import datetime

import numpy as np
import pandas as pd

from synthwidget.tables.cells import as_dates

_DAY_END = " 23:59:59.999999"


def zone_of(dtype: object) -> str | None:
    """The zone of typed dates, by a name that browsers know too, or as an offset."""
    zone = getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None)
    if zone is None:
        return None
    zone = pd.Timestamp(0, tz=zone).tzinfo
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if zone is None or (offset := zone.utcoffset(None)) is None:
        return "UTC"
    return datetime.timezone(offset).tzname(None).removeprefix("UTC") or "UTC"


def on_clocks(seconds: np.ndarray, zone: str | datetime.tzinfo | None) -> np.ndarray:
    """Instants moved by their zone's offset, so that reading them as UTC gives the local time."""
    if zone is None:
        return seconds
    utc = pd.DatetimeIndex(as_dates(seconds))
    return seconds + np.asarray((utc.tz_localize("UTC").tz_convert(zone).tz_localize(None) - utc).total_seconds())


def zoned_text(seconds: float, zone: str) -> str:
    """An instant's local time and its offset, which together are exact."""
    return pd.Timestamp(as_dates(np.array([seconds]))[0], tz="UTC").tz_convert(zone).isoformat(" ")


def with_offsets(where: str | tuple, zone: str) -> str | tuple:
    """A level's local time or range, made exact. Raises ValueError for a time that the clocks skip or repeat."""

    def exact(text: str | None, rest_of_day: str) -> str | None:
        if text is None:
            return None
        moment = pd.Timestamp(text if ":" in text else text + rest_of_day).tz_localize(zone, "NaT", "NaT")
        if pd.isna(moment):
            raise ValueError(f"{text} is not one instant in {zone}.")
        return moment.isoformat(" ")

    low, high = where if isinstance(where, tuple) else (where, where)
    ends = exact(low, ""), exact(high, _DAY_END)
    return ends[0] if ends[0] and ends[0] == ends[1] else ends
