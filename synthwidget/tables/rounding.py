"""Round numbers and dates for bin edges, and write them for people."""

import math

import numpy as np

from synthwidget.io.formats.durations import DAY
from synthwidget.tables.cells import date_text


def resolution(values: np.ndarray, is_date: bool) -> float:
    """The coarsest usual step of which every value is a multiple, or 0 if they are finer than any."""
    for step in (DAY, 1.0) if is_date else (1.0, 0.1, 0.01, 0.001):
        # About 50 of the values are tried first, which rules out most steps cheaply.
        if all(np.array_equal(part, round_to_step(part, step)) for part in (values[:: len(values) // 50 + 1], values)):
            return step
    return 0.0


def round_to_step(values: np.ndarray, step: float) -> np.ndarray:
    """Values rounded to multiples of a step, halves upwards."""
    if step >= 1:
        return np.floor(values / step + 0.5) * step
    per_unit = round(1 / step)
    # The clip keeps the product finite, and 1e-9 lifts a half that float error has left just short.
    return np.floor(values.clip(-1e300, 1e300) * per_unit + (0.5 + 1e-9)) / per_unit


def round_to_points(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each value's nearest among some points in rising order. Missing stays missing."""
    return np.where(np.isnan(values), np.nan, points[np.searchsorted((points[1:] + points[:-1]) / 2, values)])


def round_15_digits(value: float) -> float:
    """A value without the float error that adding a step leaves. A float64 is sure of 15 digits."""
    return float(value) if float(value).is_integer() else float(f"{value:.15g}")


def roundest(above: float, up_to: float, near: float, is_date: bool) -> float:
    """The roundest number in (above, up_to], and of several as round, the one closest to `near`."""
    if is_date:
        for unit, count in (("Y", 10), ("Y", 1), ("M", 1), ("D", 1), ("h", 1), ("m", 1)):
            before = np.datetime64(math.floor(near), "s").astype(f"datetime64[{unit}]").astype(np.int64) // count
            ticks = (np.array([before, before + 1]) * count).astype(f"datetime64[{unit}]")
            inside = [x for x in ticks.astype("datetime64[s]").astype(np.int64).tolist() if above < x <= up_to]
            if inside:
                return float(min(inside, key=lambda x: abs(x - near)))
    top = math.ceil(math.log10(max(abs(above), abs(up_to))))
    # From the largest power of ten down through the 15 digits of a float64, stopping before the step underflows.
    for power in range(top, max(top - 15, -300), -1):
        for step in (10.0**power, 10.0**power / 2):
            below = math.floor(near / step)
            options = [x for i in (0, 1, 2) if above < (x := round_15_digits((below + i) * step)) <= up_to]
            if options:
                return min(options, key=lambda x: abs(x - near)) + 0.0
    return float(up_to)


def number_text(value: float) -> str:
    """A number in full, with thousands separators except where it could be a year."""
    # Past 15 digits, the last ones of a float64 mean nothing.
    if float(value).is_integer() and abs(value) < 1e15:
        return f"{int(value):,}" if abs(value) >= 10_000 else str(int(value))
    return f"{value:,}" if abs(value) >= 10_000 else repr(float(value))


def value_text(value: float, is_date: bool) -> str:
    return date_text(value) if is_date else number_text(value)


def upper_date_text(seconds: float) -> str:
    """The inclusive upper end of a range of instants: a date alone stands for the whole of that day."""
    if (seconds + 1) % DAY == 0:
        return date_text(seconds + 1 - DAY)
    return date_text(seconds) + (" 00:00:00" if seconds % DAY == 0 else "")
