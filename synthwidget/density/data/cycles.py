"""The hour, weekday and month of a date, which bins of the date itself are too wide to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from synthwidget.stats.contingency import g_test

# Draws that give each hour's share to within a tenth of itself.
_PILOT_ROWS = 2400
# A cycle is corrected only where the model's draws differ from the real rows at this level. Otherwise the correction
# would copy their noise.
_LEVEL = 0.01
# Office hours fill a quarter of the week, and a fixed hour a twenty-fourth. So many tries miss that once in 5,000 rows.
_MOST_TRIES = 200

# New values of one column for the rows at some positions, which may repeat.
Propose = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Cycle:
    """A further `column` holds one `part` of the date in `source`, from 0 to `size`. Later columns may depend on it."""

    source: int
    column: int
    size: int
    part: Callable[[np.ndarray], np.ndarray]


# For some cycles, the share of the draws to keep at each of their values.
Rates = Sequence[tuple[Cycle, np.ndarray]]


def seasonal_rates(
    propose: Propose, rows: int, cycles: Sequence[Cycle], real: np.ndarray, random: np.random.Generator
) -> Rates:
    """How to thin some draws so that each cycle has the shares that it has among `real` dates.

    The model's own shares come from a pilot draw. So a date that takes its hour from an earlier one is left alone.
    """
    if not rows or not cycles:
        return []
    pilot, rates = propose(random.integers(rows, size=_PILOT_ROWS)), []
    for cycle in cycles:
        wanted, drawn = (_counts(cycle, dates) for dates in (real, pilot))
        if wanted @ drawn and g_test(wanted, drawn).p < _LEVEL:
            ratio = wanted / np.maximum(drawn, 1)
            # A value that the pilot hardly met has a noisy ratio, and must not set the scale.
            rates.append((cycle, ratio / np.quantile(np.repeat(ratio, drawn * (wanted > 0)), 0.99)))
    return rates


def thinned(propose: Propose, rates: Rates, random: np.random.Generator) -> Propose:
    """Draws that are thinned by rejection sampling."""

    def thin(chosen: np.ndarray) -> np.ndarray:
        dates = propose(chosen)
        # A date that was drawn as present stays so, or rejections would make gaps commoner.
        left = np.flatnonzero(~np.isnan(dates))
        for _ in range(_MOST_TRIES):
            kept = np.prod([rate[cycle.part(dates[left]).astype(int)] for cycle, rate in rates], axis=0)
            if not len(left := left[random.random(len(left)) >= kept]):
                break
            tried = propose(chosen[left])
            dates[left] = np.where(np.isnan(tried), dates[left], tried)
        return dates

    return thin if rates else propose


def _counts(cycle: Cycle, dates: np.ndarray) -> np.ndarray:
    return np.bincount(cycle.part(dates[~np.isnan(dates)]).astype(int), minlength=cycle.size)
