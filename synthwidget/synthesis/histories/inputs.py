"""Chooses the lines of the context that tell most about a column, and turns them into a network's inputs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from synthwidget.tables.schema import MIN_CELL_COUNT

# The rows on which inputs are scaled and chosen, and the most cells of their terms. Both bound the time.
_ROWS, _CELLS = (1000, 8000), 4_000_000
# The commonest labels get an input each. So does missing, if one row in so many has it.
_MOST_LABELS, _RAREST_ONE_IN = 16, 500
# A number with no more values than this gets a flag for each, since each year may have its own shock.
_MOST_CODES = 24
# A time with more values is cut into at most so many periods, of so many rows or more.
_MOST_PERIODS, _PERIOD_ROWS = 16, 400
# A number is skewed if its mean is this far from its median, in mean deviations. It then gets a logarithm too.
_SKEWED = 0.3
# Flags are standardised, but a rare one must not outweigh the rest.
_LEAST_SPREAD = 0.25
# Forward selection weighs only the terms that tell most by themselves.
_MOST_WEIGHED = 600


@dataclass(frozen=True, eq=False)
class Encoder:
    """Numbers are squashed as `gain * asinh((x - centre) / width) + shift`. Flags tell a label, or a missing value."""

    numbers: np.ndarray
    squashes: np.ndarray
    flagged: np.ndarray
    flags: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(
        cls,
        context: np.ndarray,
        lines: Sequence[int],
        labels: Collection[int],
        coded: Collection[int],
        time: int | None,
    ) -> "Encoder":
        """Some `lines` hold `labels`, and the numbers of the `coded` ones may be codes. One may be the `time`."""
        numbers, squashes, flagged, flags, shares = [], [], [], [], []
        for line in lines:
            values = context[line, : _ROWS[1]]
            present = values[~np.isnan(values)]
            for flag in _flags(values, line in labels, line in coded):
                flagged.append(line)
                flags.append(flag)
                shares.append(np.mean(_keys(values) == flag))
            varies = line not in labels and len(present) and np.ptp(present)
            for squash in _squashes(present, line == time) if varies else []:
                numbers.append(line)
                squashes.append(squash)
        return cls(
            np.array(numbers, int),
            np.reshape(squashes, (-1, 4)),
            np.array(flagged, int),
            np.array(flags),
            np.array(shares, np.float32),
        )

    def __call__(self, context: np.ndarray) -> np.ndarray:
        """Rows x inputs."""
        centre, width, gain, shift = self.squashes.T[:, :, None].astype(float)
        scaled = ((context[self.numbers] - centre) / width).clip(-1e30, 1e30).astype(np.float32)
        numbers = np.arcsinh(scaled) * gain.astype(np.float32) + shift.astype(np.float32)
        numbers[np.isnan(numbers)] = 0
        flags = _keys(context[self.flagged]) == self.flags[:, None]
        shares = self.shares[:, None]
        flags = (flags - shares) / np.sqrt(shares * (1 - shares)).clip(min=_LEAST_SPREAD)
        return np.ascontiguousarray(np.vstack([numbers, flags]).T)


def _keys(values: np.ndarray) -> np.ndarray:
    """Missing becomes a value that equals itself."""
    return np.where(np.isnan(values), np.inf, values)


def _flags(values: np.ndarray, labels: bool, coded: bool) -> np.ndarray:
    """The values that get a flag: missing, common labels, and a few numbers that may be codes, such as years."""
    distinct, counts = np.unique(_keys(values), return_counts=True)
    wanted = labels or (coded and 2 < len(distinct) <= _MOST_CODES)
    common = (counts >= max(MIN_CELL_COUNT, len(values) / _RAREST_ONE_IN)) & (counts < len(values))
    common &= wanted | np.isinf(distinct)
    return distinct[common][np.argsort(-counts[common], kind="stable")[: _MOST_LABELS if labels else _MOST_CODES]]


def _squashes(values: np.ndarray, time: bool) -> list[tuple[float, float, float, float]]:
    """One that is straight where most values are, and for a skewed number one that is so at its short end.

    A time also gets steep ones all along its range, since much may change from one period to the next.
    """
    middle = np.median(values)
    deviation = np.abs(values - middle).mean()
    shapes, skew = [(middle, 2 * deviation)], (values.mean() - middle) / deviation
    if abs(skew) > _SKEWED:
        end = np.quantile(values, 0.01 if skew > 0 else 0.99)
        shapes.append((end, np.quantile(np.abs(values - end)[values != end], 0.1)))
    if time and len(np.unique(values)) > _MOST_CODES:
        periods = min(len(values) // _PERIOD_ROWS, _MOST_PERIODS)
        knots = np.unique(np.quantile(values, np.linspace(0, 1, periods + 2)))
        shapes += zip(knots[1:-1], (knots[2:] - knots[:-2]) / 8, strict=True)
    found = []
    for centre, width in shapes:
        squashed = np.arcsinh((values - centre) / width)
        # A number that is nearly always the same must not outweigh the rest.
        gain = 1 / max(squashed.std(), np.ptp(squashed) / 8)
        found.append((centre, width, gain, -gain * squashed.mean()))
    return found


class Selector:
    """Forward selection among the lines of a context, on polynomials of their ranks and flags of their labels."""

    def __init__(
        self, context: np.ndarray, lines: Sequence[int], labels: Collection[int], coded: Collection[int]
    ) -> None:
        head = context[:, : int(np.clip(_CELLS // len(lines), *_ROWS))]
        self._terms = {line: _terms(head[line], line in labels, line in coded) for line in lines}

    def choose(self, targets: Sequence[int], first: Sequence[int], others: Sequence[int], most: int) -> list[int]:
        """The `first` lines, and then those of the `others` that add most to a regression of the `targets`."""
        lines = list(dict.fromkeys([*first, *others]))
        owners = np.repeat(lines, [len(self._terms[line]) for line in lines])
        terms, wanted = (np.vstack([self._terms[line] for line in each]) for each in (lines, targets))
        weighed = np.argsort(-((terms @ wanted.T) ** 2).sum(axis=1) - np.isin(owners, first) * len(wanted) * 2)
        terms, owners = terms[weighed[:_MOST_WEIGHED]], owners[weighed[:_MOST_WEIGHED]]
        both = np.vstack([terms, wanted])
        # The sweep operator: what is left of all products once the chosen terms are regressed out.
        left, count, chosen = (both @ both.T).astype(float), len(terms), list[int]()
        for place in range(min(max(most, len(first)), len(np.unique(owners)))):
            rest = np.diag(left) + 1e-3
            gains = (left[:count, count:] ** 2 / rest[count:]).sum(axis=1) / rest[:count]
            gains[np.isin(owners, chosen)] = -1
            chosen.append(first[place] if place < len(first) else int(owners[gains.argmax()]))
            own = np.flatnonzero(owners == chosen[-1])
            left -= left[:, own] @ np.linalg.solve(left[np.ix_(own, own)] + 1e-3 * np.eye(len(own)), left[own])
        return list(dict.fromkeys([*first, *chosen]))


def _terms(values: np.ndarray, labels: bool, coded: bool) -> np.ndarray:
    """Terms x rows, each centred and of length 1."""
    terms = _keys(values) == _flags(values, labels, coded)[:, None]
    if not labels:
        missing = np.isnan(values)
        ranks = np.where(missing, 0, 2 * rankdata(_keys(values)) / (len(values) - missing.sum() + 1) - 1)
        terms = np.vstack([ranks, ranks**2, ranks**3, terms])
    terms = terms[np.ptp(terms * 1.0, axis=1) > 0]
    terms = terms - terms.mean(axis=1, keepdims=True)
    return (terms / np.linalg.norm(terms, axis=1, keepdims=True)).astype(np.float32)
